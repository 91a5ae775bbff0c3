"""The cloud CLIs have too many commands to list, so they are judged by their verb."""

from itertools import pairwise, takewhile

from holdover.gate.shell import tables
from holdover.gate.shell.judge import Judge
from holdover.gate.shell.options import Arguments, Rule
from holdover.gate.verdict import Held, unknown_command

_GLOBAL = Rule(
    valued="--profile --region --output --query --endpoint-url --project --account --subscription"
)
_READS = (
    "get",
    "list",
    "ls",
    "describe",
    "show",
    "read",
    "tail",
    "query",
    "scan",
    "info",
    "version",
    "filter",
    "head",
)
_NEED_NO_OPERAND = ("list", "ls", "describe", "info", "version", "read", "tail")
_SAVES = (
    "get-credentials",
    "get-object",
    "get-object-torrent",
    "get-export",
    "get-sdk",
    "get-job-output",
)
_RUNS = ("ssh", "scp", "execute", "call", "connect")


def check(judge: Judge, name: str, rest: list[str]) -> None:
    words = Arguments(rest, _GLOBAL, stop_at_operand=True).operands
    path = list(takewhile(lambda word: not word.startswith("-"), words))
    verb = _verb(name, path)
    if _stem(verb) in tables.CHANGING_VERBS:
        raise Held("it writes")
    # aws takes the file for a download as a bare last operand.
    has_operand = any(
        not a.startswith("-") and not b.startswith("-") for a, b in pairwise(words[1:])
    )
    downloads = name == "aws" and verb.startswith("get-") and has_operand
    saves = verb in _SAVES or any(word.startswith(("--out-file", "--file")) for word in rest)
    if _stem(verb) not in _READS or downloads or saves:
        raise unknown_command()


def _verb(name: str, path: list[str]) -> str:
    if name == "aws":
        return "".join(path[1:2])
    if name == "az":
        return "".join(path[-1:])
    # gcloud's operands follow its verb, so the last word may be a resource called "read-replica".
    candidates = [*path[:-1], *(word for word in path[-1:] if word in _NEED_NO_OPERAND)]
    known = (*_READS, *_RUNS, *tables.CHANGING_VERBS)
    return next((word for word in candidates if _stem(word) in known), "")


def _stem(verb: str) -> str:
    return verb.partition("-")[0]
