"""Merges registries by key: the sides of a conflict, a sync tool's copy, or one left behind."""

from collections.abc import Callable

from holdover.core import conflicts
from holdover.core.document import Document
from holdover.core.markdown import squeeze
from holdover.questions import archive, versions, writer
from holdover.questions.entry import Entry
from holdover.questions.registry import Draft, Registry, Stray

Read = Callable[[Document], Registry]
Merged = dict[Entry, Entry]  # each of their entries that changed ours, and what it has become


def resolve_conflict(document: Document, read: Read) -> Merged:
    if not conflicts.first_line(document.lines):
        return {}
    ours, theirs = conflicts.sides(document.lines)
    document.rewrite(document.with_lines(ours).text())
    other = read(document.with_lines(theirs))
    return take_in(document, read, other.entries, other.strays)


def take_in(document: Document, read: Read, theirs: list[Entry], strays: list[Stray]) -> Merged:
    """Nothing of either side is lost, and what our archive has closed stays closed."""
    registry = read(document)
    archived = archive.versions(document.path)
    by_key = {entry.key: entry for entry in [*archived, *registry.entries]}
    draft = Draft(registry, list(by_key.values()))
    draft.last_number = max([draft.last_number, *(entry.number for entry in theirs)])
    our_keys = _keys_by_words(list(by_key.values()), theirs)
    merged = {}
    for other in [*archived, *theirs]:
        ours = by_key.get(our_keys.get(other.key, other.key))
        entry = versions.joined(ours, other, registry.language) if ours else _newcomer(other)
        if not (ours and entry.has_same_content_as(ours)):
            by_key[entry.key] = merged[other] = draft.put(entry)
    document.apply(writer.splices(document.lines, draft))
    _take_in_strays(document, read, strays)
    return merged


def _newcomer(entry: Entry) -> Entry:
    """A number that was only lent to it in the other file means nothing here."""
    number = 0 if entry.has_assigned_number else entry.number
    return Entry(entry.values, entry.is_open, entry.key, number, entry.suffix, entry.asides)


def _keys_by_words(ours: list[Entry], theirs: list[Entry]) -> dict[str, str]:
    """Our key for each of their entries that is one of ours under another key.

    That happens where the key is not yet written down, and an earlier release has renumbered the
    entry or filled in one of its fields.
    """
    our_keys = {entry.key for entry in ours}
    their_keys = {entry.key for entry in theirs}
    unmatched: dict[tuple[str, ...], list[Entry]] = {}
    for entry in ours:
        if entry.key not in their_keys:
            unmatched.setdefault(_occasion(entry), []).append(entry)
    keys = {}
    for other in (entry for entry in theirs if entry.key not in our_keys):
        alike = unmatched.get(_occasion(other), [])
        if match := next((entry for entry in alike if _may_be_one(entry, other)), None):
            alike.remove(match)
            keys[other.key] = match.key
    return keys


def _occasion(entry: Entry) -> tuple[str, ...]:
    return squeeze(entry["question"]), entry["asked"], entry["lane"]


def _may_be_one(ours: Entry, theirs: Entry) -> bool:
    if ours["key"] and theirs["key"]:
        return False
    return not (ours.contradicts(theirs, "context") or ours.contradicts(theirs, "done_when"))


def _take_in_strays(document: Document, read: Read, strays: list[Stray]) -> None:
    text = squeeze(" ".join(document.lines))
    missing = [stray.text for stray in strays if squeeze(stray.text) not in text]
    if not missing:
        return
    opened = read(document).destinations.get("open")
    lines = [line for stray in missing for line in ("", stray)]
    document.insert(opened.line if opened else len(document.lines), [*lines, ""])
