"""The options that a proposal offers, and those that a message picks."""

from __future__ import annotations

from unicodedata import normalize

from holdover.core.prompt import words as known
from holdover.core.prompt.clauses import Phrases, Words, phrase

_NUMERALS = dict(zip("一二三四五六七八九", "123456789", strict=True))
_LABELS = frozenset("abcdefgh123456789")
_NOUNS = ("option", "approach", "choice", "plan", "choix", "solution", "方案", "選項", "选项")
_MARKS = ").:—–、|,-"


class Options:
    def __init__(self, proposal: str) -> None:
        named: dict[str, str] = {}
        listed: dict[str, str] = {}
        for line in _lines(proposal):
            label, text, is_named = _option(line)
            if label:
                (named if is_named else listed)[label] = text  # of two lists, the later is nearer the question
        named = named if len(named) > 1 else {}
        letters = {label: text for label, text in (listed | named).items() if label.isalpha()}
        found = named or (letters if len(letters) > 1 else listed)
        self.texts = found if len(found) > 1 else {}
        # A numbered list may as well be the steps of a plan. Then "2" says nothing, though "option 2" does.
        self.is_offer = bool(named or letters) or bool(self.texts and known.OFFERS_CHOICE.within(phrase(proposal)))


def picked(words: Words, options: Options, approve_words: Phrases) -> list[str] | None:
    """The labels in a clause that is nothing but a choice. None if it is something else, [] if none is on offer."""
    labels: list[str] = []
    at, expects_label, is_named = 0, True, False
    while at < len(words):
        label, length = _label(words, at, options) if expects_label else ("", 0)
        if label:
            labels.append(label)
            expects_label = False
        elif expects_label:
            is_named = is_named or bool(known.OPTION.at(words, at))
            length = max(table.at(words, at) for table in (known.LEAD, known.PICK, known.OPTION, approve_words))
        elif length := known.JOIN.at(words, at):
            expects_label = True
        elif known.BUT.at(words, at) and not known.AFTER_LABEL.at(words, at) and approve_words.within(words[:at]):
            break  # "go ahead with B but keep the API"
        else:
            length = max(known.AFTER_LABEL.at(words, at), approve_words.at(words, at))
        if not length:
            return None
        at += length
    if not labels:
        return None
    return labels if (options.is_offer or is_named) and all(label in options.texts for label in labels) else []


def _label(words: Words, at: int, options: Options) -> tuple[str, int]:
    word = _NUMERALS.get(words[at], words[at])
    if word in _LABELS and not known.LEAD.at(words, at):
        return word, 1
    for label, ordinal in zip(options.texts, known.ORDINALS, strict=False):
        if length := Phrases(ordinal).at(words, at):
            end = known.AFTER_ORDINAL.starts(words, at + length)[-1]
            if end > at + length:
                return label, end - at
    return "", 0


def _lines(proposal: str) -> list[str]:
    """Outside code, and with options that share a line put on their own."""
    prose = "\n".join(proposal.split("```")[::2])
    prose = "".join(c if c in "，。、" else normalize("NFKC", c) for c in prose) if not prose.isascii() else prose
    prose = prose.replace("**", "").replace("__", "")
    for label in "ABCDEFGHabcd1234":
        for form in (
            f"({label})",
            f" {label}) ",
            f" Option {label}:",
            f" option {label}:",
            f"方案 {label}:",
            f"方案{label}:",
        ):
            prose = prose.replace(f"Option{form}", f"Option\0{form.strip()} ").replace(form, f"\n{form}")
    return prose.replace("\0", " ").split("\n")


def _option(line: str) -> tuple[str, str, bool]:
    """The label and text of a line such as `A) …`, `- Option 2: …` or `| B | … |`, and whether it says "option"."""
    text = line.lstrip(" \t#>-*+•|([")
    if text[:1].isdigit() and text[1:3] in (". ", ") ") and text[3:].lower().startswith(_NOUNS):
        label, rest, is_named = _option(text[3:])
        if label:
            return label, rest, is_named
    noun = next((noun for noun in _NOUNS if text.lower().startswith(noun)), "")
    text = text[len(noun) :].lstrip(" (")
    label, rest = _NUMERALS.get(text[:1], text[:1].lower()), text[1:]
    marked = rest.lstrip().startswith((*_MARKS, "]", "(")) and rest[:1] not in "-," and not rest[:3].count(".") > 1
    if label not in _LABELS or (rest[:1] == "." and rest[1:2].isascii() and rest[1:2].isalnum()):
        return "", "", False
    if not (marked or (noun and rest[:1] in ("", " "))):
        return "", "", False
    return label, rest.strip(_MARKS.replace(")", "") + " ").lstrip(")] .:—–-"), bool(noun)
