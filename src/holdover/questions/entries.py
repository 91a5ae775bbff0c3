"""The second pass over a registry: the entries in one of its sections."""

import re
from collections import deque
from dataclasses import dataclass, field

from holdover.core import markdown
from holdover.core.markdown import BULLET, Block
from holdover.questions import ids, syntax
from holdover.questions.entry import Entry, Table
from holdover.questions.language import Field, has_question_mark, is_no_answer, state_of
from holdover.questions.outline import Part

# A list with one of these is in our own form, so the entry ends where the list does.
_OUR_FIELDS: set[Field] = {"expect", "done_when", "project", "via", "key"}
_NEVER_WRAPPED: set[Field] = {"asked", "lane", "project", "repository", "plan", "closed"}
_NEVER_WRAPPED |= {"replaces", "key"}
_MAY_ASK: set[Field] = {"expect", "done_when", "context", "option", "earlier", "answer"}
_SETTLING: tuple[Field, ...] = ("answer", "dropped", "proof", "closed", "note")


@dataclass
class Contents:
    entries: list[Entry] = field(default_factory=list)
    table: Table | None = None  # the last one that has a column of questions
    leftovers: list[Block] = field(default_factory=list)  # what belongs to no entry


def read(lines: list[str], part: Part) -> Contents:
    if part.area.state == "example":
        return Contents(leftovers=part.section.blocks)
    contents = Contents()
    blocks = deque(_with_remarks_apart(lines, part.section.blocks))
    if part.role == "entry":
        contents.entries.append(_heading_entry(lines, part, blocks))
    table = None
    while blocks:
        block = blocks.popleft()
        if block.kind == "row" and syntax.is_table_header(lines, block.start):
            table = syntax.read_table_header(lines, block.start)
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
        labelled = syntax.read_label(lines[block.start]) if runs_on else None
        if labelled and labelled.name in _NEVER_WRAPPED:
            separated += [Block("item", block.start, second), Block("text", second, block.stop)]
        else:
            separated.append(block)
    return separated


def _heading_entry(lines: list[str], part: Part, blocks: deque[Block]) -> Entry:
    """Takes the blocks that belong to it off the front of `blocks`."""
    section = part.section
    entry = _titled(syntax.read_title(section.title))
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
    if block.kind == "heading" or syntax.read_label(line):
        return False
    if block.kind == "row" and syntax.read_table_header(lines, block.start):
        return True
    if block.kind != "item":
        return is_in_our_list
    title = syntax.read_title(syntax.without_bullet(line))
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
    return asks and not any(syntax.read_label(lines[block.start]) for block in blocks)


def _is_entry(lines: list[str], block: Block, part: Part) -> bool:
    """Of a bullet that belongs to no entry above it."""
    text = markdown.unwrap(lines[block.start : block.stop])
    title = syntax.read_title(text)
    if part.role == "prose":
        has_fields = any(map(syntax.read_label, lines[block.start + 1 : block.stop]))
        return title.has_marked_id and (has_question_mark(text) or has_fields)
    if title.has_marked_id:
        return True
    if not part.area.state or syntax.is_placeholder(text.removeprefix(title.checkbox)):
        return False
    return not part.area.is_only_title or has_question_mark(text) or bool(title.checkbox)


def _item_entry(lines: list[str], block: Block, blocks: deque[Block]) -> Entry:
    """Takes its fields off the front of `blocks`, if they are not indented."""
    body = block.start + 1
    while body < block.stop and _is_wrapped_text(lines[body]):
        body += 1
    entry = _titled(syntax.read_title(markdown.unwrap(lines[block.start : body])))
    labelled = syntax.read_label(entry["question"])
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
    return bool(line.strip()) and not BULLET.match(line) and not syntax.read_label(line)


def _is_field_bullet(lines: list[str], block: Block) -> bool:
    """Not so "- Deadline: when do we launch?", which is the next question."""
    labelled = syntax.read_label(lines[block.start])
    if block.kind != "item" or not labelled or labelled.name == "question":
        return False
    return not has_question_mark(labelled.value) or labelled.name in _MAY_ASK


def _titled(title: syntax.Title) -> Entry:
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
        if labelled := syntax.read_label(f"**{piece}"):
            entry.values.setdefault(labelled.name, []).append(labelled.value)
        else:
            rest += f" · **{piece}"
    return rest


def _read_fields(lines: list[str], span: range, is_code: bool) -> list[_FieldLines]:
    fields: list[_FieldLines] = []
    for at in span:
        bullet = BULLET.match(lines[at])
        indent = len(bullet[1]) if bullet else -1
        text = syntax.without_bullet(lines[at])
        if not text:
            continue
        last = fields[-1] if fields else None
        is_nested = last is not None and indent > last.indent
        is_choice = last is not None and is_nested and last.name == "option"
        labelled = None if is_code or is_choice else syntax.read_label(lines[at])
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
    cells = syntax.split_row(lines[at], len(table.fields))
    if markdown.is_table_rule(lines[at]) or all(map(syntax.is_placeholder, cells)):
        return []
    entry = Entry(form="row", start=at, stop=at + 1, table=table)
    for column, cell in enumerate(cells):
        if column < len(table.fields):
            _add_cell(entry, table.fields[column], table.titles[column], cell.strip())
        else:
            _add_cell(entry, None, "", cell.strip())
    if "id" not in table.fields and entry["question"]:
        title = syntax.read_title(entry["question"])
        entry.written_id = title.written_id
        entry.values["question"] = [title.words]
    return [entry]


def _add_cell(entry: Entry, name: Field | None, title: str, cell: str) -> None:
    if name == "id" and (ids.split(cell)[0] or not cell):
        entry.written_id = cell
    elif name == "id":
        entry.asides.append(markdown.decode_cell(cell))
    elif name == "question":
        question, fields = syntax.split_question_cell(f" {cell} ")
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
