"""All that a job asks of its ledgers."""

import re
import shlex
from collections.abc import Iterable

from holdover import links
from holdover.core import files, scripts
from holdover.core.project import Project
from holdover.core.tree import Tree
from holdover.errors import HoldoverError
from holdover.jobs.machine import Tasks
from holdover.ledger import checks, locating, standing, writing
from holdover.ledger.parsing import Ledger

_USERS_CHECK = checks.Statement("The user's own check passes", "the user's test of done", "none")
_KEPT_OUTPUT = 2_000  # characters


def read(path: str) -> Ledger | None:
    try:
        return locating.load(path)
    except HoldoverError:  # the views, and the agent's start, say why
        return None


def is_unfinished(path: str) -> bool:
    """As is one that cannot be read or is gone, which `git stash -u` is enough for."""
    ledger = read(path)
    return not (ledger and ledger.ending)


def state(paths: list[str], open_questions: set[str]) -> Tasks:
    unfinished = [read(path) for path in paths if is_unfinished(path)]
    if not unfinished:
        return "ended" if paths else "none"
    awaited = [set(ledger.waits_for) if ledger else set() for ledger in unfinished]
    return "waiting" if all(ids and ids <= open_questions for ids in awaited) else "active"


def marks(project: Project, paths: Iterable[str], tree: Tree) -> dict[str, str]:
    """For each, how it has ended, or else what changes with its Next or the state of a claim."""
    found = {}
    for path in paths:
        ledger = read(path)
        if not ledger:
            found[path] = "unreadable"
            continue
        claims = sorted(
            (each.text, each.kind) for each in standing.claim_states(ledger, project, tree)
        )
        found[path] = ledger.ending or files.checksum(repr([ledger.next, claims]))
    return found


def verdict(project: Project, ledger: Ledger, language: str) -> str:
    claims = standing.claim_states(links.link(ledger, project), project)
    return standing.verdict(ledger, claims).words(language)


def take_up_again(project: Project, path: str) -> None:
    ledger = read(path)
    if ledger and ledger.ending == "abandoned":
        action = (
            f"Try again as the user says. It had been given up: {ledger.next.partition(': ')[2]}"
        )
        writing.reopen(project, path, action)


def words_of_check(line: str) -> list[str]:
    """It raises if the line could hide a failure."""
    is_plain = re.fullmatch(r"[\w./@:+-]+( +[\w./@:+=,-]+)*", line)
    return scripts.strict_form(shlex.split(line) if is_plain else ["bash", "-c", line])


def run_check(project: Project, path: str, line: str, timeout: float) -> str | None:
    """None if it passes. Otherwise the task is reopened, and this is the end of its output."""
    try:
        run = checks.verify(
            project,
            path,
            _USERS_CHECK,
            words_of_check(line),
            show_on=None,
            timeout=timeout or None,
            may_be_ended=True,
        ).run
    except HoldoverError as error:  # as when its program is missing
        output = error.cause
    else:
        assert run
        if not run.exit_code:
            return None
        output = run.output
    writing.reopen(project, path, f"Make the user's check pass (`{line}`), and end the task again")
    return output[-_KEPT_OUTPUT:]
