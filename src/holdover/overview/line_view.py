"""The status line. Claude Code runs it all the time, so it parses only what has changed."""

import os
from contextlib import suppress

from holdover.core import files
from holdover.core.display import one_line
from holdover.errors import HoldoverError
from holdover.ledger.state import LedgerState
from holdover.overview import texts
from holdover.overview.scope import Scope


def line(scope: Scope) -> str:
    say = texts.wording(scope.project.config.language)
    return say(f"flag_{_flag(scope)}") + _cached_rest(scope)


def _flag(scope: Scope) -> str:
    gates = [scope.gate(session) for session in scope.sessions() or [scope.session]]
    if any(gate.flag == "up" for gate in gates):
        return "up"
    return "off" if scope.project.config.gate.mode == "off" else "down"


def _cached_rest(scope: Scope) -> str:
    """The one thing that a view writes.

    It is kept with the project, since a write to a session's folder counts as its activity.
    """
    project = scope.project
    ledger = LedgerState(scope.session, project).binding
    if not os.path.exists(ledger):
        ledger = ""
    if not ledger and not os.path.exists(project.registry):
        return ""
    key = os.path.join("status-lines", files.checksum(f"{project.lane}\n{ledger}"))
    stamps = [files.stamp(project.registry), files.stamp(ledger), project.config.language]
    cached = project.store.record(key)
    if cached.get("stamps") == stamps:
        return str(cached.get("text", ""))
    text = _rest(scope, ledger)
    with suppress(HoldoverError):  # it only saves time
        project.store.put(key, {"stamps": stamps, "text": text})
    return text


def _rest(scope: Scope, ledger: str) -> str:
    from holdover.overview.picture import Overview  # slow to load, and seldom needed

    overview = Overview(scope)
    say = texts.wording(scope.project.config.language)
    parts = []
    if overview.waiting.questions:
        parts.append(say.count("line_questions", len(overview.waiting.questions)))
    elif overview.waiting.problems:
        parts.append(say("line_problem"))
    if ledger and (task := overview.task(ledger)).is_unfinished:
        parts.append(f"{one_line(task.name, 30)}: {one_line(task.ledger.next, 60) or '…'}")
    return "".join(f" · {part}" for part in parts)
