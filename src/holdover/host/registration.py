"""Our entries in a settings file: making them, knowing them again, and taking them out."""

import copy
import os
import shlex
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from holdover.host import settings as settings_files
from holdover.host.payload import objects, text
from holdover.host.table import EVENTS, FORMAT_1, WAKE_BY_SHELL, WAKES
from holdover.text.errors import HoldoverError

Json = dict[str, Any]

# `-c` rather than `-m`: it saves a quarter of a frequent hook's time, and can still speak when the package is gone.
LAUNCHER = (
    "try: from holdover.__main__ import main\n"
    "except ImportError: raise SystemExit('Holdover is gone: install it again, or delete its hooks from settings')\n"
    "main()"
)
_SUFFIX, _WAKE_SUFFIX = " || exit 1", f" --by-shell; [ $? = {WAKE_BY_SHELL} ] && exit 2; exit 0"


@dataclass(frozen=True)
class Registered:
    host_event: str
    matcher: str
    event: str
    argv: tuple[str, ...]


def by_interpreter(python: str) -> Json:
    """-E ignores a stray PYTHONPATH, and -P a project's own json.py."""
    return table(lambda event: {"command": python, "args": ["-EP", "-c", LAUNCHER, "hook", event]})


def by_name() -> Json:
    return table(lambda event: {"command": "holdover", "args": ["hook", event]})


def by_shell(command: str, event: str) -> str:
    """Both a missing script and `python missing.py` can exit 2, which would block the tool."""
    return command + (_WAKE_SUFFIX if event == "file-changed" else _SUFFIX)


def table(command: Callable[[str], Json]) -> Json:
    """The value of the `hooks` key."""
    entries = {}
    for event, (host_event, matcher) in EVENTS.items():
        hook = {"type": "command", **command(event), **(WAKES if event == "file-changed" else {})}
        entries[host_event] = [{**({"matcher": matcher} if matcher else {}), "hooks": [hook]}]
    return entries


def registered(settings: Json) -> Iterator[Registered]:
    hooks = settings.get("hooks")
    for host_event in hooks if isinstance(hooks, dict) else ():
        for group in objects(settings["hooks"], host_event):
            for hook in objects(group, "hooks"):
                if event := _our_event(hook):
                    yield Registered(host_event, text(group, "matcher"), event, tuple(_argv(hook)))


def outdated_file(start: str, main: str) -> str:
    """The settings in force, if they come from an earlier release: they work, but `install` would add to them."""
    by_file = settings_files.readable(start, main)
    found = {
        (entry.event, entry.matcher): file
        for file in by_file
        for entry in registered(by_file[file])
    }
    lacking = [
        event
        for event, (_, matcher) in EVENTS.items()
        if not {(event, matcher), (event, "")} & found.keys()
    ]
    return found["stop", ""] if lacking and found.keys() >= set(FORMAT_1.items()) else ""


def hears_dialog(start: str, main: str) -> bool:
    """Unless the settings in force are the first release's. A plugin's hooks are in none of them."""
    in_force = settings_files.readable(start, main).values()
    entries = [entry for settings in in_force for entry in registered(settings)]
    matchers = {entry.matcher for entry in entries if entry.event == "post-tool-use"}
    return matchers != {FORMAT_1["post-tool-use"]}


def with_ours(settings: Json, ours: Json, file: str) -> Json:
    if sorted(registered(settings), key=repr) == sorted(registered({"hooks": ours}), key=repr):
        return settings
    result = {**settings, "hooks": without_ours(settings).get("hooks", {})}
    for host_event, groups in ours.items():
        if not isinstance(result["hooks"], dict) or not isinstance(
            result["hooks"].setdefault(host_event, []), list
        ):
            cause = f'{file}: "hooks" must be an object, and "{host_event}" in it a list.'
            raise HoldoverError(cause, "mend it; Holdover has not changed it")
        result["hooks"][host_event] += groups
    return result


def without_ours(settings: Json) -> Json:
    """A group, an event or `hooks` itself goes only if it held nothing but ours."""
    result = copy.deepcopy(settings)
    for host_event in {entry.host_event for entry in registered(settings)}:
        groups = result["hooks"][host_event]
        for group in objects(result["hooks"], host_event):
            for hook in filter(_our_event, objects(group, "hooks")):
                group["hooks"].remove(hook)
                if not group["hooks"]:
                    groups.remove(group)
        if not groups:
            del result["hooks"][host_event]
        if not result["hooks"]:
            del result["hooks"]
    return result


def _argv(hook: Json) -> list[str]:
    if isinstance(hook.get("args"), list):
        return [text(hook, "command"), *map(str, hook["args"])]
    try:
        return shlex.split(
            text(hook, "command").removesuffix(_WAKE_SUFFIX).removesuffix(_SUFFIX.lstrip())
        )
    except ValueError:
        return []


def _our_event(hook: Json) -> str:
    """The event that a hook of ours serves, in any form that we register. A mere mention of us is not one."""
    match _argv(hook):
        case [_, "-EP", "-c", launcher, "hook", event] if "holdover.__main__" in launcher:
            pass
        case [_, *flags, "-m", "holdover", "hook", event] if all(
            flag.startswith("-") for flag in flags
        ):
            pass
        case [program, "hook", event] if os.path.basename(program) in ("holdover", "holdover.exe"):
            pass
        case [_, "-EP", script] if _is_in_a_clone(script):
            event = os.path.basename(script).removesuffix(".py").replace("_", "-")
        case _:
            return ""
    return event if event in EVENTS else ""


def _is_in_a_clone(script: str) -> bool:
    clone = os.path.dirname(os.path.dirname(script))
    return "holdover" in os.path.basename(clone).lower() or os.path.isdir(
        os.path.join(clone, "src", "holdover")
    )
