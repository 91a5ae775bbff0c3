"""Stop: the single question block, and the gate's one line."""

from __future__ import annotations

from holdover import events
from holdover.core.event import Event
from holdover.core.outcome import Outcome, merge
from holdover.gate import hooks as gate
from holdover.gate.state import GateState
from holdover.ledger import checkpoints
from holdover.questions import hooks as questions


def handle(event: Event, ask: events.Ask) -> Outcome:
    said = ask(gate.on_stop)  # first, since it may find that a scheduled prompt moved the flag
    return merge(
        ask(
            lambda event: questions.on_stop(event, flag_is_up=GateState.of(event).flag == "up"),
            questions.signal,
            checkpoints.on_stop,
        ),
        said,
    )
