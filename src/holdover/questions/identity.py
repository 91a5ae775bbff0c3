"""Gives each entry of a file its key and its number."""

import os
from collections import Counter
from hashlib import sha256

from holdover.core import files
from holdover.core.markdown import squeeze
from holdover.questions import ids
from holdover.questions.entry import Entry
from holdover.questions.language import Field
from holdover.questions.registry import Registry

KEY_LENGTH = 12
_SEAL_LENGTH = 3  # the end of a derived key, which tells it from a random one
_DISTINGUISHING: tuple[Field, ...] = (
    "question", "context", "done_when", "asked", "lane", "project",
)  # fmt: skip


def new_key() -> str:
    key = os.urandom(KEY_LENGTH // 2).hex()
    return new_key() if key == _sealed(key) else key


def give_keys(entries: list[Entry]) -> None:
    """An entry with no key gets one from its content, which every copy of it then shares.

    So does one that was copied from an older entry, key and all. The next write to the entry
    records the key, which from then on no longer depends on the content.
    """
    taken: set[str] = set()
    for entry in sorted(entries, key=lambda entry: (not entry.number, entry.number)):
        if entry["key"] in taken:
            entry.values["key"] = []
        elif entry["key"]:
            entry.key = entry["key"]
            taken.add(entry.key)
    repeats: Counter[str] = Counter()
    for entry in entries:
        while not entry.key:
            content = _content(entry)
            repeats[content] += 1
            key = _sealed(_digest(f"{content}{repeats[content]}"))
            if key not in taken:
                entry.key = key


def has_derived_key(entry: Entry) -> bool:
    """Whether `ask` never issued it one: it is from an earlier release, or was typed by hand."""
    return entry.key == _sealed(entry.key)


def _sealed(key: str) -> str:
    """With its last digits replaced by a checksum of the others."""
    start = key[:-_SEAL_LENGTH]
    return start + _digest(start)[:_SEAL_LENGTH]


def _content(entry: Entry) -> str:
    written_id = None if _is_list_position(entry) else ids.split(entry.written_id)
    return ascii([written_id, *(squeeze(entry[name]) for name in _DISTINGUISHING)])


def _digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:KEY_LENGTH]


def give_numbers(registry: Registry, last_number: int, assigned: dict[str, int]) -> None:
    """An open entry with no id, or with another's, gets a number from us.

    `assigned` holds those that were given before, so that they stay the same from run to run.
    """
    _read_written_ids(registry)
    taken = {entry.number for entry in registry.entries}
    registry.last_number = max([last_number, *taken])
    repeats: Counter[str] = Counter()
    for entry in registry.open:
        if entry.number:
            continue
        checksum = files.checksum(entry["question"])
        repeats[checksum] += 1
        name = f"{checksum}-{repeats[checksum]}"
        entry.number = assigned.get(name, 0)
        if not entry.number or entry.number in taken:
            registry.last_number += 1
            entry.number = registry.last_number
        registry.assigned[name] = entry.number
        taken.add(entry.number)


def _read_written_ids(registry: Registry) -> None:
    """Of two open entries with one id, the first keeps it. A real id wins over a list's "1."."""
    taken: set[str] = set()
    for entry in sorted(registry.entries, key=_is_list_position):
        entry.number, entry.suffix = ids.split(entry.written_id)
        if not (entry.is_open and entry.number):
            continue
        if entry.id not in taken:
            taken.add(entry.id)
            continue
        if not _is_list_position(entry):
            registry.ambiguous.add(entry.id)
        entry.number = 0
        entry.suffix = ""


def _is_list_position(entry: Entry) -> bool:
    return entry.form != "row" and entry.written_id.isdigit()
