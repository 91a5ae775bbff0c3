"""The cloud CLIs have too many commands to list, so they are judged by their verb."""

from __future__ import annotations

from itertools import pairwise, takewhile

from holdover.gate.shell.options import Arguments, Rule
from holdover.gate.verdict import unknown_command

TYPE_CHECKING = False
if TYPE_CHECKING:
    from holdover.gate.shell.judge import Judge

_GLOBAL = Rule(valued="--profile --region --output --query --endpoint-url --project --account --subscription")
_READS = ("get", "list", "ls", "describe", "show", "read", "tail", "query", "scan", "info", "version", "filter", "head")
_SAVES = ("get-credentials", "get-object", "get-object-torrent", "get-export", "get-sdk", "get-job-output")
# gcloud's operands follow its verb, and a resource may well be called "list".
_GCLOUD_WRITES = frozenset(
    """create delete update deploy set unset add remove start stop reset resize ssh scp cp mv rm rsync import export
    submit
    enable disable execute call publish write patch restore restart cancel apply activate login revoke init install move
    rollback promote replace undelete destroy suspend resume pause attach detach clone connect upgrade""".split()
)


def check(judge: Judge, name: str, rest: list[str]) -> None:
    words = Arguments(rest, _GLOBAL, stop_at_operand=True).operands
    path = list(takewhile(lambda word: not word.startswith("-"), words))
    if name == "gcloud":
        verb = next((word for word in path if word.partition("-")[0] in (*_READS, *_GCLOUD_WRITES)), "")
    else:
        verb = "".join(path[1:2] if name == "aws" else path[-1:])
    # aws takes the file for a download as a bare last operand.
    has_operand = any(not a.startswith("-") and not b.startswith("-") for a, b in pairwise(words[1:]))
    saves = verb in _SAVES or (name == "aws" and verb.startswith("get-") and has_operand)
    if verb.partition("-")[0] not in _READS or saves or any(word.startswith(("--out-file", "--file")) for word in rest):
        raise unknown_command()
