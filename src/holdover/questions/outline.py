"""The first pass over a registry: what a single line says, and what each section is."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from itertools import takewhile
from typing import Literal

from holdover.core import markdown
from holdover.core.document import Document
from holdover.core.markdown import BULLET, Block, Section
from holdover.questions.entry import KEY_LENGTH, Table
from holdover.questions.language import (
    Field,
    State,
    column_of,
    field_of,
    has_question_mark,
    is_no_answer,
    is_prose_title,
    mentions_questions,
    state_of,
)
from holdover.questions.replies import ID_PREFIX, ID_SUFFIX

CHECKBOX = re.compile(r"\[([\sxX])\](?:\s+|$)")
_MARKED_ID = re.compile(
    rf"(?:\*\*|\[|`)?((?:{ID_PREFIX})\d{{1,9}}(?:{ID_SUFFIX})?)(?![\w/-])"
    r"(?:\*\*|\]|`)?\s?[:：.)·—–-]?"
)
_BARE_ID = re.compile(r"(?:\*\*)?(\d{1,6})(?:$|\s?(?:[:：、]|[.)—–-](?=\s))|(?=\s[A-ZÀ-Ý一-鿿]))")
_DATED_ID = re.compile(r"[\d/.-]{8,10} +((?:[Qq]-?|#)\d{1,9})\b[ :—–-]*")
_LABEL = re.compile(r"(\*\*|__)?([^:：*\n]{1,60})(\*\*|__)?( ?\([^()]{0,80}\))?\s?[:：]")
_LABEL_IN_CELL = re.compile(r"<br>\*\*([^:*]{1,40}):\*\* ")
_KEY = re.compile(rf"[0-9a-f]{{{KEY_LENGTH}}}\b")


@dataclass(frozen=True)
class Title:
    """A heading's or a bullet's text, taken apart."""

    checkbox: str  # as written, with the blank after it
    written_id: str
    words: str

    @property
    def is_ticked(self) -> bool:
        return "x" in self.checkbox.lower()

    @property
    def has_marked_id(self) -> bool:
        """Whether it begins with an id such as Q7 or #7, which a bare number may not be."""
        return bool(self.written_id) and not self.written_id.isdigit()


@dataclass(frozen=True)
class Labelled:
    name: Field
    value: str
    language: str


def read_title(text: str) -> Title:
    checkbox = found[0] if (found := CHECKBOX.match(text)) else ""
    text = text.removeprefix(checkbox)
    found = _DATED_ID.match(text) or _MARKED_ID.match(text) or _BARE_ID.match(text)
    if not found:
        return Title(checkbox, "", text)
    words = text[found.end() :]
    if found[0].count("**") == 1:  # the bold text goes on past the id
        words = words.replace("**", "", 1)
    return Title(checkbox, found[1], words.strip())


@cache
def read_label(line: str) -> Labelled | None:
    """Of a line such as `- Expected: …` or `**Attendu** : …`. Both passes ask it of each line."""
    text = without_bullet(line)
    found = _LABEL.match(text)
    if not found or has_question_mark(found[0]) or CHECKBOX.match(text):
        return None
    name, language = field_of(found[2])
    value = text[found.end() :]
    if found[1] and not found[3]:  # the colon is within the bold text
        value = value.removeprefix(found[1])
    value = value.strip()
    if name is None or name == "id" or (name == "key" and not _KEY.match(value)):
        return None
    return Labelled(name, value, language)


def without_bullet(line: str) -> str:
    bullet = BULLET.match(line)
    return line[bullet.end() :].strip() if bullet else line.strip()


def is_placeholder(text: str) -> bool:
    return markdown.is_placeholder(text) and not has_question_mark(text)


def is_placeholder_block(lines: list[str], block: Block) -> bool:
    text = markdown.unwrap(lines[block.start : block.stop])
    return block.kind in ("text", "item") and is_placeholder(text)


def is_table_header(lines: list[str], at: int) -> bool:
    return any(map(markdown.is_table_rule, lines[at + 1 : at + 2]))


def read_table_header(lines: list[str], at: int) -> Table | None:
    """The table that begins at that line, if it has a column of questions."""
    if not is_table_header(lines, at):
        return None
    titles = [cell.strip() for cell in split_row(lines[at])]
    fields = [column_of(title)[0] for title in titles]
    for column, title in enumerate(titles):
        if fields[column] == "question" and "question" in fields[:column]:
            fields[column] = None
        elif not fields[column] and "question" not in fields and mentions_questions(title):
            fields[column] = "question"
    return Table(at, titles, fields, at + 2) if "question" in fields else None


