"""PreCompact: has the summary keep a pending proposal marked as unapproved."""

from __future__ import annotations

from holdover.core.event import Event
from holdover.core.outcome import Outcome
from holdover.gate import start as gate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from holdover.events import Ask


def handle(event: Event, ask: Ask) -> Outcome:
    return ask(gate.before_compaction)
