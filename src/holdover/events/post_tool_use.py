"""PostToolUse: an accepted plan or a pick approves, and a subagent's return is a checkpoint."""

from holdover.core.event import Event
from holdover.core.outcome import NOTHING, Outcome, merge
from holdover.errors import HoldoverError
from holdover.events import Attempt
from holdover.gate import turns
from holdover.host import dialog, tools
from holdover.ledger import hooks as ledger


def handle(event: Event, attempt: Attempt) -> Outcome:
    payload = event.payload
    if payload.tool_name == tools.ACCEPT_PLAN:
        return attempt(turns.on_plan_accepted)
    if payload.tool_name == tools.DIALOG:
        return attempt(_dialog)
    if payload.tool_name == tools.AGENT and not payload.only_launched:
        return attempt(ledger.on_subagent_return)
    return NOTHING


def _dialog(event: Event) -> Outcome:
    """An answer to a filed question is that and no more, even if its label reads "Go ahead"."""
    # These load the word tables and the Markdown parser, which a subagent's return does without.
    from holdover.gate import user_input as gate
    from holdover.questions import dialog_calls as questions

    answers = dialog.answered(event.payload, event.session.prefilled)
    try:
        recorded, filed = questions.on_answers(event, answers)
    except HoldoverError as error:  # a broken registry must not keep the gate shut
        recorded = Outcome(notice=f"Holdover: {error}")
        filed = []
    permitted = gate.on_answer(event) if recorded.context else NOTHING
    return merge(
        recorded,
        permitted,
        gate.on_dialog(event, [pair for pair in answers if pair[0] not in filed]),
    )
