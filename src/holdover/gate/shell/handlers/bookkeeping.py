"""A call of `holdover` passes if it is bookkeeping, and if the check that it runs only reads."""

from holdover.gate.shell import own
from holdover.gate.shell.judge import Judge
from holdover.gate.shell.script import UNKNOWN
from holdover.gate.verdict import Held


def check(judge: Judge, name: str, words: list[str]) -> None:
    if not (own.is_bookkeeping(words) or words[:2] == ["gate", "hold"]):
        raise Held("it is not one of the agent's bookkeeping commands")
    if own.file_to_bind(words):
        raise Held("it would make a file of the project writable")
    inner = own.inner_command(words)
    own_words = words[: len(words) - len(inner)]
    if own.can_run(words) and any(UNKNOWN in word for word in own_words):
        raise Held("an argument that is only known at run time could be a command")
    judge.check_call(inner)
