"""tree-sitter's Bash parser, with limits on the size of a command and on the work spent on it."""

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from holdover.gate.verdict import Held

MAX_COMMAND = 100_000
# How many times over the parser may read the source. Recovery from errors can take quadratic time.
_MAX_REREADS = 40
_CHUNK = 256
# The grammar's scanner can crash on a high code point, and takes Unicode spaces for blanks. To bash
# all these are letters, so that is what the parser gets. Offsets stay the same, and words are read
# from the real text.
_TO_ASCII = bytes(range(128)) + b"z" * 128
_PARSER = Parser(Language(tree_sitter_bash.language()))


def parse(source: bytes) -> Node:
    if len(source) > MAX_COMMAND:
        raise Held(f"it is over the limit of {MAX_COMMAND:,} bytes", "unreadable")
    source = source.translate(_TO_ASCII)
    bytes_left = _MAX_REREADS * len(source) + 100_000

    def read(offset: int, _point: object) -> bytes:
        nonlocal bytes_left
        bytes_left -= _CHUNK
        return source[offset : offset + _CHUNK] if bytes_left > 0 else b""

    root = _PARSER.parse(read).root_node
    if root.has_error or bytes_left <= 0:
        raise Held("it cannot be parsed", "unreadable")
    return root
