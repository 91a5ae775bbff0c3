"""mise runs a command, or a task from its config file."""

import shlex
import tomllib
from typing import Any

from holdover.gate.shell.handlers import listed, task_files
from holdover.gate.shell.judge import Judge
from holdover.gate.shell.script import UNKNOWN
from holdover.gate.verdict import unknown_command, unseen_script
from holdover.host.payload import table

_CONFIG_FILES = (
    "mise.local.toml",
    "mise.toml",
    ".mise.toml",
    ".config/mise.toml",
    ".config/mise/config.toml",
)


def check(judge: Judge, name: str, words: list[str]) -> None:
    is_known = not any(UNKNOWN in word for word in words)
    match words:
        case ["exec" | "x", *rest] if _has_only_tools_before_command(rest):
            judge.check_call(rest[rest.index("--") + 1 :])
        case ["run" | "r", task, *extra] if is_known and ":::" not in extra:  # that adds a task
            _check_run(judge, task, [word for word in extra if word != "--"])
        case _:
            listed.check(judge, name, words)


def _has_only_tools_before_command(words: list[str]) -> bool:
    """As in `node@22 -- node -v`: no option stands before the `--`."""
    first_option = next((word for word in words if word.startswith("-")), "")
    return first_option == "--"


def _check_run(judge: Judge, task: str, extra: list[str]) -> None:
    if config := _config_file(judge.folders):
        tasks = table(task_files.load(config, tomllib.loads), "tasks")
        _check_task(judge, tasks.get(task), extra)
    elif task_files.is_named_as_check(task):
        task_files.check_for_fixing_options(judge, extra)
    else:
        raise unknown_command()


def _config_file(folders: list[str]) -> str:
    if not folders or UNKNOWN in folders[-1]:
        return ""
    return task_files.nearest(folders[-1], *_CONFIG_FILES)


def _check_task(judge: Judge, definition: object, extra: list[str]) -> None:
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
            raise unseen_script()
        judge.check_script(f"{script.rstrip()} {shlex.join(extra)}")


def _texts(value: Any) -> list[str]:
    """A setting is one text or a list of them. Any other form is more than we can read."""
    items = value if isinstance(value, list) else [value]
    if not all(isinstance(item, str) for item in items):
        raise unseen_script()
    return items
