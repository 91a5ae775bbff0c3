"""A package script or a mise task is judged by its text, and by its name only where no file defines any."""

from __future__ import annotations

import glob
import json
import os
import re
import shlex

from holdover.gate.shell import tables
from holdover.gate.shell.options import Arguments, Rule
from holdover.gate.shell.script import UNKNOWN
from holdover.gate.verdict import Held, unknown_command, unseen_script
from holdover.host.payload import table
from holdover.text import files, paths
from holdover.text.errors import HoldoverError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from holdover.gate.shell.judge import Judge

_FOLDERS, _MEMBERS = "--prefix -C --cwd --dir", "--filter -F --workspace -w"
_OPTIONS = Rule(valued=f"{_FOLDERS} {_MEMBERS}")
_PNPM_OPTIONS = Rule(valued=f"{_FOLDERS} --filter -F")  # its -w takes no value
_CHECK_NAME = re.compile(
    r"(?:t|tests?|lint|check|tsc|types|type-?check|check-types|(?:format|fmt|prettier)[:-]check)(?::[\w:-]+)?"
)
_FIX_NAME = re.compile(r"fix|write|update|snap|gen|init|setup|seed|reset|record")
# Without `run`, these are the manager's own commands, even if a script has the same name.
_OWN = """add install i ci remove rm uninstall update up upgrade link unlink publish pack init create version prune
    dedupe rebuild import patch store cache config set dlx x deploy setup env fetch""".split()
_MISE_FILES = (
    "mise.local.toml",
    "mise.toml",
    ".mise.toml",
    ".config/mise.toml",
    ".config/mise/config.toml",
)


def check(judge: Judge, name: str, rest: list[str]) -> None:
    if name == "mise":
        return _mise(judge, rest)
    rule = _PNPM_OPTIONS if name == "pnpm" else _OPTIONS
    before = Arguments(rest, rule, stop_at_operand=True)
    match before.operands:
        case ["workspace", member, *words] if name == "yarn":
            return check(judge, name, ["--filter", member, *words])
        case ["run" | "run-script", *words]:
            after = Arguments(words, rule, stop_at_operand=True)
            words, before.options = after.operands, before.options + after.options
        case ["test" | "t", *_] as words if name != "bun":  # bun's is a test runner of its own
            words = ["test", *words[1:]]
        case [first, *_] as words if name != "npm" and not _is_own(name, first):
            pass
        case _:
            return judge.listed(name, before.operands)
    if name == "npm":  # it takes its own options from anywhere before `--`
        before.options += Arguments(words[1:], rule).options
    return _script(judge, name, words, before) if words else None


def _is_own(name: str, command: str) -> bool:
    return (
        command in _OWN
        or f"{name} {command}" in tables.RULES
        or f"{name} {command}" in tables.WRAPPERS
    )


def _script(judge: Judge, manager: str, words: list[str], options: Arguments) -> None:
    task, extra = words[0], [word for word in words[1:] if word != "--"]
    if UNKNOWN in "".join(words) or not re.fullmatch(r"[\w:.@/-]+", task):
        raise Held("the script or its arguments are only known at run time")
    packages = _packages(judge.folders, options)
    defined = [scripts for package in packages if task in (scripts := table(package, "scripts"))]
    for scripts in defined:
        for key in (f"pre{task}", task, f"post{task}"):
            if key in scripts:
                judge.check(
                    f"{scripts[key]} {shlex.join(extra)}" if key == task else str(scripts[key])
                )
    if not packages and _is_named_as_check(task):
        judge.options(tables.CHECK, Arguments(extra, tables.CHECK), extra)
    elif not defined and (
        manager != "npm" or not packages
    ):  # the others then run the program of that name
        judge.call([task, *extra] if manager != "npm" else [f"npm run {task}"])


def _is_named_as_check(task: str) -> bool:
    return bool(_CHECK_NAME.fullmatch(task)) and not _FIX_NAME.search(task)


def _packages(folders: list[str], options: Arguments) -> list[dict[str, Any]]:
    """Each package.json in which the script may be looked up. None if the last folder that we know of has none."""
    moved = [
        os.path.join(folder, value)
        for folder in folders[-1:]
        for _, value in options.matching(_FOLDERS)
    ]
    places = moved or folders
    found = [
        _nearest(os.path.normpath(place), ("package.json",))
        for place in places
        if UNKNOWN not in place
    ]
    is_wide = options.has(f"{_MEMBERS} -r --recursive --workspaces") or any(
        UNKNOWN in place for place in places
    )
    if is_wide and folders:
        top = glob.escape(
            os.path.dirname(_nearest(folders[0], ("pnpm-workspace.yaml", ".git"))) or folders[0]
        )
        parents = [folder for folder in glob.glob(f"{top}/*/") if "node_modules" not in folder]
        found += [
            f
            for folder in parents
            for at in ("", "*/")
            for f in glob.glob(f"{glob.escape(folder)}{at}package.json")
        ]
    elif not any(found[-1:]):
        return []
    packages = [_load(path) for path in dict.fromkeys(filter(None, found))]
    wanted = {value for _, value in options.matching(_MEMBERS)}
    named = [package for package in packages if package.get("name") in wanted]
    return named if wanted and len(named) == len(wanted) else packages


def _mise(judge: Judge, rest: list[str]) -> None:
    match rest:
        case ["exec" | "x", *words] if "--" in words and not any(
            w.startswith("-") for w in words[: words.index("--")]
        ):
            judge.call(words[words.index("--") + 1 :])
        case ["run" | "r", task, *extra] if ":::" not in extra and UNKNOWN not in "".join(rest):
            extra = [word for word in extra if word != "--"]
            if (
                path := judge.folders
                and UNKNOWN not in judge.folders[-1]
                and _nearest(judge.folders[-1], _MISE_FILES)
            ):
                _mise_task(judge, table(_load(path), "tasks").get(task), extra)
            elif _is_named_as_check(task):
                judge.options(tables.CHECK, Arguments(extra, tables.CHECK), extra)
            else:
                raise unknown_command()
        case _:
            judge.listed("mise", rest)


def _mise_task(judge: Judge, task: object, extra: list[str]) -> None:
    task = task if isinstance(task, dict) else {"run": task}
    runs, needs = (_listed(task.get(key, [])) for key in ("run", "depends"))
    if task.keys() & {"file", "shell", "depends_post"} or not all(
        isinstance(line, str) for line in runs + needs
    ):
        raise unseen_script()
    for need in needs:
        judge.call(["mise", "run", *need.split()])
    for line in runs:
        if line.lstrip().startswith("#!") or "{{" in line:
            raise unseen_script()
        judge.check(f"{line.rstrip()} {shlex.join(extra)}")


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _nearest(folder: str, names: tuple[str, ...]) -> str:
    candidates = (os.path.join(parent, name) for parent in paths.upward(folder) for name in names)
    return next(filter(os.path.exists, candidates), "")


def _load(path: str) -> dict[str, Any]:
    try:
        if path.endswith(".toml"):
            import tomllib  # only mise needs it

            return tomllib.loads(files.read_text(path))
        return dict(json.loads(files.read_text(path)))
    except (HoldoverError, ValueError, TypeError, RecursionError) as error:
        raise Held(f"{path} cannot be read, so neither can the script") from error
