"""PostToolUse: an accepted plan or a pick in the dialog approves, and a subagent's return is a checkpoint."""

from __future__ import annotations

from holdover.core.event import Event
from holdover.core.outcome import NOTHING, Outcome
from holdover.gate import turns
from holdover.host import dialog, tools
from holdover.ledger import checkpoints

TYPE_CHECKING = False
if TYPE_CHECKING:
    from holdover.events import Ask


def handle(event: Event, ask: Ask) -> Outcome:
    payload = event.payload
    if payload.tool_name == tools.ACCEPT_PLAN:
        return ask(turns.on_plan_accepted)
    if payload.tool_name == tools.DIALOG:
        from holdover.gate import prompts as gate  # loads the word tables

        answers = dialog.answered(payload, event.session.prefilled)
        return ask(lambda event: gate.on_dialog(event, answers))
    if payload.tool_name == tools.AGENT and not payload.only_launched:
        return ask(checkpoints.on_subagent_return)
    return NOTHING
