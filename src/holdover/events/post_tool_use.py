"""PostToolUse: an accepted plan is an approval, and a foreground subagent's return is a checkpoint."""

from __future__ import annotations

from holdover.core.event import Event
from holdover.core.outcome import NOTHING, Outcome
from holdover.gate import turns
from holdover.ledger import checkpoints

TYPE_CHECKING = False
if TYPE_CHECKING:
    from holdover.events import Ask


def handle(event: Event, ask: Ask) -> Outcome:
    payload = event.payload
    if payload.tool_name == "ExitPlanMode":
        return ask(turns.on_plan_accepted)
    if payload.tool_name == "Agent" and not str(payload.tool_response.get("status")).endswith("_launched"):
        return ask(checkpoints.on_subagent_return)
    return NOTHING
