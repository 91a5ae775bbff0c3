"""A registry as it was read: its entries, and where they stand in the file."""

import re
from dataclasses import dataclass, field
from datetime import date
from typing import Literal

from holdover.questions import language
from holdover.questions.language import Field, Heading
from holdover.text import dates, paths
from holdover.text.errors import HoldoverError

REQUIRED: tuple[Field, ...] = ("question", "expect", "done_when")
_WORDING: tuple[Field, ...] = ("question", "expect", "option", "earlier")
Values = dict[Field, list[str]]


def number_of(written_id: str) -> int:
    found = re.fullmatch(r"[*`\s]*(?:[Qq]-?|#)?(\d{1,9})[*`.\s]*", written_id[:40])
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
        """How the answer came: chat, terminal, relayed, or else written in the file."""
        known = (key for key in ("chat", "terminal", "relayed") if language.begins_with(self["via"], key))
        return next(known, "file") if self["answer"] else ""

    @property
    def fingerprint(self) -> str:
        """Changes when the user would have something new to read."""
        wording = [self.values.get(name, []) for name in _WORDING]
        return f"{self.number}:{paths.checksum(repr(wording))}"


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
    assigned: dict[str, int] = field(default_factory=dict)  # the numbers of entries that have no id of their own

    @property
    def open(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.is_open]

    def get(self, number: int) -> Entry:
        found = [entry for entry in self.entries if entry.number == number]
        if not found:
            raise HoldoverError(f"There is no question Q{number}.", "`holdover questions` lists the open ones")
        return max(found, key=lambda entry: entry.is_open)
