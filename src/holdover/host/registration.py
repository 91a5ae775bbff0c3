"""Our entries in a settings file: making them, knowing them again, and taking them out."""

import copy
import json
import os
import shlex
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from holdover.errors import HoldoverError
from holdover.host import client
from holdover.host import settings as settings_files
from holdover.host.payload import objects, text
from holdover.host.table import EARLIER_MATCHERS, EVENTS, FORMAT_1, WAKE_BY_SHELL, WAKES

Json = dict[str, Any]

# `-c` saves a quarter of a frequent hook's time over `-m`, and can speak when the package is gone.
LAUNCHER = (
    "try: from holdover.__main__ import main\n"
    "except ImportError: raise SystemExit("
    "'Holdover is gone: install it again, or delete its hooks from settings')\n"
    "main()"
)
PORTABLE_PROGRAM = "holdover"

# How a shell command ends. Exit 2 would block the action, and a missing script can cause it.
_SHOW_FAILURE = " || exit 1"
_IGNORE_FAILURE = "; exit 0"  # PowerShell reads this as sh does
_WAKE = f" --by-shell; [ $? = {WAKE_BY_SHELL} ] && exit 2; exit 0"

_TOLD = "holdover-not-found"  # an empty folder in Claude Code's own, once the user has been told
_NOT_FOUND = (
    "This project uses Holdover, but there is no working holdover command on your PATH. "
    "Its hooks do nothing until there is, and nothing is blocked. You will not be told again."
)


@dataclass(frozen=True)
class Registered:
    host_event: str
    matcher: str
    event: str
    argv: tuple[str, ...]


def by_interpreter(python: str) -> Json:
    """-E ignores a stray PYTHONPATH, and -P a project's own json.py."""

    def command(event: str) -> Json:
        # /compact shows the user this hook's whole command, where the launcher looks like a crash.
        start = ["-m", "holdover"] if event == "pre-compact" else ["-c", LAUNCHER]
        return {"command": python, "args": ["-EP", *start, "hook", event], **client.DO_NOTHING}

    return table(command)


def by_name() -> Json:
    """For a file that a team shares: quiet where Holdover is missing, or too old for an event."""

    def command(event: str) -> Json:
        ending = _WAKE if event == "file-changed" else _IGNORE_FAILURE
        return {"command": f"{PORTABLE_PROGRAM} hook {event}{ending}", **client.DO_NOTHING}

    hooks = table(command)
    notice = {"type": "command", "command": _tell_once_if_missing(), **client.DO_NOTHING}
    hooks["SessionStart"][0]["hooks"].append(notice)
    return hooks


def _tell_once_if_missing() -> str:
    """Only the terminal shows a systemMessage, so elsewhere the agent passes it on.

    A run that nobody watches does not count. Whoever loses a working Holdover is told anew.
    """
    to_the_user = json.dumps(json.dumps({"systemMessage": "%s"}))
    steps = [
        f'told="${{CLAUDE_CONFIG_DIR:-$HOME/.claude}}/{_TOLD}"',
        f'if {PORTABLE_PROGRAM} --version >/dev/null 2>&1; then rmdir "$told"; exit; fi',
        f"case $CLAUDE_CODE_ENTRYPOINT in cli) form={to_the_user};;"
        ' ""|sdk*) exit;; *) form="Tell the user: %s";; esac',
        f'mkdir "$told" && printf "$form" "{_NOT_FOUND}"',
    ]
    return f"sh -c '{'; '.join(steps)}'{_IGNORE_FAILURE}"


def by_shell(command: str, event: str) -> str:
    return command + (_WAKE if event == "file-changed" else _SHOW_FAILURE)


def table(command: Callable[[str], Json]) -> Json:
    """The value of the `hooks` key. `command` gives an event's own keys."""
    hooks = {}
    for event, (host_event, matcher) in EVENTS.items():
        hook = {"type": "command", **command(event)}
        if event == "file-changed":
            hook |= WAKES
        group: Json = {"matcher": matcher} if matcher else {}
        hooks[host_event] = [group | {"hooks": [hook]}]
    return hooks


def registered(settings: Json) -> Iterator[Registered]:
    for host_event, matcher, hook in _our_hooks(settings):
        if event := _event(hook):
            yield Registered(host_event, matcher, event, tuple(_argv(hook)))


def is_portable(settings: Json) -> bool:
    return any(entry.argv[0] == PORTABLE_PROGRAM for entry in registered(settings))


