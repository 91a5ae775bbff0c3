"""What the agent's reply leaves for the user to say yes to, or to choose from."""

from __future__ import annotations

import re
from functools import cached_property
from itertools import takewhile
from typing import Literal
from unicodedata import normalize

from holdover.gate.prompt import clauses
from holdover.gate.prompt.clauses import Clause, terms_of
from holdover.gate.prompt.lexicon import Lexicon, Sense, Terms, has, skip, words_of

Stance = Literal[
    "offers",  # it ends with an offer or a proposal
    "suggests",  # it has one further up
    "looks",  # it offers only to look, to explain or to plan
    "asks",  # it ends by asking for a fact
    "reports",
    "absent",  # there is no reply: the session is new, or Esc cut the turn short
]
_PROPOSES: tuple[Sense, ...] = ("propose", "recommend", "invite")
_MAX_CLOSING = 1_500
_LIST_ITEM = r"\s*(?:[-*]|\w[.)]) "
_STEM = 5  # letters that two forms of a word must share


class Offer:
    def __init__(self, reply: str, lexicon: Lexicon, *, wanted_to_write: bool = False) -> None:
        """A write that was held in its turn makes an offer of a reply in any language."""
        self.text = reply
        self.lexicon = lexicon
        self._wanted_to_write = wanted_to_write

    @cached_property
    def stance(self) -> Stance:
        if not self.text.strip():
            return "absent"
        if self._question:
            return self._stance_of_question()
        if self._is_menu:
            return "looks"
        if invitation := self._last_sentence_with("invite"):
            return "looks" if _offers_only_to_look(invitation) else "offers"
        if self._wanted_to_write or _has_cue(self._closing, *_PROPOSES):
            return "offers"
        return "suggests" if self._proposes else "reports"

    @property
    def awaits_reply(self) -> bool:
        return self.stance not in ("reports", "absent")

    @property
    def proposes_change(self) -> bool:
        return self.stance in ("offers", "suggests")

    @property
    def is_question(self) -> bool:
        return bool(self._question)

    @property
    def needs_a_choice(self) -> bool:
        """After "A or B. Which?", a bare yes says neither."""
        asks_which = has(terms_of(self._question), "which") and bool(self.options.texts)
        return asks_which and not _has_cue(self._whole, "recommend")

    @cached_property
    def options(self) -> Options:
        return Options(self.text)

    @cached_property
    def choices(self) -> dict[str, str]:
        """The options by label. With no labels, the two sides of a closing "this or that?"."""
        if self.stance in ("asks", "looks"):
            return {}
        if self.options.texts:
            return self.options.texts
        asked = terms_of(self._question)
        for at, term in enumerate(asked):
            if at and term.means("or"):
                sides = {"1": skip(asked[:at], "invite"), "2": skip(asked[at + 1 :], "invite")}
                return {label: " ".join(words_of(side)) for label, side in sides.items()}
        return {}

    @property
    def lists_choices(self) -> bool:
        """A numbered list may as well be the steps of a plan, and then a bare "2" says nothing."""
        if not self.options.may_be_steps or self._question:
            return True
        speaks_of_options = _has_cue(self._whole, "option", "which", "recommend")
        return speaks_of_options or _has_cue(self._closing, "invite")

    @property
    def asks_to_choose(self) -> bool:
        """Only then does an option's name alone pick it."""
        is_listed = bool(self.options.texts) and not self.options.may_be_steps
        return is_listed or has(terms_of(self._question), "which", "or", "option")

    def closes_with(self, word: str) -> bool:
        if len(word) < _STEM - 1:
            return word in self._offered_words
        return any(offered.startswith(word[:_STEM]) for offered in self._offered_words)

    def mentions(self, word: str) -> bool:
        return any(word in clause.words for clause in self._whole)

    def _stance_of_question(self) -> Stance:
        asked = terms_of(self._question)
        first = 0 if self._ends_with_list else self._question[0].sentence
        from_question = [clause for clause in self._closing if clause.sentence >= first]
        if _has_cue(from_question, "invite") or any(map(_is_short_offer, self._question)):
            return "looks" if _offers_only_to_look(from_question) else "offers"
        if has(asked, "no offer"):
            return "looks" if self._proposes or self.options.texts else "reports"
        is_bare_which = has(asked, "which") and all(term.senses for term in asked)
        is_check = has(asked, "check") or is_bare_which
        has_proposal = self._proposes or self.options.texts or "```" in self.text
        return "offers" if is_check and has_proposal else "asks"

    @property
    def _ends_with_list(self) -> bool:
        return bool(re.match(_LIST_ITEM, self.text.strip().rpartition("\n")[2]))

    @property
    def _is_menu(self) -> bool:
        """As in "Type a number to see its details"."""
        has_cue = has(terms_of(self._closing), "no offer") and not _has_cue(
            self._closing, *_PROPOSES
        )
        return has_cue and self.options.may_be_steps

    @property
    def _proposes(self) -> bool:
        return self._wanted_to_write or _has_cue(self._whole, *_PROPOSES)

    @cached_property
    def _question(self) -> list[Clause]:
        """The last sentence of the closing that asks, with the one before if it opens with "or"."""
        asked = list(dict.fromkeys(clause.sentence for clause in self._closing if clause.is_asked))
        last = [clause for clause in self._closing if clause.sentence in asked[-1:]]
        if last and last[0].terms[0].means("or"):
            return [clause for clause in self._closing if clause.sentence in asked[-2:]]
        return last

    def _last_sentence_with(self, sense: Sense) -> list[Clause]:
        found = [clause.sentence for clause in self._closing if _has_cue([clause], sense)]
        return [clause for clause in self._closing if clause.sentence in found[-1:]]

    @cached_property
    def _paragraphs(self) -> list[str]:
        prose = "\n\n".join(self.text.split("```")[::2]).replace("`", "")
        lines = [line.rstrip() for line in prose.split("\n")]
        return [text for text in "\n".join(lines).split("\n\n") if text.strip("-*_ \n")]

    @cached_property
    def _closing(self) -> list[Clause]:
        """The last paragraph, and if that is a list or follows a question, the one before it."""
        before, last = ["", "", *self._paragraphs][-2:]
        closing = self._clauses(last[-_MAX_CLOSING:])
        is_part = len(last) < 25 or last.startswith(("(", "（")) or re.match(_LIST_ITEM, last)
        is_note = before.rstrip("* ").endswith(("?", "？")) and not _has_cue(closing, *_PROPOSES)
        if is_part or is_note:
            return self._clauses(f"{before}\n{last}"[-_MAX_CLOSING:])
        return closing

    def _clauses(self, text: str) -> list[Clause]:
        return clauses.split(text, self.lexicon, with_cues=True)

    @cached_property
    def _whole(self) -> list[Clause]:
        return self._clauses("\n".join(self._paragraphs))

    @cached_property
    def _offered_words(self) -> set[str]:
        words = [word for clause in self._offered for word in clause.words]
        elided = [word[1:] for word in words if len(word) > _STEM]  # "j'ajoute" is one word to us
        return {*words, *elided}

    @property
    def _offered(self) -> list[Clause]:
        """What the user may repeat: the offer and the sentence before it, or all of a choice."""
        offer = self._question or self._last_sentence_with("invite")
        if not offer:
            return []
        if self._ends_with_list or has(terms_of(offer), "which", "option"):
            return self._closing
        sentences = [clause.sentence for clause in self._closing]
        first = max((number for number in sentences if number < offer[0].sentence), default=0)
        return [clause for clause in self._closing if clause.sentence >= first]


