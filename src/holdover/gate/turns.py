"""The gate within a turn and at its end: an accepted plan, a subagent's start, and Stop."""

from holdover.core.event import Event
from holdover.core.outcome import NOTHING, Outcome
from holdover.gate import messages
from holdover.gate.record import Turn
from holdover.gate.state import GateState
from holdover.gate.tools import settle_origin
from holdover.host import prompts

_MAX_PROPOSAL = 12_000


def on_plan_accepted(event: Event) -> Outcome:
    if event.payload.is_between_agents:
        return NOTHING
    state = GateState.of(event)
    with state.changing():
        was_pending = state.approve("plan")
    if not was_pending:
        return NOTHING
    return Outcome(context=messages.approved({}), notice=messages.opened(event.config.language, {}))


def on_subagent_start(event: Event) -> Outcome:
    """A subagent that starts under an approval keeps it."""
    state = GateState.of(event)
    if event.payload.agent_id:
        with state.changing():
            is_approved = not state.holds("", event.payload.prompt_id)
            is_approved = is_approved and state.flag != "cleared"
            state.record = state.record.with_agent(event.payload.agent_id, is_approved=is_approved)
    return NOTHING


def on_stop(event: Event) -> Outcome:
    state = GateState.of(event)
    correction = settle_origin(event, state).notice
    scheduled = event.payload.scheduled_prompts + prompts.durable_crons(event.project.start)
    with state.changing():
        turn = state.record.turn
        _keep_reply(event, state)
        ended = turn._replace(has_stopped=True, was_denied=False, wraps_up=False)
        state.record = state.record.with_scheduled(scheduled)._replace(turn=ended)
        why = "" if correction else _why_to_speak(state, turn)
    if not why:
        return Outcome(notice=correction)
    return Outcome(
        notice=messages.still_held(event.config.language, messages.word(event, state), why)
    )


def _keep_reply(event: Event, state: GateState) -> None:
    reply = event.payload.reply
    turn = state.record.turn
    # A wake-up is "active" too, but its turn has not stopped before.
    is_afterthought = event.payload.stop_hook_active and (turn.has_stopped or not turn.prompt_id)
    if not reply or is_afterthought or state.mode == "off":
        return
    if len(reply) > _MAX_PROPOSAL:  # options tend to come last
        third = _MAX_PROPOSAL // 3
        reply = f"{reply[:third]}\n…\n{reply[-2 * third :]}"
    state.record = state.record._replace(reply=reply, wanted_to_write=turn.was_denied)
    if state.flag != "down" and _replaces_proposal(reply, state.record.proposal, turn):
        state.record = state.record._replace(proposal=reply)


def _replaces_proposal(reply: str, proposal: str, turn: Turn) -> bool:
    """A proposal that is still there met no new request. A reply with no options leaves its own."""
    if not proposal:
        return not turn.is_aside or turn.was_denied
    if turn.is_aside:
        return False
    from holdover.gate.prompt.options import Options  # most Stops need none of its patterns

    return bool(Options(reply).texts) or not Options(proposal).texts


def _why_to_speak(state: GateState, turn: Turn) -> str:
    """The key of the reason to remind the user that edits are held, or "" for none."""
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
