"""What a single line of a registry says: an entry's title, a labelled field, a table's row."""

import re
from dataclasses import dataclass
from functools import cache

from holdover.core import markdown
from holdover.core.markdown import BULLET, Block
from holdover.questions import ids
from holdover.questions.entry import Table
from holdover.questions.identity import KEY_LENGTH
from holdover.questions.language import (
    Field,
    column_of,
    field_of,
    has_question_mark,
    mentions_questions,
)

CHECKBOX = re.compile(r"\[([\sxX])\](?:\s+|$)")
_MARKED_ID = re.compile(
    rf"(?:\*\*|\[|`)?((?:{ids.PREFIX})\d{{1,9}}(?:{ids.SUFFIX})?)(?![\w/-])"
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