def split_row(line: str, columns: int = 0) -> list[str]:
    """In a row with more cells than the table has `columns`, a bar in a code span is text."""
    cells = markdown.split_cells(line.strip().removeprefix("|"))
    if not cells[-1]:
        cells.pop()
    if not 0 < columns < len(cells):
        return cells
    joined = cells[:1]
    for at, cell in enumerate(cells[1:], 1):
        if joined[-1].count("`") % 2 and any("`" in later for later in cells[at:]):
            joined[-1] += f"|{cell}"
        else:
            joined.append(cell)
    return joined


def split_question_cell(cell: str) -> tuple[str, list[tuple[Field, str]]]:
    """The question as written, and the fields under it that have no column."""
    question, *rest = _LABEL_IN_CELL.split(cell)
    fields: list[tuple[Field, str]] = []
    for label, value in zip(rest[::2], rest[1::2], strict=True):
        fields.append((field_of(label)[0] or "note", markdown.decode_cell(value)))
    return question, fields


# Sections


Role = Literal[
    "divider",  # "## Open" or "## Answered"
    "entry",  # the heading is a question
    "topic",  # a heading over questions
    "prose",  # it explains the file
]


@dataclass(eq=False)
class Area:
    """All that stands under one divider."""

    state: State | None  # None before the first, and under a heading that we do not know
    level: int
    is_only_title: bool = False  # "# Open questions", in a file that has an Open section as well

    @property
    def is_open_section(self) -> bool:
        """Such a section holds only questions, whereas a whole file holds other things too."""
        return self.state == "open" and self.level > 1


@dataclass(eq=False)
class Part:
    """A section, with what it is. An entry's takes in the sections below it."""

    section: Section
    role: Role
    area: Area
    parent: "Part | None" = field(default=None, repr=False)

    @property
    def level(self) -> int:
        return self.section.level


def read_outline(document: Document) -> list[Part]:
    first, *sections = _without_false_headings(markdown.sections(document, indented_code=True))
    parts = [Part(first, "topic", Area(None, 0))]
    for at, section in enumerate(sections):
        before = parts[-1]
        parent = _parent(before, section.level)
        if state := _state(section, before, parent):
            parts.append(Part(section, "divider", Area(state, section.level), parent))
        elif _is_below_entry(section, before):
            _fold(section, into=before.section, kind="heading")
        else:
            content = _content(document.lines, section, _sections_below(sections, at))
            area = _area(content, before.area, parent.area)
            parts.append(Part(section, _role(content, area, parent), area, parent))
    if any(part.area.is_open_section for part in parts):
        for part in parts:
            part.area.is_only_title = part.area.state == "open" and part.area.level == 1
    return parts


def _without_false_headings(sections: list[Section]) -> list[Section]:
    """An underlined heading is most likely a paragraph with a rule right under it."""
    kept: list[Section] = []
    for section in sections:
        title = section.title
        if not section.is_underlined or state_of(title) or read_title(title).has_marked_id:
            kept.append(section)
        else:
            _fold(section, into=kept[-1], kind="text")
    return kept


def _fold(section: Section, *, into: Section, kind: Literal["text", "heading"]) -> None:
    into.blocks += [Block(kind, section.start, section.start + 1), *section.blocks]


def _sections_below(sections: list[Section], at: int) -> list[Section]:
    later = (sections[index] for index in range(at + 1, len(sections)))
    return list(takewhile(lambda section: section.level > sections[at].level, later))


def _parent(part: Part, level: int) -> Part:
    while part.parent and part.level >= level:
        part = part.parent
    return part


def _state(section: Section, before: Part, parent: Part) -> State | None:
    """What the heading says, if it is a divider."""
    if read_title(section.title).has_marked_id:
        return None
    is_nested = parent.area.state is not None and section.level > 2
    state = state_of(section.title, may_say_more=not is_nested)
    if _is_below_entry(section, before) and (before.level > 2 or state == "example"):
        return None  # an entry's own "#### Done"
    return state


def _is_below_entry(section: Section, before: Part) -> bool:
    """Whether it is part of that entry, rather than one of its own."""
    is_below = before.role == "entry" and section.level > before.level
    return is_below and not read_title(section.title).has_marked_id


