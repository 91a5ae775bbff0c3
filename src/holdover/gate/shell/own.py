"""Holdover's own commands: which are the agent's bookkeeping, and which only the user may run.

`arguments` are the words after `holdover`.
"""

import os
import re
from collections.abc import Iterator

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
    "night": "only the user starts unattended agents; give them the command to run",
    "hook user-prompt-submit": "that would pass your words off as the user's prompt",
}
# Each call that is refused has one of these, so a command with none needs no parsing.
TELLTALES = "open drop inbox answer user-prompt-submit --trust --ack run night verify close".split()
_HALF_A_CHECK = (
    "the shell ends the check at the first `&&`, `||`, `|`, `;` or `&`, so only that part would "
    "be recorded. If the rest belongs to the check, write `-- bash -c 'A && B'`. "
    "If not, run it in a call of its own"
)
_FILLED_IN = (
    "your shell would fill the value in first, so a comparison that always passes would be "
    """recorded. Put it in single quotes: `-- sh -c 'test "$(app)" = 3'`"""
)
_COMPARISON = r"(?:^|-c |[;&|] ?)(?:test|\[\[?) .* (?:[=!]?=|-eq|-ne|-[lg][te]) "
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
        return Held(why, "refused")
    if _is_one_of(arguments, "ledger recheck") and "--trust" in arguments:
        return Held("only the user can trust commands that were recorded elsewhere", "refused")
    if _is_one_of(arguments, "digest") and "--ack" in arguments:
        return Held("only the user acknowledges what was settled on your word", "refused")
    if _is_one_of(arguments, "run") and not _is_one_of(arguments, "run --dry-run"):
        return Held("`holdover run` is for cron; run the command itself", "refused")
    for command, why in _USERS_OWN.items():
        if _is_one_of(arguments, command):
            return Held(why, "refused")
    return None


def refused_within(words: list[str], joined_to: str) -> Held | None:
    """For a call in which `holdover` may stand anywhere, as after `env`.

    `joined_to` is what follows the call after an operator.
    """
    goes_on = joined_to and not re.match(r"(?:\S*/)?holdover(?:\.exe)?\s", joined_to)
    for after, word in enumerate(words, 1):
        if os.path.basename(word) not in ("holdover", "holdover.exe"):
            continue
        arguments = words[after : after + _MAX_ARGUMENTS]
        if held := users_own(arguments):
            return held
        check = inner_command(arguments)
        if goes_on and check:
            return Held(_HALF_A_CHECK, "refused")
        if "\0" in "".join(check) and re.search(_COMPARISON, " ".join(check)):
            return Held(_FILLED_IN, "refused")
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


# Only a single plain call can be granted, and it is read without loading the parser.

_MAX_LENGTH = 100_000
_SAFE_UNQUOTED = "_@%+=:,./-"
# Older versions of PowerShell mangle these within a word.
_MANGLED = '"\\\\‘’‚‛“”„\n'
_POWERSHELL_WORD = rf"""[\w./:=+-]+|'[^'{_MANGLED}]+'|"[^$`{_MANGLED}]+\""""


def plain_words(command: str) -> list[str] | None:
    """The call's words, or None if the shell could do anything more than pass them on."""
    if len(command) > _MAX_LENGTH:
        return None
    found: list[str] = []
    word: list[str] = []
    characters = iter(command.strip(" \t\n") + " ")
    for char in characters:
        if char not in " \t":
            pieces = _read_pieces(char, characters)
            if pieces is None:
                return None
            word += pieces
        elif word:
            found.append("".join(word))
            word = []
    if word:  # the command ends in a backslash, which took the blank that we added
        return None
    return found


def powershell_words(command: str) -> list[str] | None:
    """Like `plain_words`, for PowerShell."""
    if len(command) > _MAX_LENGTH:
        return None
    if not re.fullmatch(rf"(?:(?:{_POWERSHELL_WORD})(?: +|$))+", command.strip()):
        return None
    return [_without_quotes(word) for word in re.findall(_POWERSHELL_WORD, command)]


def _read_pieces(first: str, characters: Iterator[str]) -> list[str] | None:
    """What a character, an escape or a quoted string adds to its word. None if it is not plain."""
    if first == "\\":
        escaped = next(characters, "")
        return [] if escaped == "\n" else [escaped]
    if first in "'\"":
        text = _read_quoted(first, characters)
        return None if text is None else [text]
    if first.isalnum() or first in _SAFE_UNQUOTED:
        return [first]
    return None


def _read_quoted(quote: str, characters: Iterator[str]) -> str | None:
    """The text up to the closing quote. None if there is none, or if bash would expand the text."""
    text: list[str] = []
    for char in characters:
        if char == quote:
            return "".join(text)
        if quote == '"' and char in "$`":
            return None
        if quote == '"' and char == "\\":
            text.append(_escaped_in_double_quotes(next(characters, "")))
        else:
            text.append(char)
    return None


def _escaped_in_double_quotes(char: str) -> str:
    if char == "\n":
        return ""
    return char if char in '$`"\\' else f"\\{char}"


def _without_quotes(word: str) -> str:
    return word[1:-1] if word.startswith(("'", '"')) else word
