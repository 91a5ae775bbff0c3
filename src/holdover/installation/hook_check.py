"""doctor's check of the hooks: where they are registered, and whether they really run."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from holdover.core import config, files, store
from holdover.core.display import one_line
from holdover.core.project import Project
from holdover.errors import HoldoverError
from holdover.host import client, payload, registration, settings
from holdover.host.registration import Registered
from holdover.host.table import EARLIER_MATCHERS, EVENTS, FORMAT_1
from holdover.installation import scopes
from holdover.installation.findings import Finding, problem
from holdover.installation.scratch import Scratch, scratch

_PLUGIN = "the plugin"  # stands where the name of a settings file would
_OUR_ARGUMENTS = (registration.LAUNCHER, "-EP", "-I", "-c", "-m", "holdover", "hook")
# event: a payload, and what a living hook then says. The workspace flag is up throughout.
_PROBES: dict[str, tuple[dict[str, object], str]] = {
    "session-start": ({"source": "resume"}, "holdover ask"),
    "user-prompt-submit": ({"prompt": "hold"}, "held"),
    "pre-tool-use": ({"tool_name": "Bash", "tool_input": {"command": "touch x"}}, "`touch x`"),
    "post-tool-use": ({"tool_name": "Agent"}, ""),
    "subagent-start": ({"agent_id": "probe"}, ""),
    "stop": ({"last_assistant_message": "Done."}, ""),
    "stop-failure": ({"error": "server_error"}, ""),
    "pre-compact": ({}, "NOT APPROVED"),
    "pre-skill-shell-command": (
        {"tool_name": "Bash", "tool_input": {"command": "touch x"}},
        "`touch x`",
    ),
    "session-end": ({}, ""),
    "file-changed": ({}, ""),
    "cwd-changed": ({}, "watchPaths"),
}
# What settings from earlier releases do without
_ADDS = {
    "pre-tool-use": "so that the gate holds more of the tools that write",
    "pre-skill-shell-command": "so that the gate holds a skill's inline commands",
    "file-changed": "so that an answer wakes an idle session",
    "cwd-changed": "so that an answer still wakes the session after the agent has changed folder",
    "session-end": "so that a session that has ended leaves `status` at once",
    "stop-failure": "so that `digest` shows an API error of a session with no transcript",
    "post-tool-use": "so that a pick in Claude Code's dialog can approve or answer",
    "pre-compact": "so that a summary keeps a proposal marked as unapproved",
}


def check_hooks(here: Project) -> Iterator[Finding]:
    found: dict[Registered, str] = {}  # the host runs identical entries once
    for file in settings.in_force(here.start, here.main):
        try:
            entries = list(registration.registered(settings.load(file)))
        except HoldoverError as error:
            yield problem("settings", error.cause, error.hint)
            continue
        found = dict.fromkeys(entries, file) | found
    found |= dict.fromkeys(_plugin_entries(here), _PLUGIN)
    if settings.merged(here.start, here.main).get("disableAllHooks") is True:
        text = "disableAllHooks is true, so no hook runs"
        yield problem("settings", text, "remove that key from your settings")
    if not found:
        text = f"Claude Code started in {here.start} runs none of Holdover's hooks"
        yield problem("hooks", text, _install_command(here))
        return
    yield Finding("ok", "registered", ", ".join(dict.fromkeys(found.values())))
    install = _cure(next(iter(found.values())))  # another scope would register them twice
    findings: list[Finding] = []
    for event in EVENTS:
        files_by_entry = {entry: file for entry, file in found.items() if entry.event == event}
        findings += _check_event(event, files_by_entry, install, here)
    yield from dict.fromkeys(findings)  # a double registration is told once


def _install_command(here: Project) -> str:
    """Claude Code reads .claude/settings.json only in the folder where it starts."""
    if here.start == here.root == here.main:
        return "holdover install"
    return f"holdover install --{scopes.reaching_subfolders(here)}"


def _check_event(
    event: str, found: dict[Registered, str], install: str, here: Project
) -> Iterator[Finding]:
    host_event, _ = EVENTS[event]
    if not found and event not in FORMAT_1:
        text = f"not registered; `{install}` adds it, {_ADDS[event]}"
        yield Finding("note", host_event, text)
    elif not found:
        yield problem(host_event, "not registered", install)
    elif len(found) > 1:
        yield problem(
            "hooks",
            f"registered twice, so they run twice: {' and '.join(found.values())}",
            "keep one: holdover uninstall [--local | --user], or disable the plugin",
        )
    for entry, file in found.items():
        yield _try(entry, file, here)


def _try(entry: Registered, file: str, here: Project) -> Finding:
    host_event, matcher = EVENTS[entry.event]
    cure = _cure(file)
    last = _last_fired(here, entry.event)
    is_current = entry.matcher in (matcher, "", "*")
    is_known = is_current or (entry.event, entry.matcher) in EARLIER_MATCHERS
    if entry.host_event != host_event or not is_known:
        return problem(host_event, f"in {file} it has the wrong event or matcher; {last}", cure)
    program = shutil.which(entry.argv[0])
    if not program and entry.argv[0] == registration.PORTABLE_PROGRAM:
        text = f"does nothing: `holdover`, named in {file}, is not on the PATH; {last}"
        return problem(host_event, text, "put its folder on the PATH that Claude Code starts with")
    if not program:
        text = f"dead: {entry.argv[0]}, named in {file}, is not there; {last}"
        return problem(host_event, text, cure)
    if file not in (settings.path("user", ""), _PLUGIN) and not _is_trusted(program, entry, here):
        text = f"not run, since {file} names a program that this project may have brought; {last}"
        return Finding("note", host_event, text)
    with scratch() as stage:
        failure = _failure(stage, [program, *entry.argv[1:]], entry.event)
    if failure:
        return problem(host_event, f"dead: {failure}; {last}", cure)
    if not is_current:
        text = f"runs, with an old matcher; `{cure}` widens it, {_ADDS[entry.event]}; {last}"
        return Finding("note", host_event, text)
    return Finding("ok", host_event, f"runs; {last}")


def _cure(file: str) -> str:
    if file == _PLUGIN:
        return "start a new session, which sets the plugin up"
    return f"holdover install{settings.install_flag(file)}"


def _last_fired(here: Project, event: str) -> str:
    fired = store.seen(here.root, "hook").get(event)
    return f"last fired {fired}" if fired else "never fired here yet"


def _is_trusted(program: str, entry: Registered, here: Project) -> bool:
    """A cloned repository's settings must not make `doctor` run code of its choosing."""
    scripts = [word for word in entry.argv[1:] if word.endswith(".py")]
    if not os.path.basename(program).startswith(("python", "holdover")):
        return False
    if not {*_OUR_ARGUMENTS, entry.event, *scripts}.issuperset(entry.argv[1:]):
        return False
    is_ours = os.path.dirname(os.path.abspath(program)) == os.path.dirname(sys.executable)
    foreign = scripts if is_ours else [*scripts, program]
    folders = [os.path.realpath(os.path.dirname(path)) for path in foreign]
    return not any(files.is_inside(folder, here.root) for folder in folders)


