"""The gate at Stop: it keeps the reply, and says whether to remind the user that edits are held."""

from holdover.core.event import Event
from holdover.gate.prompt.options import Options
from holdover.gate.record import Turn
from holdover.gate.state import GateState
from holdover.host import prompts

_MAX_PROPOSAL = 12_000


def close(event: Event, state: GateState, *, may_remind: bool) -> str:
    """Returns the key of the reason for a reminder, or "" for none."""
    scheduled = event.payload.scheduled_prompts + prompts.durable_crons(event.project.start)
    with state.changing():
        turn = state.record.turn
        if reply := _reply_to_keep(event, state):
            state.record = state.record._replace(reply=reply, wanted_to_write=turn.was_denied)
            if _replaces_proposal(state):
                state.record = state.record._replace(proposal=reply)
        ended = turn._replace(has_stopped=True, was_denied=False, wraps_up=False)
        state.record = state.record.with_scheduled(scheduled)._replace(turn=ended)
        return _why_to_remind(state, turn) if may_remind else ""


def _reply_to_keep(event: Event, state: GateState) -> str:
    reply = event.payload.reply
    turn = state.record.turn
    # A wake-up is "active" too, but its turn has not stopped before.
    is_afterthought = event.payload.stop_hook_active and (turn.has_stopped or not turn.prompt_id)
    if is_afterthought or state.mode == "off":
        return ""
    if len(reply) <= _MAX_PROPOSAL:
        return reply
    third = _MAX_PROPOSAL // 3  # options tend to come last
    return f"{reply[:third]}\n…\n{reply[-2 * third :]}"


def _replaces_proposal(state: GateState) -> bool:
    """Whether the last reply is the proposal now. One with no options leaves earlier ones open."""
    record = state.record
    if state.flag == "down":
        return False
    if not record.proposal:
        return not record.turn.is_aside or record.turn.was_denied
    if record.turn.is_aside:
        return False
    return bool(Options(record.reply).texts) or not Options(record.proposal).texts


def _why_to_remind(state: GateState, turn: Turn) -> str:
    if state.flag != "up":
        return ""
    if state.record.scheduled and not state.record.was_told_of_schedule:
        state.record = state.record._replace(was_told_of_schedule=True)
        return "why_scheduled"
    if state.record.cause == "stop_word":
        return ""
    if turn.wraps_up:
        return "why_wrap_up"
    return "why_denied" if turn.was_denied else ""
