"""Holdover's own commands, as the agent may call them."""

import os

from holdover.gate.verdict import Held

_READING: tuple[str, ...] = (
    "questions",
    "status",
    "gate explain",
    "ledger list",
    "ledger show",
    "ledger check",
)
_READING += ("show", "digest", "ledger report", "repair --dry-run", "--help", "--version")
_RECORDING = (
    *(
        "ask",
        "answer",
        "close",
        "ledger new",
        "ledger use",
        "ledger core",
        "ledger verify",
        "ledger open",
    ),
    *(
        "ledger resolve",
        "ledger defer",
        "ledger next",
        "ledger done",
        "ledger abandon",
        "ledger unbind",
    ),
    "ledger retire",
)
_RUNNING = ("close", "ledger verify")
_USERS_OWN = {
    "gate open": "only the user opens the gate",
    "drop": "only the user drops a question; leave it open, or reword it with `holdover ask --id`",
    "inbox": "the inbox is where the user answers",
    "hook user-prompt-submit": "that would pass your words off as the user's prompt",
}
TELLTALES = (
    "open",
    "drop",
    "inbox",
    "answer",
    "user-prompt-submit",
    "--trust",
)  # each of the user's own calls has one


def is_bookkeeping(arguments: list[str]) -> bool:
    return _is_one_of(arguments, _READING + _RECORDING) or (
        arguments[-1:] == ["--help"] and len(arguments) == 2
    )


def file_to_bind(arguments: list[str]) -> str:
    """`ledger use FILE` makes a file of the project writable, which is more than bookkeeping."""
    names = [
        word
        for word in arguments[2:]
        if word.lower().endswith(".md") or any(char in word for char in "/\\\0*?[")
    ]
    return names[0] if names and arguments[:2] == ["ledger", "use"] else ""


def can_run(arguments: list[str]) -> bool:
    return _is_one_of(arguments, _RUNNING)


def inner_command(arguments: list[str]) -> list[str]:
    """The CLI splits at the same place: the first `--`."""
    return (
        arguments[arguments.index("--") + 1 :] if can_run(arguments) and "--" in arguments else []
    )


def users_own(arguments: list[str]) -> Held | None:
    """Why the agent may not make this call, if it may not."""
    if (
        arguments[-1:] == ["--help"]
        and len(arguments) <= 3
        and not any(a.startswith("-") for a in arguments[:-1])
    ):
        return None
    if arguments[:1] == ["answer"] and not any(
        word.partition("=")[0] == "--via" for word in arguments
    ):
        return Held(
            "an answer that you pass on needs --via WHERE, and is shown as relayed", "user only"
        )
    if arguments[:2] == ["ledger", "recheck"] and "--trust" in arguments:
        return Held("only the user can trust commands that were recorded elsewhere", "user only")
    return next(
        (
            Held(why, "user only")
            for name, why in _USERS_OWN.items()
            if _is_one_of(arguments, (name,))
        ),
        None,
    )


def users_own_within(words: list[str]) -> Held | None:
    """The same, under whatever wrapper."""
    starts = (
        at + 1
        for at, word in enumerate(words)
        if os.path.basename(word) in ("holdover", "holdover.exe")
    )
    return next(filter(None, (users_own(words[at : at + 60]) for at in starts)), None)


def _is_one_of(arguments: list[str], names: tuple[str, ...]) -> bool:
    return any(arguments[: name.count(" ") + 1] == name.split() for name in names)
