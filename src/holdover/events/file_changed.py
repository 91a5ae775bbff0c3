"""FileChanged: a new answer in the registry wakes the session that waits for it."""

from __future__ import annotations

from holdover.core.event import Event
from holdover.core.outcome import Outcome
from holdover.questions import answers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from holdover.events import Ask


def handle(event: Event, ask: Ask) -> Outcome:
    return ask(answers.wake)
