"""tree-sitter's Bash parser, within limits."""

from __future__ import annotations

import sys
from importlib.machinery import PathFinder

from tree_sitter import Language, Node, Parser

MAX_COMMAND = 100_000
_PATIENCE = 40  # times the source that the parser may read; recovery from errors can otherwise take quadratic time
# The grammar's scanner can crash on a high code point, and takes Unicode spaces for blanks. To bash all these are
# letters, so that is what the parser gets. Offsets stay the same, and words are read from the real text.
_ASCII = bytes(range(128)) + b"z" * 128


class Unreadable(Exception):
    """The command cannot be understood well enough to judge it."""


def parse(source: bytes) -> Node:
    if len(source) > MAX_COMMAND:
        raise Unreadable(f"it is over the limit of {MAX_COMMAND:,} bytes")
    source = source.translate(_ASCII)
    allowance = _PATIENCE * len(source) + 100_000

    def read(offset: int, _point: object) -> bytes:
        nonlocal allowance
        allowance -= 256
        return source[offset : offset + 256] if allowance > 0 else b""

    root = _PARSER.parse(read).root_node
    if root.has_error or allowance <= 0:
        raise Unreadable("it cannot be parsed")
    return root


def _language() -> object:
    """The package's __init__ loads importlib.resources, a third of the hook's time, for queries that we never use."""
    package = PathFinder.find_spec("tree_sitter_bash", sys.path)
    spec = package and PathFinder.find_spec("tree_sitter_bash._binding", package.submodule_search_locations)
    if spec and spec.loader and (binding := spec.loader.create_module(spec)):
        spec.loader.exec_module(binding)
        return binding.language()
    import tree_sitter_bash

    return tree_sitter_bash.language()


_PARSER = Parser(Language(_language()))
