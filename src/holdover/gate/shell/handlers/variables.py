"""The shell's commands that set and remove variables."""

import re

from holdover.gate.shell import environment
from holdover.gate.shell.judge import Judge
from holdover.gate.shell.script import UNKNOWN
from holdover.gate.shell.tables import Arguments, Rule
from holdover.gate.verdict import Held, unknown_command

_READ = Rule(valued="-d -n -N -p -t -u")


def check_declaration(judge: Judge, name: str, words: list[str]) -> None:
    check_assignments(judge, words)


def check_read(judge: Judge, name: str, words: list[str]) -> None:
    check_assignments(judge, Arguments(words, _READ).operands)


def check_unset(judge: Judge, name: str, words: list[str]) -> None:
    """A name that is not in capitals may be that of a function which stood in for a program."""
    if not all(word.isupper() for word in words):
        raise unknown_command()
    check_assignments(judge, words)


def check_assignments(judge: Judge, words: list[str]) -> None:
    """Each word is `NAME=value`, a bare name, or an option of `declare`."""
    judge.exports_variable = True
    for word in words:
        name, equals, value = word.partition("=")
        is_option = word.startswith("-")
        makes_reference = is_option and re.fullmatch(r"-\w*n\w*", word)  # `declare -n a=PATH`
        if UNKNOWN in name or makes_reference:
            raise Held("it can set any variable")
        if equals or not is_option:
            environment.check_variable(name.rstrip("+"), value or UNKNOWN)
            judge.note_literals([value])
