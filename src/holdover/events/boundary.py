"""The hooks' one boundary.

A hook never prints a traceback or invalid JSON, and exits 2 only to wake a session.
"""

import os
import sys
from collections.abc import Callable
from importlib import import_module
from types import ModuleType

from holdover.core.display import clip, plain
from holdover.core.event import Event
from holdover.core.outcome import NOTHING, Outcome, merge
from holdover.errors import HoldoverError
from holdover.host import client, payload, reply
from holdover.host.table import EVENTS, WAKE_BY_SHELL


def main(arguments: list[str]) -> int:
    """`arguments` follow `hook`. Unknown ones are ignored, as a later release may add some."""
    if client.switch() == "off":
        return 0
    name = next((word for word in arguments if not word.startswith("-")), "")
    if name not in EVENTS or sys.stdin is None:
        names = "|".join(EVENTS)
        print(f"usage: holdover hook {{{names}}} [--debug] < payload.json", file=sys.stderr)
        return 1
    sent = payload.read(sys.stdin.buffer)
    is_a_write = name in ("pre-tool-use", "pre-skill-shell-command")
    outcome = _guarded(sent, lambda: _handle(name, sent), is_a_write=is_a_write)
    if "--debug" in arguments:
        _guarded(sent, lambda: _load("debug").explain(name, sent, outcome))
    if name == "file-changed":
        return _wake(outcome, by_shell="--by-shell" in arguments)
    return _answer(name, outcome)


def _load(name: str) -> ModuleType:
    """A hook loads only the code of its own event, and that for a failure only when it fails."""
    return import_module(f"holdover.events.{name.replace('-', '_')}")


def _wake(outcome: Outcome, *, by_shell: bool) -> int:
    """This hook runs in the background, where exit 2 blocks nothing."""
    if not outcome.context:
        return 0
    print(plain(outcome.context), end="", file=sys.stderr)
    return WAKE_BY_SHELL if by_shell else 2


def _answer(name: str, outcome: Outcome) -> int:
    host_event, _ = EVENTS[name]
    context = outcome.context
    # At Stop, context costs a turn whose message replaces the report. No notice is worth that.
    if outcome.notice and name not in ("stop", "pre-compact") and not client.shows_notices():
        context += f"\n\nPass this on to the user, who cannot see it: {outcome.notice}"
    text = reply.render(
        host_event,
        decision=outcome.decision,
        reason=plain(clip(outcome.reason, reply.MAX_TEXT)),
        context=plain(clip(context.lstrip("\n"), reply.MAX_TEXT)),
        notice=plain(clip(outcome.notice, reply.MAX_TEXT)),
        watch=outcome.watch,
        tool_input=outcome.tool_input,
    )
    data = text.encode()
    try:
        while data:
            data = data[os.write(1, data) :]
    except OSError:
        return 1  # the host has stopped listening
    return 0


def _guarded(
    sent: payload.Payload, step: Callable[[], Outcome], *, is_a_write: bool = False
) -> Outcome:
    try:
        return step()
    except Exception as error:  # noqa: BLE001
        recovery: Outcome = _load("failure").recover(sent, error, is_a_write=is_a_write)
        return recovery


def _handle(name: str, sent: payload.Payload) -> Outcome:
    """Each step is attempted on its own, so that a broken registry spares the gate and ledger."""
    if sent.fault:
        raise HoldoverError(
            f"The hook's payload cannot be read: {sent.fault}.", "try again, with a smaller input"
        )
    event = Event(sent, starts_turn=name in ("session-start", "user-prompt-submit"))

    def attempt(*steps: Callable[[Event], Outcome]) -> Outcome:
        return merge(*map(attempt_one, steps))

    def attempt_one(step: Callable[[Event], Outcome]) -> Outcome:
        return _guarded(sent, lambda: step(event))

    noted = attempt(lambda event: _take_note(name, event))
    outcome: Outcome = _load(name).handle(event, attempt)
    if outcome.decision:
        event.session.log(outcome.decision, outcome.reason)
    return merge(outcome, noted)


def _take_note(name: str, event: Event) -> Outcome:
    """Keep the turn's snapshot, and the time for `doctor`. Say what is wrong with a new config."""
    session = event.session
    project = event.project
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
    problems = "\n".join(f"Holdover: {problem}" for problem in project.problems)
    return Outcome(notice=clip(problems, 700))
