"""SessionEnd: closes the session's record. It keeps its state for a resume, but leaves `status`."""

from __future__ import annotations

from holdover import events
from holdover.core.event import Event
from holdover.core.outcome import Outcome
from holdover.cron import hooks as runs


def handle(event: Event, ask: events.Ask) -> Outcome:
    event.session.note_end()
    return runs.on_end(event)
