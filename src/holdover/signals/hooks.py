"""What the Stop hook asks of the signals. No other hook touches the network.

This module is light: with no destination set, it imports nothing more.
"""

from holdover.core.event import Event
from holdover.core.outcome import NOTHING, Outcome


def on_stop(event: Event) -> Outcome:
    if not event.project.settings.destinations or event.payload.subagent_is_running:
        return NOTHING
    from holdover.signals import announce
    from holdover.signals.state import SignalState, claim_try

    state = SignalState(event.project)
    questions = state.questions_stamp()
    ledgers = state.changed_ledgers()
    is_due = ledgers or not state.has_sent_questions(questions)
    if is_due and claim_try(event.session, repr([questions, ledgers])):
        announce.new_questions(event.project)
        announce.tasks_done(event.project)
    return NOTHING
