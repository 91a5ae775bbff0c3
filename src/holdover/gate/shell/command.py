"""The heavy half of the verdict on a shell command: all that needs the parser."""

from holdover.gate.shell import own, tables
from holdover.gate.shell.judge import Judge
from holdover.gate.shell.script import Script
from holdover.gate.verdict import Held


def verdict(command: str, judge: Judge | None = None, *, powershell: bool = False) -> Held | None:
    """None if every part is known to read."""
    judge = judge or Judge()
    try:
        if powershell:
            from holdover.gate.shell.powershell import check

            check(command, judge)
        else:
            judge.check(command)
    except Held as held:
        return held
    return None


def users_own_part(command: str, depth: int = 0) -> Held | None:
    """The first part of the command that only the user may run."""
    try:
        calls = Script(command).calls
    except Held:
        calls = [command.translate(str.maketrans(";&|()`", "      ", "'\"")).split()]
    for words in calls:
        if (
            not words or tables.RULES.get(words[0]) is tables.ANY
        ):  # `echo holdover drop` only speaks of it
            continue
        scripts = (
            words[1:]
            if depth < 3 and any(word in (*tables.SHELLS, "eval") for word in words)
            else []
        )
        nested = (users_own_part(script, depth + 1) for script in scripts if "holdover" in script)
        if held := own.users_own_within(words) or next(filter(None, nested), None):
            return held
    return None
