"""Reads a registry, be it ours or one that people keep: headings, bullets or tables.

A line that asks something ends up in an entry, or is a stray, or stands under Answered.
"""

import re
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from hashlib import sha256

from holdover.core import files, markdown
from holdover.core.document import Document
from holdover.core.markdown import BULLET, Block, squeeze
from holdover.questions.entry import KEY_LENGTH, Entry, Table, split_id
from holdover.questions.language import (
    Field,
    State,
    column_of,
    has_question_mark,
    is_no_answer,
    language_of_heading,
    state_of,
)
from holdover.questions.outline import (
    Area,
    Part,
    Title,
    is_placeholder,
    is_placeholder_block,
    is_table_header,
    read_label,
    read_outline,
    read_table_header,
    read_title,
    split_question_cell,
    split_row,
    without_bullet,
)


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


@dataclass
class Contents:
    entries: list[Entry] = field(default_factory=list)
    table: Table | None = None  # the last one that has a column of questions
    leftovers: list[Block] = field(default_factory=list)  # what belongs to no entry


Parts = dict[Part, Contents]  # in the order of the file


def read(
    document: Document,
    last_number: int = 0,
    assigned: dict[str, int] | None = None,
) -> Registry:
    lines = document.lines
    parts = {part: contents_of(lines, part) for part in read_outline(document)}
    _note_topics(parts)
    found = [entry for contents in parts.values() for entry in contents.entries]
    registry = Registry(document.path, _without_restatements(found))
    registry.language = _language(lines, parts, found)
    registry.destinations = _destinations(lines, parts)
    is_unstructured = not found and "open" not in registry.destinations
    registry.strays = list(_strays(lines, parts, is_unstructured=is_unstructured))
    _give_numbers(registry, last_number, assigned or {})
    _give_keys(registry.entries)
    return registry


def read_archive(document: Document) -> list[Entry]:
    """Unlike a registry, an archive may hold several versions of a question, all with its key."""
    parts = read_outline(document)
    found = [entry for part in parts for entry in contents_of(document.lines, part).entries]
    for entry in found:
        entry.number, entry.suffix = split_id(entry.written_id)
        _give_keys([entry])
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
        names.append(split_id(entry.written_id))
    return names


def _language(lines: list[str], parts: Parts, found: list[Entry]) -> str:
    """That of the first divider, or else that of most labels."""
    dividers = [p for p in parts if p.role == "divider" and p.area.state != "example"]
    for part in sorted(dividers, key=lambda part: part.area.is_only_title):
        if language := language_of_heading(part.section.title):
            return language
    spans = (span for entry in found for spans in entry.spans.values() for span in spans)
    labels = filter(None, (read_label(lines[span.start]) for span in spans))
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
        blocks = (block for block in contents.leftovers if is_placeholder_block(lines, block))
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
            if is_placeholder_block(lines, block):
                continue
            is_in_preface = part.level <= 1 and block.kind in ("text", "code")
            is_explanation = part.role == "prose" or is_in_preface
            if is_unstructured and not part.area.state:
                is_suspect = not (is_explanation and has_answered)
            else:
                is_suspect = part.area.state == "open" and not part.area.is_only_title
                is_suspect = is_suspect and not is_explanation and not _is_header(lines, block)
            yield from _strays_in(lines, block, is_suspect=is_suspect)


def _strays_in(lines: list[str], block: Block, *, is_suspect: bool) -> Iterator[Stray]:
    """Each line that asks. A suspect block is reported whole, in pieces that begin at those."""
    span = range(block.start, block.stop)
    is_fenced = lines[block.start].lstrip().startswith(("```", "~~~"))  # indenting may be a slip
    asking = [at for at in span if not is_fenced and has_question_mark(lines[at])]
    if not is_suspect:
        yield from (Stray(at + 1, without_bullet(lines[at])) for at in asking)
        return
    starts = sorted({block.start, *asking})
    for start, stop in zip(starts, [*starts[1:], block.stop], strict=True):
        yield Stray(start + 1, markdown.unwrap(lines[start:stop]))


def _is_header(lines: list[str], block: Block) -> bool:
    """Whether it is a row that only frames a table."""
    if block.kind != "row":
        return False
    is_empty = is_placeholder(lines[block.start])
    return is_empty or bool(read_table_header(lines, block.start))


