"""A registry as it was read: its entries, and where they stand in the file."""

import re
from dataclasses import dataclass, field
from datetime import date
from typing import Literal, get_args

from holdover.questions.language import Field, Heading
from holdover.text import dates, paths
from holdover.text.display import one_line
from holdover.text.errors import HoldoverError
from holdover.text.phrases import begins_with, phrase

ID_PREFIX = r"(?:[A-Z]{1,3}Q|[Qq])-?|#"  # Q7, Q-007, OQ-07, #7
REQUIRED: tuple[Field, ...] = ("question", "expect", "done_when")
_WORDING: tuple[Field, ...] = ("question", "expect", "option", "earlier")
_BREAK = r"[,;:(，：（—–]|[.-](?:\s|$)|because\b|since\b|car\b|parce\b"  # between a choice and the reason for it
Source = Literal["chat", "dialog", "prompt", "terminal", "relayed"]
Values = dict[Field, list[str]]


def squeezed(text: str) -> str:
    return " ".join(text.casefold().split())


def number_of(written_id: str) -> int:
    found = re.fullmatch(rf"[*`\s]*(?:{ID_PREFIX})?(\d{{1,9}})[*`.\s]*", written_id[:40])
    return int(found[1]) if found else 0


@dataclass
class Table:
    header: int  # its line
    titles: list[str]
    fields: list[Field | None]  # the field of each column; None where it is none of ours
    stop: int


@dataclass(eq=False)
class Entry:
    form: Literal["heading", "item", "row"]
    start: int
    stop: int
    is_open: bool
    written_id: str = ""  # as the file has it: 7, #7, Q-007, or nothing
    number: int = 0
    values: Values = field(default_factory=dict)
    spans: dict[Field, list[tuple[int, int]]] = field(default_factory=dict)  # the lines of each labelled field
    table: Table | None = None
    is_misplaced: bool = False  # it stands under Answered with no answer, and so is open

    def __getitem__(self, name: Field) -> str:
        return self.values[name][-1] if self.values.get(name) else ""

    @property
    def id(self) -> str:
        return f"Q{self.number}"

    @property
    def has_assigned_number(self) -> bool:
        return number_of(self.written_id) != self.number

    @property
    def waits_for_user(self) -> bool:
        return self.is_open and not self["answer"]

    @property
    def missing(self) -> list[Field]:
        return [name for name in REQUIRED if not self[name]]

    @property
    def asked(self) -> date | None:
        days = dates.readings(self["asked"])
        return days[0] if len(days) == 1 else None

    @property
    def source(self) -> str:
        """How the answer came: a Source, or else "file" for one that was written there."""
        known = (key for key in get_args(Source) if begins_with(self["via"], key))
        return next(known, "file") if self["answer"] else ""

    @property
    def options(self) -> list[str]:
        return [option for option in self.values.get("option", []) if option]

    @property
    def recommended(self) -> int:
        """The number of the option that the recommendation names, or 0."""
        advice = self["recommend"].casefold()
        names = [option.casefold() for option in self.options]
        for cut in (names, [name.partition(":")[0] for name in names], map(str, range(1, len(names) + 1))):
            fits = [
                (len(name), at)
                for at, name in enumerate(cut, 1)
                if re.match(rf"{re.escape(name)}\s*(?:$|{_BREAK})", advice)
            ]
            if fits:
                return max(fits)[1]
        return 0

    def chosen(self, text: str) -> str:
        """An option's number stands for its text, as in "2" or "2, but log it". An option that reads "2" wins."""
        options = self.options
        if same := [option for option in options if squeezed(option) == squeezed(text)]:
            return same[0]
        found = re.fullmatch(r"(?is)(?:option |#|選 ?)?(\d{1,2})[.)]?((?:, |，|; | - | but |: )\D.*)?", text)
        is_pick = found and 0 < int(found[1]) <= len(options) and not text.startswith(tuple(options))
        return options[int(found[1]) - 1] + (found[2] or "") if found and is_pick else text

    @property
    def is_overdue(self) -> bool:
        days = dates.readings(self["due"])
        return bool(days) and max(days) < date.today()

    @property
    def outcome(self) -> str:
        """One line on how it was settled."""
        said = f"dropped by the user: {self['dropped']}" if self["dropped"] else self.chosen(self["answer"])
        via = f" ({one_line(self['via'], 100)})" if self["via"] else ""
        return f"- {self.id} {one_line(self['question'], 150)} → {one_line(said, 1000)}{via}"

    @property
    def answer_key(self) -> str:
        return f"{self.number}:{paths.checksum(repr([self['answer'], self.values.get('earlier') or []]))}"

    @property
    def settlement(self) -> str:
        """Names what was settled on the agent's word alone. Empty if nothing was."""
        is_asserted = begins_with(self["proof"], "asserted")
        return f"{self.answer_key}:{self['proof'] * is_asserted}" if self.source == "relayed" or is_asserted else ""

    def is_twin_of(self, other: "Entry") -> bool:
        """Two lanes have put the same question."""
        contexts = {squeezed(entry["context"]) for entry in (self, other)} - {""}
        return self.wording == other.wording and self["lane"] != other["lane"] and len(contexts) < 2

    @property
    def wording(self) -> tuple[str, ...]:
        return tuple(map(squeezed, (self["question"], *self.options)))

    @property
    def fingerprint(self) -> str:
        """Changes when the user would have something new to read."""
        wording = [self.values.get(name, []) for name in _WORDING]
        return f"{self.number}:{paths.checksum(repr(wording))}"


def waiting(entries: list[Entry]) -> dict[Entry, list[Entry]]:
    """The questions that wait for the user, each with its twins from other lanes. Every count comes from here."""
    found: dict[Entry, list[Entry]] = {}
    by_wording: dict[tuple[str, ...], list[Entry]] = {}
    for entry in sorted(entries, key=lambda e: (not e.is_overdue, e.asked or date.max, e.number)):
        if entry.waits_for_user:
            alike = by_wording.setdefault((entry["project"], *entry.wording), [])
            if first := next((other for other in alike[:5] if entry.is_twin_of(other)), None):
                found[first].append(entry)
            else:
                found[entry] = []
                alike.append(entry)
    return found


@dataclass
class Part:
    """The Open or the Answered section."""

    level: int
    stop: int  # the line after its last content
    table: Table | None = None
    placeholders: list[tuple[int, int]] = field(default_factory=list)


@dataclass
class Registry:
    path: str
    entries: list[Entry] = field(default_factory=list)
    strays: list[tuple[int, str]] = field(default_factory=list)  # text under Open that is no entry: line number, text
    parts: dict[Heading, Part] = field(default_factory=dict)
    language: str = ""
    last_number: int = 0
    conflict: int = 0  # the line at which the file has a merge conflict
    ambiguous: set[int] = field(default_factory=set)  # the ids that two open entries have
    assigned: dict[str, int] = field(default_factory=dict)  # the numbers of entries that have no id of their own

    @property
    def open(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.is_open]

    @property
    def waiting(self) -> dict[Entry, list[Entry]]:
        return waiting(self.entries)

    @property
    def closed(self) -> list[Entry]:
        return [entry for entry in self.entries if not entry.is_open]

    def get(self, number: int, spoken: str = "en") -> Entry:
        found = [entry for entry in self.entries if entry.number == number]
        if not found:
            raise HoldoverError(phrase("no_such", spoken, f"Q{number}"), phrase("see_list", spoken))
        if number in self.ambiguous:
            raise HoldoverError(phrase("ambiguous_id", spoken, f"Q{number}"), phrase("run_repair", spoken))
        return max(found, key=lambda entry: entry.is_open)
