"""The gate's part when the user speaks, in a prompt or in the dialog."""

from typing import Literal

from holdover.core import secrets
from holdover.core.display import clip
from holdover.core.event import Event
from holdover.core.outcome import NOTHING, Outcome
from holdover.gate import messages, notices, origin, pending, transitions
from holdover.gate.prompt.reading import HOLDS, Reader, Reading
from holdover.gate.record import EVERYTHING, Cause, Turn, Undo
from holdover.gate.state import GateState, raises_by_itself
from holdover.host import prompts, transcript
from holdover.host.dialog import Question

_MAX_REQUEST = 1_000
_ASIDES = ("scheduled", "notification", "errand", "command", "answer", "aside")
_ASKS_SOMETHING = ("request", "question", "remark")


def reader(event: Event) -> Reader:
    return pending.reader(GateState.of(event))


def machine_made(event: Event) -> Reading | None:
    """None if a person sent the prompt."""
    payload = event.payload
    scheduled = [*GateState.of(event).record.scheduled, *prompts.durable_crons(event.project.start)]
    if prompts.is_scheduled(payload, scheduled):
        may_be_typed = not payload.source and reader(event).read(payload.prompt).kind == "approval"
        return Reading("scheduled", near_miss=may_be_typed)
    return Reading("notification") if prompts.is_notification(payload) else None


def on_prompt(event: Event, reading: Reading) -> Outcome:
    if event.config.gate.mode == "off":
        return NOTHING
    state = GateState.of(event)
    origin.settle(event, state, reread)  # of the prompt before, if its turn made no call
    with state.changing():
        prompt_id = event.payload.prompt_id
        in_mid_turn = bool(prompt_id) and state.record.turn.prompt_id == prompt_id
        if not in_mid_turn:
            _begin_turn(event, state, reading)
        elif reading.kind != "notification":  # whoever began the turn, what is typed now stands
            state.undo = None
        outcome = _move(event, state, reading, in_mid_turn=in_mid_turn)
        if reading.wraps_up:
            turn = state.record.turn._replace(wraps_up=True)
            state.record = state.record._replace(turn=turn, task_is_approved=False)
    return outcome


def reread(event: Event, state: GateState, text: str) -> Outcome:
    """A prompt that we took for a scheduled one, and that a person typed after all."""
    return _move(event, state, pending.reader(state).read(text), in_mid_turn=False)


def on_answer(event: Event) -> Outcome:
    """A filed question was answered in the dialog."""
    if event.config.gate.consent != "plain":
        return NOTHING
    state = GateState.of(event)
    with state.changing():
        return _move(event, state, Reading("answer"), in_mid_turn=False)


def on_dialog(event: Event, answers: list[tuple[Question, str]]) -> Outcome:
    if event.config.gate.mode == "off" or not answers:
        return NOTHING
    state = GateState.of(event)
    readings = [_read_answer(state, question, answer) for question, answer in answers]
    holds = [reading for reading in readings if reading.kind in HOLDS]
    approvals = [reading for reading in readings if reading.kind == "approval"]
    with state.changing():
        if holds:
            return _hold(event, state, holds[0])
        if approvals and state.flag != "down":
            chosen = {label: text for found in approvals for label, text in found.chosen.items()}
            return _approve(event, state, approvals[0]._replace(chosen=chosen))
        is_order = any(each.kind == "request" and each.orders_change for each in readings)
        if is_order and _raises(state) == "questions" and not state.is_on_hold:
            return _move_on(event, state)
    return Outcome(context=messages.NOT_APPROVED_IN_DIALOG) if state.flag == "up" else NOTHING


def _read_answer(state: GateState, question: Question, answer: str) -> Reading:
    """A picked label must begin with an approval word. Typed text is read as a reply would be."""
    reader = Reader(state.config, question.wording)
    labels = question.picked(answer)
    if not labels:
        return reader.read(answer)
    if not all(map(reader.label_approves, labels)):
        return Reading("neutral")
    if answer.lower() in state.config.approve_words:
        return Reading("approval", answer)  # a bare "Go ahead" is no choice among options
    chosen = {label: question.options[label] or question.wording for label in labels}
    return Reading("approval", answer, chosen=chosen)


