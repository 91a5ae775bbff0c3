"""The gate's part when the user speaks, in a prompt or in the dialog."""

from __future__ import annotations

from holdover.core.event import Event
from holdover.core.outcome import NOTHING, Outcome
from holdover.gate import messages, transitions
from holdover.gate.prompt.offer import Offer
from holdover.gate.prompt.reading import Reader, Reading
from holdover.gate.state import GateState, OriginCheck, Turn, requests_raise
from holdover.host import prompts, transcript
from holdover.text import secrets
from holdover.text.display import clip

TYPE_CHECKING = False
if TYPE_CHECKING:
    from holdover.host.dialog import Question

_MAX_REQUEST = 1_000


def reader(event: Event) -> Reader:
    state = GateState.of(event)
    reply, wanted_to_write = state.last_reply
    return Reader(event.config.gate, state.proposal, Offer(reply, wanted_to_write=wanted_to_write))


def machine_made(event: Event) -> Reading | None:
    """None if a person sent the prompt."""
    payload = event.payload
    if prompts.is_scheduled(payload, GateState.of(event).scheduled + prompts.durable_crons(event.project.start)):
        reading = Reading("scheduled")
        reading.near_miss = not payload.source and reader(event).read(payload.prompt).kind == "approval"
        return reading
    return Reading("notification") if prompts.is_notification(payload) else None


def on_prompt(event: Event, reading: Reading) -> Outcome:
    payload, state = event.payload, GateState.of(event)
    if event.config.gate.mode == "off":
        return NOTHING
    if state.awaits_origin:  # of the prompt before, whose turn has made no call
        from holdover.gate import origin

        origin.settle(event, reread)
    turn = state.turn
    in_mid_turn = bool(payload.prompt_id) and turn.prompt_id == payload.prompt_id
    if not in_mid_turn:
        state.end_turn()  # Esc skips Stop
        turn = Turn(
            payload.prompt_id, is_aside=reading.kind in ("scheduled", "notification", "errand", "command", "aside")
        )
    turn.wraps_up |= reading.wraps_up
    state.keep_turn(turn)
    if in_mid_turn and reading.kind != "notification":
        state.end_origin_check()  # whoever began the turn, what the user types now must stand
    elif payload.prompt_id and payload.transcript_path and not payload.source and reading.kind != "notification":
        size = transcript.size(payload.transcript_path)
        text = payload.prompt if reading.kind == "scheduled" and len(payload.prompt) <= _MAX_REQUEST else ""
        state.begin_origin_check(OriginCheck(payload.transcript_path, size, payload.prompt_id, text))
    return _move(event, reading, in_mid_turn=in_mid_turn)


def reread(event: Event, text: str) -> Outcome:
    """A prompt that we took for a scheduled one, and that a person typed after all."""
    return _move(event, reader(event).read(text), in_mid_turn=False)


def on_answer(event: Event) -> Outcome:
    """A filed question was answered in the dialog."""
    return _move(event, Reading("answer"), in_mid_turn=False) if event.config.gate.consent == "plain" else NOTHING


def _move(event: Event, reading: Reading, *, in_mid_turn: bool) -> Outcome:
    gate, state = event.config.gate, GateState.of(event)
    now = transitions.Situation(
        state.flag,
        in_mid_turn=in_mid_turn,
        requests_raise=requests_raise(gate) and not state.task_is_approved,
        on_hold=state.on_hold,
        proposal_waits=reading.kind == "answer" and reader(event).offer.awaits_reply,
    )
    outcome = _apply(transitions.after_prompt(now, reading), reading, event)
    if reading.wraps_up:
        state.end_task()
    return outcome


def _apply(transition: transitions.Transition, reading: Reading, event: Event) -> Outcome:
    state, spoken = GateState.of(event), event.config.language
    word = messages.word(event.config, reading.text, state.scheduled)
    request = secrets.mask(clip(reading.text, _MAX_REQUEST))
    if reading.kind in ("request", "hold") and not reading.names_option:
        state.withdraw_proposal()  # at once, since Esc would skip the Stop that replaces it
    match transition:
        case "raise":
            state.put_up("a request", request)
            notice = messages.still_held(spoken, word, "why_request") if reading.near_miss else ""
            return Outcome(context=messages.raised(word), notice=notice)
        case "hold":
            state.hold("a hold word", request)
            return Outcome(context=messages.raised(word))
        case "approve":
            if state.approve(f"an approval: {request}") or reading.chosen:
                return Outcome(
                    context=messages.approved(reading.chosen), notice=messages.opened(spoken, reading.chosen)
                )
        case "permit":
            state.permit(reading.errands)
            return Outcome(context=messages.permitted(reading.errands, is_pending=state.flag != "down"))
        case "move on":
            state.put_down("a new request, which raises no flag here")
        case "near miss":
            if reading.kind != "neutral":
                state.put_up("a request", request)
            labels = list(Offer(state.proposal).options.texts)
            return Outcome(context=messages.NOT_APPROVED, notice=messages.near_miss(spoken, word, labels))
        case "not the user":
            notice = messages.still_held(spoken, word, "why_cron_text")
            return Outcome(context=messages.SCHEDULED, notice=notice if reading.near_miss else "")
    return NOTHING


def on_dialog(event: Event, answers: list[tuple[Question, str]]) -> Outcome:
    """A picked label must begin with an approval word. Typed text is read as a reply to the dialog's question."""
    gate, state, readings = event.config.gate, GateState.of(event), []
    for question, answer in answers:
        reader = Reader(gate, question.wording)
        if not (labels := question.picked(answer)):
            readings.append(reader.read(answer))
        elif all(map(reader.label_approves, labels)):
            readings.append(Reading("approval", f"{answer}, in the dialog"))
            readings[-1].chosen = {label: question.options[label] or question.wording for label in labels}
    if gate.mode != "off" and (hold := next((r for r in readings if r.kind == "hold"), None)):
        return _apply("hold", hold, event)
    if state.flag != "down" and (approvals := [reading for reading in readings if reading.kind == "approval"]):
        approvals[0].chosen = {label: text for reading in approvals for label, text in reading.chosen.items()}
        return _apply("approve", approvals[0], event)
    return Outcome(context=messages.NOT_APPROVED) if state.flag == "up" and answers else NOTHING
