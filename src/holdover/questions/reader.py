"""Reads a registry, be it ours or one that people keep: headings, bullets or a table."""

import re
from collections import Counter
from collections.abc import Iterator

from holdover.questions import language
from holdover.questions.entry import ID_PREFIX, Entry, Part, Registry, Table, number_of
from holdover.questions.language import Field, Heading
from holdover.text import inline, markdown, paths
from holdover.text.document import Document
from holdover.text.markdown import BULLET, Block, Section

_MARKED_ID = re.compile(rf"(?:\[[ xX]\] )?(\*\*|\[|`)?((?:{ID_PREFIX})\d{{1,9}})(?![\w/-])(?:\*\*|\]|`)? ?[:：.)·—–-]?")
_BARE_ID = re.compile(r"(\*\*)?(\d{1,6})(?:$| ?(?:[:：、]|[.)—–-](?= ))|(?= [A-ZÀ-Ý一-鿿]))")
_DATED_ID = re.compile(r"[\d/.-]{8,10} +((?:[Qq]-?|#)\d{1,9})\b[ :—–-]*")
_LABELLED = re.compile(r"(\*\*|__)?([^:：*\n]{1,60})(\*\*|__)?( ?\([^()]{0,80}\))? ?[:：]")
_ONE_LINE = ("asked", "lane", "project", "repository", "plan", "closed")
_IN_CELL = re.compile(r"<br>\*\*([^:*]{1,40}):\*\* ")


def read(document: Document, last_number: int = 0, assigned: dict[str, int] | None = None) -> Registry:
    registry = _Reader(document).registry
    _number(registry, last_number, assigned or {})
    return registry


def split_id(text: str) -> tuple[str, str]:
    """The id that a title begins with, and the rest."""
    if found := _DATED_ID.match(text):
        return found[1], text[found.end() :]
    if not (found := _MARKED_ID.match(text) or _BARE_ID.match(text)):
        return "", text.removeprefix("[ ] ")
    rest = text[found.end() :]
    return found[2], (rest.replace("**", "", 1) if found[0].count("**") == 1 else rest).strip()


def split_question_cell(cell: str) -> tuple[str, list[tuple[Field, str]]]:
    """The question as written, and the fields under it that have no column."""
    question, *rest = _IN_CELL.split(cell)
    pairs = zip(rest[::2], rest[1::2], strict=True)
    return question, [(language.field_of(label)[0] or "note", inline.decode_cell(value)) for label, value in pairs]


def cells(line: str) -> list[str]:
    found = inline.split_cells(line.strip().removeprefix("|"))
    return found[:-1] if not found[-1] else found