# The entries of one section


# A list with one of these is in our own form, so the entry ends where the list does.
_OUR_FIELDS: set[Field] = {"expect", "done_when", "project", "via", "key"}
_NEVER_WRAPPED: set[Field] = {"asked", "lane", "project", "repository", "plan", "closed"}
_NEVER_WRAPPED |= {"replaces", "key"}
_MAY_ASK: set[Field] = {"expect", "done_when", "context", "option", "earlier", "answer"}
_SETTLING: tuple[Field, ...] = ("answer", "dropped", "proof", "closed", "note")


def contents_of(lines: list[str], part: Part) -> Contents:
    if part.area.state == "example":
        return Contents(leftovers=part.section.blocks)
    contents = Contents()
    blocks = deque(_with_remarks_apart(lines, part.section.blocks))
    if part.role == "entry":
        contents.entries.append(_heading_entry(lines, part, blocks))
    table = None
    while blocks:
        block = blocks.popleft()
        if block.kind == "row" and is_table_header(lines, block.start):
            table = read_table_header(lines, block.start)
            contents.table = table or contents.table
        if block.kind == "row" and table and block.start > table.header:
            table.stop = block.stop
            contents.entries += _row_entries(lines, table, block.start)
        elif block.kind == "item" and _is_entry(lines, block, part):
            contents.entries.append(_item_entry(lines, block, blocks))
        else:
            contents.leftovers.append(block)
    for entry in contents.entries:
        _decide_state(lines, entry, part)
    return contents


def _with_remarks_apart(lines: list[str], blocks: list[Block]) -> list[Block]:
    """Markdown joins a line to the bullet above it, but a date or a path does not wrap."""
    separated = []
    for block in blocks:
        second = block.start + 1
        runs_on = block.kind == "item" and second < block.stop and lines[second][:1].strip()
        labelled = read_label(lines[block.start]) if runs_on else None
        if labelled and labelled.name in _NEVER_WRAPPED:
            separated += [Block("item", block.start, second), Block("text", second, block.stop)]
        else:
            separated.append(block)
    return separated


def _heading_entry(lines: list[str], part: Part, blocks: deque[Block]) -> Entry:
    """Takes the blocks that belong to it off the front of `blocks`."""
    section = part.section
    entry = _titled(read_title(section.title))
    entry.start = section.start
    entry.stop = section.body
    is_in_our_list = False
    while blocks and not _ends_entry(lines, blocks[0], entry.stop, is_in_our_list=is_in_our_list):
        if part.area.state != "answered" and _asks_apart(lines, blocks, entry.stop):
            break
        block = blocks.popleft()
        entry.stop = block.stop
        if block.kind == "heading":
            entry.asides.append(lines[block.start].strip("# \t"))
            is_in_our_list = False
            continue
        names = _add_fields(entry, lines, range(block.start, block.stop), block.kind == "code")
        is_in_our_list |= block.kind == "item" and bool(names & _OUR_FIELDS)
    return entry


def _ends_entry(lines: list[str], block: Block, stop: int, *, is_in_our_list: bool) -> bool:
    line = lines[block.start]
    if block.kind == "heading" or read_label(line):
        return False
    if block.kind == "row" and read_table_header(lines, block.start):
        return True
    if block.kind != "item":
        return is_in_our_list
    title = read_title(without_bullet(line))
    if title.has_marked_id and not title.written_id.startswith("#"):  # "#12" may be an issue
        return True
    return is_in_our_list and block.start > stop


def _asks_apart(lines: list[str], blocks: deque[Block], stop: int) -> bool:
    """Whether the first block is a question of its own, after an entry that has come to `stop`.

    A bullet that a colon leads to is part of the entry, and so is one that its fields follow.
    """
    first = blocks[0]
    if first.kind != "item" or first.start == stop:
        return False
    if lines[stop - 1].rstrip("*_ ").endswith((":", "：")):
        return False
    asks = has_question_mark(markdown.unwrap(lines[first.start : first.stop]))
    return asks and not any(read_label(lines[block.start]) for block in blocks)


