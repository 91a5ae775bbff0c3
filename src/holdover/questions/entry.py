"""One question of a registry, and where it stands in the file."""

import re
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Literal, get_args

from holdover.core import dates, files
from holdover.core.display import one_line
from holdover.core.markdown import squeeze
from holdover.questions import ids
from holdover.questions.language import Field, claims_to_be_settled, label, state_of
from holdover.questions.picks import Pick, find_pick, spell_out
from holdover.questions.wording import begins_with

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
_HEADLINE: tuple[Field, ...] = ("question", "expect", "option", "earlier")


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
        return ids.split(self.written_id) != (self.number, self.suffix)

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
    def recommended(self) -> Pick | None:
        return find_pick(self.options, self["recommend"])

    @property
    def answer(self) -> str:
        """One that was written in the file may be just an option's number."""
        return self["answer"] if self["via"] else spell_out(self.options, self["answer"])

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
    def fingerprint(self) -> str:
        """Changes when the user should be shown the question again."""
        headline = [self.values.get(name, []) for name in _HEADLINE]
        headline += [[version] for version in self.all_of("other_version")]
        return f"{self.number}{self.suffix}:{files.checksum(repr(headline))}"

    @property
    def choice_checksum(self) -> str:
        """Changes when a reply such as "yes", "2" or "recommended" would mean something else."""
        return files.checksum(repr([self.key, self.question_and_options, self["recommend"]]))

    @property
    def wording_checksum(self) -> str:
        return files.checksum(repr([[*map(squeeze, self.all_of(name))] for name in WORDING]))

    @property
    def answer_fingerprint(self) -> str:
        """Changes with each new answer, even one in the same words as the last."""
        answers = [self["answer"], self.all_of("earlier")]
        return f"{self.number}{self.suffix}:{files.checksum(repr(answers))}"

    @property
    def settlement(self) -> str:
        """Names what was settled on the agent's word alone. Empty if nothing was."""
        if begins_with(self["proof"], "asserted"):
            return f"{self.answer_fingerprint}:{self['proof']}"
        return f"{self.answer_fingerprint}:" if self.source == "relayed" else ""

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
        if entry.wording_checksum == self.wording_checksum:
            return entry
        replaced = f"{self['replaces']} {self.wording_checksum}".strip()
        return entry.with_values({"replaces": [replaced]})

    def reopened(self, language: str) -> "Entry":
        """A copy that waits for the user again. What they said before is kept."""
        cleared: Values = {name: [] for name in OUTCOME}
        cleared["earlier"] = self.all_of("earlier") + self.decisions(language)
        return self.with_values(cleared, is_open=True)
