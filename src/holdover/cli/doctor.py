"""doctor: is Holdover set up, alive, and reading the right files?"""

import json
import os
import shlex
import shutil
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Literal

import click
import frontmatter
from frontmatter.default_handlers import YAMLHandler
from yaml import YAMLError

from holdover.cli import notify, output, settings_file
from holdover.cli.workspace import Workspace
from holdover.core import config as config_files
from holdover.core import dates, files, git, repository, store
from holdover.core import project as projects
from holdover.core.display import count, one_line
from holdover.core.project import Project, current_folder
from holdover.errors import HoldoverError
from holdover.host import client, memory, registration, settings, tools
from holdover.host.registration import PLUGIN, Registered
from holdover.host.scratch import scratch
from holdover.host.table import EVENTS
from holdover.ledger import locating
from holdover.questions.block import find_faults
from holdover.questions.registry import RegistryFile, memory_line_is_right

# Holdover is of no use without these events, or with a matcher that misses these tools.
_VITAL = {
    "session-start": ("",),
    "user-prompt-submit": ("",),
    "pre-tool-use": ("Edit", "Write", tools.BASH),
    "stop": ("",),
}
_A_WRITE: dict[str, object] = {"tool_name": "Bash", "tool_input": {"command": "touch x"}}
# event: a payload, and what a living hook then says while edits are held. The others say nothing.
_PROBES: dict[str, tuple[dict[str, object], str]] = {
    "session-start": ({"source": "resume"}, "holdover ask"),
    "user-prompt-submit": ({"prompt": "hold"}, "held"),
    "pre-tool-use": (_A_WRITE, "`touch x`"),
    "pre-skill-shell-command": (_A_WRITE, "`touch x`"),
    "post-tool-use": ({"tool_name": "Agent"}, ""),
    "subagent-start": ({"agent_id": "probe"}, ""),
    "stop": ({"last_assistant_message": "Done."}, ""),
    "stop-failure": ({"error": "server_error"}, ""),
    "pre-compact": ({}, "NOT APPROVED"),
    "cwd-changed": ({}, "watchPaths"),
}
# None of these can run another command, as `holdover *` could: `close --evidence` refuses one.
_SANDBOX_RULES = [
    f"holdover {name} *"
    for name in ("ask", "answer", "close --evidence", "ledger new", "ledger use")
]
_PLAN_RULES = ["Bash(holdover ask *)", "Bash(holdover questions)", "Bash(holdover ledger show)"]
_WIDE_RULES = {
    f"holdover{part}{end}"
    for part in ("", " ledger", " close", " ledger verify")
    for end in (" *", ":*", "*")
}


@dataclass(frozen=True)
class Finding:
    level: Literal["ok", "note", "PROBLEM"]
    topic: str
    text: str
    cure: str = ""


def problem(topic: str, text: str, cure: str) -> Finding:
    return Finding("PROBLEM", topic, text, cure)


@click.command()
@output.json_option
def doctor(as_json: bool) -> None:
    """Check the set-up, and give the cure for each problem.

    It runs each registered hook on scratch state, and exits 1 if there is a problem.
    """
    workspace = Workspace()
    # In a terminal, judge this very folder, as Claude Code would if it were started here.
    start = workspace.project.start if workspace.session.root else current_folder()
    findings = _examine(projects.find(start))
    if as_json:
        output.say_json([asdict(finding) for finding in findings])
    else:
        _print(findings)
    if any(finding.cure for finding in findings):
        sys.exit(1)


def _examine(project: Project) -> list[Finding]:
    checks: dict[str, Callable[[Project], Iterator[Finding]]] = {
        "settings": _settings,
        "hooks": _hooks,
        "config": _config,
        "state": _state,
        "git": _git,
        "memory": _memory,
        "registry": _registry,
        "ledgers": _ledgers,
        "notify": _notify,
        "rules": _rules,
    }
    findings: list[Finding] = []
    for topic, check in checks.items():
        try:
            findings += check(project)
        except HoldoverError as error:
            findings.append(problem(topic, error.cause, error.hint))
        except OSError as error:
            cure = "see that the disk has room and the path is yours"
            findings.append(problem(topic, f"not checked: {error}", cure))
    return findings