def _begin_turn(event: Event, state: GateState, reading: Reading) -> None:
    """Keep what is needed to undo the prompt, unless we can tell already who sent it."""
    payload = event.payload
    turn = Turn(payload.prompt_id, is_aside=reading.kind in _ASIDES)
    state.record = state.record._replace(turn=turn)
    state.undo = None
    is_known = payload.source or reading.kind == "notification"
    if is_known or not payload.prompt_id or not payload.transcript_path:
        return
    is_cron_text = reading.kind == "scheduled" and len(payload.prompt) <= _MAX_REQUEST
    state.undo = Undo(
        previous=state.record,
        had_workspace_flag=bool(state.workspace_file),
        transcript=payload.transcript_path,
        size=transcript.size(payload.transcript_path),
        taken_for_scheduled=payload.prompt if is_cron_text else "",
    )


def _raises(state: GateState) -> Literal["requests", "questions", "nothing"]:
    if not raises_by_itself(state.config) or state.task_is_approved:
        return "nothing"
    return "questions" if state.mode == "queries" else "requests"


def _move(event: Event, state: GateState, reading: Reading, *, in_mid_turn: bool) -> Outcome:
    now = transitions.Situation(
        state.flag,
        in_mid_turn,
        _raises(state),
        state.is_on_hold,
        request_waits=reading.kind == "answer" and pending.is_waiting(state),
    )
    match transitions.after_prompt(now, reading):
        case "raise":
            return _raise(event, state, reading)
        case "hold":
            return _hold(event, state, reading)
        case "approve":
            return _approve(event, state, reading)
        case "permit":
            return _permit(state, reading)
        case "move on":
            return _move_on(event, state)
        case "near miss":
            return _near_miss(event, state, reading)
        case "not the user":
            notice = _still_held(event, state, reading, "why_cron_text")
            return Outcome(context=messages.SCHEDULED, notice=notice)
        case "stay" if reading.kind in _ASKS_SOMETHING:
            _make_room_for(state, reading)
    return NOTHING


def _raise(event: Event, state: GateState, reading: Reading) -> Outcome:
    is_queries = state.mode == "queries"
    _put_up(state, reading)
    notice = "" if is_queries else _still_held(event, state, reading, "why_request")
    return Outcome(context=messages.raised(event, state, reading.text), notice=notice)


def _put_up(state: GateState, reading: Reading) -> None:
    is_question = reading.kind != "request" and state.mode == "queries"
    _make_room_for(state, reading)
    state.put_up("question" if is_question else "request", request_of(reading))


def _hold(event: Event, state: GateState, reading: Reading) -> Outcome:
    cause: Cause = "stop_word" if reading.kind == "stop" else "hold_word"
    _make_room_for(state, reading)
    state.hold(cause, request_of(reading))
    return Outcome(context=messages.raised(event, state, reading.text))


def _approve(event: Event, state: GateState, reading: Reading) -> Outcome:
    was_pending = state.approve("approval", request_of(reading))
    if not was_pending and not reading.chosen:
        return NOTHING
    notice = notices.opened(event.config.language, reading.chosen)
    return Outcome(context=messages.approved(reading.chosen), notice=notice)


def _permit(state: GateState, reading: Reading) -> Outcome:
    permit = reading.errands or EVERYTHING
    state.record = state.record._replace(turn=state.record.turn._replace(permit=permit))
    state.session.log("permit", ", ".join(permit))
    return Outcome(context=messages.permitted(reading.errands, is_pending=state.flag != "down"))


def _move_on(event: Event, state: GateState) -> Outcome:
    was_up = state.flag == "up"
    state.put_down("new_request")
    return Outcome(context=messages.ORDERED) if was_up else NOTHING


def _near_miss(event: Event, state: GateState, reading: Reading) -> Outcome:
    if reading.kind in _ASKS_SOMETHING:
        _put_up(state, reading)
    labels = list(pending.reader(state).proposal.options.texts)
    notice = notices.near_miss(
        event.config.language, messages.approval_word(event, state, reading.text), labels
    )
    return Outcome(context=messages.not_approved(event, state), notice=notice)


def _make_room_for(state: GateState, reading: Reading) -> None:
    """Forget finished requests, and withdraw the proposal at once, since Esc would skip Stop."""
    if not reading.text:  # `/holdover hold` asks for nothing new
        return
    if not pending.is_continued_by(state, reading):
        state.record = state.record.without_requests()
    if not reading.keeps_proposal:
        state.record = state.record.without_proposal()
    if reading.orders_change:
        state.record = state.record._replace(orders_change=True)


def _still_held(event: Event, state: GateState, reading: Reading, why: str) -> str:
    """A notice for a user who may have meant to approve."""
    if not reading.near_miss:
        return ""
    return notices.still_held(
        event.config.language, messages.approval_word(event, state, reading.text), why
    )


def request_of(reading: Reading) -> str:
    """The prompt as it may be stored."""
    return secrets.mask(clip(reading.text, _MAX_REQUEST))
