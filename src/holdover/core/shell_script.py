"""Finds the script of `sh -c '…'` in a command, and reads its syntax tree."""

import os
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from holdover.core.display import one_line

SHELLS = frozenset("sh bash dash ash ksh zsh".split())
# These prepare, report or tidy up. They check nothing, so their status may be lost.
_CHORES = frozenset(
    """: true echo printf date pwd yes sleep set export local unset umask trap exit return break
    continue mkdir mktemp basename dirname realpath rm touch kill pkill killall""".split(),
)
_LONGEST_SCRIPT = 20_000


@dataclass(frozen=True)
class ShellCall:
    """A `sh -c SCRIPT` among the words of a command."""

    position: int  # of the shell's name
    options: list[str]
    script: str

    @property
    def script_position(self) -> int:
        return self.position + 1 + len(self.options)


def shell_call(words: list[str]) -> ShellCall | None:
    """The first one in the command, under whatever wrapper."""
    for position, word in enumerate(words):
        if program_name(word) not in SHELLS:
            continue
        options = _leading_options(words[position + 1 :])
        script_at = position + 1 + len(options)
        takes_script = any(re.fullmatch(r"-[a-z]*c[a-z]*", option) for option in options)
        if takes_script and script_at < len(words):
            return ShellCall(position, options, words[script_at])
    return None


def _leading_options(words: list[str]) -> list[str]:
    """A shell's options, with the value of each `-o`."""
    options: list[str] = []
    for word in words:
        is_value = options and re.fullmatch(r"[-+][a-z]*[oO]", options[-1])
        if not (is_value or word.startswith(("-", "+"))):
            break
        options.append(word)
    return options


def parse(script: str) -> Node | None:
    """None if it cannot be read. A node's byte offsets are those of the script's characters."""
    if len(script) > _LONGEST_SCRIPT:
        return None
    # The grammar's scanner can crash on a high code point. To a shell they are all letters.
    source = re.sub(r"[^\x01-\x7f]", "z", script).encode()
    root = Parser(Language(tree_sitter_bash.language())).parse(source).root_node
    return None if root.has_error else root


def excerpt(script: str, node: Node) -> str:
    """That part of the script as it was typed, short enough for a message."""
    return one_line(script[node.start_byte : node.end_byte], 100)


def descendants(node: Node) -> Iterator[Node]:
    """The node and all below it, in the order of the script."""
    waiting = [node]
    while waiting:
        current = waiting.pop()
        yield current
        waiting += reversed(current.named_children)


def has_check(node: Node) -> bool:
    return any(map(is_check, descendants(node)))


def is_check(node: Node) -> bool:
    return node.type == "test_command" or (node.type == "command" and not is_chore(words_of(node)))


def is_chore(words: list[str]) -> bool:
    return words == ["wait"] or (bool(words) and words[0] in _CHORES)


def words_of(node: Node) -> list[str]:
    """A simple command's program and arguments, unquoted. Anything else has none."""
    command = node.child_by_field_name("body") if node.type == "redirected_statement" else node
    if command is None or command.type != "command":
        return []
    name = command.child_by_field_name("name")
    if name is None:
        return []
    words = [_unquoted(argument) for argument in command.children_by_field_name("argument")]
    return [program_name(_unquoted(name)), *words]


def _unquoted(node: Node) -> str:
    try:
        return " ".join(shlex.split(text_of(node)))
    except ValueError:
        return text_of(node)


def program_name(word: str) -> str:
    return os.path.basename(word).removesuffix(".exe")


def statements_of(node: Node) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"]


def text_of(node: Node) -> str:
    return (node.text or b"").decode()
