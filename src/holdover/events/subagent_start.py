"""SubagentStart: the subagent keeps the approval in force, and is briefed from the ledger."""

from holdover.core.event import Event
from holdover.core.outcome import Outcome
from holdover.events import Attempt
from holdover.gate import turns
from holdover.ledger import hooks as ledger


def handle(event: Event, attempt: Attempt) -> Outcome:
    return attempt(turns.on_subagent_start, ledger.on_subagent_start)
