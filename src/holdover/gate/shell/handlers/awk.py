"""awk passes if its program runs no command, and sends no `print` to a file."""

import re
from collections.abc import Iterator

from holdover.gate.shell.judge import Judge
from holdover.gate.shell.script import UNKNOWN
from holdover.gate.shell.tables import Arguments, Rule
from holdover.gate.verdict import Held

_AWK = Rule(valued="-F -v --field-separator --assign")
_TOKEN = re.compile(r'"(?:[^"\\\n]|\\.)*+"?|#.*|\w++|\|\||\+\+|--|\\\n|[^ \t]')
_REST_OF_REGEX = re.compile(r"(?:\[\^?\]?[^\]\n]*+\]|[^/\\\n\[]|\\.)*+/")


def check(judge: Judge, name: str, words: list[str]) -> None:
    arguments = Arguments(words, _AWK, stop_at_operand=True)
    program = arguments.operands[0] if arguments.operands else ""
    has_other_option = any(option not in _AWK.valued.split() for option, _ in arguments.options)
    if UNKNOWN in program or has_other_option:
        raise Held("its awk program cannot be seen from here")
    if _can_write(program):
        raise Held("its awk program can write a file or run a command")


def _can_write(program: str) -> bool:
    """A `>` redirects within a `print`, unless it stands in brackets. Elsewhere it compares."""
    depth = 0  # of brackets
    depth_of_print = None  # while in a print statement
    for token, follows_value in _tokens(program):
        is_in_print = depth == depth_of_print
        if token in ("system", "|", "@") or (token == ">" and is_in_print):
            return True
        if token in ("print", "printf"):
            depth_of_print = depth
        elif token in (";", "}") or (token == "\n" and is_in_print and follows_value):
            depth_of_print = None
        elif token in ("(", "["):
            depth += 1
        elif token in (")", "]"):
            depth -= 1
    return False


def _tokens(program: str) -> Iterator[tuple[str, bool]]:
    """Each token, and whether it follows a value. A regex comes as an empty string literal."""
    at = 0
    previous = ""
    while found := _TOKEN.search(program, at):
        token = found[0]
        at = found.end()
        if token.startswith(("#", "\\")):  # a comment, or a continued line
            continue
        follows_value = _ends_value(previous)
        if token == "/" and not follows_value and previous not in ("++", "--"):
            at = _past_regex(program, at)
            token = '""'
        yield token, follows_value
        previous = token


def _ends_value(token: str) -> bool:
    if token in ("print", "printf", "return"):
        return False
    return token[-1:].isalnum() or token.endswith((")", "]", '"'))


def _past_regex(program: str, at: int) -> int:
    found = _REST_OF_REGEX.match(program, at)
    if not found:
        raise Held("its awk program cannot be read")
    return found.end()
