"""What the gate and the questions know of a session, for its record."""

from pathlib import Path

from holdover.core.project import Project
from holdover.core.session import load as load_session
from holdover.errors import HoldoverError
from holdover.gate.state import Gate
from holdover.questions import answers
from holdover.questions.registry import RegistryFile
from holdover.runs.ending import SessionFacts
from holdover.runs.records import Record


def gather(project: Project, record: Record) -> SessionFacts:
    session = load_session(record.session)
    gate = Gate.of(session, project)
    return SessionFacts(
        has_stopped=gate.record.turn.has_stopped,
        reply=gate.record.reply,
        is_held=_is_held(gate),
        closed=_closed_by(project, record),
    )


def _is_held(gate: Gate) -> bool:
    """A question that was simply answered also leaves the flag up, but waits for nothing."""
    if gate.flag != "up":
        return False
    return gate.record.wanted_to_write or (gate.has_own_request and gate.is_waiting)


def _closed_by(project: Project, record: Record) -> tuple[str, ...]:
    """The closed questions whose answer was this session's to act on."""
    path = Path(project.registry)
    if not path.is_file() or path.stat().st_mtime < record.started - 1:
        return ()
    try:
        entries = RegistryFile(project).load().closed
    except HoldoverError:  # whoever shows the questions says why
        return ()
    return tuple(
        entry.id
        for entry in entries
        if entry.state == "closed" and record.session == answers.last_session(project, entry)
    )
