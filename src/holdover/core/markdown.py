"""Markdown: a file's blocks with their line numbers, and any text as one line of it."""

import re
import unicodedata
from dataclasses import dataclass, field
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.token import Token

from holdover.core.document import Document
from holdover.core.files import TOO_LARGE
from holdover.errors import HoldoverError

_MAX_UNCLOSED = 6  # fences or comments in one file that are read as plain text
BULLET = re.compile(r"([ \t]*)(?:[-*+•]|\d{1,9}[.)])(?:[ \t\u00a0\u202f]+|$)")
_PLAIN_BULLET = re.compile(r"[-*] (?:\*\*)?[\w✓?]")
_RULE = re.compile(r" {0,3}(?:[-*_] *){3,}$")
_FRONTMATTER_FENCE = re.compile(r"-{3,}\s*")
_OPENS_WITH_KEY = re.compile(r"(?>(?:\s*+#.*+)*)\s*+(?:[\w'\"-]++ ?:|\Z)")
_PLACEHOLDERS = {  # as `fold` gives them: English, then French and Chinese
    *("", "none", "nothing", "empty", "n a", "na", "none yet", "nothing yet", "no open questions"),
    *("aucun", "aucune", "rien", "neant", "vide", "無", "无", "暫無", "暂无"),
}
_PARSER = MarkdownIt("zero", {"html": True, "maxNesting": 12})
_PARSER.enable(["code", "fence", "hr", "list", "html_block", "heading", "lheading"])
_PARSER.disable(["inline", "text_join"])


