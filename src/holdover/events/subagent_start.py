"""SubagentStart: the subagent keeps the approval in force, and is briefed from the ledger."""

from holdover.core.event import Event
from holdover.core.outcome import Outcome
from holdover.events import Ask
from holdover.gate import turns
from holdover.ledger import hooks as ledger


def handle(event: Event, ask: Ask) -> Outcome:
    return ask(turns.on_subagent_start, ledger.on_subagent_start)
