"""Who sent the prompt? When it arrives only its text can tell. By the first call the transcript does.

If the text misled us, the gate goes back to its previous value, and the prompt is taken for what it is.
"""

from collections.abc import Callable
from functools import partial

from holdover.core.event import Event
from holdover.core.outcome import NOTHING, Outcome
from holdover.gate import messages
from holdover.gate.record import OriginCheck, Record
from holdover.gate.state import GateState
from holdover.host import transcript

Reread = Callable[[Event, GateState, str], Outcome]


def settle(event: Event, state: GateState, reread: Reread) -> Outcome:
    check = state.record.origin_check
    if check is None:
        return NOTHING
    origin = _origin(state, check)  # before the lock is taken, since it may wait
    with state.changing():
        previous = state.record.previous
        if previous is None or state.record.origin_check != check:  # a parallel hook was first
            return NOTHING
        state.record = state.record.confirmed()
        if check.taken_for_scheduled and origin == "human":
            state.record = state.record._replace(turn=state.record.turn._replace(is_aside=False))
            return reread(event, state, check.taken_for_scheduled)
        if not check.taken_for_scheduled and transcript.is_machine(origin):
            return _undo(event, state, previous, check)
    return NOTHING


def _origin(state: GateState, check: OriginCheck) -> str | None:
    """The row may be late. It is worth waiting for only if the answer can change something."""
    record = state.record
    look = partial(transcript.turn_origin, check.transcript, record.turn.prompt_id, check.size)
    has_moved = record.confirmed() != record.previous
    if has_moved or check.taken_for_scheduled or check.had_workspace_flag:
        return transcript.soon(look)
    return look()


def _undo(event: Event, state: GateState, previous: Record, check: OriginCheck) -> Outcome:
    was_up = state.flag == "up"
    state.record = previous._replace(turn=previous.turn._replace(is_aside=True))
    if check.had_workspace_flag:
        state.restore_workspace_file()
    state.log(state.flag, "undone")
    if state.flag != "up":
        return Outcome(context=messages.SCHEDULED_AND_OPEN) if was_up else NOTHING
    notice = "" if was_up else messages.notice(event.config.language, "was_scheduled")
    return Outcome(context=messages.SCHEDULED, notice=notice)
