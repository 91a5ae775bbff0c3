"""Who sent the prompt? When it arrives only its text can tell, and later the transcript does.

If the text misled us, the gate goes back to its previous value.
"""

from collections.abc import Callable
from functools import partial

from holdover.core.event import Event
from holdover.core.outcome import NOTHING, Outcome
from holdover.gate import messages, notices
from holdover.gate.record import Undo
from holdover.gate.state import GateState
from holdover.host import transcript

Reread = Callable[[Event, GateState, str], Outcome]


def settle(event: Event, state: GateState, reread: Reread) -> Outcome:
    undo = state.undo
    if undo is None:
        return NOTHING
    origin = _origin(state, undo)  # before the lock is taken, since it may wait
    with state.changing():
        if state.undo != undo:  # a parallel hook was first
            return NOTHING
        state.undo = None
        if undo.taken_for_scheduled and origin == "human":
            state.record = state.record._replace(turn=state.record.turn._replace(is_aside=False))
            return reread(event, state, undo.taken_for_scheduled)
        if not undo.taken_for_scheduled and transcript.is_machine(origin):
            return _go_back(event, state, undo)
    return NOTHING


def _origin(state: GateState, undo: Undo) -> str | None:
    """The row may be late. It is worth waiting for only if the answer can change something."""
    look = partial(transcript.turn_origin, undo.transcript, state.record.turn.prompt_id, undo.size)
    if state.record != undo.previous or undo.taken_for_scheduled or undo.had_workspace_flag:
        return transcript.soon(look)
    return look()


def _go_back(event: Event, state: GateState, undo: Undo) -> Outcome:
    was_up = state.flag == "up"
    state.record = undo.previous._replace(turn=undo.previous.turn._replace(is_aside=True))
    if undo.had_workspace_flag:
        state.restore_workspace_file()
    state.log(state.flag, "undone")
    if state.flag != "up":
        return Outcome(context=messages.SCHEDULED_AND_OPEN) if was_up else NOTHING
    notice = "" if was_up else notices.notice(event.config.language, "was_scheduled")
    return Outcome(context=messages.SCHEDULED, notice=notice)
