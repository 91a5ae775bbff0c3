"""Closed entries beyond the newest 200 move to files beside the registry, which so stays small.

These files only grow. An entry that is reopened, or merged anew, goes back into the registry, and
that version then counts.
"""

import glob
import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import Path

from holdover.core import conflicts, files
from holdover.core.document import Document
from holdover.questions import reader
from holdover.questions.entry import Entry
from holdover.questions.language import heading
from holdover.questions.registry import Registry

KEPT = 200
_FULL_LINES = files.MAX_LINES // 3
_FULL_BYTES = files.MAX_FILE // 3


def paths_of(registry: str) -> list[str]:
    """The oldest first."""
    found = glob.glob(f"{glob.escape(registry.removesuffix('.md'))}.archive-*.md")
    return sorted(filter(_serial_of, found), key=_serial_of)


def _serial_of(path: str) -> int:
    found = re.search(r"\.archive-([0-9]+)\.md$", path)
    return int(found[1]) if found else 0


def entries(registry: str) -> list[Entry]:
    """The latest version of each."""
    return list({entry.key: entry for entry in versions(registry)}.values())


def versions(registry: str) -> list[Entry]:
    """An entry is there twice if it was closed twice, or if a kill cut a move short."""
    return [entry for path in paths_of(registry) for entry in read(path)]


def find_id(registry: str, question_id: str) -> Entry | None:
    return next((entry for entry in reversed(versions(registry)) if entry.id == question_id), None)


def find_key(registry: str, key: str) -> Entry | None:
    """For a key that is written down."""
    return next(iter(with_keys(registry, {key})), None)


def with_keys(registry: str, keys: set[str]) -> list[Entry]:
    """The latest version of each. Only a file that has one of them is parsed."""
    found = _in_files(registry, lambda text: any(key in text for key in keys))
    return list({entry.key: entry for entry in found if entry.key in keys}.values())


def worded_like(registry: str, question: str) -> list[Entry]:
    """The entries of each file that has all the words of the question."""
    words = set(re.findall(r"[^\W_]+", question.casefold()))
    return _in_files(registry, lambda text: all(word in text for word in words))


def _in_files(registry: str, is_wanted: Callable[[str], bool]) -> list[Entry]:
    wanted = [path for path in paths_of(registry) if is_wanted(files.read_text(path).casefold())]
    return [entry for path in wanted for entry in read(path)]


def last_number(registry: str) -> int:
    return max((entry.number for entry in versions(registry)), default=0)


def read(path: str) -> list[Entry]:
    return _read(path, files.stamp(path))


@lru_cache(maxsize=16)
def _read(path: str, stamp: str) -> list[Entry]:
    """The stamp is only there to renew the cache when the file changes."""
    document = Document.load(path)
    if not conflicts.first_line(document.lines):
        return reader.read_archive(document)
    sides = map(document.with_lines, conflicts.sides(document.lines))
    return [entry for side in sides for entry in reader.read_archive(side)]


def move_oldest(document: Document, registry: Registry) -> None:
    """Call it under the registry's lock. The archive is saved first, so a kill loses nothing."""
    oldest = [entry for entry in registry.closed if entry.is_under_answered][:-KEPT]
    for batch in _batches(document.lines, oldest, registry.language):
        _append(registry.path, batch)
    gone = {at for entry in oldest for at in range(entry.start, entry.stop)}
    above = (entry.start - 1 for entry in oldest if entry.start and not entry.table)
    document.delete(gone | {at for at in above if not document.lines[at].strip()})


def _batches(lines: list[str], oldest: list[Entry], language: str) -> Iterator[list[str]]:
    """Their lines, in portions that fit a file. Each change of form begins a new section."""
    batch: list[str] = []
    size = 0
    form = None
    for entry in oldest:
        if not batch or form != (entry.form, entry.table):
            form = (entry.form, entry.table)
            batch += ["", f"## {heading('answered', language)}"]
            if entry.table:
                batch += ["", *lines[entry.table.header : entry.table.header + 2]]
        own = lines[entry.start : entry.stop]
        batch += own if entry.table else ["", *own]
        size += sum(len(line.encode()) + 2 for line in own)
        if len(batch) > _FULL_LINES or size > _FULL_BYTES:
            yield batch
            batch = []
            size = 0
    if batch:
        yield batch


def _append(registry: str, lines: list[str]) -> None:
    from holdover.core.document import update

    known = paths_of(registry)
    if known and not _is_full(known[-1]):
        path = known[-1]
    else:
        serial = _serial_of(known[-1]) + 1 if known else 1
        path = f"{registry.removesuffix('.md')}.archive-{serial}.md"
        lines = [f"# {Path(registry).name}: Answered, older", *lines]
    update(path, lambda archive: archive.insert(len(archive.lines), lines))


def _is_full(path: str) -> bool:
    data = files.read_bytes(path, files.MAX_RESCUED) or b""
    return len(data) >= _FULL_BYTES or data.count(b"\n") >= _FULL_LINES
