"""npm, pnpm, yarn and bun run the scripts of a package.json."""

import glob
import json
import os
import re
import shlex
from typing import Any

from holdover.gate.shell import tables
from holdover.gate.shell.handlers import listed, task_files
from holdover.gate.shell.judge import Judge
from holdover.gate.shell.script import UNKNOWN
from holdover.gate.shell.tables import Arguments, Rule
from holdover.gate.verdict import Held
from holdover.host.payload import table

_FOLDER_OPTIONS = "--prefix -C --cwd --dir"
_MEMBER_OPTIONS = "--filter -F --workspace -w"  # each picks a package of the workspace
_MANAGER = Rule(valued=f"{_FOLDER_OPTIONS} {_MEMBER_OPTIONS}")
_PNPM = Rule(valued=f"{_FOLDER_OPTIONS} --filter -F")  # its -w takes no value
# Without `run`, these are the manager's own commands, even if a script has the same name.
_OWN_COMMANDS = """add install i ci remove rm uninstall update up upgrade link unlink publish pack
    init create version prune dedupe rebuild import patch store cache config set dlx x deploy setup
    env fetch""".split()


def check(judge: Judge, manager: str, words: list[str]) -> None:
    rule = _PNPM if manager == "pnpm" else _MANAGER
    arguments = Arguments(words, rule, stop_at_operand=True)
    match arguments.operands:
        case ["workspace", member, *rest] if manager == "yarn":
            check(judge, manager, ["--filter", member, *rest])
        case ["run" | "run-script", *rest]:
            after_run = Arguments(rest, rule, stop_at_operand=True)
            arguments.options += after_run.options
            if after_run.operands:  # with none, it lists the scripts
                _check_run(judge, manager, after_run.operands, arguments)
        case ["test" | "t", *rest] if manager != "bun":  # bun has a test runner of its own
            _check_run(judge, manager, ["test", *rest], arguments)
        case [first, *_] if manager != "npm" and not _is_own_command(manager, first):
            _check_run(judge, manager, arguments.operands, arguments)
        case _:
            listed.check(judge, manager, arguments.operands)


def _is_own_command(manager: str, command: str) -> bool:
    return command in _OWN_COMMANDS or tables.is_listed(f"{manager} {command}")


def _check_run(judge: Judge, manager: str, words: list[str], arguments: Arguments) -> None:
    """`words` are the script's name and what follows it. `arguments` are the manager's own."""
    name, *rest = words
    if any(UNKNOWN in word for word in words) or not re.fullmatch(r"[\w:.@/-]+", name):
        raise Held("the script or its arguments are only known at run time")
    if manager == "npm":  # it takes its own options from anywhere before `--`
        arguments.options += Arguments(rest, _MANAGER).options
    extra = [word for word in rest if word != "--"]

    script_tables = [table(package, "scripts") for package in _packages(judge.folders, arguments)]
    if defining := [scripts for scripts in script_tables if name in scripts]:
        for scripts in defining:
            _check_script(judge, scripts, name, extra)
    elif not script_tables and task_files.is_named_as_check(name):
        task_files.check_for_fixing_options(judge, extra)
    elif manager != "npm":  # the others fall back on the program of that name
        judge.check_call([name, *extra])
    elif not script_tables:  # no table has this as a program, so it is held as unknown
        judge.check_call([f"npm run {name}"])


def _check_script(judge: Judge, scripts: dict[str, Any], name: str, extra: list[str]) -> None:
    if f"pre{name}" in scripts:
        judge.check_script(str(scripts[f"pre{name}"]))
    judge.check_script(f"{scripts[name]} {shlex.join(extra)}")
    if f"post{name}" in scripts:
        judge.check_script(str(scripts[f"post{name}"]))


def _packages(folders: list[str], arguments: Arguments) -> list[dict[str, Any]]:
    """The content of each package.json in which the script may be looked up."""
    packages = [task_files.load(path, json.loads) for path in _package_files(folders, arguments)]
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
    found = [task_files.nearest(folder, "package.json") for folder in known]
    reaches_members = arguments.has(f"{_MEMBER_OPTIONS} -r --recursive --workspaces")
    if reaches_members or len(known) < len(candidates):
        found += _workspace_files(folders[0])
    elif not found[-1]:
        return []
    return [path for path in dict.fromkeys(found) if path]


def _workspace_files(folder: str) -> list[str]:
    """Each package.json that lies one or two levels below the top of the workspace."""
    top = os.path.dirname(task_files.nearest(folder, "pnpm-workspace.yaml", ".git")) or folder
    found = []
    for child in glob.glob(f"{glob.escape(top)}/*/"):
        if "node_modules" not in child:
            found += glob.glob(f"{glob.escape(child)}package.json")
            found += glob.glob(f"{glob.escape(child)}*/package.json")
    return found
