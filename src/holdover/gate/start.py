"""The gate around a start and a compaction: its rules, the stale flag, and what was pending."""

import time
from collections.abc import Callable
from functools import partial

from holdover.core.event import Event
from holdover.core.outcome import Outcome
from holdover.core.session import Session, sessions
from holdover.gate import messages
from holdover.gate.state import GateState, requests_raise
from holdover.host import client, prompts, registration, transcript
from holdover.text import budget
from holdover.text.display import clip, size

_MAX_COMPARED = 50


def on_start(event: Event) -> Outcome:
    state, source, gate = GateState.of(event), event.payload.source, event.config.gate
    say, notice = partial(messages.notice, event.config.language), ""
    if source == "compact":
        if state.flag == "up" and gate.after_compaction == "clear":
            state.clear()
            notice = say("cleared")
        elif state.flag == "up":
            notice = say("kept")
    elif source != "resume" and gate.mode != "off" and state.drop_workspace_file():
        event.session.log("cleared", f"{gate.workspace_flag} was left over")
        notice = say("left_over", gate.workspace_flag)
    if source == "fork" and gate.mode != "off" and (parent := _parent(event)):
        inherited = GateState(parent, event.project.root, gate)
        if inherited.has_own_request or inherited.task_is_approved:
            state.inherit(inherited)
            notice = say("forked") if state.has_own_request else notice
    if durable := prompts.durable_crons(event.project.start):  # one that fires only once is gone from the file by then
        state.keep_scheduled(list(dict.fromkeys(state.scheduled + durable)))
    parts = {} if state.flag == "down" else {"gate": _pending(state)}
    if requests_raise(gate) or (gate.mode != "off" and (client.attended() or parts)):
        has_dialog = client.attended() and not registration.outdated_file(event.project.start, event.project.main)
        parts = {"rules": budget.whole(messages.rules(event.config, has_dialog=has_dialog)), **parts}
    return Outcome(notice=notice, parts=parts)


def _parent(event: Event) -> Session | None:
    """A fork is not told where it comes from, only how long ago the agent last spoke there."""
    others = [session for session in sessions(event.project.root) if session.id != event.session.id]
    others.sort(key=lambda session: -session.last_active)
    if (seconds := event.payload.seconds_since_reply) is not None:
        spoke = time.time() - seconds - 0.5  # it is given in whole seconds
        since = [session for session in others if session.last_active > spoke - 60][-_MAX_COMPARED:]
        times = [(when, session) for session in since if (when := transcript.last_reply_time(session.transcript))]
        if near := [(abs(when - spoke), session) for when, session in times if abs(when - spoke) < 60]:
            return min(near, key=lambda pair: pair[0])[1]
    return others[0] if others else None


def before_compaction(event: Event) -> Outcome:
    state = GateState.of(event)
    is_pending = state.flag != "down" and not event.payload.agent_id
    return Outcome(context=messages.for_summary(state.requests) if is_pending else "")


def _pending(state: GateState) -> Callable[[int], str]:
    head, proposal = messages.after_compaction(state.flag == "up"), state.proposal
    request = "\nThen: ".join(state.requests) or "(not known: the flag was raised from outside the chat)"

    def render(room: int) -> str:
        room -= size(head) + 60
        asked = clip(request, max(room // 2, room - size(proposal)))
        offered = f"\nYour proposal: {clip(proposal, min(room - size(asked), 3000))}" if proposal else ""
        return f"{head}\nPending request: {asked}{offered}"

    return render
