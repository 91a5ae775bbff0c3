"""SessionEnd: closes the session's record. It keeps its state for a resume, but leaves `status`."""

from holdover.core.event import Event
from holdover.core.outcome import Outcome
from holdover.cron import hooks as runs
from holdover.events import Attempt


def handle(event: Event, attempt: Attempt) -> Outcome:
    event.session.note_end()
    return runs.on_end(event)
