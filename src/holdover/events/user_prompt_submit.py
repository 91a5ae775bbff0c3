"""UserPromptSubmit: raises or lowers the flag, records answers, and marks a background subagent's return."""

from __future__ import annotations

from holdover.core.event import Event
from holdover.core.outcome import NOTHING, Outcome, merge
from holdover.core.prompt import envelope
from holdover.core.prompt.reading import Reader, Reading
from holdover.gate import turns
from holdover.ledger import checkpoints
from holdover.questions import due

TYPE_CHECKING = False
if TYPE_CHECKING:
    from holdover.events import Ask

_TOO_LONG = "Holdover: a prompt this long is not read for approvals or answers. Send them in a message of their own."


def handle(event: Event, ask: Ask) -> Outcome:
    reading = _read(event)
    steps = [lambda event: turns.on_prompt(event, reading), lambda event: _questions(event, reading)]
    if reading.kind == "notification" and envelope.reports_subagent(event.payload.prompt):
        steps.append(checkpoints.on_subagent_return)
    return merge(ask(*steps), Outcome(notice=_TOO_LONG * reading.too_long))


def _read(event: Event) -> Reading:
    payload, reader = event.payload, Reader(event.config.gate, event.session.get("proposal", ""))
    if envelope.is_scheduled(payload, [str(text) for text in event.session.get("scheduled", list[object]())]):
        reading = Reading("scheduled")
        reading.near_miss = not payload.source and reader.read(payload.prompt).kind == "approval"
        return reading
    return Reading("notification") if envelope.is_wrapped(payload) else reader.read(payload.prompt)


def _questions(event: Event, reading: Reading) -> Outcome:
    if reading.wraps_up:
        due.renew(event.session)
    if not reading.answers:
        return NOTHING
    from holdover.questions.chat import record  # loads the Markdown parser and the lock

    return record(event, reading.answers)
