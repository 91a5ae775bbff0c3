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
    text = "\n".join(map(_own_line, text.strip().split("\n")))
    if _is_emphasis(whole := text.rstrip("!.。 ")):
        return whole[1:-1]
    for opening, closing in (("`", "`"), ("~~", "~~"), ("<!--", "-->"), *_QUOTES):
        text = _mask(text, opening, closing, f" {QUOTED} ")
    return text


def _own_line(line: str) -> str:
    is_quoted = line.lstrip().startswith((">", "⎿"))
    is_code = line.startswith(("    ", "\t"))
    if is_quoted or is_code or "Holdover:" in line:
        return QUOTED
    return line.removeprefix("# ")


def _is_emphasis(message: str) -> bool:
    """Quotes around the whole of a short message, as in 「執行」, quote nobody."""
    return len(message) < 30 and any(
        message.startswith(opening) and message.find(closing, 1) == len(message) - 1
        for opening, closing in _QUOTES
    )


def _mask(text: str, opening: str, closing: str, mask: str) -> str:
    """What is opened and never closed runs to the end."""
    kept = []
    end = 0
    while (start := text.find(opening, end)) >= 0:
        kept += [text[end:start], mask]
        stop = text.find(closing, start + len(opening))
        end = len(text) if stop < 0 else stop + len(closing)
    return "".join([*kept, text[end:]])
