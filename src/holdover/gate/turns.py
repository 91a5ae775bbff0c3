"""The gate within a turn: an accepted plan, and a subagent's start."""

from holdover.core.event import Event
from holdover.core.outcome import NOTHING, Outcome
from holdover.gate import messages, notices
from holdover.gate.state import GateState


def on_plan_accepted(event: Event) -> Outcome:
    if event.payload.is_between_agents:
        return NOTHING
    state = GateState.of(event)
    with state.changing():
        was_pending = state.approve("plan")
    if not was_pending:
        return NOTHING
    return Outcome(context=messages.approved({}), notice=notices.opened(event.config.language, {}))


def on_subagent_start(event: Event) -> Outcome:
    """A subagent that starts under an approval keeps it."""
    state = GateState.of(event)
    if event.payload.agent_id:
        with state.changing():
            is_approved = not state.holds("", event.payload.prompt_id)
            is_approved = is_approved and state.flag != "cleared"
            state.record = state.record.with_agent(event.payload.agent_id, is_approved=is_approved)
    return NOTHING
