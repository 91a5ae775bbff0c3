"""Programs that run another command, which is then judged in its turn."""

import glob
import json
import os
import re
import shlex
from collections.abc import Callable, Iterator
from typing import Any

from holdover.core import files
from holdover.errors import HoldoverError
from holdover.gate.shell import own, programs, tables
from holdover.gate.shell.judge import Judge
from holdover.gate.shell.script import UNKNOWN
from holdover.gate.shell.tables import Arguments, Rule
from holdover.gate.verdict import Held, unknown_command, unseen_script
from holdover.host.payload import table

# rtk's own commands, and what each amounts to. It hands any other on to the program of that name.
_RTK_COMMANDS = {
    "read": "cat",
    "json": "cat",
    "gain": "true",
    "lint": "eslint",
    **dict.fromkeys(("proxy", "test", "err", "summary"), "env"),
}


def check_wrapper(judge: Judge, name: str, words: list[str]) -> None:
    """As `timeout` and `xargs` do, it runs the command that follows its own options."""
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
        judge.check_assignments([word])
    return []


def _with_input_of_xargs(inner: list[str], arguments: Arguments) -> list[str]:
    """xargs puts its input where the placeholder stands, or else at the end."""
    placeholders = arguments.values("-I")
    if arguments.has("-i --replace"):
        placeholders.append("{}")
    if not placeholders:
        return [*inner, UNKNOWN]
    return [word.replace(placeholders[0], UNKNOWN) for word in inner]


def check_holdover(judge: Judge, name: str, words: list[str]) -> None:
    """It passes if it is bookkeeping, and if the check that it runs only reads."""
    if not (own.is_bookkeeping(words) or words[:2] == ["gate", "hold"]):
        raise Held("it is not one of the agent's bookkeeping commands")
    if own.file_to_bind(words):
        raise Held("it would make a file of the project writable")
    inner = own.inner_command(words)
    own_words = words[: len(words) - len(inner)]
    if own.can_run(words) and any(UNKNOWN in word for word in own_words):
        raise Held("an argument that is only known at run time could be a command")
    judge.check_call(inner)


# `find` and `fd`, which can run a command on each file that they find.


_FD = Rule("-x -X --exec --exec-batch", valued="-e -t -E -d -S -j -c -o")


def check_find(judge: Judge, name: str, words: list[str]) -> None:
    remaining = iter(words)
    for word in remaining:
        judge.check_for_hidden_options([word])
        if word in ("-delete", "-fls") or word.startswith("-fprint"):
            raise Held(f"{word} writes")
        if word in ("-exec", "-execdir", "-ok", "-okdir"):
            judge.check_call(_read_exec(judge, remaining))


def _read_exec(judge: Judge, remaining: Iterator[str]) -> list[str]:
    """The command of an -exec, which ends at `;` or at `{} +`."""
    command: list[str] = []
    for word in remaining:
        if word == ";" or (word == "+" and command[-1:] == [UNKNOWN]):
            break
        judge.check_for_hidden_options([word])
        command.append(word.replace("{}", UNKNOWN))
    return command


def check_fd(judge: Judge, name: str, words: list[str]) -> None:
    own_words, after_exec = _split_at(words, _FD.writes.split())
    judge.check_options(_FD, Arguments(own_words, _FD), words)
    if not after_exec:
        return
    command, more_own_words = _split_at(after_exec, [";"])
    command = [re.sub(r"\{[/.]{0,2}\}", UNKNOWN, word) for word in command]
    judge.check_call([*command, UNKNOWN])
    judge.check_call(["fd", *more_own_words])


def _split_at(words: list[str], separators: list[str]) -> tuple[list[str], list[str]]:
    """The words before the first separator, and those after it."""
    for at, word in enumerate(words):
        if word in separators:
            return words[:at], words[at + 1 :]
    return words, []


# Programs that run a shell script: a shell, `eval`, `source`, and `ssh`.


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
        _check_inner_script(judge, script)
    elif judge.stdin is not None and not arguments.operands and not arguments.has("-i"):
        _check_inner_script(judge, judge.stdin)
    else:
        raise unseen_script()


def check_eval(judge: Judge, name: str, words: list[str]) -> None:
    _check_inner_script(judge, " ".join(words))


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
    _check_inner_script(judge.elsewhere(), script or "")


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


def _check_inner_script(judge: Judge, script: str) -> None:
    if UNKNOWN in script:
        judge.doubt("its script is only known at run time")
    judge.check_script(script.replace(UNKNOWN, "${_}"))


