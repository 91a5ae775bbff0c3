"""Reads a command that is a single plain call, without loading the parser.

Only such a call can be granted, so anything else gives None.
"""

import re
from collections.abc import Iterator

_MAX_LENGTH = 100_000
_SAFE_UNQUOTED = "_@%+=:,./-"
# Older versions of PowerShell mangle these within a word.
_MANGLED = '"\\\\‘’‚‛“”„\n'
_POWERSHELL_WORD = rf"""[\w./:=+-]+|'[^'{_MANGLED}]+'|"[^$`{_MANGLED}]+\""""


def words(command: str) -> list[str] | None:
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
    """Like `words`, for PowerShell."""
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
