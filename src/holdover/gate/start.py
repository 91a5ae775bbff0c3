"""The gate at SessionStart: the stale flag, and what was pending."""

from collections.abc import Callable

from holdover.core.event import Event
from holdover.core.outcome import Outcome
from holdover.gate import messages
from holdover.gate.state import GateState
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
    return Outcome(notice=notice, parts={} if state.flag == "down" else {"gate": _pending(state)})


def _pending(state: GateState) -> Callable[[int], str]:
    head, proposal = messages.after_compaction(state.flag == "up"), state.proposal
    request = "\nThen: ".join(state.requests) or "(not known: the flag was raised from outside the chat)"

    def render(room: int) -> str:
        room -= size(head) + 60
        asked = clip(request, max(room // 2, room - size(proposal)))
        offered = f"\nYour proposal: {clip(proposal, min(room - size(asked), 3000))}" if proposal else ""
        return f"{head}\nPending request: {asked}{offered}"

    return render
