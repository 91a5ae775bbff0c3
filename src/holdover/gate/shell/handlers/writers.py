"""Programs that write only to the paths that they are given. They pass where a redirect would."""

import os

from holdover.gate.shell.judge import Judge
from holdover.gate.shell.script import may_vary
from holdover.gate.shell.tables import Arguments, Rule
from holdover.gate.verdict import Held

_TEE = Rule()
_MKDIR_OR_TOUCH = Rule(valued="-m --mode -d --date -t -r --reference")
_CP = Rule("-l --link -s --symbolic-link -t --target-directory --parents -b --backup -S --suffix")


def check_tee(judge: Judge, name: str, words: list[str]) -> None:
    for path in Arguments(words, _TEE).operands:
        judge.check_target(path)


def check_mkdir_or_touch(judge: Judge, name: str, words: list[str]) -> None:
    judge.check_for_hidden_options(words)
    paths = Arguments(words, _MKDIR_OR_TOUCH).operands
    if not paths:
        raise Held("it writes")
    for path in paths:
        judge.check_target(path)


def check_cp(judge: Judge, name: str, words: list[str]) -> None:
    arguments = Arguments(words, _CP)
    judge.check_options(_CP, arguments, words)
    if len(arguments.operands) < 2:
        raise Held("it writes")
    *sources, target = arguments.operands
    judge.check_target(target)
    # If the target is a folder, it may hold a link that has the name of a source.
    for source in sources:
        if not may_vary(source):
            judge.check_target(os.path.join(target, os.path.basename(source)))