class _Reader:
    def __init__(self, document: Document) -> None:
        self.lines = document.lines
        self.registry = Registry(document.path)
        self._kind: Heading | None = None
        self._part = Part(0, 0)
        self._scopes: list[tuple[Heading, Part]] = []  # the known sections that the present one lies in
        self._is_prose = False  # whether the present section only explains the file
        self._unplaced: list[tuple[int, str]] = []  # text under no heading that we know
        self._languages: Counter[str] = Counter()
        self._entry: Entry | None = None  # the heading entry that the next blocks belong to
        self._entry_level = 0
        self._has_field_bullets = False
        sections = markdown.sections(document)
        titles = [language.section_of(section.title, with_suffix=True)[0] for section in sections]
        self._opens, self._titles = titles.count("open"), titles
        for section, following in zip(sections, [*sections[1:], None], strict=True):
            self._heading(section, following)
            self._blocks(section)
        for entry in self.registry.entries:
            _settle_state(entry, self.lines)
        if "open" not in self.registry.parts and not self.registry.entries:
            self.registry.strays = self._unplaced
        self.registry.language = self.registry.language or max(
            self._languages, key=self._languages.__getitem__, default=""
        )

    def _heading(self, section: Section, following: Section | None) -> None:
        written_id, title = split_id(section.title)
        is_marked = bool(written_id) and not written_id.isdigit()
        has_fields, self._is_prose = self._has_fields(section), False
        is_deeper = bool(self._kind) and section.level > self._part.level
        kind, spoken = language.section_of(section.title, with_suffix=not is_deeper or section.level < 3)
        is_within_entry = bool(self._entry) and section.level > self._entry_level and not is_marked
        is_title = kind == "open" and section.level == 1 and self._opens > 1
        if kind and not (is_marked or is_title or (is_within_entry and self._entry_level > 2)):  # not "#### Done"
            self._leave_scopes(section.level)
            self._kind, self._part, self._entry = kind, Part(section.level, section.body), None
            self._scopes.append((kind, self._part))
            if kind != "example":
                self.registry.parts[kind] = self._part
                self.registry.language = self.registry.language or spoken
        elif section.is_underlined and not is_marked:  # most likely a paragraph with a rule right under it
            section.blocks.insert(0, Block("text", section.start, section.start + 1))
        elif self._kind == "example" and is_deeper:
            return
        elif self._entry and is_within_entry:
            self._entry.stop = section.body
            self._entry.values.setdefault("note", []).append(section.title)
        else:
            if not (is_marked or has_fields) or self._kind == "example":
                self._leave_scopes(section.level)
            self._entry = None
            if is_marked or has_fields or self._is_question(section, following):
                self._entry = self._add(Entry("heading", section.start, section.body, True, written_id), title)
                self._entry_level, self._has_field_bullets = section.level, False
            else:
                self._is_prose = language.is_prose_title(section.title) and section.level > 1
        self._part.stop = section.stop

    def _leave_scopes(self, level: int) -> None:
        """A heading ends the sections of its own level, and is back in the one around them."""
        self._scopes = [scope for scope in self._scopes if scope[1].level < level]
        self._kind, self._part = self._scopes[-1] if self._scopes else (None, Part(0, 0))

    def _has_fields(self, section: Section) -> bool:
        """Then it is an entry, whatever its level and whichever heading it is under."""
        labelled = (self._labelled(self.lines[block.start]) for block in section.blocks)
        return section.level > 1 and any(pair and pair[0] in ("expect", "done_when") and pair[1] for pair in labelled)

    def _is_question(self, section: Section, following: Section | None) -> bool:
        """Of a heading with no id and no fields. It is a question, a topic over questions, or a title over prose."""
        if self._kind not in ("open", "answered"):
            return False
        texts = [(block.kind, self._text(block)) for block in section.blocks]
        texts = [(kind, text) for kind, text in texts if not markdown.is_placeholder(text)]
        if any(kind == "item" and _MARKED_ID.match(text) for kind, text in texts):
            return False
        if any(block.kind == "row" and self._header(block.start) for block in section.blocks):
            return False
        is_over_headings = following is not None and following.level > section.level
        if _asks(section.title) or any(self._labelled(text) for _, text in texts[:1]):
            return not (is_over_headings and not texts and following and split_id(following.title)[0])
        if language.is_prose_title(section.title) or any(kind == "item" and _asks(text) for kind, text in texts):
            return False
        if any(kind == "text" and _asks(text) for kind, text in texts):
            return True
        # Nothing asks. Under a heading of its own, Open holds only questions; a whole file holds other things too.
        return self._part.level > 1 and not is_over_headings and len(texts) == len(section.blocks)

    def _text(self, block: Block) -> str:
        return markdown.unwrap(self.lines[block.start : block.stop])

    def _blocks(self, section: Section) -> None:
        table = None
        for block in self._with_remarks_apart(section.blocks) if self._kind != "example" else ():
            first = self.lines[block.start]
            if self._entry and self._has_field_bullets and block.start > self._entry.stop and not self._labelled(first):
                self._entry = None  # a blank line ends a list of fields
            if block.kind == "row" and (header := self._header(block.start)):
                table, self._entry = header, None
                self._part.table = table
            elif block.kind == "row" and table:
                self._row(table, block.start)
            elif block.kind == "item" and self._item(block):
                self._entry = None
            elif self._entry and (block.kind == "item" or not self._has_field_bullets or self._labelled(first)):
                self._fields(self._entry, block.start, block.stop, is_code=block.kind == "code")
                self._entry.stop = block.stop
            else:
                self._entry = None
                self._stray(block, is_intro=section.level <= 1 or self._is_prose)

    def _with_remarks_apart(self, blocks: list[Block]) -> Iterator[Block]:
        """Markdown joins a line to the bullet above it, but a date or a path does not wrap."""
        for block in blocks:
            has_remark = (
                block.kind == "item" and block.stop > block.start + 1 and self.lines[block.start + 1][:1].strip()
            )
            if has_remark and (pair := self._labelled(self.lines[block.start])) and pair[0] in _ONE_LINE:
                yield Block("item", block.start, block.start + 1)
                yield Block("text", block.start + 1, block.stop)
            else:
                yield block

    def _stray(self, block: Block, *, is_intro: bool) -> None:
        """Text that may be a question is reported: all that Open holds, and elsewhere what ends in a question mark."""
        text = self._text(block)
        if markdown.is_placeholder(text):
            self._part.placeholders.append((block.start, block.stop))
        elif self._kind != "answered":
            is_explanation = self._is_prose or (is_intro and block.kind == "text")
            if (self._kind == "open" and not is_explanation) or text.rstrip("*_ ").endswith(("?", "？")):
                self.registry.strays.append((block.start + 1, text))
            if not self._kind and not (is_explanation and "answered" in self._titles):
                self._unplaced.append((block.start + 1, text))

    def _add(self, entry: Entry, question: str) -> Entry:
        entry.is_open = self._kind != "answered"
        entry.values["question"] = [inline.decode(question)] if question else []
        self.registry.entries.append(entry)
        return entry

    def _item(self, block: Block) -> bool:
        """Take a bullet as an entry, if it is one."""
        first = self.lines[block.start]
        text = markdown.unwrap([first])
        if not (_MARKED_ID.match(text) and (text[0] != "#" or not self._entry)):
            if self._entry or not self._kind or self._is_prose or markdown.is_placeholder(text):
                return False
            last = self.registry.entries[-1] if self.registry.entries else None
            labelled = self._labelled(first)
            if labelled and labelled[0] != "question" and last and last.form == "item" and last.stop == block.start:
                self._fields(last, block.start, block.stop)  # its fields, not indented
                last.stop = block.stop
                return True
        wrapped = block.start + 1
        while wrapped < block.stop and self._continues(self.lines[wrapped]):
            wrapped += 1
        written_id, question = split_id(markdown.unwrap(self.lines[block.start : wrapped]))
        if not written_id and (labelled := self._labelled(question)) and labelled[0] == "question":
            question = labelled[1]
        ordinal = re.match(r"\s*(\d*)", first)
        entry = Entry("item", block.start, block.stop, True, written_id or (ordinal[1] if ordinal else ""))
        self._fields(self._add(entry, question), wrapped, block.stop)
        return True

    def _continues(self, line: str) -> bool:
        return bool(line.strip()) and not BULLET.match(line) and not self._labelled(line)

    def _fields(self, entry: Entry, start: int, stop: int, *, is_code: bool = False) -> None:
        name: Field | None = None
        indent = 0
        for at in range(start, stop):
            line = self.lines[at]
            bullet = BULLET.match(line)
            text = line[bullet.end() :].strip() if bullet else line.strip()
            is_nested = bool(name and bullet and len(bullet[1]) > indent)
            if not text:
                continue
            if not bullet and " · **" in text:  # several fields on one line
                text = next((piece for piece in text.split(" · ") if self._labelled(piece)), text)
            labelled = None if is_code or (is_nested and name == "option") else self._labelled(line if bullet else text)
            if labelled or not name or (bullet and not is_nested):
                name, value = labelled or ("note", text)
                indent = len(bullet[1]) if bullet else -1
                self._has_field_bullets |= bool(labelled and bullet)
                entry.values.setdefault(name, []).append(inline.decode(value))
                entry.spans.setdefault(name, []).append((at, at + 1))
                continue
            values = entry.values[name]
            if is_nested and name == "option" and values[-1]:
                values.append(inline.decode(text))
            elif len(values[-1]) < inline.MAX_FIELD:
                values[-1] = f"{values[-1]} {inline.decode(text)}".strip()
            entry.spans[name][-1] = (entry.spans[name][-1][0], at + 1)

    def _labelled(self, line: str) -> tuple[Field, str] | None:
        """The field and the value of a line such as `- Expected: …` or `**Attendu** : …`."""
        text = line[bullet.end() :] if (bullet := BULLET.match(line)) else line.lstrip()
        found = _LABELLED.match(text)
        name, spoken = language.field_of(found[2]) if found else (None, "")
        if not found or not name or name == "id":
            return None
        self._languages[spoken] += 1
        value = text[found.end() :]
        return name, (value.removeprefix(found[1]) if found[1] and not found[3] else value).strip()

    def _header(self, at: int) -> Table | None:
        if not any(map(markdown.is_table_rule, self.lines[at + 1 : at + 2])):
            return None
        titles = [cell.strip() for cell in cells(self.lines[at])]
        fields, spoken = zip(*(language.column_of(title) for title in titles or [""]), strict=True)
        if "question" not in fields:
            return None
        self._languages.update(filter(None, spoken))
        return Table(at, titles, list(fields), at + 2)

    def _row(self, table: Table, at: int) -> None:
        row = cells(self.lines[at])
        table.stop = at + 1
        if markdown.is_table_rule(self.lines[at]):
            return
        if all(markdown.is_placeholder(cell) for cell in row) and not any(map(number_of, row)):
            return
        entry = self._add(Entry("row", at, at + 1, True, table=table), "")
        for column, cell in enumerate(row):
            name, title = (table.fields[column], table.titles[column]) if column < len(table.fields) else (None, "")
            own, extras = split_question_cell(cell) if name == "question" else (cell, [])
            if name == "id":
                entry.written_id = own.strip()
            elif own.strip() not in ("", "—", "-") or (name in ("question", "expect", "done_when") and own.strip()):
                value = inline.decode_cell(own)
                entry.values.setdefault(name or "note", []).append(value if name or not title else f"{title}: {value}")
            for extra, value in extras:
                entry.values.setdefault(extra, []).append(value)
        if "id" not in table.fields and entry["question"]:
            entry.written_id, entry.values["question"][-1] = split_id(entry["question"])


