"""Closed entries beyond the newest 200 move to files beside the registry, so that its size stays the same."""

import glob
import os
import re

from holdover.questions import language, reader
from holdover.questions.entry import Entry, Registry
from holdover.questions.merge import identity
from holdover.text import conflicts, files
from holdover.text.document import Document

KEPT = 200
_FULL_LINES, _FULL_BYTES = files.MAX_LINES // 3, files.MAX_FILE // 3


def paths_of(registry: str) -> list[str]:
    """The oldest first."""
    found = glob.glob(f"{glob.escape(registry.removesuffix('.md'))}.archive-*.md")
    return sorted((path for path in found if re.search(r"-\d+\.md$", path)), key=lambda path: (len(path), path))


def entries(registry: str) -> list[Entry]:
    """Each once: a kill between the two writes of a move leaves an entry in both files, or twice in these."""
    documents = [Document.load(path) for path in paths_of(registry)]
    texts = (document.with_lines(side) for document in documents for side in _versions(document))
    return list({(e.number, identity(e)): e for text in texts for e in reader.read(text).closed}.values())


def move_oldest(document: Document, registry: Registry) -> None:
    """Call it under the registry's lock. The archive is saved first, so that a kill loses nothing."""
    oldest, batch, size = registry.closed[:-KEPT], list[str](), 0
    for before, entry in zip([None, *oldest], oldest, strict=False):
        if not batch or not before or (before.form, before.table) != (entry.form, entry.table):
            header = document.lines[entry.table.header : entry.table.header + 2] if entry.table else []
            batch += ["", f"## {language.heading('answered', registry.language)}", *[""] * bool(header), *header]
        lines = document.lines[entry.start : entry.stop]
        batch += lines if entry.table else ["", *lines]
        size += sum(len(line.encode()) + 2 for line in lines)
        if entry is oldest[-1] or len(batch) > _FULL_LINES or size > _FULL_BYTES:
            append(registry.path, batch)
            batch, size = [], 0
    blank = {e.start - 1 for e in oldest if e.start and not e.table and not document.lines[e.start - 1].strip()}
    document.delete(blank.union(at for entry in oldest for at in range(entry.start, entry.stop)))


def append(registry: str, lines: list[str]) -> None:
    from holdover.text.update import update  # filelock is slow to load, and most hooks only read

    known = paths_of(registry)
    data = (files.read_bytes(known[-1], files.MAX_RESCUED) or b"") if known else b""
    if known and len(data) < _FULL_BYTES and data.count(b"\n") < _FULL_LINES:
        path = known[-1]
    else:
        last = int(re.split(r"[-.]", known[-1])[-2]) if known else 0
        path = f"{registry.removesuffix('.md')}.archive-{last + 1}.md"
    title = (
        [] if os.path.exists(path) else [f"# {os.path.basename(registry)}: {language.heading('answered', 'en')}, older"]
    )
    update(path, lambda archive: archive.insert(len(archive.lines), title + lines))


def _versions(document: Document) -> tuple[list[str], ...]:
    return conflicts.sides(document.lines) if conflicts.first_line(document.lines) else (document.lines,)
