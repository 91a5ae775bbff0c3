"""The answer to a call that does not pass."""

from holdover.core.display import one_line
from holdover.core.event import Event
from holdover.core.outcome import Outcome
from holdover.errors import HoldoverError
from holdover.gate import messages, notices
from holdover.gate.state import GateState
from holdover.gate.verdict import Held
from holdover.host import client


def deny_or_ask(event: Event, state: GateState, held: Held) -> Outcome:
    """Deny the call, or leave it to the user if it is merely unknown and they are there."""
    user_can_be_asked = state.mode == "queries" and client.attended() and not state.is_on_hold
    if held.is_merely_unknown and user_can_be_asked:
        command = held.part or one_line(event.payload.command, 80)
        return Outcome("ask", notices.notice(event.config.language, "ask_to_run", command=command))
    if held.kind != "user only":
        _note_denial(state)
    return Outcome("deny", messages.denial(event, state, held))


def _note_denial(state: GateState) -> None:
    try:
        with state.changing():
            state.record = state.record._replace(turn=state.record.turn._replace(was_denied=True))
            if state.flag == "down":  # the agent will now propose it, and that needs an approval
                state.put_up("beyond_errand")
    except HoldoverError:
        pass  # the denial stands even if the state cannot be written
