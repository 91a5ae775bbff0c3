"""SessionEnd: the session keeps its state for a resume, but drops out of `status`."""

from __future__ import annotations

from holdover.core.event import Event
from holdover.core.outcome import NOTHING, Outcome

TYPE_CHECKING = False
if TYPE_CHECKING:
    from holdover.events import Ask


def handle(event: Event, ask: Ask) -> Outcome:
    event.session.note_end()
    return NOTHING
