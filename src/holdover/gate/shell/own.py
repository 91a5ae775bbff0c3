"""Holdover's own commands: which are the agent's bookkeeping, and which only the user may run.

`arguments` are the words after `holdover`.
"""

import os

from holdover.gate.verdict import Held

_READING = (
    "questions",
    "show",
    "status",
    "digest",
    "gate explain",
    "ledger list",
    "ledger show",
    "ledger check",
    "ledger report",
    "repair --dry-run",
    "run --dry-run",
    "--help",
    "--version",
)
_RECORDING = (
    "ask",
    "answer",
    "close",
    "ledger new",
    "ledger use",
    "ledger core",
    "ledger verify",
    "ledger open",
    "ledger resolve",
    "ledger defer",
    "ledger retire",
    "ledger next",
    "ledger done",
    "ledger abandon",
    "ledger unbind",
)
_RUNNING_A_CHECK = ("close", "ledger verify")
_USERS_OWN = {
    "gate open": "only the user opens the gate",
    "drop": "only the user drops a question; leave it open, or reword it with `holdover ask --id`",
    "inbox": "the inbox is where the user answers",
    "hook user-prompt-submit": "that would pass your words off as the user's prompt",
}
# Each call that only the user may make has one of these, so a command with none needs no parsing.
TELLTALES = ("open", "drop", "inbox", "answer", "user-prompt-submit", "--trust", "--ack", "run")
_MAX_ARGUMENTS = 60  # that are read after each `holdover` in a command


def is_bookkeeping(arguments: list[str]) -> bool:
    asks_for_help = len(arguments) == 2 and arguments[1] == "--help"
    return asks_for_help or _is_one_of(arguments, *_READING, *_RECORDING)


def file_to_bind(arguments: list[str]) -> str:
    """The FILE of `ledger use FILE`, or "". That makes it writable, which is not bookkeeping."""
    if not _is_one_of(arguments, "ledger use"):
        return ""
    return next(filter(_may_be_file, arguments[2:]), "")


def can_run(arguments: list[str]) -> bool:
    """Whether this is one of the commands that run what follows `--`."""
    return _is_one_of(arguments, *_RUNNING_A_CHECK)


def inner_command(arguments: list[str]) -> list[str]:
    """The command that the call would run. Like the CLI, this splits at the first `--`."""
    if not can_run(arguments) or "--" not in arguments:
        return []
    return arguments[arguments.index("--") + 1 :]


def users_own(arguments: list[str]) -> Held | None:
    """Why the agent may not make this call, or None if it may."""
    if _only_asks_for_help(arguments):
        return None
    has_via = any(word.partition("=")[0] == "--via" for word in arguments)
    if _is_one_of(arguments, "answer") and not has_via:
        why = "an answer that you pass on needs --via WHERE, and is shown as relayed"
        return Held(why, "user only")
    if _is_one_of(arguments, "ledger recheck") and "--trust" in arguments:
        return Held("only the user can trust commands that were recorded elsewhere", "user only")
    if _is_one_of(arguments, "digest") and "--ack" in arguments:
        return Held("only the user acknowledges what was settled on your word", "user only")
    if _is_one_of(arguments, "run") and not _is_one_of(arguments, "run --dry-run"):
        return Held("`holdover run` is for cron; run the command itself", "user only")
    for command, why in _USERS_OWN.items():
        if _is_one_of(arguments, command):
            return Held(why, "user only")
    return None


def users_own_within(words: list[str]) -> Held | None:
    """Like `users_own`, for a call in which `holdover` may stand anywhere, as after `env`."""
    for after, word in enumerate(words, 1):
        is_holdover = os.path.basename(word) in ("holdover", "holdover.exe")
        if is_holdover and (held := users_own(words[after : after + _MAX_ARGUMENTS])):
            return held
    return None


def _only_asks_for_help(arguments: list[str]) -> bool:
    match arguments:
        case [*command, "--help"]:
            return len(command) <= 2 and not any(word.startswith("-") for word in command)
    return False


def _may_be_file(word: str) -> bool:
    """As opposed to a ledger's name. A run-time value or a glob could be either."""
    return word.lower().endswith(".md") or any(char in word for char in "/\\\0*?[")


def _is_one_of(arguments: list[str], *commands: str) -> bool:
    return any(arguments[: len(words)] == words for words in map(str.split, commands))
