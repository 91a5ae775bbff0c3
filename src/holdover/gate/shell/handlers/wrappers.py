"""Programs that run the command which follows their own options, such as `timeout` and `xargs`."""

from holdover.gate.shell import tables
from holdover.gate.shell.handlers import variables
from holdover.gate.shell.judge import Judge
from holdover.gate.shell.script import UNKNOWN
from holdover.gate.shell.tables import Arguments
from holdover.gate.verdict import Held

# rtk's own commands, and what each amounts to. It hands any other on to the program of that name.
_RTK_COMMANDS = {
    "read": "cat",
    "json": "cat",
    "gain": "true",
    "lint": "eslint",
    **dict.fromkeys(("proxy", "test", "err", "summary"), "env"),
}


def check(judge: Judge, name: str, words: list[str]) -> None:
    rule = tables.wrappers()[name]
    arguments = Arguments(words, rule, stop_at_operand=True)
    inner = arguments.operands
    if name == "timeout" or rule.enters_container:
        inner = inner[1:]  # the duration, or the container, comes first
    judge.check_options(rule, arguments, words[: len(words) - len(inner)])

    match name:
        case "command" if arguments.has("-v -V"):  # it only looks the name up
            return
        case "sudo" if not inner:
            raise Held("it starts a shell")
        case "env" | "cross-env" | "sudo" | "time":
            inner = _after_assignments(judge, inner)
        case "kubectl exec" if "--" in inner:
            inner = inner[inner.index("--") + 1 :]
        case "rtk" if inner and inner[0] in _RTK_COMMANDS:
            inner = [_RTK_COMMANDS[inner[0]], *inner[1:]]
        case "xargs" if inner:
            inner = _with_input_of_xargs(inner, arguments)

    if rule.enters_container:
        judge = judge.elsewhere()
    judge.check_call(inner)


def _after_assignments(judge: Judge, words: list[str]) -> list[str]:
    """Check the `NAME=value` words at the front, and give the rest."""
    for at, word in enumerate(words):
        if "=" not in word:
            return words[at:]
        variables.check_assignments(judge, [word])
    return []


def _with_input_of_xargs(inner: list[str], arguments: Arguments) -> list[str]:
    """xargs puts its input where the placeholder stands, or else at the end."""
    placeholders = arguments.values("-I")
    if arguments.has("-i --replace"):
        placeholders.append("{}")
    if not placeholders:
        return [*inner, UNKNOWN]
    return [word.replace(placeholders[0], UNKNOWN) for word in inner]
