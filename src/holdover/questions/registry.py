"""A registry as it was read, and the changes that are to be made to it."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import date

from holdover.questions.entry import Entry, Table
from holdover.questions.language import State


@dataclass(frozen=True)
class Stray:
    """Text that is no entry, but may be a question."""

    line: int  # counted from 1
    text: str


@dataclass
class Destination:
    """Where an entry goes that comes into Open, or into Answered."""

    level: int  # of that section's heading
    line: int
    entry_level: int  # of an entry's heading there
    neighbour: Entry | None = None  # the entry that it will follow
    table: Table | None = None
    placeholders: list[range] = field(default_factory=list)  # lines such as "(none)"


@dataclass
class Registry:
    path: str
    entries: list[Entry] = field(default_factory=list)
    strays: list[Stray] = field(default_factory=list)
    destinations: dict[State, Destination] = field(default_factory=dict)
    language: str = ""
    last_number: int = 0
    conflict: int = 0  # the line at which the file has a merge conflict
    ambiguous: set[str] = field(default_factory=set)  # the ids that two open questions have
    assigned: dict[str, int] = field(default_factory=dict)  # numbers of entries that have no id

    @property
    def open(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.is_open]

    @property
    def closed(self) -> list[Entry]:
        return [entry for entry in self.entries if not entry.is_open]

    @property
    def waiting(self) -> dict[Entry, list[Entry]]:
        return waiting(self.entries)

    def find(self, question_id: str) -> Entry | None:
        """Of several with that id an open one wins, and then one that we have written to."""
        found = [entry for entry in self.entries if entry.id == question_id]
        return max(found, key=lambda entry: (entry.is_open, bool(entry["key"])), default=None)


def waiting(entries: list[Entry]) -> dict[Entry, list[Entry]]:
    """The questions that wait for the user, each with its twins from other lanes.

    Overdue ones come first, then the oldest. Every count that we show comes from here.
    """
    twins: dict[Entry, list[Entry]] = {}
    by_wording: dict[tuple[str, ...], list[Entry]] = {}
    for entry in sorted((entry for entry in entries if entry.waits_for_user), key=_urgency):
        alike = by_wording.setdefault((entry["project"], *entry.question_and_options), [])
        first = next((other for other in alike[:5] if entry.is_twin_of(other)), None)
        if first:
            twins[first].append(entry)
        else:
            twins[entry] = []
            alike.append(entry)
    return twins


def _urgency(entry: Entry) -> tuple[bool, date, int]:
    return not entry.is_overdue, entry.asked or date.max, entry.number


class Draft:
    """The entries that one write will add to a registry or change in it."""

    def __init__(self, registry: Registry, archived: Iterable[Entry] = ()) -> None:
        self.registry = registry
        self.changed: dict[str, Entry] = {}  # by key
        self._keys = {entry.key for entry in registry.entries}
        entries = [*archived, *registry.entries]
        self._key_by_id = {entry.id: entry.key for entry in entries}
        self.last_number = max([registry.last_number, *(entry.number for entry in entries)])

    def put(self, entry: Entry) -> Entry:
        """Replace the entry that has this key, or add it. Returns it as it will be saved.

        Its key is written down, and a newcomer whose id is taken gets the next number.
        """
        is_taken = self._key_by_id.get(entry.id, entry.key) != entry.key
        if not entry.number or (is_taken and entry.key not in self._keys):
            entry = replace(entry, number=self.last_number + 1, suffix="")
        entry = entry.with_values({"key": [entry["key"] or entry.key]})
        self.last_number = max(self.last_number, entry.number)
        self._key_by_id.setdefault(entry.id, entry.key)
        self.changed[entry.key] = entry
        return entry

    def result(self) -> Registry:
        """The entries as they will be saved. Their places in the file are out of date."""
        by_key = {entry.key: entry for entry in self.registry.entries} | self.changed
        return replace(self.registry, entries=list(by_key.values()), last_number=self.last_number)
