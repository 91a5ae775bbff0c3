"""The gate at SessionStart: the stale flag, and what was pending."""

from collections.abc import Callable

from holdover.core.event import Event
from holdover.core.outcome import Outcome
from holdover.gate import messages
from holdover.gate.flag import Flag
from holdover.text.display import clip, size


def on_start(event: Event) -> Outcome:
    flag, source, gate = Flag(event.session, event.project), event.payload.source, event.config.gate
    notice = ""
    if source == "compact":
        if flag.is_up and gate.after_compaction == "clear":
            flag.clear()
            notice = messages.CLEARED
        elif flag.is_up:
            notice = messages.KEPT
    elif source != "resume" and gate.mode != "off" and flag.drop_workspace_file():
        event.session.log("cleared", f"{gate.workspace_flag} was left over")
        notice = messages.LEFT_OVER.format(gate.workspace_flag)
    if not flag.is_pending:
        return Outcome(notice=notice)
    return Outcome(notice=notice, parts={"gate": _pending(flag, event.session.get("proposal", ""))})


def _pending(flag: Flag, proposal: str) -> Callable[[int], str]:
    head = messages.after_compaction(flag.is_up)
    request = "\nThen: ".join(flag.requests) or "(not known: the flag was raised from outside the chat)"

    def render(room: int) -> str:
        room -= size(head) + 60
        asked = clip(request, max(room // 2, room - size(proposal)))
        offered = f"\nYour proposal: {clip(proposal, min(room - size(asked), 3000))}" if proposal else ""
        return f"{head}\nPending request: {asked}{offered}"

    return render
