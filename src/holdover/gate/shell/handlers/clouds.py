"""The cloud CLIs have too many commands to list, so they are judged by their verb."""

from itertools import pairwise, takewhile

from holdover.gate.shell import tables
from holdover.gate.shell.judge import Judge
from holdover.gate.shell.tables import Arguments, Rule
from holdover.gate.verdict import Held, unknown_command

_GLOBAL_OPTIONS = Rule(
    valued="--profile --region --output --query --endpoint-url --project --account --subscription"
)
_READING = "get list ls describe show read tail query scan info version filter head".split()
_NEEDING_NO_OPERAND = "list ls describe info version read tail".split()
_SAVING = "get-credentials get-object get-object-torrent get-export get-sdk get-job-output".split()
_RUNNING = "ssh scp execute call connect".split()


def check(judge: Judge, name: str, words: list[str]) -> None:
    command = Arguments(words, _GLOBAL_OPTIONS, stop_at_operand=True).operands
    verb = _verb(name, command)
    if _stem(verb) in tables.names("changing_verbs"):
        raise Held("it writes")
    saves = verb in _SAVING or any(word.startswith(("--out-file", "--file")) for word in words)
    # aws takes the file for a download as a bare last operand.
    downloads = name == "aws" and verb.startswith("get-") and _has_bare_operand(command[1:])
    if _stem(verb) not in _READING or saves or downloads:
        raise unknown_command()


def _verb(name: str, command: list[str]) -> str:
    """The word that says what the command does, or ""."""
    path = list(takewhile(_is_bare, command))
    match name, path:
        case "aws", [_service, verb, *_]:
            return verb
        case "az", [*_, verb]:
            return verb
        case "gcloud", [_, *_]:
            return _gcloud_verb(path)
    return ""


def _gcloud_verb(path: list[str]) -> str:
    """Its operands follow its verb, so the last word may be a resource called "read-replica"."""
    candidates = path if path[-1] in _NEEDING_NO_OPERAND else path[:-1]
    known = (*_READING, *_RUNNING, *tables.names("changing_verbs"))
    return next((word for word in candidates if _stem(word) in known), "")


def _has_bare_operand(words: list[str]) -> bool:
    """Whether some word is neither an option nor the value of one."""
    return any(_is_bare(before) and _is_bare(word) for before, word in pairwise(words))


def _is_bare(word: str) -> bool:
    return not word.startswith("-")


def _stem(verb: str) -> str:
    return verb.partition("-")[0]
