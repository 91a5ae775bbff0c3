"""Users' text made fit to show: inert in a terminal, and no longer than its place."""

from functools import cache


def plain(text: str) -> str:
    """Spell out control characters, so that none can move the cursor or reorder what is shown."""
    if text.isprintable():
        return text
    return text.translate(_spelled_out()).encode("utf-8", "backslashreplace").decode()


@cache
def _spelled_out() -> dict[int, str]:
    """Built on first use, since most hooks show nothing."""
    controls = (*range(0x20), *range(0x7F, 0xA0))
    direction_marks = (*range(0x202A, 0x202F), *range(0x2066, 0x206A))
    table = {code: f"\\x{code:02x}" for code in controls if chr(code) not in "\n\t"}
    return table | {code: f"\\u{code:04x}" for code in direction_marks}


def size(text: str) -> int:
    """Length as Claude Code will count it: in UTF-16 units, once made plain."""
    text = plain(text)
    if text.isascii():
        return len(text)
    return len(text.encode("utf-16")) // 2 - 1  # less the byte-order mark


def clip(text: str, limit: int) -> str:
    """The text, cut and ended with … if its `size` is over the limit."""
    if len(text) <= limit and size(text) <= limit:
        return text
    text = text[: max(limit - 1, 0)]
    while text and (excess := size(text) - limit + 1) > 0:
        text = text[: -max(excess // 6, 1)]  # no character takes more than six units
    return text.rstrip() + "…"


def one_line(text: str, limit: int) -> str:
    return clip(" ".join(text.split(None, limit)), limit)


def count(number: int, noun: str, plural: str = "") -> str:
    """Such as "1 line" or "1,200 lines". English only."""
    if number != 1:
        noun = plural or f"{noun}s"
    return f"{number:,} {noun}"
