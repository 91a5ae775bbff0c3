"""The first pass over a registry: what each of its sections is."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Literal

from holdover.core import markdown
from holdover.core.document import Document
from holdover.core.markdown import Block, Section
from holdover.questions import syntax
from holdover.questions.language import (
    Field,
    State,
    has_question_mark,
    is_no_answer,
    is_prose_title,
    state_of,
)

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


def read(document: Document) -> list[Part]:
    first, *sections = _without_false_headings(markdown.sections(document))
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
        if not section.is_underlined or state_of(title) or syntax.read_title(title).has_marked_id:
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
    if syntax.read_title(section.title).has_marked_id:
        return None
    is_nested = parent.area.state is not None and section.level > 2
    state = state_of(section.title, may_say_more=not is_nested)
    if _is_below_entry(section, before) and (before.level > 2 or state == "example"):
        return None  # an entry's own "#### Done"
    return state


def _is_below_entry(section: Section, before: Part) -> bool:
    """Whether it is part of that entry, rather than one of its own."""
    is_below = before.role == "entry" and section.level > before.level
    return is_below and not syntax.read_title(section.title).has_marked_id


@dataclass(frozen=True)
class _Content:
    """What a section shows of itself, apart from where it stands."""

    level: int
    title: syntax.Title
    labels: list[Field]  # of its own fields
    items: list[syntax.Title] = field(default_factory=list)
    paragraphs: list[str] = field(default_factory=list)
    has_placeholder: bool = False
    has_question_table: bool = False
    subheading: syntax.Title | None = None  # the heading right below it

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
    title = syntax.read_title(section.title)
    if title.has_marked_id:  # it is an entry, and so are most sections
        blocks = [block for each in (section, *below) for block in each.blocks]
        return _Content(section.level, title, _labels(lines, blocks))
    texts: dict[str, list[str]] = defaultdict(list)
    has_placeholder = False
    for block in section.blocks:
        if syntax.is_placeholder_block(lines, block):
            has_placeholder = True
        else:
            texts[block.kind].append(markdown.unwrap(lines[block.start : block.stop]))
    rows = (block.start for block in section.blocks if block.kind == "row")
    own_blocks = takewhile(lambda block: not _is_marked_item(lines, block), section.blocks)
    return _Content(
        section.level,
        title,
        _labels(lines, list(own_blocks)),
        items=list(map(syntax.read_title, texts["item"])),
        paragraphs=texts["text"],
        has_placeholder=has_placeholder,
        has_question_table=any(syntax.read_table_header(lines, at) for at in rows),
        subheading=syntax.read_title(below[0].title) if below else None,
    )


def _labels(lines: list[str], blocks: list[Block]) -> list[Field]:
    labelled = filter(None, (syntax.read_label(lines[block.start]) for block in blocks))
    return [each.name for each in labelled if each.name != "answer" or not is_no_answer(each.value)]


def _is_marked_item(lines: list[str], block: Block) -> bool:
    text = syntax.without_bullet(lines[block.start])
    return block.kind == "item" and syntax.read_title(text).has_marked_id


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
