"""Which of a session's requests still wait for approval, and which the agent has finished."""

from holdover.gate.prompt.reading import Reader, Reading
from holdover.gate.state import GateState


def reader(state: GateState) -> Reader:
    record = state.record
    return Reader(
        state.config, record.proposal, record.reply, wanted_to_write=record.wanted_to_write
    )


def is_waiting(state: GateState) -> bool:
    """A prompt that ordered no change is finished once a reply leaves nothing to approve."""
    record = state.record
    if state.flag == "down":
        return False
    return state.is_on_hold or record.orders_change or _is_under_discussion(state)


def requests(state: GateState) -> tuple[str, ...]:
    return state.record.requests if is_waiting(state) else ()


def is_continued_by(state: GateState, reading: Reading) -> bool:
    """Whether the earlier requests still stand beside a new one."""
    if not state.record.requests:
        return False
    leaves_question_behind = reading.orders_change and not state.record.orders_change
    if leaves_question_behind and not reading.near_miss:
        return False
    return _is_under_discussion(state)


def _is_under_discussion(state: GateState) -> bool:
    """Whether the agent has yet to reply, or its reply waits for the user."""
    if not state.record.proposal:
        return True
    return reader(state).offer.awaits_reply
