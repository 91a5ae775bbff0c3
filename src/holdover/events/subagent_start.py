"""SubagentStart: the subagent keeps the approval that it starts under, and is handed Core and the known failures."""

from __future__ import annotations

from holdover.core.event import Event
from holdover.core.outcome import NOTHING, Outcome
from holdover.gate.flag import Flag
from holdover.ledger import checkpoints

TYPE_CHECKING = False
if TYPE_CHECKING:
    from holdover.events import Ask


def handle(event: Event, ask: Ask) -> Outcome:
    return ask(_admit, checkpoints.on_subagent_start)


def _admit(event: Event) -> Outcome:
    Flag(event.session, event.project).admit(event.payload.agent_id)
    return NOTHING
