"""CwdChanged: the agent's `cd` has ended the watch on the registry, so ask for it again."""

from __future__ import annotations

from holdover.core.event import Event
from holdover.core.outcome import Outcome
from holdover.questions import hooks as questions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from holdover.events import Ask


def handle(event: Event, ask: Ask) -> Outcome:
    return ask(questions.watch)
