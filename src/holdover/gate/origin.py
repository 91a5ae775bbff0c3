"""Who sent the prompt? When it arrives only its text can tell. By the first tool call the transcript does.

If the text misled us, the gate goes back to how it was before the prompt, which is then taken for what it is.
"""

from __future__ import annotations

from functools import partial

from holdover.core.event import Event
from holdover.core.outcome import NOTHING, Outcome
from holdover.gate import messages
from holdover.gate.state import GateState, Turn
from holdover.host import transcript

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


def settle(event: Event, reread: Callable[[Event, str], Outcome]) -> Outcome:
    state = GateState.of(event)
    check = state.origin_check
    look = partial(transcript.turn_origin, check.transcript, check.prompt_id, check.size)
    if (origin := look()) is None and (check.taken_for_scheduled or state.has_moved()):
        origin = transcript.soon(look)
    outcome = NOTHING
    if origin == "scheduled" and not check.taken_for_scheduled:
        was_up = state.flag == "up"
        state.undo_prompt()
        state.keep_turn(Turn(check.prompt_id, is_aside=True))
        if state.flag == "up":
            notice = "" if was_up else messages.notice(event.config.language, "was_scheduled")
            outcome = Outcome(context=messages.SCHEDULED, notice=notice)
        elif was_up:
            outcome = Outcome(context=messages.SCHEDULED_AND_OPEN)
    elif origin == "human" and check.taken_for_scheduled:
        state.keep_turn(Turn(check.prompt_id))
        outcome = reread(event, check.taken_for_scheduled)
    state.end_origin_check()  # last, so that a parallel hook never finds the gate half put back
    return outcome
