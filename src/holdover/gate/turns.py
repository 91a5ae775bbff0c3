"""The gate within a turn and at its end: an accepted plan, a subagent's start, and what Stop keeps and says."""

from __future__ import annotations

from holdover.core.event import Event
from holdover.core.outcome import NOTHING, Outcome
from holdover.gate import messages
from holdover.gate.state import GateState
from holdover.gate.tools import settle_origin
from holdover.host import prompts

_MAX_PROPOSAL = 12_000


def on_plan_accepted(event: Event) -> Outcome:
    if event.payload.is_between_agents or not GateState.of(event).approve("an accepted plan"):
        return NOTHING
    return Outcome(context=messages.approved({}), notice=messages.opened(event.config.language, {}))


def on_subagent_start(event: Event) -> Outcome:
    GateState.of(event).admit(event.payload.agent_id)
    return NOTHING


def on_stop(event: Event) -> Outcome:
    payload, state = event.payload, GateState.of(event)
    correction = settle_origin(event).notice if state.awaits_origin else ""
    turn, flag = state.turn, state.flag
    was_denied = state.end_turn()
    scheduled = payload.scheduled_prompts + prompts.durable_crons(event.project.start)
    state.keep_scheduled(scheduled)
    is_afterthought = payload.stop_hook_active and not turn.prompt_id  # a wake-up is "active" too, but has a prompt
    if (reply := payload.reply) and not is_afterthought and event.config.gate.mode != "off":
        if len(reply) > _MAX_PROPOSAL:  # options tend to come last
            reply = f"{reply[: _MAX_PROPOSAL // 3]}\n…\n{reply[-_MAX_PROPOSAL * 2 // 3 :]}"
        state.keep_reply(reply, wanted_to_write=was_denied)
        if flag != "down":
            _keep_proposal(state, reply, is_aside=turn.is_aside)
    if flag != "up" or correction:
        return Outcome(notice=correction)
    if scheduled and state.first_word_of_schedule():
        why = "why_scheduled"
    elif turn.wraps_up:
        why = "why_wrap_up"
    elif was_denied:
        why = "why_denied"
    else:
        return NOTHING
    word = messages.word(event.config, scheduled=state.scheduled)
    return Outcome(notice=messages.still_held(event.config.language, word, why))


def _keep_proposal(state: GateState, reply: str, *, is_aside: bool) -> None:
    """A proposal that is still there was followed by no new request. Then a reply with no options leaves its own."""
    if earlier := state.proposal:
        from holdover.gate.prompt.options import Options  # most Stops need no word tables

        if is_aside or (Options(earlier).texts and not Options(reply).texts):
            return
    state.keep_proposal(reply)
