"""tree-sitter's Bash parser, within limits."""

from __future__ import annotations

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from holdover.gate.verdict import Held

MAX_COMMAND = 100_000
_PATIENCE = 40  # times the source that the parser may read; recovery from errors can otherwise take quadratic time
# The grammar's scanner can crash on a high code point, and takes Unicode spaces for blanks. To bash all these are
# letters, so that is what the parser gets. Offsets stay the same, and words are read from the real text.
_ASCII = bytes(range(128)) + b"z" * 128
_PARSER = Parser(Language(tree_sitter_bash.language()))


def parse(source: bytes) -> Node:
    if len(source) > MAX_COMMAND:
        raise Held(f"it is over the limit of {MAX_COMMAND:,} bytes", "unreadable")
    source = source.translate(_ASCII)
    allowance = _PATIENCE * len(source) + 100_000

    def read(offset: int, _point: object) -> bytes:
        nonlocal allowance
        allowance -= 256
        return source[offset : offset + 256] if allowance > 0 else b""

    root = _PARSER.parse(read).root_node
    if root.has_error or allowance <= 0:
        raise Held("it cannot be parsed", "unreadable")
    return root
