"""Any text as one line of Markdown, and back. On one line, it cannot pass for a heading, an entry or a field.

A word that Prettier or mdformat would rewrite, such as pkg/__init__.py, goes in a code span, which both leave alone.
A `<wbr>` after it tells such a span from the user's own. Escaping would not do, since format 1 stored
backslashes bare.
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
_OWN_SPAN = r"(?<!`)`[^`\s](?:[^`<]{0,300}[^`\s<])?`(?!`)"
_WORD = re.compile(
    rf"(?:{_OWN_SPAN}|(?!<br>)(?:[^ ]|(?<![^ >]) | (?![^ <])))+|<br>"
)  # up to a single space
_FRAGILE = re.compile(r"[*\\<\[\]~`|\t]|&#?\w+;|(?<![^\W_])_|_(?![^\W_])|^\s|\s$|  |#$|^:-")
_SPAN = re.compile(r"(?<!`)(`+)(?!`)(.{1,200000}?)(?<!`)\1(?!`)(<wbr>)?")
_BAR = re.compile(r"(?<!\\)\|")


def encode(text: str) -> str:
    return _protect(_escape(text))


def decode(line: str) -> str:
    line = _SPAN.sub(_unwrap, line) if has_literal(line) else line
    return _ESCAPE.sub(lambda found: chr(int(found[1])) if found[1] else "\n", line)


def encode_paragraph(text: str) -> str:
    """For text that starts its line."""
    line = _escape(text)
    return _protect(
        _entity(line[0]) + line[1:] if _OPENS_BLOCK.match(line) or line.startswith("``") else line
    )


def literal(text: str) -> str:
    """All of it in one span of ours, which tells a reader that it is meant as it stands."""
    return _span(_escape(text))


def has_literal(line: str) -> bool:
    return "`<wbr>" in line


def _escape(text: str) -> str:
    return _UNSAFE.sub(lambda found: _entity(found[0]), text).replace("\n", "<br>")


def _protect(line: str) -> str:
    return _WORD.sub(_wrap, line) if _FRAGILE.search(line) else line


def _wrap(found: re.Match[str]) -> str:
    word = found[0]
    if word == "<br>" or not _FRAGILE.search(re.sub(_OWN_SPAN, "'", word)):
        return word
    return _span(word)


def _span(word: str) -> str:
    word = word.replace("``", _entity("`") * 2)  # a longer fence could open a code block
    fence = "``" if "`" in word else "`"
    pad = " " * ("`" in word or (word[0] == word[-1] == " " and bool(word.strip(" "))))
    return f"{fence}{pad}{word}{pad}{fence}<wbr>"


def _unwrap(found: re.Match[str]) -> str:
    word = found[2]
    is_padded = word[0] == word[-1] == " " and word.strip(" ")
    return found[0] if not found[3] else word[1:-1] if is_padded else word


def encode_cell(text: str) -> str:
    """For text between bars."""
    return encode(text).replace("|", "\\|")


def decode_cell(cell: str) -> str:
    return decode(cell.strip().replace("\\|", "|"))


def split_cells(line: str) -> list[str]:
    return _BAR.split(line, _MAX_CELLS)


def required(text: str | None, name: str, hint: str = "") -> str:
    """A field that must be filled in, trimmed."""
    if not (text := bounded(text, name)):
        raise HoldoverError(f"{name} is missing or empty.", hint or "say it in a few words")
    return text


def bounded(text: str | None, name: str) -> str:
    if text and len(text) > MAX_FIELD:
        hint = "put the long text in a file, and give its path"
        raise HoldoverError(
            f"{name} has {len(text):,} characters; the limit is {MAX_FIELD:,}.", hint
        )
    return (text or "").strip()


def _entity(character: str) -> str:
    return f"&#{ord(character)};"
