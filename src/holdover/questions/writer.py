"""Changes a registry in the file's own form and language, touching no line but the entry's."""

import re

import frontmatter

from holdover.questions import language, reader
from holdover.questions.entry import Entry, Part, Registry, Table, Values
from holdover.questions.language import Field, Heading
from holdover.text import inline
from holdover.text.document import Document
from holdover.text.markdown import BULLET
from holdover.text.phrases import phrase


def blank_registry(spoken: str) -> str:
    title = phrase("title", spoken)
    opened, answered = language.heading("open", spoken), language.heading("answered", spoken)
    post = frontmatter.Post(f"# {title}\n\n{phrase('intro', spoken)}\n\n## {opened}\n\n## {answered}")
    post.metadata.update(name="user-question-registry", description=title, metadata={"type": "project"})
    return f"{frontmatter.dumps(post, sort_keys=False)}\n"


def _encoded(name: Field, value: str) -> str:
    """The user may really answer "pending", which by hand would only keep the place for an answer."""
    return (
        inline.literal(value) if name == "answer" and value and language.is_no_answer(value) else inline.encode(value)
    )


class Writer:
    """A change shifts the lines below it. So make one change per reading, or go from the bottom up."""

    def __init__(self, document: Document, registry: Registry) -> None:
        self._document, self._registry = document, registry

    def add(self, values: Values, *, number: int = 0, is_open: bool = True) -> Entry:
        registry = self._registry
        entry = Entry("heading", 0, 0, is_open, number=number or registry.last_number + 1, values=values)
        registry.last_number = max(registry.last_number, entry.number)
        part = self._part("open" if is_open else "answered")
        like = next(reversed([e for e in registry.open if not e.is_misplaced] or registry.entries), None)
        if part.table:
            lines = [self._row(entry, part.table, like)]
        elif like and like.form == "item" and like.is_open:
            lines = [f"- {self._title(entry, like)}", *self._bullets(values, "  ")]
        else:
            marks = re.match("#*", self._document.lines[like.start]) if like and like.form == "heading" else None
            level = (marks and marks.end()) or min(part.level + 1, 6)
            lines = [f"{'#' * level} {self._title(entry, like)}", *self._bullets(values, "")]
        self._append(part, lines, in_table=bool(part.table))
        registry.entries.append(entry)
        return entry

    def change(self, entry: Entry, changes: Values, *, is_open: bool = True) -> None:
        """Set fields (an empty list removes one), and move the entry if it changes section."""
        changes = {name: values for name, values in changes.items() if values != entry.values.get(name, [])}
        stays = is_open == (entry.is_open and not entry.is_misplaced)
        if not changes and stays and not entry.has_assigned_number:
            return
        entry.values |= changes
        lines = self._revised_row(entry, changes) if entry.table else self._revised(entry, changes, is_open)
        if stays:
            self._document.splice(entry.start, entry.stop, lines)
            return
        entry.is_open = is_open
        part = self._part("open" if is_open else "answered")
        in_table = bool(entry.table and part.table)
        if entry.table and part.table:
            lines = lines if part.table.titles == entry.table.titles else [self._row(entry, part.table, entry)]
        elif entry.table and any(e.is_open == is_open for e in self._registry.entries if e is not entry):
            lines = [f"- {self._title(entry, entry)}", *self._bullets(entry.values, "  ")]
        elif entry.table:
            lines = [*self._document.lines[entry.table.header : entry.table.header + 2], *lines]
        if part.stop <= entry.start:
            self._remove(entry.start, entry.stop)
            self._append(part, lines, in_table=in_table)
        else:
            self._append(part, lines, in_table=in_table)
            self._remove(entry.start, entry.stop)

    def _revised(self, entry: Entry, changes: Values, is_open: bool) -> list[str]:
        lines = self._document.lines
        indent = ""
        if entry.form == "item" and (bullet := BULLET.match(lines[entry.start])):
            indent = bullet[1] + "  "
        edits: dict[int, list[str]] = {}
        added: Values = {}
        for name, values in changes.items():
            for start, stop in entry.spans.get(name, []):
                edits |= {at: [] for at in range(start, stop)}
            if name in entry.spans:
                edits[entry.spans[name][0][0]] = self._bullets({name: values}, indent, with_question=True)
            elif name != "question":
                added[name] = values
        is_reworded = "question" in changes and "question" not in entry.spans
        if is_reworded and entry.form == "item":  # the rest of a wrapped question goes with it
            first_field = min((start for spans in entry.spans.values() for start, _ in spans), default=entry.stop)
            edits |= {at: [] for at in range(entry.start + 1, first_field)}
        # A number that we assigned is written down now. A bare one that moves gets its Q, so as to be found there.
        is_bare = "q" not in entry.written_id.lower()
        if is_reworded or entry.has_assigned_number or (is_bare and is_open != entry.is_open):
            edits[entry.start] = [self._first_line(entry, is_reworded=is_reworded)]
        kept = [line for at in range(entry.start, entry.stop) for line in edits.get(at, [lines[at]])]
        after_prose = added and entry.form == "heading" and len(kept) > 1 and not BULLET.match(kept[-1])
        return [*kept, *([""] if after_prose else []), *self._bullets(added, indent)]

    def _first_line(self, entry: Entry, *, is_reworded: bool) -> str:
        line = self._document.lines[entry.start]
        prefix = BULLET.match(line) if entry.form == "item" else re.match(r" *#+ +", line)
        marker, title = (prefix[0], line[prefix.end() :]) if prefix else ("", line)
        question = inline.encode(entry["question"]) if is_reworded else reader.split_id(title.strip())[1]
        return f"{marker}{self._id(entry, entry)}: {question}".rstrip()

    def _revised_row(self, entry: Entry, changes: Values) -> list[str]:
        assert entry.table
        table, old = entry.table, reader.cells(self._document.lines[entry.start])
        old += [" "] * (len(table.fields) - len(old))
        _, extras = reader.split_question_cell(old[table.fields.index("question")])
        notes = [value for name, value in extras if name == "note"]  # those in other columns stay where they are
        new = self._cells(entry, table, entry, {**entry.values, "note": notes})
        changed = {name if name in table.fields and len(values) < 2 else "question" for name, values in changes.items()}
        changed |= changes.keys() | ({"question"} if extras else set())
        if entry.has_assigned_number:
            changed.add("id" if "id" in table.fields else "question")
        for column, name in enumerate(table.fields):
            old[column] = new[column] if name in changed else old[column]
        return [f"|{'|'.join(old)}|"]

    def _row(self, entry: Entry, table: Table, like: Entry | None) -> str:
        return f"|{'|'.join(self._cells(entry, table, like, entry.values))}|"

    def _cells(self, entry: Entry, table: Table, like: Entry | None, values: Values) -> list[str]:
        """A field that has no column goes under the question, since a new column would change every row."""
        columns = {name: values[name][0] for name in table.fields if name and values.get(name) and name != "note"}
        cells: dict[Field, str] = {name: _encoded(name, value).replace("|", "\\|") for name, value in columns.items()}
        cells["id"] = self._id(entry, like, in_column=True)
        question = inline.encode_cell(entry["question"])
        cells["question"] = question if "id" in table.fields else f"{entry.id}: {question}"
        for name in language.FIELDS[2:]:
            label = language.label(name, self._registry.language)
            for value in values.get(name, [])[1 if name in columns else 0 :]:
                cells["question"] += f"<br>**{label}:** " + _encoded(name, value).replace("|", "\\|")
        return [f" {cells.pop(name, '') if name else ''} " for name in table.fields]

    def _title(self, entry: Entry, like: Entry | None) -> str:
        return f"{self._id(entry, like)}: {inline.encode(entry['question'])}"

    def _id(self, entry: Entry, like: Entry | None, *, in_column: bool = False) -> str:
        """In the style of its neighbour: Q-007 is followed by Q-008."""
        style = re.fullmatch(r"([A-Z]{0,3}Q-|#|)(\d+)", like.written_id) if like else None
        if style and (in_column or style[1].endswith("Q-")):
            return f"{style[1]}{entry.number:0{len(style[2])}}"
        return entry.id

    def _bullets(self, values: Values, indent: str, *, with_question: bool = False) -> list[str]:
        spoken = self._registry.language
        return [
            f"{indent}- {language.label(name, spoken)}{phrase('colon', spoken)}{_encoded(name, value)}"
            for name in language.FIELDS[1 if with_question else 2 :]
            for value in values.get(name, [])
        ]

    def _part(self, kind: Heading) -> Part:
        """The section, which is added at the end of a file that lacks it."""
        registry, lines = self._registry, self._document.lines
        if kind not in registry.parts:
            loose = [entry for entry in registry.open if kind == "open" and not entry.is_misplaced]
            if loose:  # entries under no heading of ours
                return Part(2, loose[-1].stop, loose[-1].table)
            level = registry.parts["open"].level if "open" in registry.parts else 2
            heading = f"{'#' * level} {language.heading(kind, registry.language)}"
            self._document.insert(len(lines), ["", heading] if lines and lines[-1].strip() else [heading])
            registry.parts[kind] = Part(level, len(lines))
        return registry.parts[kind]

    def _append(self, part: Part, lines: list[str], *, in_table: bool) -> None:
        document, at = self._document, part.stop
        if in_table and part.table:
            at = part.table.stop
        else:
            joins_list = lines[0].startswith("- ") and BULLET.match(document.lines[at - 1]) and not part.placeholders
            is_cramped = any(line.strip() for line in document.lines[at : at + 1])
            lines = [*([] if joins_list else [""]), *lines, *([""] if is_cramped else [])]
        document.insert(at, lines)
        for start, stop in reversed(part.placeholders):
            shift = len(lines) if start >= at else 0
            self._remove(start + shift, stop + shift)

    def _remove(self, start: int, stop: int) -> None:
        """With the blank line before it, if that would leave two."""
        lines = self._document.lines
        is_spaced = (
            start > 0 and not lines[start - 1].strip() and not any(line.strip() for line in lines[stop : stop + 1])
        )
        self._document.splice(start - is_spaced, stop, [])
