"""doctor: is Holdover set up, alive, and reading the right files?"""

import os
import shlex
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import asdict
from pathlib import Path

import click
import frontmatter
from frontmatter.default_handlers import YAMLHandler
from yaml import YAMLError

from holdover.cli import output
from holdover.cli.workspace import Workspace
from holdover.core import config as config_files
from holdover.core import dates, files, git, repository, store
from holdover.core import project as projects
from holdover.core.display import count
from holdover.core.project import Project, current_folder
from holdover.core.session import Session
from holdover.errors import HoldoverError
from holdover.host import client, memory, settings
from holdover.installation.findings import Finding, problem
from holdover.installation.hook_check import check_hooks
from holdover.ledger import locating
from holdover.ledger.state import LedgerState
from holdover.questions import memory_line
from holdover.questions.entry import Entry
from holdover.questions.faults import find_faults
from holdover.questions.registry import Registry
from holdover.questions.registry_file import RegistryFile
from holdover.signals import health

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
        "hooks": check_hooks,
        "config": _config,
        "state": _state,
        "git": _git,
        "memory": _memory,
        "registry": _registry,
        "ledgers": _ledgers,
        "notify": _notify,
        "rules": _wide_rules,
        "sandbox": _sandbox,
        "plan mode": _plan_mode,
    }
    findings: list[Finding] = []
    for topic, check in checks.items():
        try:
            findings += check(project)
        except HoldoverError as error:
            findings.append(problem(topic, error.cause, error.hint))
    return findings


def _print(findings: list[Finding]) -> None:
    for finding in findings:
        line = f"{finding.level:<8}{finding.topic:<21} {finding.text}"
        if finding.cure:
            output.say(line, "red")
            output.say(f"{'cure:':>29} {finding.cure}")
        else:
            output.say(line)
    problems = [finding for finding in findings if finding.cure]
    verdict = count(len(problems), "problem") if problems else "No problems"
    output.say(f"\n{verdict}.", bold=True)


def _config(project: Project) -> Iterator[Finding]:
    for text in project.settings.problems:
        yield problem("config", text, "mend or remove that key")
    if not project.settings.problems:
        yield Finding("ok", "config", f"gate.mode is {project.config.gate.mode}")
    if client.switch() == "off":
        yield problem("config", "HOLDOVER=off makes every hook inert", "unset HOLDOVER")


def _state(project: Project) -> Iterator[Finding]:
    store.note_seen(store.MACHINE, "doctor", "", str(time.time()))
    if trouble := store.trouble():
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


def _registry(project: Project) -> Iterator[Finding]:
    repository.identify(project)
    registry = RegistryFile(project).load()
    faults = find_faults(registry, project, "en", in_brief=False)
    for fault in faults:
        yield problem("registry", fault.text, fault.cure)
    if Path(registry.path).exists():
        yield from _registry_file(registry)
    elif not faults:
        text = "none yet; the first question creates it, and its MEMORY.md line"
        yield Finding("ok", "registry", text)


def _registry_file(registry: Registry) -> Iterator[Finding]:
    yield Finding("ok", "registry", f"{len(registry.waiting)} open")
    if fault := _frontmatter_fault(files.read_text(registry.path)):
        text = f"{fault}; Claude Code's memory files have name and description there"
        yield Finding("note", "registry", text)
    for entry in registry.open:
        yield from _entry(entry)
    if memory_line.is_right(registry):
        yield Finding("ok", "MEMORY.md", "one line for the registry, in the part that is loaded")
    else:
        text = "the registry's line is missing, repeated, out of date or too far down"
        yield problem("MEMORY.md", text, "start a session, which restores it")


def _entry(entry: Entry) -> Iterator[Finding]:
    name = f"{entry.id} (line {entry.start + 1})"
    if entry.missing:
        cure = f'holdover ask --id {entry.id} "…" --expect "…" --done-when "…"'
        yield problem("registry", f"{name} lacks {', '.join(entry.missing)}", cure)
    if len(dates.readings(entry["asked"])) > 1:
        text = f"{name} has an ambiguous date, {entry['asked']}"
        yield problem("registry", text, "write it as YYYY-MM-DD")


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
    ledgers, errors = locating.find_ledgers(LedgerState(Session(""), project), unfinished_only=True)
    for error in errors:
        yield problem("ledger", error.cause, error.hint)
    for ledger in ledgers:
        if ledger.conflict:
            text = f"{ledger.path} has a merge conflict at line {ledger.conflict}"
            yield problem("ledger", text, "holdover repair")


def _notify(project: Project) -> Iterator[Finding]:
    for check in health.last_known(config_files.notify()):
        if check.cure:
            yield problem("notify", f"{check.name}: {check.text}", check.cure)
        else:
            yield Finding("ok", "notify", check.name)


def _wide_rules(project: Project) -> Iterator[Finding]:
    narrow_rules = {
        ("permissions", "allow"): _PLAN_RULES,
        ("sandbox", "excludedCommands"): _SANDBOX_RULES,
    }
    for (table, key), narrow in narrow_rules.items():
        for rule in map(str, _setting(project, table, key)):
            if rule.removeprefix("Bash(").removesuffix(")") in _WIDE_RULES:
                text = f'"{rule}" lets any command through, after --'
                yield problem("rules", text, f"replace it in {table}.{key} with {_listed(narrow)}")


def _sandbox(project: Project) -> Iterator[Finding]:
    excluded = _setting(project, "sandbox", "excludedCommands")
    missing = [rule for rule in _SANDBOX_RULES if rule not in excluded]
    if missing and _setting(project, "sandbox", "enabled")[:1] == [True]:
        cure = f"add to sandbox.excludedCommands: {_listed(missing)}"
        yield problem("sandbox", "the Bash sandbox makes the memory folder read-only", cure)


def _plan_mode(project: Project) -> Iterator[Finding]:
    allowed = _setting(project, "permissions", "allow")
    missing = [rule for rule in _PLAN_RULES if rule not in allowed]
    if missing and _setting(project, "permissions", "defaultMode")[:1] == ["plan"]:
        text = f"to file questions in plan mode, add to permissions.allow: {_listed(missing)}"
        yield Finding("note", "plan mode", text)


def _setting(project: Project, table: str, key: str) -> list[object]:
    return settings.collected(project.start, project.main, table, key)


def _listed(rules: list[str]) -> str:
    return ", ".join(f'"{rule}"' for rule in rules)
