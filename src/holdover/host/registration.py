"""Our entries in a settings file: making them, knowing them again, and taking them out."""

import copy
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from holdover.errors import HoldoverError
from holdover.host import client, payload, tools
from holdover.host import settings as settings_files
from holdover.host.payload import objects, text
from holdover.host.table import EVENTS, WAKE_BY_SHELL, WAKES

Json = dict[str, Any]

# `-c` saves a quarter of a frequent hook's time over `-m`, and can speak when the package is gone.
LAUNCHER = (
    "try: from holdover.__main__ import main\n"
    "except ImportError: raise SystemExit("
    "'Holdover is gone: install it again, or delete its hooks from settings')\n"
    "main()"
)
PORTABLE_PROGRAM = "holdover"
PLUGIN = "the plugin"  # stands where the name of a settings file would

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
    event: str
    matcher: str
    argv: tuple[str, ...]

    def hears(self, tool: str) -> bool:
        try:
            return self.matcher in ("", "*") or bool(re.search(self.matcher, tool))
        except re.error:
            return False


# Making entries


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


# What is registered


def registered(settings: Json) -> Iterator[Registered]:
    """An entry under another event than its own serves neither."""
    for host_event, matcher, hook in _our_hooks(settings):
        event = _event(hook)
        if event and EVENTS[event][0] == host_event:
            yield Registered(event, matcher, tuple(_argv(hook)))


def has_ours(settings: Json) -> bool:
    return any(_our_hooks(settings))


def is_portable(settings: Json) -> bool:
    return any(entry.argv[0] == PORTABLE_PROGRAM for entry in registered(settings))


def in_force(start: str, main: str) -> dict[Registered, str]:
    """Each entry of the settings files, with the strongest that has it. Identical ones run once."""
    return {
        entry: file
        for file, settings in reversed(settings_files.readable(start, main).items())
        for entry in registered(settings)
    }


def lacking(entries: Iterable[Registered]) -> list[str]:
    """The events for which these entries differ from what `install` would write."""
    current = {each.event for each in entries if each.matcher in ("", "*", EVENTS[each.event][1])}
    return [event for event in EVENTS if event not in current]


def outdated_file(start: str, main: str) -> str:
    """The file in force to which `install` would add, if there is one."""
    entries = in_force(start, main)
    return next(reversed(entries.values()), "") if lacking(entries) else ""


def hears_dialog(start: str, main: str) -> bool:
    """With no entry in any file, the hooks are the plugin's or a run's, and those do."""
    entries = in_force(start, main)
    after_tools = [entry for entry in entries if entry.event == "post-tool-use"]
    return not entries or any(entry.hears(tools.DIALOG) for entry in after_tools)


def has_plugin(start: str, main: str) -> bool:
    """Claude Code installs an enabled plugin by itself, but only from a marketplace that it has."""
    enabled: Json = {}
    for settings in settings_files.readable(start, main).values():
        enabled = payload.table(settings, "enabledPlugins") | enabled
    known = os.path.join(client.config_dir(), "plugins", "known_marketplaces.json")
    return any(enabled.get(f"holdover@{name}") for name in settings_files.load(known))


def plugin_folders() -> list[Path]:
    """Where hooks/plugin.sh sets itself up."""
    return sorted(Path(client.config_dir(), "plugins", "data").glob("holdover-*"))


def is_safe_to_try(entry: Registered, project: str) -> bool:
    """A cloned repository's settings must not make us run code of its choosing."""
    program = shutil.which(entry.argv[0]) or ""
    scripts = [word for word in entry.argv[1:] if word.endswith(".py")]
    ours = {LAUNCHER, "-EP", "-I", "-c", "-m", "holdover", "hook", entry.event, *scripts}
    is_named_well = os.path.basename(program).startswith(("python", "holdover"))
    if not is_named_well or not ours.issuperset(entry.argv[1:]):
        return False
    is_beside_us = os.path.dirname(os.path.abspath(program)) == os.path.dirname(sys.executable)
    foreign = scripts if is_beside_us else [*scripts, program]
    return not any(Path(path).parent.resolve().is_relative_to(project) for path in foreign)


def for_one_run(start: str, main: str) -> Json:
    """The `hooks` to give `claude --settings` in that folder: those that would not run anyway.

    The run must get this process's PATH, on which portable hooks depend.
    """
    set_ups = [folder for folder in plugin_folders() if (folder / "setup.log").exists()]
    has_failed = set_ups and not any((folder / "ready").exists() for folder in set_ups)
    if has_plugin(start, main) and not has_failed:
        return {}
    served = {entry.event for entry in in_force(start, main) if _starts(entry, start, main)}
    hooks = by_interpreter(sys.executable)
    return {name: hooks[name] for event, (name, _) in EVENTS.items() if event not in served}


def _starts(entry: Registered, start: str, main: str) -> bool:
    """Switched off, a hook only shows that Holdover is still where the entry says."""
    if not (is_safe_to_try(entry, start) and is_safe_to_try(entry, main)):
        return bool(shutil.which(entry.argv[0]))
    env = os.environ | {"HOLDOVER": "off"}
    try:
        done = subprocess.run(entry.argv, input=b"", env=env, capture_output=True, timeout=30)
    except (OSError, subprocess.TimeoutExpired):
        return False
    return done.returncode == 0


# Changing a settings file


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
