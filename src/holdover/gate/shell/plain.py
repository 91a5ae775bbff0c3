"""Reads a single plain call, with no parser to load. Only such a call can be granted, so all else is refused."""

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
