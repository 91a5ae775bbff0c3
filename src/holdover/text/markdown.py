"""The block structure of a Markdown file, with line numbers."""

import re
import unicodedata
from dataclasses import dataclass, field
from typing import Literal

from frontmatter.default_handlers import YAMLHandler
from markdown_it import MarkdownIt
from markdown_it.token import Token

from holdover.text.document import Document
from holdover.text.errors import HoldoverError
from holdover.text.files import TOO_LARGE

_MAX_UNCLOSED = 6
BULLET = re.compile(r"([ \t]*)(?:[-*+•]|\d{1,9}[.)])(?:[ \t\u00a0\u202f]+|$)")
_PLAIN_BULLET = re.compile(r"[-*] (?:\*\*)?[\w✓?]")
_RULE = re.compile(r" {0,3}(?:[-*_] *){3,}$")
_OPENS_WITH_KEY = re.compile(r"(?:\s*+#.*+)*+\s*+(?:[\w'\"-]++ ?:|\Z)")
_PLACEHOLDERS = {
    *("", "none", "nothing", "empty", "n a", "na", "none yet", "nothing yet", "no open questions"),
    *("aucun", "aucune", "rien", "neant", "vide", "無", "无", "暫無", "暂无"),
}
_PARSER = MarkdownIt("zero", {"html": True, "maxNesting": 12})
_PARSER.enable(["code", "fence", "hr", "list", "html_block", "heading", "lheading"]).disable(
    ["inline", "text_join"]
)


@dataclass(slots=True)
class Block:
    """A list item with what is nested in it, a paragraph, a table row or fenced code: lines[start:stop].

    A reader that folds one section into another keeps its heading as a block too.
    """

    kind: Literal["item", "text", "row", "code", "heading"]
    start: int
    stop: int


@dataclass(slots=True)
class Section:
    """A heading and the blocks up to the next heading. What comes before the first one is a section of level 0."""

    level: int
    title: str
    start: int
    body: int
    blocks: list[Block] = field(default_factory=list)

    @property
    def stop(self) -> int:
        """The line after its last content."""
        return self.blocks[-1].stop if self.blocks else self.body

    @property
    def is_underlined(self) -> bool:
        return self.body - self.start > 1


def sections(document: Document) -> list[Section]:
    """Frontmatter, comments and horizontal rules belong to no block."""
    lines, path = document.lines, document.path
    if len(lines) > document.max_lines:
        raise HoldoverError(
            f"{path} has {len(lines):,} lines; the limit is {document.max_lines:,}.", TOO_LARGE
        )
    number = frontmatter_end(lines)
    found = [Section(0, "", number, number)]
    landmarks = _landmarks(lines, number, path)
    while number < len(lines):
        token, stop = landmarks.get(number, (None, number + 1))
        if token is None:
            _add_line(found[-1].blocks, lines, number)
        elif token.type == "fence":
            found[-1].blocks.append(Block("code", number, stop))
        elif token.type == "heading_open":
            title = lines[number].strip()
            found.append(Section(int(token.tag[1]), title.lstrip("#").strip(), number, stop))
        number = stop
    return found


def frontmatter_end(lines: list[str]) -> int:
    """The first line after the frontmatter. Text between two horizontal rules is none: it may hold questions."""
    handler, text = YAMLHandler(), "\n".join(lines)
    try:
        head, body = handler.split(text) if handler.detect(text) else ("", text)
    except ValueError:  # it is never closed
        return 0
    fenced = text.removesuffix(body).rstrip()
    return fenced.count("\n") + 1 if fenced and _OPENS_WITH_KEY.match(head) else 0


def unwrap(lines: list[str]) -> str:
    """A wrapped paragraph or item as one line, without its bullet."""
    first = lines[0][bullet.end() :] if (bullet := BULLET.match(lines[0])) else lines[0]
    return " ".join(filter(None, (line.strip() for line in (first, *lines[1:]))))


def is_table_rule(line: str) -> bool:
    return "|" in line and "-" in line and not line.strip("|-: \t")


def is_rule(line: str) -> bool:
    return len(line) < 200 and bool(_RULE.match(line))


def fold(text: str) -> str:
    """A title or label without its case, accents, width, emphasis or punctuation."""
    if not text.isascii():
        text = "".join(
            c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c)
        )
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))


