"""The gate at a session's start, at compaction, at a subagent's start and at a turn's end."""

import time
from dataclasses import replace

from holdover.core import secrets, session
from holdover.core.display import Render, clip, size, whole
from holdover.core.event import NOTHING, Outcome
from holdover.core.session import Session
from holdover.gate import messages
from holdover.gate.record import Record, Turn
from holdover.gate.state import Gate
from holdover.gate.user_input import settle_asked, settle_origin
from holdover.host import client, prompts, transcript
from holdover.host.payload import Payload

_MAX_COMPARED = 50
_SECONDS_OFF = 60  # how far a parent's last reply may be from the time that a fork is given
_MAX_PROPOSAL = 12_000
_KEPT_AGENTS = 1_000


def on_start(gate: Gate, payload: Payload) -> Outcome:
    if payload.source == "compact":
        messages.forget_what_was_told(gate)
    if gate.config.mode == "off":
        return NOTHING
    settle_asked(gate)
    parent = _parent(gate, payload) if payload.source == "fork" else None
    with gate.changing():
        notice = ""
        if payload.source == "compact":
            notice = _after_compaction(gate)
        elif payload.source != "resume":
            notice = _drop_left_over(gate)
        if parent:
            notice = _inherit(gate, Gate(parent, gate.project).record) or notice
        # A cron that fires only once is gone from its file by the time that it does.
        durable = prompts.durable_crons(gate.project.start)
        gate.record.set_scheduled([*gate.record.scheduled, *durable])
    parts = {}
    is_waiting = gate.is_waiting
    if is_waiting or gate.raises_by_itself or client.attended():
        parts["rules"] = whole(messages.rules(gate))
    if is_waiting:
        parts["gate"] = _restatement(gate)
    return Outcome(notice=notice, parts=parts)


def before_compaction(gate: Gate) -> Outcome:
    """The summary is to keep a waiting proposal marked as unapproved."""
    settle_asked(gate)
    if not gate.is_waiting:
        return NOTHING
    if not gate.has_own_request:
        return Outcome(context=messages.FOR_SUMMARY_OF_ANY_WORK)
    return Outcome(context=messages.for_summary(gate.record.requests))


def _after_compaction(gate: Gate) -> str:
    """Returns what to tell the user, if anything."""
    if gate.flag != "up":
        return ""
    if gate.config.after_compaction == "keep":
        return messages.notice(gate, "kept")
    notice = _drop_left_over(gate)
    if not gate.is_waiting:
        gate.put_down("compaction")
        return notice
    gate.record.flag = "cleared"
    gate.log("cleared", "compaction")
    return messages.notice(gate, "cleared")


def _drop_left_over(gate: Gate) -> str:
    """The workspace flag stands for no request of this session's."""
    if not gate.drop_workspace_file():
        return ""
    gate.log("cleared", "left_over", gate.config.workspace_flag)
    return messages.notice(gate, "left_over", file=gate.config.workspace_flag)


def _inherit(gate: Gate, parent: Record) -> str:
    gate.record = replace(parent, turn=Turn(), approved_agents=[], scheduled=[])
    if not gate.has_own_request:
        return ""
    gate.log(gate.flag, "fork")
    return messages.notice(gate, "forked") if gate.is_waiting else ""


def _parent(gate: Gate, payload: Payload) -> Session | None:
    """A fork is not told where it comes from, only how long ago the agent last spoke there."""
    others = [each for each in session.in_folder(gate.project.root) if each.id != gate.session.id]
    if payload.seconds_since_reply is not None:
        spoke = time.time() - payload.seconds_since_reply - 0.5  # it is given in whole seconds
        active = [each for each in others if each.last_active > spoke - _SECONDS_OFF]
        active = active[-_MAX_COMPARED:]
        gaps = [abs(transcript.last_reply_time(each.transcript) - spoke) for each in active]
        if gaps and min(gaps) < _SECONDS_OFF:
            return active[gaps.index(min(gaps))]
    return others[0] if others else None


def _restatement(gate: Gate) -> Render:
    head = messages.after_compaction(is_up=gate.flag == "up")
    proposal = gate.record.proposal
    request = "\nThen: ".join(gate.record.requests) or messages.UNKNOWN_REQUEST

    def render(room: int) -> str:
        room -= size(head) + 60
        asked = clip(request, max(room // 2, room - size(proposal)))
        text = f"{head}\nPending request: {asked}"
        if proposal:
            text += f"\nYour proposal: {clip(proposal, min(room - size(asked), 3000))}"
        return text

    return render


def on_subagent_start(gate: Gate, payload: Payload) -> Outcome:
    """A subagent that starts under an approval keeps it."""
    with gate.changing() as record:
        agents = [agent for agent in record.approved_agents if agent != payload.agent_id]
        if payload.agent_id and not gate.holds("", payload.prompt_id):
            agents.append(payload.agent_id)
        record.approved_agents = agents[-_KEPT_AGENTS:]
    return NOTHING


def on_stop(gate: Gate, payload: Payload) -> Outcome:
    """Keep the reply, and remind the user that edits are held if they may be surprised."""
    correction = settle_origin(gate).notice or settle_asked(gate).notice
    scheduled = payload.scheduled_prompts + prompts.durable_crons(gate.project.start)
    with gate.changing() as record:
        turn = record.turn
        # A wake-up is "active" too, but its turn has not stopped before.
        is_afterthought = payload.stop_hook_active and (turn.has_stopped or not turn.prompt_id)
        if payload.reply and not is_afterthought and gate.config.mode != "off":
            record.reply = _as_stored(payload.reply)
            record.wanted_to_write = turn.was_denied
            if gate.flag != "down" and _replaces_proposal(gate):
                record.proposal = record.reply
        record.set_scheduled(scheduled)
        why = "" if correction or gate.flag != "up" else _why_to_remind(record)
        record.turn = replace(turn, has_stopped=True, was_denied=False, wraps_up=False)
    return Outcome(notice=messages.still_held(gate, why) if why else correction)


def _as_stored(reply: str) -> str:
    third = _MAX_PROPOSAL // 3  # options tend to come last
    if len(reply) > _MAX_PROPOSAL:
        reply = f"{reply[:third]}\n…\n{reply[-2 * third :]}"
    return secrets.mask(reply, secrets.values_around([]))


def _replaces_proposal(gate: Gate) -> bool:
    """Whether the last reply is the proposal now. One with no options leaves earlier ones open."""
    record = gate.record
    if not record.proposal:
        return not record.turn.is_aside or record.turn.was_denied
    if record.turn.is_aside:
        return False
    reader = gate.reader()
    return bool(reader.reply.options.texts) or not reader.proposal.options.texts


def _why_to_remind(record: Record) -> str:
    """The key of the reason, or "" for none."""
    if record.scheduled and not record.was_told_of_schedule:
        record.was_told_of_schedule = True
        return "why_scheduled"
    if record.cause == "stop_word":
        return ""
    if record.turn.wraps_up:
        return "why_wrap_up"
    return "why_denied" if record.turn.was_denied else ""