def _failure(stage: Scratch, argv: list[str], event: str) -> str:
    sent, expected = _PROBES[event]
    files.write_private(str(Path(stage.project, config.WORKSPACE_FLAG)), b"")
    try:
        done = stage.hook(argv, **sent)
        if done.returncode:
            _, _, last_line = done.stderr.strip().rpartition("\n")
            return f"exit {done.returncode}: {one_line(last_line, 200)}"
        if event != "pre-compact":  # which prints plain text
            json.loads(done.stdout or "{}")
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        return one_line(str(error), 200)
    is_right = expected in done.stdout if expected else not done.stdout
    return "" if is_right else f"it answered {one_line(done.stdout, 200) or 'nothing'}"


def _plugin_entries(here: Project) -> list[Registered]:
    """The plugin's hooks run this same launcher, with the interpreter in its data folder."""
    environments = sorted(Path(client.config_dir(), "plugins", "data").glob("holdover-*/venv"))
    is_running_us = any(folder.samefile(sys.prefix) for folder in environments)
    if not (is_running_us or _is_plugin_enabled(here)):
        return []
    python = "the plugin's Python"
    if environments:
        python = str(environments[0] / ("Scripts" if os.name == "nt" else "bin") / "python")
    return list(registration.registered({"hooks": registration.by_interpreter(python)}))


def _is_plugin_enabled(here: Project) -> bool:
    plugins = payload.table(settings.merged(here.start, here.main), "enabledPlugins")
    return any(is_on for name, is_on in plugins.items() if name.startswith("holdover@"))