def squeeze(text: str) -> str:
    """Text without its case and its spacing, for comparing."""
    return " ".join(text.casefold().split())


def is_placeholder(text: str) -> bool:
    """Whether the text only says that there is nothing here, as `- none` and `_(aucune — …)_` do."""
    if len(text) > 200:
        return False
    if text.strip("_* ").startswith(("(", "（")) and text.strip("_*. ").endswith((")", "）")):
        text = re.split(r"[—–,:;]| - ", text)[0]
    return fold(text) in _PLACEHOLDERS


def _landmarks(lines: list[str], start: int, path: str) -> dict[int, tuple[Token, int]]:
    """Top-level headings, fences and comments: first line -> token, and the line after."""
    # The parser's time goes into list items, and one plain bullet after another changes nothing in the structure.
    plain = [bool(_PLAIN_BULLET.match(line)) and "-->" not in line for line in lines]
    numbers = [
        at for at in range(start, len(lines)) if not (at > start and plain[at] and plain[at - 1])
    ]
    outline = ["- item" if plain[at] else _outline(lines[at]) for at in numbers]
    tokens = _top_level(outline)
    for _ in range(_MAX_UNCLOSED):
        if (stray := _unclosed(tokens, outline)) is None:
            break
        outline[stray] = "text"  # a stray ``` or <!-- must not hide the rest of the file
        tokens = _top_level(outline)
    if (stray := _unclosed(tokens, outline)) is not None:
        raise HoldoverError(
            f"{path}, line {numbers[stray] + 1}: a fence or comment is never closed.", "close it"
        )
    found = {}
    for token in tokens:
        if token.map and token.type in ("heading_open", "fence", "html_block"):
            first, last = numbers[token.map[0]], numbers[token.map[1] - 1]
            if token.type != "heading_open" or last - first < 2:
                found[first] = token, last + 1
    return found


def _outline(line: str) -> str:
    """As much of a line as bears on structure. Of HTML, only whole-line comments may hide anything."""
    text = line.strip()
    if text.startswith("<") and not (
        text.startswith("<!--") and (text.endswith("-->") or "-->" not in text)
    ):
        line = line.replace("<", "x", 1)
    return line if len(line) < 120 else line[:80] + ("-->" if "-->" in line else "…")


def _top_level(outline: list[str]) -> list[Token]:
    return [
        token
        for token in _PARSER.parse("\n".join(outline) + "\n")
        if token.level == 0 and token.map
    ]


def _unclosed(tokens: list[Token], outline: list[str]) -> int | None:
    """The first line of a fence or comment that runs to the end of the file."""
    if not tokens or not (span := tokens[-1].map):
        return None
    token, last = tokens[-1], outline[span[1] - 1].strip()
    if token.type == "fence":
        is_closed = (
            span[1] - span[0] > 1
            and last.startswith(token.markup)
            and not last.strip(token.markup[0])
        )
        return None if is_closed else span[0]
    return span[0] if token.type == "html_block" and "-->" not in last else None


def _add_line(blocks: list[Block], lines: list[str], number: int) -> None:
    line = lines[number]
    if not line.strip() or is_rule(line):
        return
    last = blocks[-1] if blocks else None
    bullet = BULLET.match(line)
    if last and last.kind == "item" and _indent(line) >= _indent(lines[last.start]) + 2:
        last.stop = number + 1
    elif bullet:
        blocks.append(Block("item", number, number + 1))
    elif "|" in line and _is_row(lines, number, last):
        blocks.append(Block("row", number, number + 1))
    elif last and last.stop == number and last.kind in ("item", "text"):
        last.stop = number + 1
    else:
        blocks.append(Block("text", number, number + 1))


def _is_row(lines: list[str], number: int, last: Block | None) -> bool:
    """The bars at a row's two ends are optional."""
    follows_row = last is not None and last.kind == "row" and last.stop == number
    return (
        lines[number].lstrip().startswith("|")
        or follows_row
        or any(map(is_table_rule, lines[number + 1 : number + 2]))
    )


def _indent(line: str) -> int:
    head = line[:40].expandtabs(4)
    return len(head) - len(head.lstrip())