def _asks(text: str) -> bool:
    return bool(re.search(r"[?？](?![\w=])", text[:2000]))


def _settle_state(entry: Entry, lines: list[str]) -> None:
    """`Answer: TBD` is no answer, and a complete entry that was appended at the end of the file is still open."""
    if not entry["via"] and "answer" in entry.values and language.is_no_answer(entry["answer"]):
        line = lines[entry.spans.get("answer", [(entry.start, 0)])[-1][0]]
        entry.values["answer"] = entry.values["answer"] if inline.has_literal(line) else []
    could_be_answered = not entry.table or "answer" in entry.table.fields
    says_more = entry["answer"] or entry["dropped"] or entry["proof"] or entry["closed"] or entry["note"]
    is_waiting = not entry["status"] or language.section_of(entry["status"], with_suffix=True)[0] == "open"
    if not entry.is_open and could_be_answered and is_waiting and not says_more and not entry.missing:
        entry.is_open = entry.is_misplaced = True


def _number(registry: Registry, last_number: int, assigned: dict[str, int]) -> None:
    """An open entry with no id, or with another's, gets a number from us, which `assigned` keeps from run to run."""
    taken: set[int] = set()
    for entry in registry.entries:
        entry.number = number_of(entry.written_id)
        if entry.is_open:
            is_place = entry.form != "row" and entry.written_id.isdigit()  # each numbered list has its "1."
            if entry.number and entry.number in taken and not is_place:
                registry.ambiguous.add(entry.number)
            entry.number = 0 if entry.number in taken else entry.number
            taken.add(entry.number)
    taken = {entry.number for entry in registry.entries}
    registry.last_number = max([last_number, *taken])
    twins: Counter[str] = Counter()
    for entry in registry.entries:
        if entry.is_open and not entry.number:
            key = paths.checksum(entry["question"])
            twins[key] += 1
            key = f"{key}-{twins[key]}"
            if assigned.get(key, 0) in taken or key not in assigned:
                registry.last_number += 1
                entry.number = registry.last_number
            else:
                entry.number = assigned[key]
            registry.assigned[key] = entry.number
            taken.add(entry.number)
