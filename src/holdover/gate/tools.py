"""The verdict on a tool call. With the flag down this is the hottest path, so the rest loads late."""

from holdover.core.event import Event
from holdover.core.outcome import NOTHING, Outcome, merge
from holdover.gate.state import GateState
from holdover.gate.verdict import Ledgers
from holdover.host import tools


def on_tool(event: Event, ledgers: Ledgers) -> Outcome:
    state = GateState.of(event)
    correction = settle_origin(event, state)
    return merge(_decide(event, state, ledgers), correction)


def settle_origin(event: Event, state: GateState) -> Outcome:
    if state.undo is None:
        return NOTHING
    from holdover.gate import origin  # once a turn

    return origin.settle(event, state, _reread)


def _reread(event: Event, state: GateState, text: str) -> Outcome:
    from holdover.gate import prompts  # loads the word tables, and is seldom needed

    return prompts.reread(event, state, text)


def _decide(event: Event, state: GateState, ledgers: Ledgers) -> Outcome:
    payload = event.payload
    if payload.tool_name in tools.SCHEDULERS:  # Stop lists these too, but Esc skips Stop
        with state.changing():
            scheduled = [*state.record.scheduled, payload.prompt_to_schedule]
            state.record = state.record.with_scheduled(scheduled)
        return NOTHING
    if event.project.is_in_scratchpad(event.edited_file):
        return Outcome("allow", "Holdover: a note in the scratchpad.")
    is_held = state.holds(payload.agent_id, payload.prompt_id)
    if not is_held and "holdover" not in payload.command:
        return NOTHING
    from holdover.gate.held import decide

    return decide(event, state, ledgers, is_held=is_held)