def outdated_file(start: str, main: str) -> str:
    """The file in force that an earlier release wrote. It works, but `install` would add to it."""
    files = {
        (entry.event, entry.matcher): file
        for file, settings in settings_files.readable(start, main).items()
        for entry in registered(settings)
    }
    current = {event for event, matcher in files if matcher in ("", EVENTS[event][1])}
    earlier = {event for event, _ in files.keys() & EARLIER_MATCHERS}
    is_whole = current | earlier >= FORMAT_1.keys()
    return files["stop", ""] if is_whole and current != EVENTS.keys() else ""


def hears_dialog(start: str, main: str) -> bool:
    """True unless the settings in force are the first release's. The plugin's are in no file."""
    in_force = settings_files.readable(start, main).values()
    entries = [entry for settings in in_force for entry in registered(settings)]
    matchers = {entry.matcher for entry in entries if entry.event == "post-tool-use"}
    return matchers != {FORMAT_1["post-tool-use"]}


def with_ours(settings: Json, ours: Json, file: str) -> Json:
    if _has_just(settings, ours):
        return settings
    hooks = without_ours(settings).get("hooks", {})
    for host_event, groups in ours.items():
        if not isinstance(hooks, dict) or not isinstance(hooks.get(host_event, []), list):
            cause = f'{file}: "hooks" must be an object, and "{host_event}" in it a list.'
            raise HoldoverError(cause, "mend it; Holdover has not changed it")
        hooks[host_event] = [*hooks.get(host_event, []), *groups]
    return {**settings, "hooks": hooks}


def without_ours(settings: Json) -> Json:
    """A group, an event or `hooks` itself goes only if it held nothing but ours."""
    result = copy.deepcopy(settings)
    for host_event in {host_event for host_event, _, _ in _our_hooks(settings)}:
        groups = result["hooks"][host_event]
        for group in objects(result["hooks"], host_event):
            for hook in filter(_is_ours, objects(group, "hooks")):
                group["hooks"].remove(hook)
                if not group["hooks"]:
                    groups.remove(group)
        if not groups:
            del result["hooks"][host_event]
        if not result["hooks"]:
            del result["hooks"]
    return result


def _has_just(settings: Json, ours: Json) -> bool:
    """Whether our hooks there are these. The user may have added keys, such as a timeout."""
    present = list(_our_hooks(settings))
    wanted = list(_our_hooks({"hooks": ours}))

    def is_present(host_event: str, matcher: str, hook: Json) -> bool:
        return any(other == (host_event, matcher, other[2] | hook) for other in present)

    return len(present) == len(wanted) and all(is_present(*each) for each in wanted)


def _our_hooks(settings: Json) -> Iterator[tuple[str, str, Json]]:
    """Each with the host's name for its event, and its matcher."""
    hooks = settings.get("hooks")
    if not isinstance(hooks, dict):
        return
    for host_event in hooks:
        for group in objects(hooks, host_event):
            for hook in filter(_is_ours, objects(group, "hooks")):
                yield host_event, text(group, "matcher"), hook


def _is_ours(hook: Json) -> bool:
    match _argv(hook):
        case ["sh", "-c", script]:
            return script.startswith("told=") and _TOLD in script
        case _:
            return bool(_event(hook))


def _argv(hook: Json) -> list[str]:
    command = text(hook, "command")
    if isinstance(hook.get("args"), list):
        return [command, *map(str, hook["args"])]
    for ending in (_WAKE, _IGNORE_FAILURE, _SHOW_FAILURE.lstrip()):
        command = command.removesuffix(ending)
    try:
        return shlex.split(command)
    except ValueError:
        return []


def _event(hook: Json) -> str:
    """The event that a hook serves, if it has a form that we register or once did."""
    match _argv(hook):
        case [_, "-EP", "-c", launcher, "hook", event]:
            is_ours = "holdover.__main__" in launcher
        case [_, *flags, "-m", "holdover", "hook", event]:
            is_ours = all(flag.startswith("-") for flag in flags)
        case [program, "hook", event]:
            is_ours = os.path.basename(program) in ("holdover", "holdover.exe")
        case [_, "-EP", script]:
            event = os.path.basename(script).removesuffix(".py").replace("_", "-")
            is_ours = _is_in_a_clone(script)
        case _:
            return ""
    return event if is_ours and event in EVENTS else ""


def _is_in_a_clone(script: str) -> bool:
    clone = os.path.dirname(os.path.dirname(script))
    is_named_for_us = "holdover" in os.path.basename(clone).lower()
    return is_named_for_us or os.path.isdir(os.path.join(clone, "src", "holdover"))
