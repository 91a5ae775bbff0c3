# SHIM: the exit status of every program in a script counts, so cli/questions.py can drop its call.
from collections.abc import Sequence


def tested_by_output(argv: Sequence[str]) -> str:
    return ""
