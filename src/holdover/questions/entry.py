"""One question: its id, its fields, and which of its options an answer picks."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Literal, get_args
from unicodedata import normalize

from holdover.core import dates, files, secrets
from holdover.core.display import one_line
from holdover.core.markdown import squeeze
from holdover.questions.language import (
    Field,
    begins_with,
    claims_to_be_settled,
    label,
    state_of,
)
from holdover.questions.replies import ID_PREFIX, ID_SUFFIX

Source = Literal["chat", "dialog", "prompt", "terminal", "phone", "relayed"]
Values = dict[Field, list[str]]

REQUIRED: tuple[Field, ...] = ("question", "expect", "done_when")
# What the asker says. `replaces` lists a checksum of each earlier state of these.
WORDING: tuple[Field, ...] = (
    "question", "other_version", "context", "option", "recommend", "expect", "done_when",
    "if_unanswered", "due", "blocks", "plan", "status",
)  # fmt: skip
# What has become of the question. To reopen it is to clear these.
OUTCOME: tuple[Field, ...] = ("answer", "via", "proof", "dropped", "closed")
# What an answer answers
_ASKED: tuple[Field, ...] = (
    "question", "other_version", "context", "option", "recommend", "expect", "done_when",
)  # fmt: skip
KEY_LENGTH = 12


@dataclass
class Table:
    header: int  # its line
    titles: list[str]
    fields: list[Field | None]  # the field of each column; None where it is none of ours
    stop: int


@dataclass(eq=False)
class Entry:
    values: Values = field(default_factory=dict)
    is_open: bool = True
    key: str = ""  # the same on every machine and for ever, whatever becomes of the number
    number: int = 0
    suffix: str = ""  # the b of Q7b
    asides: list[str] = field(default_factory=list)  # text that is shown with it, but is no field

    # Where and how the file has it
    form: Literal["heading", "item", "row"] = "heading"
    start: int = 0
    stop: int = 0
    written_id: str = ""  # 7, #7, Q-007, or nothing
    spans: dict[Field, list[range]] = field(default_factory=dict)  # the lines of each field
    table: Table | None = None
    is_under_answered: bool = False
    topic: int | None = None  # the line of a heading that would pass for a question if left bare

    def __getitem__(self, name: Field) -> str:
        return self.values[name][-1] if self.values.get(name) else ""

    def all_of(self, name: Field) -> list[str]:
        return [value for value in self.values.get(name, []) if value]

    @property
    def id(self) -> str:
        return f"Q{self.number}{self.suffix}"

    @property
    def has_assigned_number(self) -> bool:
        """Whether its id comes from us, and is not yet in the file."""
        return split_id(self.written_id) != (self.number, self.suffix)

    @property
    def state(self) -> Literal["open", "answered", "closed", "dropped"]:
        if self.is_open:
            return "answered" if self["answer"] else "open"
        return "dropped" if self["dropped"] else "closed"

    @property
    def waits_for_user(self) -> bool:
        return self.state == "open"

    @property
    def is_misplaced(self) -> bool:
        return self.is_open and self.is_under_answered

    @property
    def claims_to_be_settled(self) -> bool:
        first_word = re.search(r"\w+", self["status"])
        if first_word and state_of(first_word[0]) == "answered":
            return True
        return any(map(claims_to_be_settled, [self["question"], self["status"], *self.asides]))

    @property
    def missing(self) -> list[Field]:
        return [name for name in REQUIRED if not self[name]]

    @property
    def asked(self) -> date | None:
        days = dates.readings(self["asked"])
        return days[0] if len(days) == 1 else None

    @property
    def is_overdue(self) -> bool:
        days = dates.readings(self["due"])
        return bool(days) and max(days) < date.today()

    @property
    def options(self) -> list[str]:
        return self.all_of("option")

    @property
    def recommended(self) -> "Pick | None":
        return find_pick(self.options, self["recommend"])

    @property
    def answer(self) -> str:
        """One that was written in the file may be just an option's number."""
        return self["answer"] if self["via"] else spell_out(self.options, self["answer"])

    @property
    def secret_values(self) -> list[str]:
        """Those in the user's own words."""
        if not self["answer"] or find_pick(self.options, self.answer):
            return []
        return secrets.in_answer(self["question"], self["expect"], self.answer)

    @property
    def source(self) -> str:
        """How the answer came: a Source, or "file" for one that was written there."""
        if not self["answer"]:
            return ""
        return next((name for name in get_args(Source) if begins_with(self["via"], name)), "file")

    @property
    def summary(self) -> str:
        """One line on the question and what the user said."""
        said = f"dropped by the user: {self['dropped']}" if self["dropped"] else self.answer
        line = f"- {self.id} {one_line(self['question'], 150)} → {one_line(said, 1000)}"
        return f"{line} ({one_line(self['via'], 100)})" if self["via"] else line

    @property
    def version(self) -> str:
        """Changes with what the user is asked or has said, even if they say the same again."""
        names: tuple[Field, ...] = (*_ASKED, "earlier", "answer", "dropped")
        texts = [[" ".join(text.split()) for text in self.all_of(name)] for name in names]
        return files.checksum(repr([self.key, texts]))

    @property
    def as_choice(self) -> "Entry":
        """With only what gives a reply such as "yes", "2" or "recommended" its meaning."""
        names: tuple[Field, ...] = ("question", "option", "recommend")
        return replace(self, values={name: self.all_of(name) for name in names})

    @property
    def wording(self) -> str:
        """As the field `replaces` names it. That is in people's files, so it never changes."""
        return files.checksum(repr([[*map(squeeze, self.all_of(name))] for name in WORDING]))

    @property
    def agents_word(self) -> Literal["", "answer", "proof"]:
        """The last step that rests on the agent's word alone."""
        if begins_with(self["proof"], "asserted"):
            return "proof"
        return "answer" if self.source == "relayed" else ""

    @property
    def question_and_options(self) -> tuple[str, ...]:
        return tuple(map(squeeze, (self["question"], *self.options)))

    def is_twin_of(self, other: "Entry") -> bool:
        """Whether two lanes have put the same question."""
        if self["lane"] == other["lane"] or self.contradicts(other, "context"):
            return False
        return self.question_and_options == other.question_and_options

    def contradicts(self, other: "Entry", name: Field) -> bool:
        """Whether both fill in that field, and differently."""
        ours, theirs = (squeeze(" ".join(entry.all_of(name))) for entry in (self, other))
        return bool(ours and theirs) and ours != theirs

    def decisions(self, language: str) -> list[str]:
        """What the user has said since it was last put, as `earlier` would keep it."""
        said = []
        if self["answer"]:
            said += [f"{self.answer} ({via})" for via in self.all_of("via")] or [self.answer]
        if self["dropped"]:
            said.append(f"{self['dropped']} ({label('dropped', language).lower()})")
        if not said and not self.is_open:  # it was closed by hand
            said.append(f"({label('closed', 'en').lower()})")
        return said

    def has_replaced_decisions_of(self, older: "Entry", language: str) -> bool:
        """Whether it was put again after all that the user said to that other version."""
        history = older.all_of("earlier") + older.decisions(language)
        return Counter(history) <= Counter(self.all_of("earlier"))

    def with_values(self, values: Values, *, is_open: bool | None = None) -> "Entry":
        """A copy with these fields set. An empty list removes one."""
        is_open = self.is_open if is_open is None else is_open
        return replace(self, values=self.values | values, is_open=is_open)

    def with_asides_as_notes(self) -> "Entry":
        """For writing it out afresh, without the lines that its asides were in."""
        return self.with_values({"note": self.all_of("note") + self.asides})

    def has_same_content_as(self, other: "Entry") -> bool:
        fields = self.values.keys() | other.values.keys()
        return self.is_open == other.is_open and all(
            self.all_of(n) == other.all_of(n) for n in fields
        )

    def reworded(self, values: Values) -> "Entry":
        """The same, with a record of the old wording, by which a merge knows a stale copy."""
        entry = self.with_values(values)
        if entry.wording == self.wording:
            return entry
        replaced = f"{self['replaces']} {self.wording}".strip()
        return entry.with_values({"replaces": [replaced]})

    def reopened(self, language: str) -> "Entry":
        """A copy that waits for the user again. What they said before is kept."""
        cleared: Values = {name: [] for name in OUTCOME}
        cleared["earlier"] = self.all_of("earlier") + self.decisions(language)
        return self.with_values(cleared, is_open=True)


def split_id(written_id: str) -> tuple[int, str]:
    """The number and the suffix of an id as a file has it, or (0, "") if it is none."""
    pattern = rf"[*`\s]*(?:{ID_PREFIX})?(\d{{1,9}})({ID_SUFFIX})?[*`.\s]*(?: \(.*\))?"
    found = re.fullmatch(pattern, written_id[:200])
    if not found:
        return 0, ""
    return int(found[1]), found[2] or ""


# An answer picks an option by its text, its number or its letter, perhaps with a remark.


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
