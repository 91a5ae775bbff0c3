"""StopFailure: an API error has ended the turn."""

from holdover.core.event import Event
from holdover.core.outcome import NOTHING, Outcome
from holdover.events import Attempt
from holdover.runs import state


def handle(event: Event, attempt: Attempt) -> Outcome:
    if not event.payload.agent_id:
        state.note_failure(event.session, event.payload.error, event.payload.reply)
    return NOTHING
