"""`find` and `fd`, which can run a command on each file that they find."""

import re
from collections.abc import Iterator

from holdover.gate.shell.judge import Judge
from holdover.gate.shell.script import UNKNOWN
from holdover.gate.shell.tables import Arguments, Rule
from holdover.gate.verdict import Held

_FD = Rule("-x -X --exec --exec-batch", valued="-e -t -E -d -S -j -c -o")


def check_find(judge: Judge, name: str, words: list[str]) -> None:
    remaining = iter(words)
    for word in remaining:
        judge.check_for_hidden_options([word])
        if word in ("-delete", "-fls") or word.startswith("-fprint"):
            raise Held(f"{word} writes")
        if word in ("-exec", "-execdir", "-ok", "-okdir"):
            judge.check_call(_read_exec(judge, remaining))


def _read_exec(judge: Judge, remaining: Iterator[str]) -> list[str]:
    """The command of an -exec, which ends at `;` or at `{} +`."""
    command: list[str] = []
    for word in remaining:
        if word == ";" or (word == "+" and command[-1:] == [UNKNOWN]):
            break
        judge.check_for_hidden_options([word])
        command.append(word.replace("{}", UNKNOWN))
    return command


def check_fd(judge: Judge, name: str, words: list[str]) -> None:
    own_words, after_exec = _split_at(words, _FD.writes.split())
    judge.check_options(_FD, Arguments(own_words, _FD), words)
    if not after_exec:
        return
    command, more_own_words = _split_at(after_exec, [";"])
    command = [re.sub(r"\{[/.]{0,2}\}", UNKNOWN, word) for word in command]
    judge.check_call([*command, UNKNOWN])
    judge.check_call(["fd", *more_own_words])


def _split_at(words: list[str], separators: list[str]) -> tuple[list[str], list[str]]:
    """The words before the first separator, and those after it."""
    for at, word in enumerate(words):
        if word in separators:
            return words[:at], words[at + 1 :]
    return words, []
