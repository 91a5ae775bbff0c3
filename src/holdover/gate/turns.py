"""The gate at the two ends of a turn: what a prompt does to the flag, and what Stop keeps and says."""

from __future__ import annotations

from holdover.core.event import Event
from holdover.core.outcome import NOTHING, Outcome
from holdover.gate import messages
from holdover.gate.flag import Flag
from holdover.host import client
from holdover.text.display import clip

TYPE_CHECKING = False
if TYPE_CHECKING:
    from holdover.core.prompt.reading import Reading

_MAX_REQUEST, _MAX_PROPOSAL = 1_000, 12_000


def on_prompt(event: Event, reading: Reading) -> Outcome:
    session, flag = event.session, Flag(event.session, event.project)
    if event.config.gate.mode == "off":
        return NOTHING
    prompt_id = event.payload.prompt_id
    is_mid_turn = bool(prompt_id) and session.get("turn", dict[str, object]()).get("id") == prompt_id
    if not is_mid_turn:
        session.drop("denied")
    session.put("turn", {"id": prompt_id, "kind": reading.kind, "wraps_up": reading.wraps_up})
    request = clip(reading.text, _MAX_REQUEST)
    match reading.kind:
        case "scheduled" if flag.is_up:
            notice = messages.still_held(messages.word_for(event), "the text of a scheduled prompt cannot approve")
            return Outcome(context=messages.SCHEDULED, notice=notice if reading.near_miss else "")
        case "hold":
            flag.put_up("a hold word", request, for_subagents_too=True)
        case "approval":
            if not flag.lower(f"an approval: {request}"):
                return NOTHING
            chosen = {label: clip(text, 500) for label, text in reading.chosen.items()}
            return Outcome(context=messages.approved(chosen), notice=messages.opened(chosen))
        case "request" if flag.is_up or (_requests_raise(event) and (flag.is_pending or not is_mid_turn)):
            was_up = flag.is_up
            flag.put_up("a request", request)
            if was_up and reading.near_miss:
                return _near_miss(event, reading)
        case "request" if not is_mid_turn:  # the user has moved on from what compaction left pending
            flag.lower("a new request, which raises no flag here")
            return NOTHING
        case "neutral" if flag.is_up and reading.near_miss:
            return _near_miss(event, reading)
        case _:
            return NOTHING
    return Outcome(context=messages.raised(messages.word_for(event, reading.text)))


def on_plan_accepted(event: Event) -> Outcome:
    """A subagent's plan is accepted by another agent, not by the user."""
    response = event.payload.tool_response
    if event.payload.agent_id or response.get("isAgent") or response.get("awaitingLeaderApproval"):
        return NOTHING
    lowered = Flag(event.session, event.project).lower("an accepted plan")
    return Outcome(context=messages.approved({}), notice=messages.opened({})) if lowered else NOTHING


def on_stop(event: Event) -> Outcome:
    session, payload, flag = event.session, event.payload, Flag(event.session, event.project)
    turn = session.get("turn", dict[str, object]())
    session.drop("turn")
    scheduled = payload.scheduled_prompts
    if scheduled or session.has("scheduled"):
        session.put("scheduled", scheduled)
    if flag.is_pending and payload.reply and not payload.stop_hook_active:
        _keep_proposal(event, turn.get("kind", "request"))
    was_denied = session.drop("denied")
    if not flag.is_up:
        return NOTHING
    if scheduled and session.claim("told-of-schedule"):
        why = "scheduled work will find its edits held"
    elif turn.get("wraps_up"):
        why = "you are wrapping up with a request still unapproved"
    elif was_denied:
        why = "a write was held in this turn"
    else:
        return NOTHING
    return Outcome(notice=messages.still_held(messages.word_for(event), why))


def _requests_raise(event: Event) -> bool:
    gate = event.config.gate
    return gate.mode == "always" and (gate.unattended or client.attended())


def _near_miss(event: Event, reading: Reading) -> Outcome:
    notice = messages.near_miss(messages.word_for(event, reading.text), _labels(event.session.get("proposal", "")))
    event.session.put("turn", {"id": event.payload.prompt_id, "kind": "neutral"})  # the reply will be no new proposal
    return Outcome(context=messages.NOT_APPROVED, notice=notice)


def _keep_proposal(event: Event, prompted_by: object) -> None:
    """The reply to a wake-up is no proposal, and a passing remark does not withdraw the options on offer."""
    reply, earlier = event.payload.reply, event.session.get("proposal", "")
    if len(reply) > _MAX_PROPOSAL:  # options tend to come last
        reply = f"{reply[: _MAX_PROPOSAL // 3]}\n…\n{reply[-_MAX_PROPOSAL * 2 // 3 :]}"
    is_aside = earlier and prompted_by not in ("request", "hold")
    if not (is_aside and (prompted_by == "scheduled" or (_labels(earlier) and not _labels(reply)))):
        event.session.put("proposal", reply)


def _labels(proposal: str) -> list[str]:
    from holdover.core.prompt.options import Options  # most Stops need no word tables

    return list(Options(proposal).texts)
