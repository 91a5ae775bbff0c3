"""The block structure of a Markdown file, with line numbers."""

import re
import unicodedata
from dataclasses import dataclass, field
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.token import Token

from holdover.text.document import Document
from holdover.text.errors import HoldoverError
from holdover.text.files import TOO_LARGE

_MAX_UNCLOSED = 6  # fences or comments in one file that are read as plain text
BULLET = re.compile(r"([ \t]*)(?:[-*+•]|\d{1,9}[.)])(?:[ \t\u00a0\u202f]+|$)")
_PLAIN_BULLET = re.compile(r"[-*] (?:\*\*)?[\w✓?]")
_RULE = re.compile(r" {0,3}(?:[-*_] *){3,}$")
_FRONTMATTER_FENCE = re.compile(r"-{3,}\s*")
_OPENS_WITH_KEY = re.compile(r"(?:\s*+#.*+)*+\s*+(?:[\w'\"-]++ ?:|\Z)")
_PLACEHOLDERS = {  # as `fold` gives them: English, then French and Chinese
    *("", "none", "nothing", "empty", "n a", "na", "none yet", "nothing yet", "no open questions"),
    *("aucun", "aucune", "rien", "neant", "vide", "無", "无", "暫無", "暂无"),
}
_PARSER = MarkdownIt("zero", {"html": True, "maxNesting": 12})
_PARSER.enable(["code", "fence", "hr", "list", "html_block", "heading", "lheading"])
_PARSER.disable(["inline", "text_join"])


@dataclass(slots=True)
class Block:
    """A list item with what is nested in it, a paragraph, a table row or fenced code.

    It covers lines[start:stop]. A reader that folds one section into another keeps that section's
    heading as a block too.
    """

    kind: Literal["item", "text", "row", "code", "heading"]
    start: int
    stop: int


@dataclass(slots=True)
class Section:
    """A heading and the blocks up to the next one. Before the first, there is one of level 0."""

    level: int
    title: str
    start: int  # the line of its heading
    body: int  # the line after its heading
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
    lines = document.lines
    if len(lines) > document.max_lines:
        cause = f"{document.path} has {len(lines):,} lines; the limit is {document.max_lines:,}."
        raise HoldoverError(cause, TOO_LARGE)
    number = frontmatter_end(lines)
    found = [Section(0, "", number, number)]
    landmarks = _landmarks(lines, number, document.path)
    while number < len(lines):
        token, stop = landmarks.get(number, (None, number + 1))
        if token is None:
            _add_line(found[-1].blocks, lines, number)
        elif token.type == "fence":
            found[-1].blocks.append(Block("code", number, stop))
        elif token.type == "heading_open":
            level = int(token.tag.removeprefix("h"))
            title = lines[number].strip().lstrip("#").strip()
            found.append(Section(level, title, number, stop))
        number = stop
    return found


def frontmatter_end(lines: list[str]) -> int:
    """The first line after the frontmatter, or 0.

    Prose between two horizontal rules is not frontmatter: it may hold questions.
    """
    fences = (at for at, line in enumerate(lines) if _FRONTMATTER_FENCE.fullmatch(line))
    if next(fences, None) != 0:
        return 0
    closing = next(fences, None)
    if closing is None or not _OPENS_WITH_KEY.match("\n".join(lines[1:closing])):
        return 0
    return closing + 1


def unwrap(lines: list[str]) -> str:
    """A wrapped paragraph or item as one line, without its bullet."""
    first, *others = lines
    if bullet := BULLET.match(first):
        first = first[bullet.end() :]
    return " ".join(line.strip() for line in (first, *others) if line.strip())


def is_table_rule(line: str) -> bool:
    return "|" in line and "-" in line and not line.strip("|-: \t")


def is_rule(line: str) -> bool:
    return len(line) < 200 and bool(_RULE.match(line))


def fold(text: str) -> str:
    """A title or label without its case, accents, width, emphasis or punctuation."""
    if not text.isascii():
        decomposed = unicodedata.normalize("NFKD", text)
        text = "".join(char for char in decomposed if not unicodedata.combining(char))
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))


def squeeze(text: str) -> str:
    """Text without its case and its spacing, for comparing."""
    return " ".join(text.casefold().split())


