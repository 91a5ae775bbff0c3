"""FileChanged: a new answer in the registry wakes the session that waits for it."""

from holdover.core.event import Event
from holdover.core.outcome import Outcome
from holdover.events import Ask
from holdover.questions import answers


def handle(event: Event, ask: Ask) -> Outcome:
    return ask(answers.wake)