@dataclass(slots=True)
class Block:
    """A list item with what is nested in it, a paragraph, a table row or code.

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


def sections(document: Document, *, indented_code: bool = False) -> list[Section]:
    """Frontmatter, comments and horizontal rules belong to no block.

    Only with `indented_code` is text code for being indented by four spaces, after a blank line.
    """
    lines = document.lines
    if len(lines) > document.max_lines:
        cause = f"{document.path} has {len(lines):,} lines; the limit is {document.max_lines:,}."
        raise HoldoverError(cause, TOO_LARGE)
    number = frontmatter_end(lines)
    found = [Section(0, "", number, number)]
    landmarks = _landmarks(lines, number, document.path)
    while number < len(lines):
        token, stop = landmarks.get(number, (None, number + 1))
        if token is None and indented_code and _opens_code(found[-1].blocks, lines, number):
            stop = _end_of_code(lines, number)
            found[-1].blocks.append(Block("code", number, stop))
        elif token is None:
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


def _opens_code(blocks: list[Block], lines: list[str], number: int) -> bool:
    follows_blank = not (number and lines[number - 1].strip())
    is_in_list = bool(blocks) and blocks[-1].kind == "item"
    is_indented = bool(lines[number].strip()) and _indent(lines[number]) >= 4
    return is_indented and follows_blank and not is_in_list


def _end_of_code(lines: list[str], number: int) -> int:
    while number < len(lines) and lines[number].strip() and _indent(lines[number]) >= 4:
        number += 1
    return number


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


# Any text as one line of Markdown, and back.
#
# On one line, a text cannot pass for a heading, an entry or a field.
#
# A word that Prettier or mdformat would rewrite, such as pkg/__init__.py, goes in a code span,
# which both leave alone. A `<wbr>` after it tells such a span from the user's own. Backslash
# escapes would not do, since format 1 stored backslashes bare.


MAX_FIELD = 20_000
_MAX_CELLS = 100  # the last one takes the rest of the line
_UNSAFE = re.compile(
    r"&(?=#\d+;)|<(?=br ?/?>|wbr>)"  # what would read as one of our escapes
    r"|\n(?=\*\*)"  # "<br>**Label:**" sets a field apart within a table cell
    r"|[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]",
    re.IGNORECASE,
)
_ESCAPE = re.compile(r"<br ?/?>|&#(\d{1,5});", re.IGNORECASE)
_OPENS_BLOCK = re.compile(r"[#>=_|<]|[-+*](?![^\W_])|```|~~~|\d+[.)](?!\S)")
_USERS_SPAN = r"(?<!`)`[^`\s](?:[^`<]{0,300}[^`\s<])?`(?!`)"
# A word runs up to a single space. A user's code span is part of one, and a line break is its own.
_WORD = re.compile(rf"(?:{_USERS_SPAN}|(?!<br>)(?:[^ ]|(?<![^ >]) | (?![^ <])))+|<br>")
# What a formatter may rewrite
_FRAGILE = re.compile(r"[*\\<\[\]~`|\t]|&#?\w+;|(?<![^\W_])_|_(?![^\W_])|^\s|\s$|  |#$|^:-")
_SPAN = re.compile(r"(?<!`)(`+)(?!`)(.{1,200000}?)(?<!`)\1(?!`)(<wbr>)?")
_BAR = re.compile(r"(?<!\\)\|")


def encode(text: str) -> str:
    return _protect(_escape(text))


def decode(line: str) -> str:
    if has_literal(line):
        line = _SPAN.sub(_unwrap, line)
    return _ESCAPE.sub(_unescape, line)


def encode_paragraph(text: str) -> str:
    """For text that starts its line, where it could open a list, a heading or a fence."""
    line = _escape(text)
    if _OPENS_BLOCK.match(line) or line.startswith("``"):
        line = _entity(line[0]) + line[1:]
    return _protect(line)


def literal(text: str) -> str:
    """All of it in one span of ours, which tells a reader that it is meant as it stands."""
    return _span(_escape(text))


def has_literal(line: str) -> bool:
    return "`<wbr>" in line


def encode_cell(text: str) -> str:
    """For text in a table cell."""
    return encode(text).replace("|", "\\|")


def decode_cell(cell: str) -> str:
    return decode(cell.strip().replace("\\|", "|"))


def split_cells(line: str) -> list[str]:
    return _BAR.split(line, _MAX_CELLS)


def required(text: str | None, name: str, hint: str = "") -> str:
    """A field that must be filled in, trimmed."""
    text = bounded(text, name)
    if not text:
        raise HoldoverError(f"{name} is missing or empty.", hint or "say it in a few words")
    return text


def bounded(text: str | None, name: str) -> str:
    """A field that may be empty but not too long, trimmed."""
    text = text or ""
    if len(text) > MAX_FIELD:
        cause = f"{name} has {len(text):,} characters; the limit is {MAX_FIELD:,}."
        raise HoldoverError(cause, "put the long text in a file, and give its path")
    return text.strip()


def _escape(text: str) -> str:
    return _UNSAFE.sub(lambda found: _entity(found[0]), text).replace("\n", "<br>")


def _entity(character: str) -> str:
    return f"&#{ord(character)};"


def _unescape(escape: re.Match[str]) -> str:
    code = escape[1]
    return chr(int(code)) if code else "\n"


def _protect(line: str) -> str:
    """Put each word that a formatter may rewrite in a span of ours."""
    if not _FRAGILE.search(line):
        return line
    return _WORD.sub(_wrap_if_fragile, line)


def _wrap_if_fragile(found: re.Match[str]) -> str:
    word = found[0]
    outside_spans = re.sub(_USERS_SPAN, "'", word)
    if word == "<br>" or not _FRAGILE.search(outside_spans):
        return word
    return _span(word)


def _span(word: str) -> str:
    word = word.replace("``", _entity("`") * 2)  # a longer fence could open a code block
    if "`" in word:
        return f"`` {word} ``<wbr>"
    if _is_padded(word):
        return f"` {word} `<wbr>"
    return f"`{word}`<wbr>"


def _unwrap(span: re.Match[str]) -> str:
    _fence, word, our_mark = span.groups()
    if not our_mark:
        return span[0]
    return word[1:-1] if _is_padded(word) else word


def _is_padded(word: str) -> bool:
    """Whether Markdown would drop a space from each end of a code span with this content."""
    return word.startswith(" ") and word.endswith(" ") and bool(word.strip(" "))