def is_placeholder(text: str) -> bool:
    """Whether the text only says that nothing is here, as `- none` and `_(aucune — …)_` do."""
    if len(text) > 200:
        return False
    opens_bracket = text.strip("_* ").startswith(("(", "（"))
    closes_bracket = text.strip("_*. ").endswith((")", "）"))
    if opens_bracket and closes_bracket:  # an explanation may follow the word
        text = re.split(r"[—–,:;]| - ", text)[0]
    return fold(text) in _PLACEHOLDERS


def _landmarks(lines: list[str], start: int, path: str) -> dict[int, tuple[Token, int]]:
    """The top-level headings, fences and comments: by first line, the token and the line after."""
    numbers, outline = _outline(lines, start)
    tokens = _tokens_without_strays(outline)
    if (stray := _unclosed(tokens, outline)) is not None:
        cause = f"{path}, line {numbers[stray] + 1}: a fence or comment is never closed."
        raise HoldoverError(cause, "close it")
    found = {}
    for token in tokens:
        if token.map and token.type in ("heading_open", "fence", "html_block"):
            first = numbers[token.map[0]]
            stop = numbers[token.map[1] - 1] + 1
            is_paragraph_above_rule = token.type == "heading_open" and stop - first > 2
            if not is_paragraph_above_rule:
                found[first] = token, stop
    return found


def _outline(lines: list[str], start: int) -> tuple[list[int], list[str]]:
    """The numbers of the lines that bear on the structure, and a short form of each to parse.

    The parser's time goes into list items, so a run of plain bullets is cut to its first.
    """
    numbers = []
    outline = []
    follows_bullet = False
    for number, line in enumerate(lines[start:], start):
        is_bullet = bool(_PLAIN_BULLET.match(line)) and "-->" not in line
        if not (is_bullet and follows_bullet):
            numbers.append(number)
            outline.append("- item" if is_bullet else _short_form(line))
        follows_bullet = is_bullet
    return numbers, outline


def _short_form(line: str) -> str:
    """Of HTML, only a comment that takes up whole lines may hide anything."""
    text = line.strip()
    is_comment = text.startswith("<!--") and (text.endswith("-->") or "-->" not in text)
    if text.startswith("<") and not is_comment:
        line = line.replace("<", "x", 1)
    if len(line) < 120:
        return line
    ending = "-->" if "-->" in line else "…"
    return line[:80] + ending


def _tokens_without_strays(outline: list[str]) -> list[Token]:
    """A stray ``` or <!-- must not hide the rest of the file, so in `outline` it becomes text."""
    tokens = _top_level_tokens(outline)
    for _ in range(_MAX_UNCLOSED):
        stray = _unclosed(tokens, outline)
        if stray is None:
            break
        outline[stray] = "text"
        tokens = _top_level_tokens(outline)
    return tokens


def _top_level_tokens(outline: list[str]) -> list[Token]:
    tokens = _PARSER.parse("\n".join(outline) + "\n")
    return [token for token in tokens if token.level == 0 and token.map]


def _unclosed(tokens: list[Token], outline: list[str]) -> int | None:
    """The first line of a fence or comment that runs to the end of the file, or None."""
    if not tokens or not tokens[-1].map:
        return None
    token = tokens[-1]
    start, stop = tokens[-1].map
    last_line = outline[stop - 1].strip()
    if token.type == "fence":
        is_fence_line = last_line.startswith(token.markup) and not last_line.strip(token.markup[0])
        is_closed = is_fence_line and stop - start > 1
    else:
        is_closed = token.type != "html_block" or "-->" in last_line
    return None if is_closed else start


def _add_line(blocks: list[Block], lines: list[str], number: int) -> None:
    """Let the line continue the last block, or begin a new one."""
    line = lines[number]
    if not line.strip() or is_rule(line):
        return
    last = blocks[-1] if blocks else None
    if last and last.kind == "item" and _indent(line) >= _indent(lines[last.start]) + 2:
        last.stop = number + 1
    elif BULLET.match(line):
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
    if follows_row or lines[number].lstrip().startswith("|"):
        return True
    return number + 1 < len(lines) and is_table_rule(lines[number + 1])


def _indent(line: str) -> int:
    head = line[:40].expandtabs(4)
    return len(head) - len(head.lstrip())
