"""Where the grammar parts ways with bash. There we refuse the command rather than trust the tree.

tests/gate/test_doubts.py has, for each rule, a command that only this rule refuses.
"""

from __future__ import annotations

import re
from itertools import pairwise

from tree_sitter import Node

from holdover.gate.verdict import Held

_OPERATORS = frozenset(";&|<>()\n")


def check_text(command: str) -> None:
    if any(char in command for char in "\0\r\v\f"):
        raise Held("it has a control character", "unreadable")
    if "\\\n" in command and re.search(r"[\w$]\\\n", command):
        raise Held("a line is continued in the middle of a word", "unreadable")
    # Bash evaluates a[$(…)] even from a quoted string, in arithmetic or as a variable's name.
    if "@P}" in command or (
        ("[$(" in command or "[`" in command) and re.search(r"\w\[(?:\$\(|`)", command)
    ):
        raise Held("it has text that bash may evaluate", "unreadable")


def check_node(node: Node, children: list[Node], source: bytes, within: str) -> None:
    """`within` is the nearest construct with rules of its own: `[`, `[[`, `${`, `"`, `((`, or none."""
    if _is_doubtful(node, children, source, within):
        raise Held("part of it cannot be parsed with certainty", "unreadable")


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


def check_heredoc(start: str, body: str, end: Node | None, source: bytes) -> None:
    """The grammar misses substitutions in a body, and can mistake its last line."""
    marker = re.sub(r"""['"\\]""", "", start)
    is_own_line = (
        end is not None
        and source[end.start_byte : end.end_byte].strip() == marker.encode()
        and source[max(end.start_byte - 40, 0) : end.start_byte].rstrip(b"\t").endswith(b"\n")
        and source[end.end_byte : end.end_byte + 1] in b"\n"
    )
    ends_earlier = marker in (line.lstrip("\t") for line in body.split("\n"))
    if not is_own_line or ends_earlier or not re.fullmatch(r"[\w.-]+", marker):
        raise Held("the end of a here-document is uncertain", "unreadable")
    if marker == start and (_substitutes(_unescaped(body)) or "\\\n" in body):
        raise Held("a here-document runs a command", "unreadable")


def _is_doubtful(node: Node, children: list[Node], source: bytes, within: str) -> bool:
    kind, start = node.type, node.start_byte
    if kind == "comment":  # `echo \ #; touch x` has none
        before = source[max(start - 2, 0) : start]
        return before.startswith(b"\\") or before[-1:] not in b" \t\n;" or bool(within)
    if kind == "command_substitution":  # escaped backticks nest
        return children[0].type != "$(" and b"\\" in source[start : node.end_byte]
    if kind == "simple_expansion":  # a lone $ swallows what follows it
        name = source[children[0].end_byte : node.end_byte]
        return name[:1] in b" \t\n\\" and not (within == '"' and name.strip().isalnum())
    if kind == "file_redirect" and source[node.end_byte : node.end_byte + 1] not in b" \t\n;&|<>)`":
        return True
    if kind in ("command", "file_redirect", "herestring_redirect", "declaration_command"):
        return any(_is_bad_gap(left, right, source) for left, right in pairwise(children))
    if kind == "concatenation":  # -$"i" is -i
        return any(
            left.type == "$" and right.type == "string" for left, right in pairwise(children)
        )
    if kind == "test_command":
        return children[0].type == "[" and b"\n" in source[start : node.end_byte]
    if children or (
        kind == "raw_string" and within != "${"
    ):  # in "${x:-'…'}" single quotes do not quote
        return False
    text = _unescaped(source[start : node.end_byte].decode("utf-8", "replace"))
    if kind == "file_descriptor":  # it takes the -i2 of `sed -i2>&1` for one
        return not text.isdigit()
    if kind == "ansi_c_string":
        return "'" in text[2:-1]
    if not node.is_named:  # `[` is an ordinary command, so `[ a > b ]` writes b
        return within == "[" and not _OPERATORS.isdisjoint(text)
    if within == "${" and ("<(" in text or ">(" in text):
        return True
    is_bare = within in ("", "[")
    return (
        _substitutes(text)
        or (within != '"' and "\n" in text)
        or (is_bare and not _OPERATORS.isdisjoint(text))
    )


def _is_bad_gap(left: Node, right: Node, source: bytes) -> bool:
    """Two words that bash would join, or a line break at which it would end the command."""
    gap = source[left.end_byte : right.start_byte].replace(b"\\\n", b"")
    are_words = all(side.is_named or side.type == "$" for side in (left, right))
    return bool(gap.strip(b" \t")) or (
        not gap and are_words and not right.type.endswith("_redirect")
    )


def _substitutes(text: str) -> bool:
    return "`" in text or "$(" in text


def _unescaped(text: str) -> str:
    return re.sub(r"\\.", "", text, flags=re.DOTALL) if "\\" in text else text
