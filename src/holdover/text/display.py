"""Users' text made fit to show: inert in a terminal, and no longer than its place."""

_BIDI = (*range(0x202A, 0x202F), *range(0x2066, 0x206A))
_VISIBLE = {
    code: f"\\x{code:02x}" for code in (*range(0x20), *range(0x7F, 0xA0)) if chr(code) not in "\n\t"
}
_VISIBLE |= {code: f"\\u{code:04x}" for code in _BIDI}


def plain(text: str) -> str:
    """Spell out control characters, so that none can move the cursor or reorder what is shown."""
    if text.isprintable():
        return text
    return text.translate(_VISIBLE).encode("utf-8", "backslashreplace").decode()


def size(text: str) -> int:
    """Length as Claude Code will count it: in UTF-16 units, once made plain."""
    text = plain(text)
    return len(text) if text.isascii() else len(text.encode("utf-16")) // 2 - 1


def clip(text: str, limit: int) -> str:
    if len(text) <= limit and size(text) <= limit:
        return text
    text = text[: max(limit - 1, 0)]
    while text and (excess := size(text) - limit + 1) > 0:
        text = text[: -max(excess // 6, 1)]  # no character takes more than six units
    return text.rstrip() + "…"


def one_line(text: str, limit: int) -> str:
    return clip(" ".join(text.split(None, limit)), limit)


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
