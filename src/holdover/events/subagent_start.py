"""SubagentStart: the subagent keeps the approval that it starts under, and is handed Core and the known failures."""

from __future__ import annotations

from holdover.core.event import Event
from holdover.core.outcome import Outcome
from holdover.gate import turns
from holdover.ledger import checkpoints

TYPE_CHECKING = False
if TYPE_CHECKING:
    from holdover.events import Ask


def handle(event: Event, ask: Ask) -> Outcome:
    return ask(turns.on_subagent_start, checkpoints.on_subagent_start)
