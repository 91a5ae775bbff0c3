"""FileChanged: a new answer in the registry wakes the session that waits for it."""

from holdover.core.event import Event
from holdover.core.outcome import Outcome
from holdover.events import Attempt
from holdover.questions import answers


def handle(event: Event, attempt: Attempt) -> Outcome:
    return attempt(answers.wake)
