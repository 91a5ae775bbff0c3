"""SessionEnd: closes the session's record. It keeps its state for a resume, but leaves `status`."""

from holdover.core.event import Event
from holdover.core.outcome import Outcome
from holdover.cron import hooks as runs
from holdover.events import Ask


def handle(event: Event, ask: Ask) -> Outcome:
    event.session.note_end()
    return runs.on_end(event)
