"""The two questions that the gate asks about a whole command, and who judges which program."""

import re

from holdover.core.display import one_line
from holdover.gate.shell import inline, own, programs, python, runners, tables
from holdover.gate.shell.judge import Handler, Judge
from holdover.gate.shell.script import Call, Script
from holdover.gate.verdict import Held, unknown_command

_MAX_NESTED_SCRIPTS = 3
_POWERSHELL_WRITERS = r"(?:new|set|add|clear|copy|move|rename|remove)-(?:item|content)|out-file"
# The programs that take more than a rule to judge
HANDLERS: dict[str, Handler] = {
    "": programs.check_listed,
    "cp": programs.check_cp,
    "tar": programs.check_tar,
    "tee": programs.check_tee,
    **dict.fromkeys(["mkdir", "touch"], programs.check_mkdir_or_touch),
    **dict.fromkeys(["rm", "rmdir", "mv", "chmod"], programs.check_file_changer),
    **dict.fromkeys(["node", "tsx", "php", "ruby"], programs.check_interpreter),
    **dict.fromkeys(["aws", "gcloud", "az"], programs.check_cloud),
    **dict.fromkeys(["export", "local", "declare", "typeset"], programs.check_variables),
    **dict.fromkeys(["readonly", "read", "unset"], programs.check_variables),
    "eval": runners.check_eval,
    "find": runners.check_find,
    "holdover": runners.check_holdover,
    "mise": runners.check_mise,
    "ssh": runners.check_ssh,
    **dict.fromkeys(["fd", "fdfind"], runners.check_fd),
    **dict.fromkeys(["source", "."], runners.check_source),
    **dict.fromkeys(tables.SHELLS, runners.check_shell),
    **dict.fromkeys(["npm", "pnpm", "yarn", "bun"], runners.check_package_manager),
    **dict.fromkeys(["sed", "gsed"], inline.check_sed),
    **dict.fromkeys(["awk", "gawk", "mawk", "nawk"], inline.check_awk),
    **dict.fromkeys(["sqlite3", "psql", "mysql", "mariadb"], inline.check_database),
    "python": python.check_python,
}


def verdict(command: str, judge: Judge | None = None, *, powershell: bool = False) -> Held | None:
    """Why the command is held, or None if every part of it is known to read."""
    judge = judge or Judge()
    judge.handlers = HANDLERS | dict.fromkeys(tables.wrappers(), runners.check_wrapper)
    try:
        if powershell:
            _check_powershell(command, judge)
        else:
            judge.check_script(command)
    except Held as held:
        return held
    return judge.doubts[0] if judge.doubts else None


def refused_part(command: str, depth: int = 0) -> Held | None:
    """The first call of `holdover` in the command that the agent may not make."""
    for call in _calls(command):
        words = call.words
        if not words or tables.rules().get(words[0]) is tables.ALWAYS_READS:
            continue  # `echo holdover drop` only speaks of it
        if held := own.refused_within(words, call.joined_to) or _refused_in_scripts(words, depth):
            return held
    return None


def _calls(command: str) -> list[Call]:
    """A command that cannot be parsed counts as one call, made of all its words."""
    try:
        return Script(command).calls
    except Held:
        without_syntax = command.translate(str.maketrans(";&|()`", "      ", "'\""))
        after_check = command.partition(" -- ")[2].partition("\n")[0]
        _, *rest = re.split(r"(?:&&|[|;]+|& )\s*", after_check, maxsplit=1)
        return [Call(without_syntax.split(), "", joined_to="".join(rest))]


def _refused_in_scripts(words: list[str], depth: int) -> Held | None:
    """In a call of a shell or of `eval`, any argument may be a script."""
    runs_script = any(word in tables.SHELLS or word == "eval" for word in words)
    if not runs_script or depth >= _MAX_NESTED_SCRIPTS:
        return None
    for script in words[1:]:
        if "holdover" in script and (held := refused_part(script, depth + 1)):
            return held
    return None


def _check_powershell(command: str, judge: Judge) -> None:
    """It is not parsed: only pipelines of plain reading commands pass."""
    if found := re.search(r"[<>{}()&`@\0]|\$(?!env:)", command):
        raise Held(f"in PowerShell only plain reading commands pass, and this has `{found[0]}`")
    for call in re.split(r"[|;\r\n]", command):
        words = [re.sub("['\"‘’“”]", "", word) for word in call.split()]
        if not words:
            continue
        if words[0].lower() in tables.names("powershell_readers") or judge.allows(words):
            continue
        if re.fullmatch(_POWERSHELL_WRITERS, words[0].lower()):
            raise Held("it writes", part=one_line(call, 80))
        if words[0] not in ("git", "holdover"):
            judge.doubts.append(unknown_command(one_line(call, 80)))
        judge.check_call(words)
