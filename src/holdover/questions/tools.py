"""The questions' part in a tool call. It runs on every call, so the guard loads on demand."""

from __future__ import annotations

import os

from holdover.core.event import Event
from holdover.core.outcome import NOTHING, Outcome
from holdover.host.payload import objects, text
from holdover.text.display import one_line
from holdover.text.paths import quote


def on_tool(event: Event, *, in_conversation: bool) -> Outcome:
    payload = event.payload
    if payload.tool_name == "AskUserQuestion":
        may_interrupt = in_conversation or payload.in_plan_mode or event.config.questions.interrupt == "allow"
        return NOTHING if may_interrupt else _defer(event)
    if event.edited_file and event.edited_file == os.path.realpath(event.project.registry):
        from holdover.questions.guard import on_edit

        return on_edit(event)
    return NOTHING


def _defer(event: Event) -> Outcome:
    commands = []
    for question in objects(event.payload.tool_input, "questions")[:4] or [{}]:
        labels = [f"{text(o, 'label')}: {text(o, 'description')}".strip(": ") for o in objects(question, "options")[:4]]
        options = "".join(f" --option {quote(one_line(label, 200))}" for label in labels)
        wording = one_line(text(question, "question"), 600).lstrip("- ") or "QUESTION"
        commands.append(f"holdover ask {quote(wording)}{options} --expect '…' --done-when '…'")
    return Outcome(
        "deny",
        "Holdover: questions wait for the end of the session. Complete and run this, then go on with work that does "
        "not depend on the answer. If there is none, file it and end your turn.\n" + "\n".join(commands),
    )
