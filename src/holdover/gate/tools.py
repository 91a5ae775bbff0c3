"""The verdict on a tool call. With the flag down this is the hottest path of all, so the rest loads on demand."""

from __future__ import annotations

from holdover.core.event import Event
from holdover.core.outcome import NOTHING, Outcome, merge
from holdover.gate.state import GateState
from holdover.host import tools

TYPE_CHECKING = False
if TYPE_CHECKING:
    from holdover.gate.verdict import Ledgers


def on_tool(event: Event, ledgers: Ledgers) -> Outcome:
    state = GateState.of(event)
    correction = settle_origin(event) if state.awaits_origin else NOTHING
    return merge(_decide(event, state, ledgers), correction)


def settle_origin(event: Event) -> Outcome:
    from holdover.gate import origin  # once a turn

    return origin.settle(event, _reread)


def _reread(event: Event, text: str) -> Outcome:
    from holdover.gate import prompts  # loads the word tables, and is seldom needed

    return prompts.reread(event, text)


def _decide(event: Event, state: GateState, ledgers: Ledgers) -> Outcome:
    payload = event.payload
    if payload.tool_name in tools.SCHEDULERS:  # Stop lists these too, but Esc skips Stop
        state.keep_scheduled([*state.scheduled, payload.prompt_to_schedule])
        return NOTHING
    if event.project.is_in_scratchpad(event.edited_file):
        return Outcome("allow", "Holdover: a note in the scratchpad.")
    is_held = state.holds(payload.agent_id)
    if not is_held and "holdover" not in payload.command:
        return NOTHING
    from holdover.gate.held import decide

    return decide(event, ledgers, is_held=is_held)