# A package script or a mise task is judged by its text. Only where no file defines any does its
# name decide.


_NAME_OF_A_CHECK = (
    r"(?:t|tests?|lint|check|tsc|types|type-?check|check-types|(?:format|fmt|prettier)[:-]check)"
    r"(?::[\w:-]+)?"
)
_NAME_OF_A_FIX = r"fix|write|update|snap|gen|init|setup|seed|reset|record"


def _nearest(folder: str, *names: str) -> str:
    """The path of the first of these in the folder or above it, or ""."""
    candidates = (os.path.join(parent, name) for parent in files.upward(folder) for name in names)
    return next(filter(os.path.exists, candidates), "")


def _load(path: str, parse: Callable[[str], Any]) -> dict[str, Any]:
    try:
        return dict(parse(files.read_text(path)))
    except (HoldoverError, ValueError, TypeError, RecursionError) as error:
        raise Held(f"{path} cannot be read, so neither can the script") from error


def _is_named_as_check(task: str) -> bool:
    return bool(re.fullmatch(_NAME_OF_A_CHECK, task)) and not re.search(_NAME_OF_A_FIX, task)


def _check_for_fixing_options(judge: Judge, words: list[str]) -> None:
    rule = tables.rules()["eslint"] or tables.ALWAYS_READS
    judge.check_options(rule, Arguments(words, rule), words)


# npm, pnpm, yarn and bun run the scripts of a package.json.


_FOLDER_OPTIONS = "--prefix -C --cwd --dir"
_MEMBER_OPTIONS = "--filter -F --workspace -w"  # each picks a package of the workspace
_MANAGER = Rule(valued=f"{_FOLDER_OPTIONS} {_MEMBER_OPTIONS}")
_PNPM = Rule(valued=f"{_FOLDER_OPTIONS} --filter -F")  # its -w takes no value
# Without `run`, these are the manager's own commands, even if a script has the same name.
_OWN_COMMANDS = """add install i ci remove rm uninstall update up upgrade link unlink publish pack
    init create version prune dedupe rebuild import patch store cache config set dlx x deploy setup
    env fetch""".split()


def check_package_manager(judge: Judge, manager: str, words: list[str]) -> None:
    rule = _PNPM if manager == "pnpm" else _MANAGER
    arguments = Arguments(words, rule, stop_at_operand=True)
    match arguments.operands:
        case ["workspace", member, *rest] if manager == "yarn":
            check_package_manager(judge, manager, ["--filter", member, *rest])
        case ["run" | "run-script", *rest]:
            after_run = Arguments(rest, rule, stop_at_operand=True)
            arguments.options += after_run.options
            if after_run.operands:  # with none, it lists the scripts
                _check_package_run(judge, manager, after_run.operands, arguments)
        case ["test" | "t", *rest] if manager != "bun":  # bun has a test runner of its own
            _check_package_run(judge, manager, ["test", *rest], arguments)
        case [first, *_] if manager != "npm" and not _is_own_command(manager, first):
            _check_package_run(judge, manager, arguments.operands, arguments)
        case _:
            programs.check_listed(judge, manager, arguments.operands)


def _is_own_command(manager: str, command: str) -> bool:
    return command in _OWN_COMMANDS or tables.is_listed(f"{manager} {command}")


def _check_package_run(judge: Judge, manager: str, words: list[str], arguments: Arguments) -> None:
    """`words` are the script's name and what follows it. `arguments` are the manager's own."""
    name, *rest = words
    if any(UNKNOWN in word for word in words) or not re.fullmatch(r"[\w:.@/-]+", name):
        judge.doubt("the script or its arguments are only known at run time")
    if manager == "npm":  # it takes its own options from anywhere before `--`
        arguments.options += Arguments(rest, _MANAGER).options
    extra = [word.replace(UNKNOWN, "_") for word in rest if word != "--"]

    script_tables = [table(package, "scripts") for package in _packages(judge.folders, arguments)]
    if defining := [scripts for scripts in script_tables if name in scripts]:
        for scripts in defining:
            _check_package_script(judge, scripts, name, extra)
    elif not script_tables and _is_named_as_check(name):
        _check_for_fixing_options(judge, extra)
    elif manager != "npm":  # the others fall back on the program of that name
        judge.check_call([name, *extra])
    elif not script_tables:  # no table has this as a program, so it is held as unknown
        judge.check_call([f"npm run {name}"])