def _is_entry(lines: list[str], block: Block, part: Part) -> bool:
    """Of a bullet that belongs to no entry above it."""
    text = markdown.unwrap(lines[block.start : block.stop])
    title = read_title(text)
    if part.role == "prose":
        has_fields = any(map(read_label, lines[block.start + 1 : block.stop]))
        return title.has_marked_id and (has_question_mark(text) or has_fields)
    if title.has_marked_id:
        return True
    if not part.area.state or is_placeholder(text.removeprefix(title.checkbox)):
        return False
    return not part.area.is_only_title or has_question_mark(text) or bool(title.checkbox)


def _item_entry(lines: list[str], block: Block, blocks: deque[Block]) -> Entry:
    """Takes its fields off the front of `blocks`, if they are not indented."""
    body = block.start + 1
    while body < block.stop and _is_wrapped_text(lines[body]):
        body += 1
    entry = _titled(read_title(markdown.unwrap(lines[block.start : body])))
    labelled = read_label(entry["question"])
    if labelled and labelled.name == "question" and not entry.written_id:
        entry.values["question"] = [labelled.value]
    position = re.match(r"\s*(\d+)", lines[block.start])
    if position and not entry.written_id:
        entry.written_id = position[1]
    entry.form = "item"
    entry.start = block.start
    entry.stop = block.stop
    _add_fields(entry, lines, range(body, block.stop))
    while blocks and blocks[0].start == entry.stop and _is_field_bullet(lines, blocks[0]):
        entry.stop = blocks[0].stop
        _add_fields(entry, lines, range(blocks.popleft().start, entry.stop))
    return entry


def _is_wrapped_text(line: str) -> bool:
    return bool(line.strip()) and not BULLET.match(line) and not read_label(line)


def _is_field_bullet(lines: list[str], block: Block) -> bool:
    """Not so "- Deadline: when do we launch?", which is the next question."""
    labelled = read_label(lines[block.start])
    if block.kind != "item" or not labelled or labelled.name == "question":
        return False
    return not has_question_mark(labelled.value) or labelled.name in _MAY_ASK


def _titled(title: Title) -> Entry:
    question = [markdown.decode(title.words)] if title.words else []
    return Entry({"question": question}, is_open=not title.is_ticked, written_id=title.written_id)


@dataclass
class _FieldLines:
    name: Field
    indent: int  # of its bullet; -1 if it has none
    span: range
    values: list[str]


def _add_fields(entry: Entry, lines: list[str], span: range, is_code: bool = False) -> set[Field]:
    """Returns the names of those that it found. Text with no label is a note."""
    found = _read_fields(lines, span, is_code)
    for each in found:
        if each.name == "question" and ("question" in entry.spans or not each.values[0]):
            each.name = "note"
        elif each.name == "question":  # it is the question, and the title only names its subject
            entry.asides += entry.values.pop("question")
        elif each.name == "note" and not is_code:
            each.values[0] = _without_inline_fields(entry, each.values[0])
        entry.values.setdefault(each.name, []).extend(each.values)
        entry.spans.setdefault(each.name, []).append(each.span)
    return {each.name for each in found}


def _without_inline_fields(entry: Entry, note: str) -> str:
    """A line may hold several fields: `**Raised by**: me · **Status**: new`."""
    rest, *pieces = note.split(" · **")
    for piece in pieces:
        if labelled := read_label(f"**{piece}"):
            entry.values.setdefault(labelled.name, []).append(labelled.value)
        else:
            rest += f" · **{piece}"
    return rest


def _read_fields(lines: list[str], span: range, is_code: bool) -> list[_FieldLines]:
    fields: list[_FieldLines] = []
    for at in span:
        bullet = BULLET.match(lines[at])
        indent = len(bullet[1]) if bullet else -1
        text = without_bullet(lines[at])
        if not text:
            continue
        last = fields[-1] if fields else None
        is_nested = last is not None and indent > last.indent
        is_choice = last is not None and is_nested and last.name == "option"
        labelled = None if is_code or is_choice else read_label(lines[at])
        if last and last.name != "key" and not labelled and (is_nested or not bullet):
            _continue_field(last, markdown.decode(text), at, is_choice=is_choice)
        else:
            name, value = (labelled.name, labelled.value) if labelled else ("note", text)
            fields.append(_FieldLines(name, indent, range(at, at + 1), [markdown.decode(value)]))
    return fields


