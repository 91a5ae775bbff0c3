"""The two questions that the gate asks about a whole command. Both need the parser."""

from holdover.gate.shell import own, tables
from holdover.gate.shell.judge import Judge
from holdover.gate.shell.powershell import check_powershell
from holdover.gate.shell.script import Script
from holdover.gate.verdict import Held

_MAX_NESTED_SCRIPTS = 3


def verdict(command: str, judge: Judge | None = None, *, powershell: bool = False) -> Held | None:
    """Why the command is held, or None if every part of it is known to read."""
    judge = judge or Judge()
    try:
        if powershell:
            check_powershell(command, judge)
        else:
            judge.check_script(command)
    except Held as held:
        return held
    return None


def users_own_part(command: str, depth: int = 0) -> Held | None:
    """The first part of the command that only the user may run."""
    for words in _calls(command):
        if not words or tables.rules().get(words[0]) is tables.ALWAYS_READS:
            continue  # `echo holdover drop` only speaks of it
        if held := own.users_own_within(words) or _users_own_in_scripts(words, depth):
            return held
    return None


def _calls(command: str) -> list[list[str]]:
    """A command that cannot be parsed counts as one call, made of all its words."""
    try:
        return [call.words for call in Script(command).calls]
    except Held:
        without_syntax = command.translate(str.maketrans(";&|()`", "      ", "'\""))
        return [without_syntax.split()]


def _users_own_in_scripts(words: list[str], depth: int) -> Held | None:
    """In a call of a shell or of `eval`, any argument may be a script."""
    runs_script = any(word in tables.SHELLS or word == "eval" for word in words)
    if not runs_script or depth >= _MAX_NESTED_SCRIPTS:
        return None
    for script in words[1:]:
        if "holdover" in script and (held := users_own_part(script, depth + 1)):
            return held
    return None
