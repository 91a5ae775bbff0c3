"""PowerShell is not parsed: only pipelines of plain reading commands pass."""

import re

from holdover.gate.shell import tables
from holdover.gate.shell.judge import Judge
from holdover.gate.verdict import Held, unknown_command
from holdover.text.display import one_line


def check(command: str, judge: Judge) -> None:
    if found := re.search(r"[<>{}()&`@\0]|\$(?!env:)", command):
        raise Held(f"in PowerShell only plain reading commands pass, and this has `{found[0]}`")
    for part in re.split(r"[|;\r\n]", command):
        words = [re.sub("['\"‘’“”]", "", word) for word in part.split()]
        if words[:1] in (["git"], ["holdover"]) or judge.allows(words):
            judge.call(words)
        elif words and words[0].lower() not in tables.POWERSHELL:
            raise unknown_command(one_line(part, 80))
