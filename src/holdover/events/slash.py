"""`/holdover`, when the user types it. The agent's own call of the skill fires no prompt hook, and so does nothing."""

from __future__ import annotations

import subprocess
import sys

from holdover.core import config, discovery
from holdover.core.event import Event
from holdover.core.outcome import Outcome, merge
from holdover.gate import messages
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
        case [] | ["status"] | ["questions"] | ["digest", *_]:
            return ask(aside, lambda event: _show(event, *(words or ["status"])))
        case ["go"] | ["go", "ahead"]:
            outcome = ask(lambda event: gate.on_prompt(event, Reading("approval", "/holdover go")))
            return outcome if outcome.notice else _done(event, "was_open")
        case ["hold", *_] if event.config.gate.mode != "off":
            outcome = ask(lambda event: gate.on_prompt(event, Reading("hold")))
            return merge(Outcome(notice=outcome.notice), _done(event, "held_now"))
        case ["hold", *_]:
            return _done(event, "cannot_hold")
        case ["mode", mode] if mode in config.MODES:
            return ask(aside, lambda event: _choose_mode(event, mode))
    return merge(ask(aside), _done(event, "usage", " | ".join(config.MODES)))


def _choose_mode(event: Event, mode: str) -> Outcome:
    event.session.choose_mode(mode)
    event.session.keep_snapshot(discovery.find(event.project.start, mode).snapshot)
    return _done(event, "mode_set", mode)


def _done(event: Event, key: str, *values: str) -> Outcome:
    return _shown(messages.notice(event.config.language, key, *values))


def _shown(notice: str) -> Outcome:
    return Outcome(context=_SHOWN if client.shows_notices() else "", notice=notice)


def _show(event: Event, *arguments: str) -> Outcome:
    """The CLI knows how to show these, and sits above us, so it runs as a process."""
    command = [sys.executable, "-EP", "-m", "holdover", *arguments]
    env = client.as_terminal_of(event.session.id)
    done = subprocess.run(
        command,
        cwd=event.project.root,
        env=env,
        input=b"",
        capture_output=True,
        timeout=20,
        check=False,
    )
    shown = (done.stdout + done.stderr).decode("utf-8", "replace").strip()
    return _shown(f"Holdover\n{shown}")
