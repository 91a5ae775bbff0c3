"""Stop: the single question block, the signals, and the gate's one line.

It leaves the record of runs alone, which learns from the transcript how the last turn went.
"""

from holdover.core.event import Event
from holdover.core.outcome import NOTHING, Outcome, merge
from holdover.events import Attempt
from holdover.gate import hooks as gate
from holdover.gate.state import GateState
from holdover.ledger import hooks as ledger
from holdover.questions import hooks as questions


def handle(event: Event, attempt: Attempt) -> Outcome:
    said = attempt(gate.on_stop)  # first, since it may find that a scheduled prompt moved the flag
    return merge(attempt(_questions, _signals, ledger.on_stop), said)


def _questions(event: Event) -> Outcome:
    return questions.on_stop(event, flag_is_up=GateState.of(event).flag == "up")


def _signals(event: Event) -> Outcome:
    if not event.config.notify.is_set:
        return NOTHING
    from holdover.signals import hooks as signals  # even this light module shows in Stop's time

    return signals.on_stop(event)
