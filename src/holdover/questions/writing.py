"""Works out the splices that save changed entries, in the file's own language and form.

No splice touches a line but the entry's own, the blank lines around it, and the "(none)" of the
section that it comes into.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from holdover.core import markdown
from holdover.core.document import Splice
from holdover.core.markdown import BULLET
from holdover.questions.entry import Entry, Table
from holdover.questions.language import (
    BODY_FIELDS,
    FIELDS,
    Field,
    State,
    heading,
    is_no_answer,
    label,
    translate,
)
from holdover.questions.outline import (
    CHECKBOX,
    read_title,
    split_question_cell,
    split_row,
    without_bullet,
)
from holdover.questions.reading import Destination, Registry
from holdover.questions.replies import ID_SUFFIX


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


@dataclass(frozen=True)
class Style:
    language: str
    sample_id: str

    @classmethod
    def of(cls, registry: Registry) -> "Style":
        with_ids = [entry for entry in registry.entries if entry.written_id]
        samples = [entry for entry in with_ids if entry.is_open] or with_ids
        return cls(registry.language, samples[-1].written_id if samples else "")

    def id(self, entry: Entry, *, is_in_column: bool = False) -> str:
        """Q-007 is followed by Q-008. Only in a column of ids will a bare number do."""
        sample = re.fullmatch(rf"([A-Z]{{0,3}}Q-|#|)(\d+)(?:{ID_SUFFIX})?", self.sample_id)
        if sample and (is_in_column or sample[1].endswith("Q-")):
            return f"{sample[1]}{entry.number:0{len(sample[2])}}{entry.suffix}"
        return entry.id

    def bullets(self, name: Field, values: list[str], indent: str) -> list[str]:
        lead = f"{indent}- {label(name, self.language)}{translate('colon', self.language)}"
        return [lead + _encode(name, value) for value in values]


def _encode(name: Field, value: str) -> str:
    """The user may really answer "pending", which by hand would only keep the place for one."""
    if name == "answer" and value and is_no_answer(value):
        return markdown.literal(value)
    return markdown.encode(value)


_STATES: tuple[State, ...] = ("open", "answered")


def blank_registry(language: str) -> str:
    import frontmatter  # it loads YAML, which is slow, and only the first question needs it

    title = translate("title", language)
    headings = [f"## {heading(state, language)}" for state in _STATES]
    post = frontmatter.Post("\n\n".join([f"# {title}", translate("intro", language), *headings]))
    post["name"] = "user-question-registry"
    post["description"] = title
    post["metadata"] = {"type": "project"}
    return f"{frontmatter.dumps(post, sort_keys=False)}\n"


def splices(lines: list[str], draft: Draft) -> list[Splice]:
    """`lines` are those from which the draft's registry was read."""
    writer = _Writer(lines, draft.registry)
    staying = list(filter(writer.stays, draft.changed.values()))
    arriving = [entry for entry in draft.changed.values() if not writer.stays(entry)]
    return [
        *map(writer.revision, staying),
        *writer.removals(arriving),
        *writer.arrivals("open", [entry for entry in arriving if entry.is_open]),
        *writer.arrivals("answered", [entry for entry in arriving if not entry.is_open]),
    ]