def _print(findings: list[Finding]) -> None:
    for finding in findings:
        line = f"{finding.level:<8}{finding.topic:<10} {finding.text}"
        if finding.cure:
            output.say(line, "red")
            output.say(f"{'cure:':>18} {finding.cure}")
        else:
            output.say(line)
    problems = [finding for finding in findings if finding.cure]
    verdict = count(len(problems), "problem") if problems else "No problems"
    output.say(f"\n{verdict}.", bold=True)


# The hooks


def _settings(project: Project) -> Iterator[Finding]:
    for file in settings.in_force(project.start, project.main):
        try:
            settings.load(file)
        except HoldoverError as error:
            yield problem("settings", error.cause, error.hint)
    if settings.merged(project.start, project.main).get("disableAllHooks") is True:
        text = "disableAllHooks is true, so no hook runs"
        yield problem("settings", text, "remove that key from your settings")


def _hooks(project: Project) -> Iterator[Finding]:
    in_files = registration.in_force(project.start, project.main)
    found = [*in_files.items(), *((entry, PLUGIN) for entry in _plugin_entries(project))]
    if not found:
        is_at_root = project.start == project.root == project.main
        cure = "holdover install" if is_at_root else settings_file.install_for_subfolders(project)
        text = f"Claude Code started in {project.start} runs none of Holdover's hooks"
        yield problem("hooks", text, cure)
        return
    places = " and ".join(dict.fromkeys(file for _, file in found))
    yield Finding("ok", "registered", places)
    entries = [entry for entry, _ in found]
    if max(Counter(entry.event for entry in entries).values()) > 1:
        cure = "keep one: holdover uninstall [--local | --user], or disable the plugin"
        yield problem("hooks", f"registered twice, so they run twice: {places}", cure)
    _, strongest = found[-1]
    yield from _differences(entries, _reinstall(strongest))
    events_by_result: dict[Finding, list[str]] = {}
    for entry, file in found:
        events_by_result.setdefault(_try(entry, file, project), []).append(entry.event)
    for result, events in events_by_result.items():
        yield Finding(result.level, "hooks", f"{_named(events)}: {result.text}", result.cure)
    yield _last_fired(project)


def _plugin_entries(project: Project) -> list[Registered]:
    """Its hooks run our launcher with the Python in its data folder, under --plugin-dir too."""
    environments = [venv for data in registration.plugin_folders() for venv in data.glob("venv")]
    is_running_us = any(folder.samefile(sys.prefix) for folder in environments)
    if not (is_running_us or registration.has_plugin(project.start, project.main)):
        return []
    python = "the plugin's Python"
    if environments:
        python = str(environments[0] / ("Scripts" if os.name == "nt" else "bin") / "python")
    return list(registration.registered({"hooks": registration.by_interpreter(python)}))


def _differences(entries: list[Registered], install: str) -> Iterator[Finding]:
    lacking = registration.lacking(entries)
    if not lacking:
        return
    present = {entry.event for entry in entries}
    parts = {
        "not registered": [event for event in lacking if event not in present],
        "with an old matcher": [event for event in lacking if event in present],
    }
    details = "; ".join(f"{how}: {_named(events)}" for how, events in parts.items() if events)
    does_its_job = all(
        any(entry.event == event and entry.hears(tool) for entry in entries)
        for event, needed in _VITAL.items()
        for tool in needed
    )
    if does_its_job:
        yield Finding("note", "hooks", f"they differ from today's: run `{install}` ({details})")
    else:
        yield problem("hooks", f"they differ from today's ({details})", install)


def _try(entry: Registered, file: str, project: Project) -> Finding:
    name = entry.argv[0]
    program = shutil.which(name)
    if not program and name == registration.PORTABLE_PROGRAM:
        text = f"idle, since `holdover`, named in {file}, is not on the PATH"
        return problem("hooks", text, "put its folder on the PATH that Claude Code starts with")
    if not program:
        return problem("hooks", f"dead: {name}, named in {file}, is not there", _reinstall(file))
    is_users_own = file in (settings.path("user", ""), PLUGIN)
    if not is_users_own and not registration.is_safe_to_try(entry, project.root):
        text = f"not run, since {file} names a program that this project may have brought"
        return Finding("note", "hooks", text)
    if failure := _failure([program, *entry.argv[1:]], entry.event):
        return problem("hooks", f"dead: {failure}", _reinstall(file))
    return Finding("ok", "hooks", "working")


