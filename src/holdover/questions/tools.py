"""The questions' part in a tool call. It runs on every call, so the guard loads on demand."""

from __future__ import annotations

import os

from holdover.core.event import Event
from holdover.core.outcome import NOTHING, Outcome
from holdover.host import tools


def on_tool(event: Event, *, in_conversation: bool) -> Outcome:
    payload = event.payload
    if payload.tool_name == tools.DIALOG:
        from holdover.questions import dialog

        may_interrupt = in_conversation or payload.in_plan_mode or event.config.questions.interrupt == "allow"
        return dialog.admit(event) or (NOTHING if may_interrupt else dialog.defer(event))
    if event.edited_file and event.edited_file == os.path.realpath(event.project.registry):
        from holdover.questions.guard import on_edit

        return on_edit(event)
    return NOTHING
