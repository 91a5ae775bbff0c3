"""The gate around a start and a compaction: its rules, the stale flag, and what was pending."""

import time

from holdover.core import display
from holdover.core.display import clip, size
from holdover.core.event import Event
from holdover.core.outcome import NOTHING, Outcome
from holdover.core.session import Session, sessions
from holdover.gate import messages, notices, pending, storage
from holdover.gate.prompt import vocabulary
from holdover.gate.record import Record, Turn
from holdover.gate.state import GateState, raises_by_itself
from holdover.host import client, prompts, registration, transcript

_MAX_COMPARED = 50
_SECONDS_OFF = 60  # how far a parent's last reply may be from the time that a fork is given


def on_start(event: Event) -> Outcome:
    state = GateState.of(event)
    event.session.note_dialog(registration.hears_dialog(event.project.start, event.project.main))
    if state.mode == "off":
        return NOTHING
    vocabulary.of(state.config).store()
    parent = _parent(event) if event.payload.source == "fork" else None
    with state.changing():
        notice = _clear_stale_flag(event, state)
        if parent:
            notice = _inherit(event, state, storage.load(parent)[0]) or notice
        # A cron that fires only once is gone from its file by the time that it does.
        durable = prompts.durable_crons(event.project.start)
        state.record = state.record.with_scheduled([*state.record.scheduled, *durable])
    parts = {}
    is_waiting = pending.is_waiting(state)
    if is_waiting or raises_by_itself(state.config) or client.attended():
        parts["rules"] = display.whole(messages.rules(event, state))
    if is_waiting:
        parts["gate"] = _restatement(state)
    return Outcome(notice=notice, parts=parts)


def before_compaction(event: Event) -> Outcome:
    state = GateState.of(event)
    if event.payload.agent_id or not pending.is_waiting(state):
        return NOTHING
    return Outcome(context=messages.for_summary(state.record.requests))


def _clear_stale_flag(event: Event, state: GateState) -> str:
    """What to tell the user, if anything."""
    language = event.config.language
    if event.payload.source == "compact":
        if state.flag != "up":
            return ""
        if state.config.after_compaction == "keep":
            return notices.notice(language, "kept")
        if not pending.is_waiting(state):
            state.put_down("compaction")
            return ""
        state.clear()
        return notices.notice(language, "cleared")
    if event.payload.source != "resume" and state.drop_workspace_file():
        state.log("cleared", "left_over", state.config.workspace_flag)
        return notices.notice(language, "left_over", file=state.config.workspace_flag)
    return ""


def _inherit(event: Event, state: GateState, parent: Record) -> str:
    state.record = parent._replace(turn=Turn(), approved_agents=(), scheduled=())
    if not state.has_own_request:
        return ""
    state.log(state.flag, "fork")
    return notices.notice(event.config.language, "forked") if pending.is_waiting(state) else ""


def _parent(event: Event) -> Session | None:
    """A fork is not told where it comes from, only how long ago the agent last spoke there."""
    others = [session for session in sessions(event.project.root) if session.id != event.session.id]
    others.sort(key=lambda session: -session.last_active)
    seconds = event.payload.seconds_since_reply
    if seconds is not None:
        spoke = time.time() - seconds - 0.5  # it is given in whole seconds
        active = [session for session in others if session.last_active > spoke - _SECONDS_OFF]
        gaps = {
            session: abs((transcript.last_reply_time(session.transcript) or 0) - spoke)
            for session in active[-_MAX_COMPARED:]
        }
        if gaps and min(gaps.values()) < _SECONDS_OFF:
            return min(gaps, key=gaps.__getitem__)
    return others[0] if others else None


def _restatement(state: GateState) -> display.Render:
    head = messages.after_compaction(is_up=state.flag == "up")
    proposal = state.record.proposal
    request = "\nThen: ".join(state.record.requests) or messages.UNKNOWN_REQUEST

    def render(room: int) -> str:
        room -= size(head) + 60
        asked = clip(request, max(room // 2, room - size(proposal)))
        text = f"{head}\nPending request: {asked}"
        if proposal:
            text += f"\nYour proposal: {clip(proposal, min(room - size(asked), 3000))}"
        return text

    return render