def _continue_field(last: _FieldLines, text: str, at: int, *, is_choice: bool) -> None:
    if is_choice and last.values[-1]:
        last.values.append(text)
    elif len(last.values[-1]) < markdown.MAX_FIELD:
        last.values[-1] = f"{last.values[-1]} {text}".strip()
    last.span = range(last.span.start, at + 1)


def _row_entries(lines: list[str], table: Table, at: int) -> list[Entry]:
    """The row's entry, unless the row is empty or the table's rule."""
    cells = split_row(lines[at], len(table.fields))
    if markdown.is_table_rule(lines[at]) or all(map(is_placeholder, cells)):
        return []
    entry = Entry(form="row", start=at, stop=at + 1, table=table)
    for column, cell in enumerate(cells):
        if column < len(table.fields):
            _add_cell(entry, table.fields[column], table.titles[column], cell.strip())
        else:
            _add_cell(entry, None, "", cell.strip())
    if "id" not in table.fields and entry["question"]:
        title = read_title(entry["question"])
        entry.written_id = title.written_id
        entry.values["question"] = [title.words]
    return [entry]


def _add_cell(entry: Entry, name: Field | None, title: str, cell: str) -> None:
    if name == "id" and (split_id(cell)[0] or not cell):
        entry.written_id = cell
    elif name == "id":
        entry.asides.append(markdown.decode_cell(cell))
    elif name == "question":
        question, fields = split_question_cell(f" {cell} ")
        for name, value in [("question", markdown.decode_cell(question)), *fields]:
            entry.values.setdefault(name, []).append(value)
    elif cell and (cell not in ("—", "-") or name in ("expect", "done_when")):
        value = markdown.decode_cell(cell)
        if title and not name:
            value = f"{title}: {value}"
        entry.values.setdefault(name or "note", []).append(value)


def _decide_state(lines: list[str], entry: Entry, part: Part) -> None:
    """A tick closes a bullet of the user's own. One of ours leaves Open only by being moved."""
    _forget_placeholder_answer(lines, entry)
    entry.is_under_answered = part.area.state == "answered"
    if entry.is_under_answered:
        entry.is_open = _was_only_appended(entry)
        return
    if entry["key"] or not entry.missing:
        entry.is_open = True
    if entry.table and entry["answer"] and not entry["via"] and state_of(entry["status"]) == "open":
        entry.asides += entry.values.pop("answer")  # the row itself says that it is no answer


def _forget_placeholder_answer(lines: list[str], entry: Entry) -> None:
    """`Answer: TBD` is no answer, unless we wrote it down as the user's very words."""
    if entry["via"] or not is_no_answer(entry["answer"]) or not entry.values.get("answer"):
        return
    line = entry.spans["answer"][-1].start if "answer" in entry.spans else entry.start
    if not markdown.has_literal(lines[line]):
        entry.values["answer"].pop()


def _was_only_appended(entry: Entry) -> bool:
    """Whether a question stands under Answered only because that is where the file ends."""
    if entry.missing or any(entry[name] for name in _SETTLING) or entry.asides:
        return False
    if entry.table and "answer" not in entry.table.fields:
        return False
    return not entry["status"] or state_of(entry["status"]) == "open"


# Keys and numbers

_DISTINGUISHING: tuple[Field, ...] = (
    "question", "context", "done_when", "asked", "lane", "project",
)  # fmt: skip


def _give_keys(entries: list[Entry]) -> None:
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
            start = _digest(f"{content}{repeats[content]}")[:-3]
            key = start + _digest(start)[:3]  # ledgers link to keys that were made in this way
            if key not in taken:
                entry.key = key


def has_derived_key(entry: Entry) -> bool:
    """Ledgers of format 2 link to such an entry by its id alone."""
    return entry.key[-3:] == _digest(entry.key[:-3])[:3]


def _content(entry: Entry) -> str:
    written_id = None if _is_list_position(entry) else split_id(entry.written_id)
    return ascii([written_id, *(squeeze(entry[name]) for name in _DISTINGUISHING)])


def _digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:KEY_LENGTH]


def _give_numbers(registry: Registry, last_number: int, assigned: dict[str, int]) -> None:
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
        entry.number, entry.suffix = split_id(entry.written_id)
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