def _check_package_script(
    judge: Judge, scripts: dict[str, Any], name: str, extra: list[str]
) -> None:
    if f"pre{name}" in scripts:
        judge.check_script(str(scripts[f"pre{name}"]))
    judge.check_script(f"{scripts[name]} {shlex.join(extra)}")
    if f"post{name}" in scripts:
        judge.check_script(str(scripts[f"post{name}"]))


def _packages(folders: list[str], arguments: Arguments) -> list[dict[str, Any]]:
    """The content of each package.json in which the script may be looked up."""
    packages = [_load(path, json.loads) for path in _package_files(folders, arguments)]
    wanted = set(arguments.values(_MEMBER_OPTIONS))
    named = [package for package in packages if package.get("name") in wanted]
    if wanted and len(named) == len(wanted):
        return named
    return packages


def _package_files(folders: list[str], arguments: Arguments) -> list[str]:
    """There are none if the last folder in which the shell may be has none."""
    if not folders:
        return []
    chosen = [os.path.join(folders[-1], folder) for folder in arguments.values(_FOLDER_OPTIONS)]
    candidates = chosen or folders
    known = [os.path.normpath(folder) for folder in candidates if UNKNOWN not in folder]
    found = [_nearest(folder, "package.json") for folder in known]
    reaches_members = arguments.has(f"{_MEMBER_OPTIONS} -r --recursive --workspaces")
    if reaches_members or len(known) < len(candidates):
        found += _workspace_files(folders[0])
    elif not found[-1]:
        return []
    return [path for path in dict.fromkeys(found) if path]


def _workspace_files(folder: str) -> list[str]:
    """Each package.json that lies one or two levels below the top of the workspace."""
    top = os.path.dirname(_nearest(folder, "pnpm-workspace.yaml", ".git")) or folder
    found = []
    for child in glob.glob(f"{glob.escape(top)}/*/"):
        if "node_modules" not in child:
            found += glob.glob(f"{glob.escape(child)}package.json")
            found += glob.glob(f"{glob.escape(child)}*/package.json")
    return found


# mise runs a command, or a task from its config file.


_MISE_FILES = (
    "mise.local.toml",
    "mise.toml",
    ".mise.toml",
    ".config/mise.toml",
    ".config/mise/config.toml",
)


def check_mise(judge: Judge, name: str, words: list[str]) -> None:
    is_known = not any(UNKNOWN in word for word in words)
    match words:
        case ["exec" | "x", *rest] if _has_only_tools_before_command(rest):
            judge.check_call(rest[rest.index("--") + 1 :])
        case ["run" | "r", task, *extra] if is_known and ":::" not in extra:  # that adds a task
            _check_mise_run(judge, task, [word for word in extra if word != "--"])
        case _:
            programs.check_listed(judge, name, words)


def _has_only_tools_before_command(words: list[str]) -> bool:
    """As in `node@22 -- node -v`: no option stands before the `--`."""
    first_option = next((word for word in words if word.startswith("-")), "")
    return first_option == "--"


def _check_mise_run(judge: Judge, task: str, extra: list[str]) -> None:
    import tomllib  # few commands get here

    folder = judge.folders[-1] if judge.folders else UNKNOWN
    if UNKNOWN not in folder and (config := _nearest(folder, *_MISE_FILES)):
        tasks = table(_load(config, tomllib.loads), "tasks")
        _check_mise_task(judge, tasks.get(task), extra)
    elif _is_named_as_check(task):
        _check_for_fixing_options(judge, extra)
    else:
        raise unknown_command()


def _check_mise_task(judge: Judge, definition: object, extra: list[str]) -> None:
    if not isinstance(definition, dict):
        definition = {"run": definition}
    if definition.keys() & {"file", "shell", "depends_post"}:
        raise unseen_script()
    scripts = _texts(definition.get("run", []))
    for dependency in _texts(definition.get("depends", [])):
        judge.check_call(["mise", "run", *dependency.split()])
    for script in scripts:
        is_template = "{{" in script
        if is_template or script.lstrip().startswith("#!"):
            judge.doubt(unseen_script().why)
        else:
            judge.check_script(f"{script.rstrip()} {shlex.join(extra)}")


def _texts(value: Any) -> list[str]:
    """A setting is one text or a list of them. Any other form is more than we can read."""
    items = value if isinstance(value, list) else [value]
    if not all(isinstance(item, str) for item in items):
        raise unseen_script()
    return items
