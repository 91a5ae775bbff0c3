"""The verdict on a tool call. With the flag down this is the hottest path of all, so the rest loads on demand."""

from __future__ import annotations

from holdover.core.event import Event
from holdover.core.outcome import NOTHING, Outcome
from holdover.gate.flag import Flag
from holdover.host.payload import SCHEDULING_TOOLS, text


def on_tool(event: Event) -> Outcome:
    payload = event.payload
    if payload.tool_name in SCHEDULING_TOOLS:  # Stop lists these too, but Esc skips Stop
        scheduled = event.session.get("scheduled", list[str]())
        event.session.put("scheduled", [*scheduled[-50:], text(payload.tool_input, "prompt")[:1000]])
        return NOTHING
    if "holdover" in payload.command:
        from holdover.gate.own_calls import verdict

        if (outcome := verdict(event)).decision:
            return outcome
    if event.project.is_in_scratchpad(event.edited_file):
        return Outcome("allow", "Holdover: a note in the scratchpad.")
    if not Flag(event.session, event.project).holds(payload.agent_id):
        return NOTHING
    from holdover.gate.held import verdict

    return verdict(event)
