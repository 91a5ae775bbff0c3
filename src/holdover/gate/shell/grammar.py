"""tree-sitter's Bash parser, and the doubts: where it and bash read a command differently.

Such a command is refused. tests/gate/test_doubts.py has, for each doubt, a command that only this
one refuses. `within` is the nearest enclosing construct that has rules of its own, named by how it
opens: `[`, `[[`, `${`, `"` or `((`. Outside any, it is "".
"""

from __future__ import annotations

import re
from itertools import pairwise
from typing import TYPE_CHECKING

from holdover.gate.verdict import Held

if TYPE_CHECKING:
    from tree_sitter import Node

MAX_COMMAND = 100_000
# How many times over the parser may read the source. Recovery from errors can take quadratic time.
_MAX_REREADS = 40
_CHUNK = 256
# The grammar's scanner can crash on a high code point, and takes Unicode spaces for blanks. To bash
# all these are letters, so that is what the parser gets. Offsets stay the same, and words are read
# from the real text.
_TO_ASCII = bytes(range(128)) + b"z" * 128
_OPERATORS = frozenset(";&|<>()\n")


def parse(source: bytes) -> Node:
    import tree_sitter_bash  # slow to load, and most hooks parse nothing
    from tree_sitter import Language, Parser

    if len(source) > MAX_COMMAND:
        raise Held(f"it is over the limit of {MAX_COMMAND:,} bytes", "unreadable")
    source = source.translate(_TO_ASCII)
    bytes_left = _MAX_REREADS * len(source) + 100_000

    def read(offset: int, _point: object) -> bytes:
        nonlocal bytes_left
        bytes_left -= _CHUNK
        return source[offset : offset + _CHUNK] if bytes_left > 0 else b""

    root = Parser(Language(tree_sitter_bash.language())).parse(read).root_node
    if root.has_error or bytes_left <= 0:
        raise Held("it cannot be parsed", "unreadable")
    return root


def check_text(command: str) -> None:
    if any(char in command for char in "\0\r\v\f"):
        raise Held("it has a control character", "unreadable")
    if re.search(r"[\w$]\\\n", command):
        raise Held("a line is continued in the middle of a word", "unreadable")
    # Bash evaluates a[$(…)] even from a quoted string, in arithmetic or as a variable's name.
    if "@P}" in command or re.search(r"\w\[(?:\$\(|`)", command):
        raise Held("it has text that bash may evaluate", "unreadable")


def check_node(node: Node, children: list[Node], source: bytes, within: str) -> None:
    if _is_doubtful(node, children, source, within):
        raise Held("part of it cannot be parsed with certainty", "unreadable")


def check_heredoc(start: str, body: str, end: Node | None, source: bytes) -> None:
    """The grammar misses substitutions in a body, and can mistake its last line."""
    marker = re.sub(r"""['"\\]""", "", start)
    is_plain_marker = re.fullmatch(r"[\w.-]+", marker)
    ends_earlier = any(line.lstrip("\t") == marker for line in body.split("\n"))
    if not is_plain_marker or ends_earlier or not _is_marker_line(end, marker, source):
        raise Held("the end of a here-document is uncertain", "unreadable")
    is_expanded = marker == start
    if is_expanded and (_has_substitution(_without_escapes(body)) or "\\\n" in body):
        raise Held("a here-document runs a command", "unreadable")


def context_of(node: Node, children: list[Node], within: str) -> str:
    """The `within` of the node's children."""
    match node.type:
        case "test_command" | "expansion" | "string":
            return children[0].type
        case "arithmetic_expansion":
            return "(("
        case "command_substitution" | "process_substitution":
            return ""
    return within


def _is_marker_line(end: Node | None, marker: str, source: bytes) -> bool:
    """Whether the marker stands alone on its line, but for tabs before it."""
    if end is None or _bytes(end, source).strip() != marker.encode():
        return False
    before = source[max(end.start_byte - 40, 0) : end.start_byte]
    return before.rstrip(b"\t").endswith(b"\n") and _byte_after(end, source) in (b"", b"\n")


def _is_doubtful(node: Node, children: list[Node], source: bytes, within: str) -> bool:
    match node.type:
        case "comment":
            return bool(within) or not _starts_a_word(node, source)
        case "command_substitution":  # between backticks, an escaped one begins another
            return children[0].type != "$(" and b"\\" in _bytes(node, source)
        case "simple_expansion":
            return _is_lone_dollar(node, children, source, within)
        case "file_redirect":
            return _runs_into_a_word(node, source) or _has_bad_gap(children, source)
        case "command" | "herestring_redirect" | "declaration_command":
            return _has_bad_gap(children, source)
        case "concatenation":  # to bash, -$"i" is -i
            return ("$", "string") in pairwise(child.type for child in children)
        case "test_command":
            return children[0].type == "[" and b"\n" in _bytes(node, source)
    return not children and _is_doubtful_leaf(node, source, within)


def _is_doubtful_leaf(node: Node, source: bytes, within: str) -> bool:
    if node.type == "raw_string" and within != "${":  # in "${x:-'…'}", single quotes do not quote
        return False
    text = _without_escapes(_bytes(node, source).decode("utf-8", "replace"))
    if node.type == "file_descriptor":  # the grammar takes the -i2 of `sed -i2>&1` for one
        return not text.isdigit()
    if node.type == "ansi_c_string":
        return "'" in text[2:-1]
    if not node.is_named:  # `[` is an ordinary command, so `[ a > b ]` writes b
        return within == "[" and not _OPERATORS.isdisjoint(text)
    return _hides_syntax(text, within)


def _hides_syntax(word: str, within: str) -> bool:
    """Whether bash would act on something in what the grammar took for a plain word."""
    if _has_substitution(word):
        return True
    if within in ("", "["):
        return not _OPERATORS.isdisjoint(word)
    if within == "${" and ("<(" in word or ">(" in word):
        return True
    return within != '"' and "\n" in word


def _starts_a_word(node: Node, source: bytes) -> bool:
    r"""Only there does a `#` begin a comment: `echo \ #; touch x` has none."""
    before = source[max(node.start_byte - 2, 0) : node.start_byte]
    return not before.startswith(b"\\") and before[-1:] in b" \t\n;"


def _is_lone_dollar(node: Node, children: list[Node], source: bytes, within: str) -> bool:
    """The grammar lets a `$` before a blank swallow what follows. A quoted word does no harm."""
    name = source[children[0].end_byte : node.end_byte]
    is_quoted_word = within == '"' and name.strip().isalnum()
    return name[:1] in b" \t\n\\" and not is_quoted_word


def _runs_into_a_word(redirect: Node, source: bytes) -> bool:
    return _byte_after(redirect, source) not in b" \t\n;&|<>)`"


def _has_bad_gap(children: list[Node], source: bytes) -> bool:
    """Whether bash would end the command between two of its words, or join the two."""
    for left, right in pairwise(children):
        gap = source[left.end_byte : right.start_byte].replace(b"\\\n", b"")
        if gap.strip(b" \t"):
            return True
        if not gap and _is_word(left) and _is_word(right) and not right.type.endswith("_redirect"):
            return True
    return False


def _is_word(node: Node) -> bool:
    return node.is_named or node.type == "$"


def _has_substitution(text: str) -> bool:
    return "`" in text or "$(" in text


def _without_escapes(text: str) -> str:
    return re.sub(r"\\.", "", text, flags=re.DOTALL)


def _bytes(node: Node, source: bytes) -> bytes:
    return source[node.start_byte : node.end_byte]


def _byte_after(node: Node, source: bytes) -> bytes:
    return source[node.end_byte : node.end_byte + 1]
