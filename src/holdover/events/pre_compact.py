"""PreCompact: has the summary keep a pending proposal marked as unapproved."""

from holdover.core.event import Event
from holdover.core.outcome import Outcome
from holdover.events import Ask
from holdover.gate import start as gate


def handle(event: Event, ask: Ask) -> Outcome:
    return ask(gate.before_compaction)
