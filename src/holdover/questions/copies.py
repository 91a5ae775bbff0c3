"""The copies that a sync tool leaves beside a registry when two machines have both changed it."""

import glob
import re
from pathlib import Path

from holdover.core.document import Document
from holdover.errors import HoldoverError
from holdover.questions import archive, reader
from holdover.questions.entry import Entry
from holdover.questions.registry import Registry

# What each tool adds to the name, before ".md".
_SYNC_MARK = re.compile(
    r"(?i:.*(?:conflict|conflit|konflikt|[衝冲]突).*)"  # Syncthing, Dropbox, Nextcloud
    r"|(?: \d{1,3}| ?\(\d{1,3}\))+"  # iCloud, Google Drive
    r"|-.*[A-Z].*"  # OneDrive: the computer's name
)
_BY_HAND = re.compile(r"(?i)\b(?:old|bak|backup|copy|notes|template|example|archive|readme)\b")


def by_sync_tools(registry: str) -> list[str]:
    """Copies of the registry and of its archives."""
    return [path for path, mark in _siblings(registry).items() if _is_sync_mark(mark)]


def of_unknown_origin(registry: Registry) -> list[str]:
    """Files named after the registry, though by no sync tool, with questions that it lacks."""
    siblings = [path for path, mark in _siblings(registry.path).items() if not _is_sync_mark(mark)]
    if not siblings:
        return []
    our_keys = {entry.key for entry in archive.entries(registry.path) + registry.entries}
    return [path for path in siblings if any(e.key not in our_keys for e in open_entries_in(path))]


def contested_ids(registry: Registry) -> set[str]:
    """The ids that a copy gives to other questions. The user may have been shown either."""
    theirs = [entry for path in by_sync_tools(registry.path) for entry in open_entries_in(path)]
    keys = {entry.id: entry["key"] for entry in registry.open if entry["key"]}
    return {entry.id for entry in theirs if keys.get(entry.id, entry.key) != entry.key}


def open_entries_in(path: str) -> list[Entry]:
    """Empty for a file that cannot be read."""
    try:
        return reader.read(Document.load(path)).open
    except HoldoverError:
        return []


def _siblings(registry: str) -> dict[str, str]:
    """Each file whose name begins like the registry's or an archive's, with what it adds to it."""
    stem = registry.removesuffix(".md")
    siblings = {}
    for path in sorted(glob.glob(f"{glob.escape(stem)}[ (._-]*.md")):
        mark = re.sub(r"^\.archive-\d+", "", path.removeprefix(stem).removesuffix(".md"))
        if mark and Path(path).is_file():
            siblings[path] = mark
    return siblings


def _is_sync_mark(mark: str) -> bool:
    if mark.startswith("-") and _BY_HAND.search(mark) and "conflict" not in mark.lower():
        return False
    return bool(_SYNC_MARK.fullmatch(mark))