class _Writer:
    def __init__(self, lines: list[str], registry: Registry) -> None:
        self._lines = lines
        self._registry = registry
        self._style = Style.of(registry)
        self._originals = {entry.key: entry for entry in registry.entries}

    def stays(self, entry: Entry) -> bool:
        """Whether the file has it already, and in the right section."""
        original = self._originals.get(entry.key)
        return original is not None and entry.is_open != original.is_under_answered

    def revision(self, entry: Entry) -> Splice:
        original = self._originals[entry.key]
        return Splice(original.start, original.stop, self._revised(original, entry))

    def removals(self, entries: list[Entry]) -> Iterator[Splice]:
        """A topic that loses its last entry says so, or its heading would pass for a question."""
        leaving = [self._originals[entry.key] for entry in entries if entry.key in self._originals]
        filled_topics = {entry.topic for entry in set(self._registry.entries) - set(leaving)}
        for entry in leaving:
            if entry.topic is None or entry.topic in filled_topics or entry.table:
                yield self._removal(range(entry.start, entry.stop))
            else:
                filled_topics.add(entry.topic)
                yield Splice(entry.start, entry.stop, [translate("none", self._style.language)])

    def arrivals(self, state: State, entries: list[Entry]) -> Iterator[Splice]:
        if not entries:
            return
        destination = self._registry.destinations.get(state)
        added = []
        if not destination:
            destination = self._new_section()
            added += ["", f"{'#' * destination.level} {heading(state, self._style.language)}"]
        for entry in entries:
            original = self._originals.get(entry.key)
            if destination.table and (not original or original.table):
                row = _moved_row(self._lines, original, entry, destination.table, self._style)
                yield Splice(destination.table.stop, destination.table.stop, [row])
            else:
                added += ["", *self._moved(original, entry, destination)]
        yield from map(self._removal, destination.placeholders)
        if added:
            yield Splice(destination.line, destination.line, self._spaced(added, destination))

    def _new_section(self) -> Destination:
        """At the end of the file, on a level at which no entry above can take it for its own."""
        opened = self._registry.destinations.get("open")
        level = min(opened.level, 2) if opened else 2
        return Destination(level, len(self._lines), level + 1)

    def _revised(self, original: Entry, entry: Entry) -> list[str]:
        if original.table:
            return [_revised_row(self._lines, original, entry, original.table, self._style)]
        return _revised_lines(self._lines, original, entry, self._style)

    def _moved(self, original: Entry | None, entry: Entry, destination: Destination) -> list[str]:
        """An entry keeps its form where it can, and a new one takes that of its neighbour."""
        neighbour = destination.neighbour
        if original and not original.table:
            return self._revised(original, entry)
        if original and original.table and not neighbour:
            header = self._lines[original.table.header : original.table.header + 2]
            return header + self._revised(original, entry)
        if neighbour and (original or neighbour.form == "item"):
            return _as_item(entry, self._lines[neighbour.start], self._style)
        return _as_heading(entry, destination.entry_level, self._style)

    def _spaced(self, added: list[str], destination: Destination) -> list[str]:
        """`added` begins with a blank line, which a bullet that joins a list does without."""
        last = destination.neighbour
        ends_in_list = last is not None and last.form == "item" and last.stop == destination.line
        if self._is_blank(destination.line - 1) or (ends_in_list and BULLET.match(added[1])):
            added = added[1:]
        return added if self._is_blank(destination.line) else [*added, ""]

    def _removal(self, span: range) -> Splice:
        """With the blank line before it, if that would leave two."""
        if span.start and self._is_blank(span.start - 1) and self._is_blank(span.stop):
            return Splice(span.start - 1, span.stop, [])
        return Splice(span.start, span.stop, [])

    def _is_blank(self, at: int) -> bool:
        return not (0 <= at < len(self._lines) and self._lines[at].strip())


# An entry that is a heading or a bullet


Edits = dict[int, list[str]]  # what takes the place of a line, by its number


def _as_heading(entry: Entry, level: int, style: Style) -> list[str]:
    return [f"{'#' * level} {_title(entry, style)}", *_body(entry, "", style)]


def _as_item(entry: Entry, bullet_above: str, style: Style) -> list[str]:
    has_checkbox = entry.is_open and CHECKBOX.match(without_bullet(bullet_above))
    marker = "- [ ] " if has_checkbox else "- "
    return [marker + _title(entry, style), *_body(entry, "  ", style)]


def _title(entry: Entry, style: Style) -> str:
    return f"{style.id(entry)}: {markdown.encode(entry['question'])}"


def _body(entry: Entry, indent: str, style: Style) -> list[str]:
    entry = entry.with_asides_as_notes()
    fields = (style.bullets(name, entry.all_of(name), indent) for name in BODY_FIELDS)
    return [line for bullets in fields for line in bullets]


def _revised_lines(lines: list[str], original: Entry, entry: Entry, style: Style) -> list[str]:
    """The entry's own lines, with only those changed that have to be."""
    edits, appended = _field_edits(original, entry, _indent(lines, original), style)
    edits |= _title_edits(lines[original.start], original, entry, style)
    span = range(original.start, original.stop)
    kept = [line for at in span for line in edits.get(at, [lines[at]])]
    ends_in_prose = original.form == "heading" and len(kept) > 1 and not BULLET.match(kept[-1])
    if appended and ends_in_prose:
        kept.append("")
    return kept + appended


def _field_edits(
    original: Entry,
    entry: Entry,
    indent: str,
    style: Style,
) -> tuple[Edits, list[str]]:
    """The edits to the fields that it has, and the lines of those that it gains."""
    edits: Edits = {}
    appended = []
    for name in FIELDS:
        values = entry.all_of(name)
        if values == original.all_of(name):
            continue
        if name == "note":  # notes are only ever added, so the user's own keep their form
            appended += style.bullets(name, values[len(original.all_of(name)) :], indent)
        elif spans := original.spans.get(name):
            edits |= {at: [] for span in spans for at in span}
            edits[spans[0].start] = style.bullets(name, values, indent)
        elif name != "question":
            appended += style.bullets(name, values, indent)
    return edits, appended


