"""doctor: is Holdover set up, alive, and reading the right files?"""

import os
import sys
from collections.abc import Iterator
from dataclasses import asdict

import click
import frontmatter
from frontmatter.default_handlers import YAMLHandler
from yaml import YAMLError

from holdover.cli import output
from holdover.cli.doctor_hooks import Finding, check_hooks, problem
from holdover.cli.notify import INSTALL_APPRISE
from holdover.cli.place import Place, cwd
from holdover.core import discovery, project, repository
from holdover.core.project import Project
from holdover.core.session import Session
from holdover.core.store import state_dir
from holdover.host import client, memory, settings
from holdover.ledger import shelf
from holdover.ledger.state import LedgerState
from holdover.questions import memory_line, notify
from holdover.questions.faults import find_faults
from holdover.questions.state import RegistryState
from holdover.questions.store import RegistryFile
from holdover.text import dates, files
from holdover.text.display import count
from holdover.text.errors import HoldoverError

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
    place = (
        Place()
    )  # in a terminal, judge this very folder, as Claude Code would if it were started here
    here = discovery.find(place.project.start if place.session.root else cwd())
    findings: list[Finding] = []
    for check in (check_hooks, _config, _state, _memory, _registry, _ledgers, _notify, _rules):
        try:
            findings += check(here)
        except HoldoverError as error:
            findings.append(problem(check.__name__.lstrip("_"), error.cause, error.hint))
    problems = [finding for finding in findings if finding.cure]
    if as_json:
        output.say_json([asdict(finding) for finding in findings])
    else:
        for finding in findings:
            output.say(
                f"{finding.level:<8}{finding.topic:<21} {finding.text}",
                "red" if finding.cure else None,
            )
            if finding.cure:
                output.say(f"{'':<8}{'cure:':>21} {finding.cure}")
        output.say(
            f"\n{count(len(problems), 'problem')}." if problems else "\nNo problems.", bold=True
        )
    sys.exit(1 if problems else 0)


def _config(here: Project) -> Iterator[Finding]:
    yield from (problem("config", text, "mend or remove that key") for text in here.problems)
    if not here.problems:
        yield Finding("ok", "config", f"gate.mode is {here.config.gate.mode}")
    if client.switch() == "off":
        yield problem("config", "HOLDOVER=off makes every hook inert", "unset HOLDOVER")


def _state(here: Project) -> Iterator[Finding]:
    probe = os.path.join(state_dir(), "sessions", f"doctor-{os.getpid()}")
    files.write_private(probe, b"")
    files.remove(probe)
    yield Finding("ok", "scratchpad", here.open_scratchpad())


def _memory(here: Project) -> Iterator[Finding]:
    yield Finding("ok", "memory", here.memory)
    sharing = {main for folder, main in project.remembered() if folder == here.memory}
    parent = os.path.dirname(here.main)
    if here.memory == memory.folder(here.main) and os.access(parent, os.R_OK):
        siblings = (
            os.path.join(parent, name)
            for name in os.listdir(parent)
            if len(name) == len(os.path.basename(here.main))
        )
        sharing |= {
            path
            for path in siblings
            if memory.folder(path) == here.memory and discovery.find(path).memory == here.memory
        }
    for other in sorted(path for path in sharing - {here.main} if os.path.isdir(path)):
        cure = "rename one folder, or give one its own autoMemoryDirectory in .claude/settings.local.json"
        yield problem(
            "memory",
            f"slug collision: {other} shares this folder (their questions are kept apart)",
            cure,
        )


def _registry(here: Project) -> Iterator[Finding]:
    file = RegistryFile(here)
    repository.identify(here)
    registry = file.load()
    found = find_faults(registry, here, "en", in_brief=False)
    yield from (problem("registry", fault.text, fault.cure) for fault in found)
    if not os.path.exists(registry.path):
        if found:
            return
        yield Finding(
            "ok", "registry", "none yet; the first question creates it, and its MEMORY.md line"
        )
        return
    yield Finding("ok", "registry", f"{len(registry.waiting)} open")
    if fault := _frontmatter_fault(files.read_text(registry.path)):
        yield Finding(
            "note",
            "registry",
            f"{fault}; Claude Code's memory files have name and description there",
        )
    for entry in registry.open:
        if entry.missing:
            cure = f'holdover ask --id {entry.id} "…" --expect "…" --done-when "…"'
            yield problem(
                "registry",
                f"{entry.id} (line {entry.start + 1}) lacks {', '.join(entry.missing)}",
                cure,
            )
        if len(dates.readings(entry["asked"])) > 1:
            yield problem(
                "registry",
                f"{entry.id} (line {entry.start + 1}) has an ambiguous date, {entry['asked']}",
                "write it as YYYY-MM-DD",
            )
    if memory_line.is_right(registry):
        yield Finding("ok", "MEMORY.md", "one line for the registry, in the part that is loaded")
    else:
        yield problem(
            "MEMORY.md",
            "the registry's line is missing, repeated, out of date or too far down",
            "start a session, which restores it",
        )


def _frontmatter_fault(text: str) -> str:
    try:
        metadata, _ = frontmatter.parse(text) if YAMLHandler().detect(text) else ({}, text)
    except (YAMLError, ValueError):
        return "its frontmatter is not valid YAML"
    return (
        ""
        if metadata.keys() >= {"name", "description"}
        else "its frontmatter is missing or incomplete"
    )


def _ledgers(here: Project) -> Iterator[Finding]:
    ledgers, errors = shelf.survey(LedgerState(Session(""), here), unfinished_only=True)
    yield from (problem("ledger", error.cause, error.hint) for error in errors)
    for ledger in (ledger for ledger in ledgers if ledger.conflict):
        yield problem(
            "ledger",
            f"{ledger.path} has a merge conflict at line {ledger.conflict}",
            "holdover repair",
        )


def _notify(here: Project) -> Iterator[Finding]:
    for url, name in notify.named(list(here.config.notify.urls)).items():
        if not notify.is_available():
            yield problem("notify", f"{name}: {notify.NO_APPRISE}", INSTALL_APPRISE)
        elif failure := RegistryState(here.registry).signal_failure(url):
            yield problem(
                "notify",
                f"{name}: the last message failed: {failure}",
                "mend it, then `holdover notify --test`",
            )
        else:
            yield Finding("ok", "notify", name)


def _rules(here: Project) -> Iterator[Finding]:
    allowed, excluded = (
        settings.collected(here.start, here.main, *key)
        for key in (("permissions", "allow"), ("sandbox", "excludedCommands"))
    )
    for rule in map(str, allowed + excluded):
        if rule.removeprefix("Bash(").removesuffix(")") in _WIDE_RULES:
            yield problem(
                "rules",
                f'"{rule}" lets any command through, after --',
                "replace it with the narrow rules below",
            )
    if missing := [rule for rule in _SANDBOX_RULES if rule not in excluded]:
        advice = f"add to sandbox.excludedCommands: {_listed(missing)}"
        if settings.collected(here.start, here.main, "sandbox", "enabled")[:1] == [True]:
            yield problem("sandbox", "the Bash sandbox makes the memory folder read-only", advice)
        else:
            yield Finding("note", "sandbox", f"if you turn on the Bash sandbox, {advice}")
    if missing := [rule for rule in _PLAN_RULES if rule not in allowed]:
        yield Finding(
            "note",
            "plan mode",
            f"to file questions in plan mode, add to permissions.allow: {_listed(missing)}",
        )


def _listed(rules: list[str]) -> str:
    return ", ".join(f'"{rule}"' for rule in rules)