def _failure(argv: list[str], event: str) -> str:
    sent, expected = _PROBES.get(event, ({}, ""))
    with scratch() as stage:
        files.write_private(str(Path(stage.project, config_files.WORKSPACE_FLAG)), b"")
        try:
            done = stage.hook(argv, **sent)
            if event != "pre-compact":  # which prints plain text
                json.loads(done.stdout or "{}")
        except (OSError, ValueError, subprocess.TimeoutExpired) as error:
            return one_line(str(error), 200)
    if done.returncode:
        _, _, last_line = done.stderr.strip().rpartition("\n")
        return f"exit {done.returncode}: {one_line(last_line, 200)}"
    is_right = expected in done.stdout if expected else not done.stdout
    return "" if is_right else f"it answered {one_line(done.stdout, 200) or 'nothing'}"


def _last_fired(project: Project) -> Finding:
    fired = store.seen(project.root, "hook")
    events_by_time: dict[str, list[str]] = {}
    for event in filter(fired.get, EVENTS):
        events_by_time.setdefault(fired[event], []).append(event)
    times = sorted(events_by_time, reverse=True)
    text = "; ".join(f"{when} {_named(events_by_time[when])}" for when in times)
    return Finding("ok", "last fired", text or "never here yet")


def _named(events: list[str]) -> str:
    if set(events) == EVENTS.keys():
        return f"all {len(EVENTS)}"
    return ", ".join(name for event, (name, _) in EVENTS.items() if event in events)


def _reinstall(file: str) -> str:
    """In the same file, since another would register them twice."""
    if file == PLUGIN:
        return "start a new session, which sets the plugin up"
    return f"holdover install{settings.install_flag(file)}"


# The project


def _config(project: Project) -> Iterator[Finding]:
    for text in project.settings.problems:
        yield problem("config", text, "mend or remove that key")
    if not project.settings.problems:
        yield Finding("ok", "config", f"gate.mode is {project.config.gate.mode}")
    if client.switch() == "off":
        yield problem("config", "HOLDOVER=off makes every hook inert", "unset HOLDOVER")


def _state(project: Project) -> Iterator[Finding]:
    store.note_seen(store.MACHINE, "doctor", "", str(time.time()))
    trouble = store.trouble()
    if trouble and client.inside_claude() and _has_sandbox(project):
        yield Finding("note", "state", "read-only in the Bash sandbox; the hooks run outside it")
    elif trouble:
        raise trouble
    yield Finding("ok", "scratchpad", project.open_scratchpad())


def _git(project: Project) -> Iterator[Finding]:
    trees = dict.fromkeys([git.top(project.start), git.top(project.main)])
    for tree in filter(None, trees):
        try:
            git.run(tree, "rev-parse", "--git-dir")
        except git.GitError as error:
            yield _git_problem(tree, str(error))


def _git_problem(tree: str, complaint: str) -> Finding:
    if "safe.directory" in complaint:  # the one part of git's message that is never translated
        text = (
            f"git refuses {tree} as another user's, so no claim gets a fingerprint, "
            "and no hook loads in a worktree"
        )
        command = f"git config --global --add safe.directory {shlex.quote(tree)}"
        return problem("git", text, f"make the folder yours, or if you trust it: {command}")
    text = f"git fails in {tree}, so no claim gets a fingerprint: {complaint.splitlines()[0]}"
    return problem("git", text, "see that `git status` works there")


def _memory(project: Project) -> Iterator[Finding]:
    yield Finding("ok", "memory", project.memory)
    sharing = {each.main for each in projects.places() if each.memory == project.memory}
    sharing.update(_siblings_with_same_memory(project))
    cure = (
        "rename one folder, or give one its own autoMemoryDirectory in .claude/settings.local.json"
    )
    for other in sorted(sharing - {project.main}):
        if Path(other).is_dir():
            text = f"slug collision: {other} shares this folder (their questions are kept apart)"
            yield problem("memory", text, cure)


