"""Python passes when it runs a listed module, or inline code that only reads."""

import re

from holdover.gate.shell.handlers import listed, python_code
from holdover.gate.shell.judge import Judge
from holdover.gate.shell.script import UNKNOWN
from holdover.gate.verdict import Held, unknown_command

# `python -m NAME` is the same as the program NAME.
_TOOLS = (
    "pytest mypy ruff black isort flake8 pylint pyflakes pyright pip holdover coverage ty".split()
)


def check(judge: Judge, name: str, words: list[str]) -> None:
    while words and re.fullmatch(r"-[BEIPsSuq]+", words[0]):
        words = words[1:]
    match words:
        case ["-m", module, *arguments] if module in _TOOLS:
            judge.check_program(module, arguments)
        case ["-m", module, *arguments]:
            listed.check(judge, f"python -m {module}", arguments)
        case ["-c", source, *_]:
            _check_source(judge, source)
        case [] | ["-", *_] if judge.stdin is not None:
            _check_source(judge, judge.stdin)
        case _:
            raise unknown_command()


def _check_source(judge: Judge, source: str) -> None:
    if UNKNOWN in source and judge.may_hide_quote:
        raise Held("its Python is only known at run time")
    python_code.check(source)
