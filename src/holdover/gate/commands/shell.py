"""The heavy half of the verdict on a shell command: all that needs the parser."""

from collections.abc import Callable, Sequence

from holdover.core.shell.grammar import Unreadable
from holdover.core.shell.script import Script
from holdover.gate.commands import own, tables
from holdover.gate.commands.judge import Judge
from holdover.gate.commands.options import Held, Unknown

_ALLOW_IT = ". If it does only read, the user can add it to gate.allow_commands in .claude/holdover.toml"


def why_held(
    command: str,
    allowed: Sequence[str] = (),
    may_write: Callable[[str], bool] = lambda path: False,
    *,
    powershell: bool = False,
) -> str:
    """The offending part and the cause, or "" if every part is known to read."""
    judge = Judge(allowed, may_write)
    try:
        if powershell:
            from holdover.gate.commands.powershell import check

            check(command, judge)
        else:
            judge.check(command)
    except Held as held:
        return f"{held}{_ALLOW_IT if isinstance(held, Unknown) else ''}"
    return ""


def why_reserved(command: str, depth: int = 0) -> str:
    """Why some part of the command is for the user alone, or ""."""
    try:
        calls = Script(command).calls
    except Unreadable:
        calls = [command.translate(str.maketrans(";&|()`", "      ", "'\"")).split()]
    for words in calls:
        if not words or tables.RULES.get(words[0]) is tables.ANY:  # `echo holdover drop` only speaks of it
            continue
        scripts = words[1:] if depth < 3 and any(word in (*tables.SHELLS, "eval") for word in words) else []
        nested = (why_reserved(script, depth + 1) for script in scripts if "holdover" in script)
        if reason := own.reserved_within(words) or next(filter(None, nested), ""):
            return reason
    return ""
