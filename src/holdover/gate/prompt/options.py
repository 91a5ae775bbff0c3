"""The options that a proposal offers."""

import re
from unicodedata import normalize

NUMERALS = dict(zip("一二三四五六七八九", "123456789", strict=True))
_NOUN = r"(?:(?i:option|approach|choice|plan|choix|solution)|方案|選項|选项) ?"
# A character class that goes beyond Latin-1 is slow to compile, so lines are matched with
# stand-ins: ¤ for a numeral, ¦ for a dash.
_STAND_INS = str.maketrans("一二三四五六七八九•、—–¤¦", "¤¤¤¤¤¤¤¤¤*¦¦¦??")
_LABEL = r"(?P<label>[A-Ha-h1-9¤])"
_BULLET = r"[\s#>*+|-]*+"
# "Option 2: …" and "1. Option B — …"
_NAMED = rf"{_BULLET}(?:\d[.)] )?{_NOUN}\(?{_LABEL}(?![A-Za-z0-9])"
# "A) …", "- **B**: …" and "| C | … |"
_LISTED = rf"{_BULLET}[(\[]?{_LABEL}(?: ?[)\]:|¦]|\.(?![a-z0-9])| - | (?=\())"
# "… or (b) …", within a line
_INLINE = rf"(?:{_NOUN}|(?<![A-Za-z0-9_(])\(?){_LABEL}[):]"


class Options:
    def __init__(self, proposal: str) -> None:
        prose = normalize("NFKC", "\n".join(proposal.split("```")[::2]))
        lines = prose.replace("**", "").replace("__", "").splitlines()
        named = _at_line_starts(_NAMED, lines)
        listed = _at_line_starts(_LISTED, lines)
        lettered = {label: text for label, text in listed.items() if label.isalpha()}
        inline = next((found for found in map(_within, lines) if len(found) > 1), {})
        candidates = [found for found in (named, lettered, inline, listed) if len(found) > 1]
        self.texts = candidates[0] if candidates else {}
        self.may_be_steps = self.texts is listed and not lettered


def _at_line_starts(pattern: str, lines: list[str]) -> dict[str, str]:
    """A letter's first line defines it. Of two numbered lists, the later is nearer the question."""
    texts: dict[str, str] = {}
    for line in lines:
        if found := re.match(pattern, line.translate(_STAND_INS)):
            label = _label(line, found)
            if label == "1" and pattern is _LISTED:
                texts = {label: text for label, text in texts.items() if label.isalpha()}
            texts.setdefault(label, _trimmed(line[found.end() :]))
    return texts


def _within(line: str) -> dict[str, str]:
    marks = list(re.finditer(_INLINE, line.translate(_STAND_INS)))
    stops = [mark.start() for mark in marks[1:]] + [len(line)]
    texts = {
        _label(line, mark): _trimmed(line[mark.end() : stop])
        for mark, stop in zip(marks, stops, strict=False)
    }
    order = "".join(texts)
    return texts if "abcdefgh".startswith(order) or "123456789".startswith(order) else {}


def _label(line: str, found: re.Match[str]) -> str:
    label = line[found.start("label")]
    return NUMERALS.get(label, label.lower())


def _trimmed(text: str) -> str:
    return text.lstrip(" ).:—–|-").rstrip(" ,;.|").removesuffix(" or")