@dataclass(frozen=True)
class _Content:
    """What a section shows of itself, apart from where it stands."""

    level: int
    title: Title
    labels: list[Field]  # of its own fields
    items: list[Title] = field(default_factory=list)
    paragraphs: list[str] = field(default_factory=list)
    has_placeholder: bool = False
    has_question_table: bool = False
    subheading: Title | None = None  # the heading right below it

    @property
    def is_surely_entry(self) -> bool:
        """Then it is one at any level, and under any heading."""
        has_our_fields = bool({"expect", "done_when", "key"} & set(self.labels))
        return self.title.has_marked_id or (self.level > 1 and has_our_fields)

    @property
    def describes_one_question(self) -> bool:
        telling = {"question", "context", "option", "recommend", "status", "answer"}
        return bool(telling & set(self.labels)) and self.labels.count("question") < 2

    @property
    def is_over_questions(self) -> bool:
        if any(has_question_mark(item.words) or item.checkbox for item in self.items):
            return True
        return bool(
            self.subheading
            and (self.subheading.written_id or has_question_mark(self.subheading.words))
        )


def _content(lines: list[str], section: Section, below: list[Section]) -> _Content:
    title = read_title(section.title)
    if title.has_marked_id:  # it is an entry, and so are most sections
        blocks = [block for each in (section, *below) for block in each.blocks]
        return _Content(section.level, title, _labels(lines, blocks))
    texts: dict[str, list[str]] = defaultdict(list)
    has_placeholder = False
    for block in section.blocks:
        if is_placeholder_block(lines, block):
            has_placeholder = True
        else:
            texts[block.kind].append(markdown.unwrap(lines[block.start : block.stop]))
    rows = (block.start for block in section.blocks if block.kind == "row")
    own_blocks = takewhile(lambda block: not _is_marked_item(lines, block), section.blocks)
    return _Content(
        section.level,
        title,
        _labels(lines, list(own_blocks)),
        items=list(map(read_title, texts["item"])),
        paragraphs=texts["text"],
        has_placeholder=has_placeholder,
        has_question_table=any(read_table_header(lines, at) for at in rows),
        subheading=read_title(below[0].title) if below else None,
    )


def _labels(lines: list[str], blocks: list[Block]) -> list[Field]:
    labelled = filter(None, (read_label(lines[block.start]) for block in blocks))
    return [each.name for each in labelled if each.name != "answer" or not is_no_answer(each.value)]


def _is_marked_item(lines: list[str], block: Block) -> bool:
    text = without_bullet(lines[block.start])
    return block.kind == "item" and read_title(text).has_marked_id


def _area(content: _Content, previous: Area, enclosing: Area) -> Area:
    """Some files give their entries the level of the divider, which then seems to end at once.

    Such an entry counts as Answered only if we closed it, or if it was answered by hand. Any other
    may well be a later question.
    """
    if not content.is_surely_entry or previous.level < content.level:
        return enclosing
    labels = set(content.labels)
    is_settled = bool({"dropped", "closed"} & labels) or (
        "answer" in labels and "key" not in labels
    )
    if previous.state == "open" or (previous.state == "answered" and is_settled):
        return previous
    return enclosing


def _role(content: _Content, area: Area, parent: Part) -> Role:
    if area.state == "example":
        return "prose"
    if content.is_surely_entry:
        return "entry"
    is_prose = parent.role == "prose" or (content.level > 1 and is_prose_title(content.title.words))
    if area.state and _is_question(content, area, is_prose=is_prose):
        return "entry"
    return "prose" if is_prose else "topic"


def _is_question(content: _Content, area: Area, *, is_prose: bool) -> bool:
    """For a heading with neither an id nor our fields."""
    if content.has_question_table or any(item.has_marked_id for item in content.items):
        return False
    if has_question_mark(content.title.words):
        is_bare = not (content.items or content.paragraphs)
        return not (is_bare and content.subheading and content.subheading.written_id)
    if is_prose:
        return False
    if content.describes_one_question:
        return True
    if content.is_over_questions:
        return False
    if any(map(has_question_mark, content.paragraphs)) or (
        content.title.written_id and content.paragraphs
    ):
        return True
    is_listed = area.level > 1 and not content.has_placeholder
    return is_listed and not content.subheading
