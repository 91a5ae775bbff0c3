"""CwdChanged: the agent's `cd` has ended the watch on the registry, so ask for it again."""

from holdover.core.event import Event
from holdover.core.outcome import Outcome
from holdover.events import Attempt
from holdover.questions import hooks as questions


def handle(event: Event, attempt: Attempt) -> Outcome:
    return attempt(questions.watch)
