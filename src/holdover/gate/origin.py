"""Who sent the prompt? When it arrives only its text can tell. By the first tool call the transcript does.

If the text misled us, the gate goes back to how it was before the prompt, which is then taken for what it is.
"""

from __future__ import annotations

import time

from holdover.core.event import Event
from holdover.core.outcome import NOTHING, Outcome
from holdover.gate import messages
from holdover.gate.state import GateState, Turn
from holdover.host import transcript

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_TRIES, _PAUSE = 10, 0.05  # Claude Code writes its rows in batches, and a very fast model can get here first


def settle(event: Event, reread: Callable[[Event, str], Outcome]) -> Outcome:
    state = GateState.of(event)
    check = state.origin_check
    origin = transcript.turn_origin(check.transcript, check.prompt_id, check.size)
    for _ in range(_TRIES if origin is None and (check.taken_for_scheduled or state.has_moved()) else 0):
        time.sleep(_PAUSE)
        if (origin := transcript.turn_origin(check.transcript, check.prompt_id, check.size)) is not None:
            break
    outcome = NOTHING
    if origin == "scheduled" and not check.taken_for_scheduled:
        was_up = state.flag == "up"
        state.undo_prompt()
        state.keep_turn(Turn(check.prompt_id, is_aside=True))
        if state.flag == "up":
            outcome = Outcome(context=messages.SCHEDULED, notice="" if was_up else messages.WAS_SCHEDULED)
        elif was_up:
            outcome = Outcome(context=messages.SCHEDULED_AND_OPEN)
    elif origin == "human" and check.taken_for_scheduled:
        state.keep_turn(Turn(check.prompt_id))
        outcome = reread(event, check.taken_for_scheduled)
    state.end_origin_check()  # last, so that a parallel hook never finds the gate half put back
    return outcome
