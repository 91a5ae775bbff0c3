"""Which option an answer picks: by its text, its number or its letter, perhaps with a remark."""

import re
from dataclasses import dataclass
from unicodedata import normalize

from holdover.core.markdown import squeeze

_POSITION = re.compile(r"(?i)(?:option |choix |#|[選选][項项]? ?|\()?(\d{1,2}|[a-zａ-ｚ])\)?")
_ORDINALS = (
    "first|premi(?:er|[eè]re)|第[一1]",
    "seconde?|deuxi[eè]me|第[二2]",
    "third|troisi[eè]me|第[三3]",
    "fourth|quatri[eè]me|第[四4]",
)
_OWN_LABEL = re.compile(r"(?i)(?:option )?\(?([a-z])[).:] ")
_REMARK = re.compile(
    r"\s*(?:$|[.!:](?:\s|$)|[,;(\n，；：。！（—–吧])"
    r"|\s+(?:- |(?:but|because|since|please|thanks|mais|car|parce|merci)\b)",
    re.IGNORECASE,
)
_AND = re.compile(r" (?:and|et) ")
# "1, 2" and "A and B" pick no single option, and nor does the first line of a numbered list.
_ENUMERATION = re.compile(r"^\W*(?:(?:and|or|et|ou) )?(?:\d|[A-H]\b|[a-h]$)|\n\s*\d[.)] ")
_ACCEPTING = "recommended recommendation recommandé recommandée recommandation 建議 建议".split()
_YES_OR_NO = (
    "yes|y|yep|yeah|sure|ok|okay|no|n|nope|oui|ouais|d'accord|non"
    "|是|是的|對|对|好|好的|可以|要|否|不|不是|不要|不用"
).split("|")
_PUNCTUATION = " \n,;:.!-()，；：。！（）—–吧"


@dataclass(frozen=True)
class Pick:
    index: int
    remark: str  # what follows the pick, with the punctuation that leads to it

    @property
    def reason(self) -> str:
        return self.remark.strip(_PUNCTUATION)


def find_pick(options: list[str], text: str) -> Pick | None:
    """An option's own text wins over a position, so an option may read "2" or "C"."""
    return _by_text(options, text) or _by_ordinal(options, text) or _by_position(options, text)


def is_yes_or_no(text: str) -> bool:
    return any(remark_after(words, text) is not None for words in _YES_OR_NO)


def spell_out(options: list[str], text: str) -> str:
    """The answer with the option's text in the place of its number or letter."""
    pick = find_pick(options, text)
    if not pick:
        return text
    option = options[pick.index]
    if squeeze(pick.reason) in ("", squeeze(option)):
        return option
    return option + pick.remark


def remark_on_recommendation(text: str) -> str | None:
    """None unless the answer accepts it. "Recommended: Redis" is the user's own advice."""
    for word in _ACCEPTING:
        remark = remark_after(word, text)
        if remark is not None and not remark.startswith((":", "：")):
            return remark
    return None


def remark_after(words: str, text: str) -> str | None:
    """What the text adds to these words, or None if it does not set them apart at its start."""
    if squeeze(text) == squeeze(words):
        return ""
    remark = text[len(words) :]
    if text[: len(words)].casefold() == words.casefold() and _REMARK.match(remark):
        return remark
    return None


def _by_text(options: list[str], text: str) -> Pick | None:
    """The option "Redis: shared" is also called "Redis". The longest name that fits wins."""
    names = [(option, index) for index, option in enumerate(options)]
    names += [(option.partition(": ")[0], index) for index, option in enumerate(options)]
    for name, index in sorted(names, key=lambda named: -len(named[0])):
        remark = remark_after(name, text)
        if remark is not None:
            return Pick(index, remark)
    return None


def _by_ordinal(options: list[str], text: str) -> Pick | None:
    for index, ordinal in enumerate(_ORDINALS[: len(options)]):
        article = "the |l[ea] |[選选]?(?=第.[個个項项])"
        pattern = rf"(?i)(?:{article})(?:{ordinal})(?: one| option|[個个項项])?"
        found = re.match(pattern, text)
        if found and _REMARK.match(text, found.end()):
            return Pick(index, text[found.end() :])
    return None


def _by_position(options: list[str], text: str) -> Pick | None:
    found = _POSITION.match(text)
    if not found:
        return None
    remark = text[found.end() :]
    if not (_REMARK.match(remark) or _AND.match(remark)) or _ENUMERATION.search(remark):
        return None
    if found[0].isdigit() and remark.strip(_PUNCTUATION) and all(map(str.isdigit, options)):
        return None  # among 2, 4 and 8, "3, not more" is an amount
    index = _index_of(normalize("NFKC", found[1]).lower(), options)
    return Pick(index, remark) if 0 <= index < len(options) else None


def _index_of(label: str, options: list[str]) -> int:
    if label.isdigit():
        return int(label) - 1
    for index, option in enumerate(options):
        own = _OWN_LABEL.match(option)
        if own and own[1].lower() == label:
            return index
    return ord(label[0]) - ord("a")
