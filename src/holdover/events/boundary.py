"""The hooks' one boundary. A hook never prints a traceback or invalid JSON, and exits 2 only to wake a session."""

from __future__ import annotations

import os
import sys

from holdover.core.event import Event
from holdover.core.outcome import NOTHING, Outcome, merge
from holdover.host import client, payload, reply
from holdover.host.table import EVENTS, WAKE_BY_SHELL
from holdover.text.display import clip, plain
from holdover.text.errors import HoldoverError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


def main(arguments: list[str]) -> int:
    """`arguments` are what follows `hook`. Those that we do not know are ignored, as a later release may add some."""
    if client.switch() == "off":
        return 0
    name = next((word for word in arguments if not word.startswith("-")), "")
    if name not in EVENTS or sys.stdin is None:
        print(
            f"usage: holdover hook {{{'|'.join(EVENTS)}}} [--debug] < payload.json", file=sys.stderr
        )
        return 1
    sent = payload.read(sys.stdin.buffer)
    outcome = _attempt(name, sent, lambda: _handle(name, sent), guards_gate=True)
    if "--debug" in arguments:
        from holdover.events.debug import explain

        _attempt(name, sent, lambda: explain(name, sent, outcome))
    if name == "file-changed":  # it runs in the background, where 2 blocks nothing
        print(plain(outcome.context), end="", file=sys.stderr)
        return 0 if not outcome.context else WAKE_BY_SHELL if "--by-shell" in arguments else 2
    text = reply.render(
        EVENTS[name][0],
        outcome.decision,
        outcome.reason,
        outcome.context,
        outcome.notice,
        outcome.extra,
    )
    data = text.encode()
    try:
        while data:
            data = data[os.write(1, data) :]
    except OSError:
        return 1  # the host has stopped listening
    return 0


def _attempt(
    name: str, sent: payload.Payload, step: Callable[[], Outcome], *, guards_gate: bool = False
) -> Outcome:
    try:
        return step()
    except Exception as error:  # noqa: BLE001
        from holdover.events.failure import recover

        return recover(
            sent,
            error,
            is_a_write=guards_gate and name in ("pre-tool-use", "pre-skill-shell-command"),
        )


def _handle(name: str, sent: payload.Payload) -> Outcome:
    """Each step is attempted on its own, so that a broken registry takes neither the gate nor the ledger with it."""
    if sent.fault:
        raise HoldoverError(
            f"The hook's payload cannot be read: {sent.fault}.", "try again, with a smaller input"
        )
    event = Event(sent, starts_turn=name in ("session-start", "user-prompt-submit"))

    def ask(*steps: Callable[[Event], Outcome]) -> Outcome:
        return merge(*map(ask_one, steps))

    def ask_one(step: Callable[[Event], Outcome]) -> Outcome:
        return _attempt(name, sent, lambda: step(event))

    noted = ask(lambda event: _take_note(name, event))
    module = __import__(
        f"holdover.events.{name.replace('-', '_')}", fromlist=["handle"]
    )  # this event's code alone
    outcome: Outcome = module.handle(event, ask)
    if outcome.decision:
        event.session.log(outcome.decision, outcome.reason)
    return merge(outcome, noted)


def _take_note(name: str, event: Event) -> Outcome:
    """Keep the snapshot for the rest of the turn, and the time for `doctor`. Say what is wrong with a new config."""
    session, project = event.session, event.project
    is_news = name == "session-start" and event.payload.source != "compact"
    if event.is_fresh:
        is_news |= session.snapshot.get("problems") != project.problems
        session.keep_snapshot(project.snapshot)
    if name in ("session-start", "user-prompt-submit"):
        session.note_running()
    if event.is_fresh or name in ("stop", "session-end"):
        session.note_transcript(event.payload.transcript_path)
    project.note_hook(name)
    if not (is_news and project.problems):
        return NOTHING
    return Outcome(
        notice=clip("\n".join(f"Holdover: {problem}" for problem in project.problems), 700)
    )
