"""The gate's part when a prompt arrives."""

from __future__ import annotations

from holdover.core.event import Event
from holdover.core.outcome import NOTHING, Outcome
from holdover.gate import messages, transitions
from holdover.gate.prompt.reading import Reader, Reading
from holdover.gate.state import GateState, Turn
from holdover.host import client, prompts
from holdover.text.display import clip

_MAX_REQUEST = 1_000


def reader(event: Event) -> Reader:
    return Reader(event.config.gate, GateState.of(event).proposal)


def machine_made(event: Event) -> Reading | None:
    """None if a person sent the prompt."""
    payload = event.payload
    if prompts.is_scheduled(payload, GateState.of(event).scheduled):
        reading = Reading("scheduled")
        reading.near_miss = not payload.source and reader(event).read(payload.prompt).kind == "approval"
        return reading
    return Reading("notification") if prompts.is_notification(payload) else None


def on_prompt(event: Event, reading: Reading) -> Outcome:
    gate, state, prompt_id = event.config.gate, GateState.of(event), event.payload.prompt_id
    if gate.mode == "off":
        return NOTHING
    turn = state.turn
    in_mid_turn = bool(prompt_id) and turn.prompt_id == prompt_id
    if not in_mid_turn:
        turn = Turn(prompt_id, is_scheduled=reading.kind == "scheduled")
    turn.wraps_up |= reading.wraps_up
    state.keep_turn(turn)
    requests_raise = gate.mode == "always" and (gate.unattended or client.attended())
    transition = transitions.after_prompt(state.flag, reading, in_mid_turn=in_mid_turn, requests_raise=requests_raise)
    return _apply(transition, reading, state, messages.word(event.config, reading.text, state.scheduled))


def _apply(transition: transitions.Transition, reading: Reading, state: GateState, word: str) -> Outcome:
    request = clip(reading.text, _MAX_REQUEST)
    if reading.kind in ("request", "hold") and not reading.names_option:
        state.withdraw_proposal()  # at once, since Esc would skip the Stop that replaces it
    match transition:
        case "raise":
            state.put_up("a request", request)
            return Outcome(context=messages.raised(word))
        case "hold":
            state.hold("a hold word", request)
            return Outcome(context=messages.raised(word))
        case "approve":
            state.put_down(f"an approval: {request}")
            return Outcome(context=messages.approved(reading.chosen), notice=messages.opened(reading.chosen))
        case "move on":
            state.put_down("a new request, which raises no flag here")
        case "near miss":
            from holdover.gate.prompt.options import Options  # its patterns take time, and most prompts need none

            state.put_up("a request", request if reading.kind == "request" else "")
            labels = list(Options(state.proposal).texts)
            return Outcome(context=messages.NOT_APPROVED, notice=messages.near_miss(word, labels))
        case "not the user":
            notice = messages.still_held(word, "the text of a scheduled prompt cannot approve")
            return Outcome(context=messages.SCHEDULED, notice=notice if reading.near_miss else "")
    return NOTHING
