"""The verdict on a tool call. With the flag down this is the hottest path of all, so the rest loads on demand."""

from __future__ import annotations

from holdover.core.event import Event
from holdover.core.outcome import NOTHING, Outcome
from holdover.gate.state import GateState
from holdover.host import tools

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


def on_tool(event: Event, is_ledger: Callable[[str], bool]) -> Outcome:
    payload, state = event.payload, GateState.of(event)
    if payload.tool_name in tools.SCHEDULERS:  # Stop lists these too, but Esc skips Stop
        state.keep_scheduled([*state.scheduled, payload.prompt_to_schedule])
        return NOTHING
    if event.project.is_in_scratchpad(event.edited_file):
        return Outcome("allow", "Holdover: a note in the scratchpad.")
    is_held = state.holds(payload.agent_id)
    if not is_held and "holdover" not in payload.command:
        return NOTHING
    from holdover.gate.held import decide

    return decide(event, is_ledger, is_held=is_held)
