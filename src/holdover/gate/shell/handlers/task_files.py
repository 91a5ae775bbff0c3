"""What package scripts and mise tasks share.

A task is judged by its text. Only where no file defines any tasks does its name decide.
"""

import os
import re
from collections.abc import Callable
from typing import Any

from holdover.core import files
from holdover.errors import HoldoverError
from holdover.gate.shell import tables
from holdover.gate.shell.judge import Judge
from holdover.gate.shell.tables import Arguments
from holdover.gate.verdict import Held

_NAME_OF_A_CHECK = (
    r"(?:t|tests?|lint|check|tsc|types|type-?check|check-types|(?:format|fmt|prettier)[:-]check)"
    r"(?::[\w:-]+)?"
)
_NAME_OF_A_FIX = r"fix|write|update|snap|gen|init|setup|seed|reset|record"


def nearest(folder: str, *names: str) -> str:
    """The path of the first of these in the folder or above it, or ""."""
    candidates = (os.path.join(parent, name) for parent in files.upward(folder) for name in names)
    return next(filter(os.path.exists, candidates), "")


def load(path: str, parse: Callable[[str], Any]) -> dict[str, Any]:
    try:
        return dict(parse(files.read_text(path)))
    except (HoldoverError, ValueError, TypeError, RecursionError) as error:
        raise Held(f"{path} cannot be read, so neither can the script") from error


def is_named_as_check(task: str) -> bool:
    return bool(re.fullmatch(_NAME_OF_A_CHECK, task)) and not re.search(_NAME_OF_A_FIX, task)


def check_for_fixing_options(judge: Judge, words: list[str]) -> None:
    rule = tables.rules()["eslint"] or tables.ALWAYS_READS
    judge.check_options(rule, Arguments(words, rule), words)
