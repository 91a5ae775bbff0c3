"""The gate around a start and a compaction: its rules, the stale flag, and what was pending."""

from collections.abc import Callable

from holdover.core.event import Event
from holdover.core.outcome import Outcome
from holdover.gate import messages
from holdover.gate.state import GateState, requests_raise
from holdover.host import client, registration
from holdover.text import budget
from holdover.text.display import clip, size


def on_start(event: Event) -> Outcome:
    state, source, gate = GateState.of(event), event.payload.source, event.config.gate
    notice = ""
    if source == "compact":
        if state.flag == "up" and gate.after_compaction == "clear":
            state.clear()
            notice = messages.CLEARED
        elif state.flag == "up":
            notice = messages.KEPT
    elif source != "resume" and gate.mode != "off" and state.drop_workspace_file():
        event.session.log("cleared", f"{gate.workspace_flag} was left over")
        notice = messages.LEFT_OVER.format(gate.workspace_flag)
    parts = {} if state.flag == "down" else {"gate": _pending(state)}
    if requests_raise(gate) or (gate.mode != "off" and (client.attended() or parts)):
        has_dialog = client.attended() and not registration.is_outdated(event.project.start, event.project.main)
        parts = {"rules": budget.whole(messages.rules(event.config, has_dialog=has_dialog)), **parts}
    return Outcome(notice=notice, parts=parts)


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
