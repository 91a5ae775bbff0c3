"""`/holdover`, when the user types it. The agent's own call of the skill fires no prompt hook, and so does nothing."""

from __future__ import annotations

import subprocess
import sys

from holdover.core.event import Event
from holdover.core.outcome import Outcome
from holdover.gate import prompts as gate
from holdover.gate.prompt.reading import Reading
from holdover.host import client
from holdover.questions import dialog

TYPE_CHECKING = False
if TYPE_CHECKING:
    from holdover.events import Ask

_SHOWN = "Holdover has done this and shown the result to the user. Do nothing more; reply with a word or two."


def handle(event: Event, ask: Ask, words: list[str]) -> Outcome:
    def aside(event: Event) -> Outcome:
        return gate.on_prompt(event, Reading("aside"))

    match words:
        case ["questions"] if client.attended():
            return ask(aside, dialog.invite)
        case _:
            return ask(aside, lambda event: _show(event, "questions" if words == ["questions"] else "status"))


def _show(event: Event, *arguments: str) -> Outcome:
    """The CLI knows how to show these, and sits above us, so it runs as a process."""
    command = [sys.executable, "-EP", "-m", "holdover", *arguments]
    env = client.as_terminal_of(event.session.id)
    done = subprocess.run(
        command, cwd=event.project.root, env=env, input=b"", capture_output=True, timeout=20, check=False
    )
    shown = (done.stdout + done.stderr).decode("utf-8", "replace").strip()
    return Outcome(context=_SHOWN if client.shows_notices() else "", notice=f"Holdover\n{shown}")
