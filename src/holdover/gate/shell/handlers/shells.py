"""Programs that run a shell script: a shell, `eval`, `source`, and `ssh`."""

from holdover.gate.shell.judge import Judge
from holdover.gate.shell.script import UNKNOWN
from holdover.gate.shell.tables import Arguments, Rule
from holdover.gate.verdict import Held, unseen_script

_SHELL = Rule(valued="-o -O")
_SSH = Rule("-D -E -f -F -L -M -N -O -R -S -s -W -w", valued="-b -c -i -J -l -m -o -p")
_HARMLESS_SSH_SETTINGS = (
    "connect",
    "batchmode",
    "stricthostkey",
    "serveralive",
    "loglevel",
    "identit",
    "userknownhostsfile=/dev/null",
)
_FILES_THAT_SET_VARIABLES = ("venv/bin/activate", ".cargo/env", "/nvm.sh", ".env", ".env.local")


def check_shell(judge: Judge, name: str, words: list[str]) -> None:
    arguments = Arguments(words, _SHELL, stop_at_operand=True)
    if _only_checks_syntax(arguments):
        return
    if arguments.has("--rcfile --init-file"):
        raise unseen_script()
    if arguments.has("-c") and arguments.operands:
        script, *parameters = arguments.operands
        judge.note_literals(parameters)
        _check_script(judge, script)
    elif judge.stdin is not None and not arguments.operands and not arguments.has("-i"):
        _check_script(judge, judge.stdin)
    else:
        raise unseen_script()


def check_eval(judge: Judge, name: str, words: list[str]) -> None:
    _check_script(judge, " ".join(words))


def check_source(judge: Judge, name: str, words: list[str]) -> None:
    if not words or not words[0].endswith(_FILES_THAT_SET_VARIABLES):
        raise unseen_script()


def check_ssh(judge: Judge, name: str, words: list[str]) -> None:
    """Options may stand on both sides of the host. The remote shell gets the rest as one line."""
    before_host = Arguments(words, _SSH, stop_at_operand=True)
    after_host = Arguments(before_host.operands[1:], _SSH, stop_at_operand=True)
    _check_ssh_options(judge, before_host)
    _check_ssh_options(judge, after_host)
    script = " ".join(after_host.operands) or judge.stdin
    if script is None and not before_host.has("-G -T -V"):
        raise unseen_script()
    _check_script(judge.elsewhere(), script or "")


def _check_ssh_options(judge: Judge, arguments: Arguments) -> None:
    names_and_values = [word for option in arguments.options for word in option]
    judge.check_options(_SSH, arguments, names_and_values)
    for setting in arguments.values("-o"):
        if not setting.lower().startswith(_HARMLESS_SSH_SETTINGS):
            raise Held("ssh -o can name a program to run, or a file to write")


def _only_checks_syntax(arguments: Arguments) -> bool:
    """An interactive shell ignores -n, and +n undoes it."""
    may_undo = arguments.has("-i") or any(word.startswith("+") for word in arguments.words)
    return arguments.has("-n") and not may_undo


def _check_script(judge: Judge, script: str) -> None:
    if UNKNOWN in script:
        raise Held("its script is only known at run time")
    judge.check_script(script)