def _has_cue(said: list[Clause], *senses: Sense) -> bool:
    """Not in "Want anything else?", but in "Want me to add it or anything else?"."""
    for clause in said:
        before_or = list(takewhile(lambda term: not term.means("or"), clause.terms))
        if has(clause.terms, *senses) and not has(before_or, "no offer"):
            return True
    return False


def _is_short_offer(clause: Clause) -> bool:
    """As in "Add the cache?", "Need a test?", "Je lance la migration ?" and 是否執行？"""
    if clause.terms[0].means("wish") and not clause.terms[0].means("auxiliary"):
        return True
    rest = skip(clause.terms, "asks", "pick", "bid", "now", "and", until=(*clauses.ORDERS, "fine"))
    rest = skip(rest, "little", until=(*clauses.ORDERS, "fine"))
    if has(rest[:1], "auxiliary") or has(rest[1:2], "is") or has(clause.terms, "wh", "past"):
        return False
    return clauses.orders(rest) or has(rest[:1], "fine", "approval word", "firm")


def _offers_only_to_look(said: list[Clause]) -> bool:
    """Whether the verb after each "want me to" only looks, and no other verb changes anything."""
    offered: list[Terms] = []
    others: list[Terms] = []
    for clause in said:
        cues = [at for at, term in enumerate(clause.terms) if term.means("invite", "or", "wish")]
        offered += [_from_verb(clause.terms[at + 1 :]) for at in cues]
        if cues:
            others += clauses.parts(skip(clause.terms, "invite"))[1:]
        else:
            others += clauses.parts(clause.terms)
    looks = any(map(clauses.only_looks, offered[:1]))
    return looks and not any(map(clauses.changes, offered + others))


def _from_verb(terms: Terms) -> Terms:
    rest = skip(terms, "invite", "subject", "little", "filler", until=clauses.VERBS)
    return clauses.from_verb(rest)


# The options that a reply lists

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
