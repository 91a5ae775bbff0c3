"""PowerShell is not parsed: only pipelines of plain reading commands pass."""

import re

from holdover.core.display import one_line
from holdover.gate.shell import tables
from holdover.gate.shell.judge import Judge
from holdover.gate.verdict import Held, unknown_command


def check_powershell(command: str, judge: Judge) -> None:
    if found := re.search(r"[<>{}()&`@\0]|\$(?!env:)", command):
        raise Held(f"in PowerShell only plain reading commands pass, and this has `{found[0]}`")
    for call in re.split(r"[|;\r\n]", command):
        words = [re.sub("['\"‘’“”]", "", word) for word in call.split()]
        if not words:
            continue
        if words[0] in ("git", "holdover") or judge.allows(words):
            judge.check_call(words)
        elif words[0].lower() not in tables.names("powershell_readers"):
            raise unknown_command(one_line(call, 80))
