"""PreCompact: has the summary keep a pending proposal marked as unapproved."""

from holdover.core.event import Event
from holdover.core.outcome import Outcome
from holdover.events import Attempt
from holdover.gate import start as gate


def handle(event: Event, attempt: Attempt) -> Outcome:
    return attempt(gate.before_compaction)
