"""Reads a registry, be it ours or one that people keep: headings, bullets or tables.

`outline` says what each section is, and `entries` finds the entries in it. This module puts them
together, so that a line that asks something is in an entry, or is a stray, or is under Answered.
"""

from collections import Counter
from collections.abc import Iterator

from holdover.core import markdown
from holdover.core.document import Document
from holdover.core.markdown import Block, squeeze
from holdover.questions import entries, identity, ids, outline, syntax
from holdover.questions.entries import Contents
from holdover.questions.entry import Entry
from holdover.questions.language import State, column_of, has_question_mark, language_of_heading
from holdover.questions.outline import Area, Part
from holdover.questions.registry import Destination, Registry, Stray

Parts = dict[Part, Contents]  # in the order of the file


def read(
    document: Document,
    last_number: int = 0,
    assigned: dict[str, int] | None = None,
) -> Registry:
    lines = document.lines
    parts = {part: entries.read(lines, part) for part in outline.read(document)}
    _note_topics(parts)
    found = [entry for contents in parts.values() for entry in contents.entries]
    registry = Registry(document.path, _without_restatements(found))
    registry.language = _language(lines, parts, found)
    registry.destinations = _destinations(lines, parts)
    is_unstructured = not found and "open" not in registry.destinations
    registry.strays = list(_strays(lines, parts, is_unstructured=is_unstructured))
    identity.give_numbers(registry, last_number, assigned or {})
    identity.give_keys(registry.entries)
    return registry


def read_archive(document: Document) -> list[Entry]:
    """Unlike a registry, an archive may hold several versions of a question, all with its key."""
    parts = outline.read(document)
    found = [entry for part in parts for entry in entries.read(document.lines, part).entries]
    for entry in found:
        entry.number, entry.suffix = ids.split(entry.written_id)
        identity.give_keys([entry])
    return [entry for entry in found if not entry.is_open]


def _note_topics(parts: Parts) -> None:
    for part, contents in parts.items():
        topic = part.parent if part.role == "entry" else part
        if topic and topic.role == "topic" and topic.area.is_open_section:
            for entry in contents.entries:
                entry.topic = topic.section.start


def _without_restatements(found: list[Entry]) -> list[Entry]:
    """A table may only list what the file has in full elsewhere, or answers in a later table."""
    if not any(entry.table for entry in found):
        return found
    originals: dict[object, Entry] = {}
    restating = set()
    for entry in sorted(found, key=_is_bare_row):
        original = next((originals[name] for name in _names(entry) if name in originals), None)
        if original and original.table is not entry.table and _is_bare_row(entry):
            said = (value for name in entry.values for value in entry.all_of(name))
            original.asides += [value for value in said if value != original["question"]]
            original.asides += entry.asides
            restating.add(entry)
        else:
            for name in _names(entry):
                originals.setdefault(name, entry)
    return [entry for entry in found if entry not in restating]


def _is_bare_row(entry: Entry) -> bool:
    has_more = any(entry[name] for name in ("key", "expect", "done_when", "answer"))
    return entry.form == "row" and entry.is_open and not has_more


def _names(entry: Entry) -> list[object]:
    """By which a row may refer to it. Each table has its own row 1, so a bare number is none."""
    names: list[object] = [squeeze(entry["question"])] if entry["question"] else []
    if "q" in entry.written_id.lower():
        names.append(ids.split(entry.written_id))
    return names


def _language(lines: list[str], parts: Parts, found: list[Entry]) -> str:
    """That of the first divider, or else that of most labels."""
    dividers = [p for p in parts if p.role == "divider" and p.area.state != "example"]
    for part in sorted(dividers, key=lambda part: part.area.is_only_title):
        if language := language_of_heading(part.section.title):
            return language
    spans = (span for entry in found for spans in entry.spans.values() for span in spans)
    labels = filter(None, (syntax.read_label(lines[span.start]) for span in spans))
    counts = Counter(labelled.language for labelled in labels)
    for table in filter(None, (contents.table for contents in parts.values())):
        counts.update(filter(None, (column_of(title)[1] for title in table.titles)))
    return max(counts, key=lambda language: counts[language], default="")


def _destinations(lines: list[str], parts: Parts) -> dict[State, Destination]:
    """In the last section of each kind. Failing an Open one, wherever the open entries are."""
    areas: dict[State, Area] = {}
    for part, contents in parts.items():
        if part.area.state in ("open", "answered") and part.role == "divider":
            if not part.area.is_only_title:
                areas[part.area.state] = part.area
        elif contents.entries and not part.area.state:
            areas.setdefault("open", part.area)
    return {state: _destination(lines, parts, area) for state, area in areas.items()}


def _destination(lines: list[str], parts: Parts, area: Area) -> Destination:
    """After the area's last entry, and so never in the place of another section's "(none)"."""
    in_order = list(parts)
    at = _last_with_entries(parts, area)
    last = in_order[at]
    contents = parts[last]
    level = area.level or 2
    destination = Destination(level, last.section.stop, min(level + 1, 6), table=contents.table)
    if contents.entries:
        destination.neighbour = contents.entries[-1]
    if last.role == "entry":
        destination.entry_level = last.level
    elif at + 1 < len(in_order):  # or else the next heading would become part of the entry
        destination.entry_level = max(destination.entry_level, in_order[at + 1].level)
    if last.role == "divider":
        blocks = (
            block for block in contents.leftovers if syntax.is_placeholder_block(lines, block)
        )
        destination.placeholders = [range(block.start, block.stop) for block in blocks]
    return destination


def _last_with_entries(parts: Parts, area: Area) -> int:
    """The index of the area's last part that has entries or a table, or else of its divider."""
    own = [(at, part) for at, part in enumerate(parts) if part.area is area]
    holding = [at for at, part in own if parts[part].entries or parts[part].table]
    return holding[-1] if holding else own[0][0]


def _strays(lines: list[str], parts: Parts, *, is_unstructured: bool) -> Iterator[Stray]:
    has_answered = any(part.area.state == "answered" for part in parts)
    for part, contents in parts.items():
        if part.area.state == "answered":
            continue
        if part.role != "entry" and has_question_mark(part.section.title):
            yield Stray(part.section.start + 1, part.section.title)
        for block in contents.leftovers:
            if syntax.is_placeholder_block(lines, block):
                continue
            is_explanation = part.role == "prose" or (part.level <= 1 and block.kind == "text")
            if is_unstructured and not part.area.state:
                is_suspect = not (is_explanation and has_answered)
            else:
                is_suspect = part.area.state == "open" and not part.area.is_only_title
                is_suspect = is_suspect and not is_explanation and not _is_header(lines, block)
            yield from _strays_in(lines, block, is_suspect=is_suspect)


def _strays_in(lines: list[str], block: Block, *, is_suspect: bool) -> Iterator[Stray]:
    """Each line that asks. A suspect block is reported whole, in pieces that begin at those."""
    span = range(block.start, block.stop)
    asking = [at for at in span if block.kind != "code" and has_question_mark(lines[at])]
    if not is_suspect:
        yield from (Stray(at + 1, syntax.without_bullet(lines[at])) for at in asking)
        return
    starts = sorted({block.start, *asking})
    for start, stop in zip(starts, [*starts[1:], block.stop], strict=True):
        yield Stray(start + 1, markdown.unwrap(lines[start:stop]))


def _is_header(lines: list[str], block: Block) -> bool:
    """Whether it is a row that only frames a table."""
    if block.kind != "row":
        return False
    is_empty = syntax.is_placeholder(lines[block.start])
    return is_empty or bool(syntax.read_table_header(lines, block.start))
