"""PreToolUse: the gate, the guards on hand edits, questions that can wait, and checkpoints."""

from holdover.core.event import Event
from holdover.core.outcome import Outcome, merge
from holdover.events import Attempt
from holdover.gate import hooks as gate
from holdover.gate.state import GateState
from holdover.host import tools
from holdover.ledger import hooks as ledger
from holdover.ledger.state import LedgerState
from holdover.questions import hooks as questions


def handle(event: Event, attempt: Attempt) -> Outcome:
    # Not through `attempt`: if the gate fails with the flag up, the boundary must deny.
    verdict = gate.on_tool(event, LedgerState(event.session, event.project))
    if verdict.decision == "deny":
        return merge(verdict, attempt(questions.tell_answers))
    return merge(verdict, attempt(_questions, ledger.on_tool, questions.tell_answers))


def _questions(event: Event) -> Outcome:
    is_asking = event.payload.tool_name == tools.DIALOG
    if is_asking:
        from holdover.host.dialog import prefilled  # an edit or a command does without it

        event.session.note_prefilled(prefilled(event.payload))
    return questions.on_tool(
        event, in_conversation=is_asking and GateState.of(event).flag != "down"
    )