def _title_edits(line: str, original: Entry, entry: Entry, style: Style) -> Edits:
    found = BULLET.match(line) if original.form == "item" else re.match(r" *#+\s+", line)
    marker = found[0] if found else ""
    title = read_title(line.removeprefix(marker).strip())
    lead = f"{marker}{title.checkbox}{style.id(entry)}:"
    if entry["question"] != original["question"] and "question" not in original.spans:
        edits: Edits = {at: [] for at in _rest_of_title(original)}
        return edits | {original.start: [f"{lead} {markdown.encode(entry['question'])}"]}
    if title.has_marked_id and entry.has_assigned_number:
        return {original.start: [line.replace(title.written_id, style.id(entry), 1)]}
    # Under another entry, a bare number or "#7" would not be known for an id.
    changes_section = entry.is_open == original.is_under_answered
    if entry.has_assigned_number or (changes_section and "q" not in title.written_id.lower()):
        return {original.start: [f"{lead} {title.words}".rstrip()]}
    return {}


def _rest_of_title(entry: Entry) -> range:
    """The lines on to which a bullet's question wraps."""
    if entry.form != "item":
        return range(0)
    return range(entry.start + 1, min(_field_starts(entry), default=entry.stop))


def _indent(lines: list[str], entry: Entry) -> str:
    """Of its fields: as it has them, or else under the text of its bullet."""
    bullet = BULLET.match(lines[entry.start])
    if entry.form != "item" or not bullet:
        return ""
    nested = filter(None, (BULLET.match(lines[at]) for at in _field_starts(entry)))
    under_text = bullet[1] + " " * (len(bullet[0].strip()) + 1)
    return min((found[1] for found in nested), key=len, default=under_text)


def _field_starts(entry: Entry) -> list[int]:
    return sorted(span.start for spans in entry.spans.values() for span in spans)


# A table's row. A field with no column goes under the question, so that no other row changes.


def _moved_row(
    lines: list[str],
    original: Entry | None,
    entry: Entry,
    table: Table,
    style: Style,
) -> str:
    """For a table that it was not in."""
    if original and original.table and original.table.titles == table.titles:
        return _revised_row(lines, original, entry, original.table, style)
    entry = entry.with_asides_as_notes()
    cells = _cells(entry, table, style)
    cells["question"] = _question(entry, table) + _under_question(entry, table, style)
    return _row([f" {cells.pop(name, '')} " for name in table.fields])


def _revised_row(
    lines: list[str], original: Entry, entry: Entry, table: Table, style: Style
) -> str:
    """Its own row, with only those cells changed that have to be."""
    cells = split_row(lines[original.start], len(table.fields))
    cells += [" "] * (len(table.fields) - len(cells))
    fresh = _cells(entry, table, style)
    for column, name in enumerate(table.fields):
        if name == "question":
            cells[column] = _revised_question(cells[column], original, entry, table, style)
        elif name == "id" and entry.has_assigned_number:
            own_id = "" if original.written_id else cells[column].strip()  # such as "A-3"
            cells[column] = f" {fresh['id']} ({own_id}) " if own_id else f" {fresh['id']} "
        elif name and name != "note" and entry.all_of(name) != original.all_of(name):
            cells[column] = f" {fresh.pop(name, '')} "
    return _row(cells)


def _revised_question(cell: str, original: Entry, entry: Entry, table: Table, style: Style) -> str:
    question, fields = split_question_cell(cell)
    if entry["question"] != original["question"]:
        question = _question(entry, table)
    elif entry.has_assigned_number and "id" not in table.fields:
        question = f"{entry.id}: {read_title(question.strip()).words}"
    notes = [value for name, value in fields if name == "note"]  # other columns keep their own
    notes += entry.all_of("note")[len(original.all_of("note")) :]
    under = _under_question(entry.with_values({"note": notes}), table, style)
    return f" {question.strip()}{under} "


def _question(entry: Entry, table: Table) -> str:
    question = markdown.encode_cell(entry["question"])
    return question if "id" in table.fields else f"{entry.id}: {question}"


def _cells(entry: Entry, table: Table, style: Style) -> dict[Field | None, str]:
    """The id, and the first value of each field that has a column."""
    cells: dict[Field | None, str] = {"id": style.id(entry, is_in_column=True)}
    for name in BODY_FIELDS:
        if _has_column(name, table) and entry.all_of(name):
            cells[name] = _in_cell(name, entry.all_of(name)[0])
    return cells


def _under_question(entry: Entry, table: Table, style: Style) -> str:
    text = ""
    for name in BODY_FIELDS:
        values = entry.all_of(name)[1:] if _has_column(name, table) else entry.all_of(name)
        for value in values:
            text += f"<br>**{label(name, style.language)}:** {_in_cell(name, value)}"
    return text


def _has_column(name: Field, table: Table) -> bool:
    return name in table.fields and name != "note"


def _in_cell(name: Field, value: str) -> str:
    return _encode(name, value).replace("|", "\\|")


def _row(cells: list[str]) -> str:
    return f"|{'|'.join(cells)}|"
