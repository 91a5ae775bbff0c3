"""Reads a single plain call, with no parser to load. Only such a call can be granted, so all else is refused."""

import re

_BARE = "_@%+=:,./-"
MAX_PLAIN = 100_000


def words(command: str) -> list[str] | None:
    """The call's words. None if the shell could do anything more than pass them on."""
    if len(command) > MAX_PLAIN:
        return None
    found: list[str] = []
    word: list[str] | None = None
    quote = ""
    characters = iter(command.strip(" \t\n") + " ")
    for char in characters:
        if char == "\\" and quote != "'":
            char = next(characters, "")
            if char == "\n":
                continue
            char = char if not quote or char in '$`"\\' else "\\" + char
        elif char == quote:
            char = quote = ""
        elif quote:
            if quote == '"' and char in "$`":
                return None
        elif char in "'\"":
            char, quote = "", char
        elif char in " \t":
            found += [] if word is None else ["".join(word)]
            word = None
            continue
        elif not (char.isalnum() or char in _BARE):
            return None
        word = word or []
        word.append(char)
    return None if quote or word is not None else found


def powershell_words(command: str) -> list[str] | None:
    """The same for PowerShell. Quotes and backslashes within a word are refused: older versions mangle them."""
    quotes = '"\\\\‘’‚‛“”„\n'
    word = rf"""[\w./:=+-]+|'[^'{quotes}]+'|"[^$`{quotes}]+\""""
    is_plain = len(command) <= MAX_PLAIN and re.fullmatch(
        rf"(?:(?:{word})(?: +|$))+", command.strip()
    )
    return (
        [
            found.strip(found[0]) if found[0] in "'\"" else found
            for found in re.findall(word, command)
        ]
        if is_plain
        else None
    )
