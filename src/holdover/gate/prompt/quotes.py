"""Sets the user's own words apart from the code and the quotations among them."""

from holdover.host.prompts import QUOTED, WRAPPERS

_QUOTES = (("「", "」"), ("『", "』"), ("“", "”"), ("«", "»"), ('"', '"'))


def own_words(text: str) -> str:
    """The text with QUOTED in the place of code, quotations and our own messages pasted back."""
    for fence in ("```", "~~~"):
        text = _mask(text, fence, fence, f"\n{QUOTED}\n")
    for wrapper in WRAPPERS:
        if wrapper.startswith("<"):
            text = _mask(text, wrapper, f"</{wrapper[1:]}>", f"\n{QUOTED}\n")
    lines = text.strip().split("\n")
    text = "\n".join(QUOTED if _is_quoted_line(line) else line.removeprefix("# ") for line in lines)
    for opening, closing in _QUOTES:
        inner = text.rstrip("!.。 ")
        if (
            inner.startswith(opening)
            and inner.find(closing, 1) == len(inner) - 1
            and len(inner) < 30
        ):
            return inner[
                1:-1
            ]  # 「執行」 as the whole message is emphasis, with nobody else to quote
    for opening, closing in (("`", "`"), ("~~", "~~"), ("<!--", "-->"), *_QUOTES):
        text = _mask(text, opening, closing, f" {QUOTED} ")
    return text


def _is_quoted_line(line: str) -> bool:
    return (
        line.lstrip().startswith((">", "⎿"))
        or line.startswith(("    ", "\t"))
        or "Holdover:" in line
    )


def _mask(text: str, opening: str, closing: str, mask: str) -> str:
    """What is opened and never closed runs to the end."""
    kept, end = [], 0
    while (start := text.find(opening, end)) >= 0:
        kept += [text[end:start], mask]
        stop = text.find(closing, start + len(opening))
        end = len(text) if stop < 0 else stop + len(closing)
    return "".join([*kept, text[end:]])
