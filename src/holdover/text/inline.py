"""Any text as one line of Markdown, and back.

On one line, a text cannot pass for a heading, an entry or a field.

A word that Prettier or mdformat would rewrite, such as pkg/__init__.py, goes in a code span, which
both leave alone. A `<wbr>` after it tells such a span from the user's own. Backslash escapes would
not do, since format 1 stored backslashes bare.
"""

import re

from holdover.text.errors import HoldoverError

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