def _siblings_with_same_memory(project: Project) -> list[str]:
    """Claude Code gives my-app and my_app the same memory folder."""
    main = Path(project.main)
    if project.memory != memory.folder(project.main) or not os.access(main.parent, os.R_OK):
        return []
    siblings = [str(path) for path in main.parent.iterdir() if len(path.name) == len(main.name)]
    alike = [path for path in siblings if memory.folder(path) == project.memory]
    return [path for path in alike if projects.find(path).memory == project.memory]


# Questions, ledgers and the phone


def _registry(project: Project) -> Iterator[Finding]:
    repository.identify(project)
    registry = RegistryFile(project).load()
    faults = find_faults(registry, project, "en", in_brief=False)
    for fault in faults:
        yield problem("registry", fault.text, fault.cure)
    if not Path(registry.path).exists():
        if not faults:
            yield Finding("ok", "registry", "none yet; the first question creates it")
        return
    yield Finding("ok", "registry", f"{len(registry.waiting)} open")
    if flaw := _frontmatter_fault(files.read_text(registry.path)):
        text = f"{flaw}; Claude Code's memory files have name and description there"
        yield Finding("note", "registry", text)
    for entry in registry.open:
        name = f"{entry.id} (line {entry.start + 1})"
        if entry.missing:
            cure = f'holdover ask --id {entry.id} "…" --expect "…" --done-when "…"'
            yield problem("registry", f"{name} lacks {', '.join(entry.missing)}", cure)
        if len(dates.readings(entry["asked"])) > 1:
            text = f"{name} has an ambiguous date, {entry['asked']}"
            yield problem("registry", text, "write it as YYYY-MM-DD")
    if not memory_line_is_right(registry):
        text = "the registry's line is missing, repeated, out of date or too far down"
        yield problem("MEMORY.md", text, "start a session, which restores it")


def _frontmatter_fault(text: str) -> str:
    incomplete = "its frontmatter is missing or incomplete"
    if not YAMLHandler().detect(text):
        return incomplete
    try:
        metadata, _ = frontmatter.parse(text)
    except (YAMLError, ValueError):
        return "its frontmatter is not valid YAML"
    return "" if metadata.keys() >= {"name", "description"} else incomplete


def _ledgers(project: Project) -> Iterator[Finding]:
    ledgers, errors = locating.find_ledgers(project, unfinished_only=True)
    for error in errors:
        yield problem("ledger", error.cause, error.hint)
    for ledger in ledgers:
        if ledger.conflict:
            text = f"{ledger.path} has a merge conflict at line {ledger.conflict}"
            yield problem("ledger", text, "holdover repair")


def _notify(project: Project) -> Iterator[Finding]:
    for check in notify.last_known():
        if check.cure:
            yield problem("notify", f"{check.name}: {check.text}", check.cure)
        else:
            yield Finding("ok", "notify", check.name)


# The rules of the sandbox and of plan mode


def _rules(project: Project) -> Iterator[Finding]:
    values = partial(settings.collected, project.start, project.main)
    allowed = values("permissions", "allow")
    excluded = values("sandbox", "excludedCommands")
    for key, rules, narrow in (
        ("permissions.allow", allowed, _PLAN_RULES),
        ("sandbox.excludedCommands", excluded, _SANDBOX_RULES),
    ):
        for rule in map(str, rules):
            if rule.removeprefix("Bash(").removesuffix(")") in _WIDE_RULES:
                text = f'"{rule}" lets any command through, after --'
                yield problem("rules", text, f"replace it in {key} with {_listed(narrow)}")
    missing = [rule for rule in _SANDBOX_RULES if rule not in excluded]
    if missing and _has_sandbox(project):
        cure = f"add to sandbox.excludedCommands: {_listed(missing)}"
        yield problem("sandbox", "the Bash sandbox makes the memory folder read-only", cure)
    missing = [rule for rule in _PLAN_RULES if rule not in allowed]
    if missing and values("permissions", "defaultMode")[:1] == ["plan"]:
        text = f"to file questions in plan mode, add to permissions.allow: {_listed(missing)}"
        yield Finding("note", "plan mode", text)


def _has_sandbox(project: Project) -> bool:
    return settings.collected(project.start, project.main, "sandbox", "enabled")[:1] == [True]


def _listed(rules: list[str]) -> str:
    return ", ".join(f'"{rule}"' for rule in rules)
