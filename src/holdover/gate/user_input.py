"""The gate when the user speaks: in a prompt, in the dialog, or by accepting a plan or a write."""

import copy
import os
from dataclasses import replace
from functools import partial
from typing import Literal

from holdover.core import files, secrets
from holdover.core.display import clip
from holdover.core.event import NOTHING, Outcome
from holdover.gate import messages, transitions
from holdover.gate.record import EVERYTHING, Turn, Undo
from holdover.gate.state import Gate
from holdover.gate.verdict import HOLDS, Reading
from holdover.host import client, prompts, transcript
from holdover.host.dialog import Question
from holdover.host.payload import Payload

_MAX_REQUEST = 1_000
_ASIDES = ("scheduled", "notification", "errand", "command", "answer", "aside")
_ASKS_SOMETHING = ("request", "question", "remark")


def machine_made(gate: Gate, payload: Payload) -> Reading | None:
    """None if a person sent the prompt."""
    scheduled = [*gate.record.scheduled, *prompts.durable_crons(gate.project.start)]
    if prompts.is_scheduled(payload, scheduled):
        may_be_typed = not payload.source and gate.reader().read(payload.prompt).kind == "approval"
        return Reading("scheduled", near_miss=may_be_typed)
    return Reading("notification") if prompts.is_notification(payload) else None


def on_prompt(gate: Gate, payload: Payload, reading: Reading) -> Outcome:
    if gate.config.mode == "off":
        return NOTHING
    settle_origin(gate)  # of the prompt before, if its turn made no call
    settle_asked(gate)
    with gate.changing() as record:
        in_mid_turn = bool(payload.prompt_id) and record.turn.prompt_id == payload.prompt_id
        if not in_mid_turn:
            record.turn = Turn(payload.prompt_id, is_aside=reading.kind in _ASIDES)
            gate.undo = _undo_for(gate, payload, reading)
        elif reading.kind != "notification":  # whoever began the turn, what is typed now stands
            gate.undo = None
        outcome = _move(gate, reading, in_mid_turn=in_mid_turn)
        if reading.wraps_up:
            record.turn.wraps_up = True
            record.task_is_approved = False
    return outcome


def on_answer(gate: Gate) -> Outcome:
    """A filed question was answered in the dialog."""
    if gate.config.consent != "plain":
        return NOTHING
    with gate.changing():
        return _move(gate, Reading("answer"), in_mid_turn=False)


def on_dialog(gate: Gate, answers: list[tuple[Question, str]]) -> Outcome:
    if gate.config.mode == "off" or not answers:
        return NOTHING
    readings = [_read_answer(gate, question, answer) for question, answer in answers]
    holds = [reading for reading in readings if reading.kind in HOLDS]
    approvals = [reading for reading in readings if reading.kind == "approval"]
    with gate.changing():
        if holds:
            return _hold(gate, holds[0])
        if approvals and gate.flag != "down":
            chosen = {label: text for found in approvals for label, text in found.chosen.items()}
            return _approve(gate, replace(approvals[0], chosen=chosen))
        is_order = any(each.kind == "request" and each.orders_change for each in readings)
        if is_order and _raises(gate) == "questions" and not gate.is_on_hold:
            return _move_on(gate)
    return Outcome(context=messages.NOT_APPROVED_IN_DIALOG) if gate.flag == "up" else NOTHING


def on_plan_accepted(gate: Gate) -> Outcome:
    with gate.changing():
        was_pending = gate.approve("plan")
    if not was_pending:
        return NOTHING
    return Outcome(context=messages.approved({}), notice=messages.opened(gate, {}))


def settle_asked(gate: Gate) -> Outcome:
    """After compaction, a write that the user was asked about and let run approves the request."""
    asked = gate.record.asked
    if not asked or gate.flag != "cleared":
        return NOTHING

    def look() -> dict[str, bool] | None:
        found = {call: transcript.has_run(path, call) for call, path in asked.items()}
        return {call: ran for call, ran in found.items() if ran is not None} or None

    settled = transcript.soon(look) or {}
    with gate.changing() as record:
        # A parallel hook may have been first, or the user may have held edits again.
        if any(settled.get(call) for call in record.asked):
            return _approve(gate, Reading("approval", "yes to the first write after compaction"))
        record.asked = {call: path for call, path in record.asked.items() if call not in settled}
    return NOTHING


def _read_answer(gate: Gate, question: Question, answer: str) -> Reading:
    """A picked label must begin with an approval word. Typed text is read as a reply would be."""
    reader = gate.reader(question.wording)
    labels = question.picked(answer)
    if not labels:
        return reader.read(answer)
    if not all(map(reader.label_approves, labels)):
        return Reading("neutral")
    if answer.lower() in gate.config.approve_words:
        return Reading("approval", answer)  # a bare "Go ahead" is no choice among options
    chosen = {label: question.options[label] or question.wording for label in labels}
    return Reading("approval", answer, chosen=chosen)


# What a reading does to the gate


def _move(gate: Gate, reading: Reading, *, in_mid_turn: bool) -> Outcome:
    request_waits = reading.kind == "answer" and gate.is_waiting
    now = transitions.Situation(
        gate.flag, in_mid_turn, _raises(gate), gate.is_on_hold, request_waits, client.attended()
    )
    match transitions.after_prompt(now, reading):
        case "raise":
            _put_up(gate, reading)
            is_surprise = reading.near_miss and gate.config.mode != "queries"
            notice = messages.still_held(gate, "why_request", reading.text) if is_surprise else ""
            return Outcome(context=messages.raised(gate, reading.text), notice=notice)
        case "hold":
            return _hold(gate, reading)
        case "approve":
            return _approve(gate, reading)
        case "permit":
            return _permit(gate, reading)
        case "move on":
            return _move_on(gate)
        case "near miss":
            return _near_miss(gate, reading)
        case "not the user":
            notice = messages.still_held(gate, "why_cron_text") if reading.near_miss else ""
            return Outcome(context=messages.SCHEDULED, notice=notice)
        case "stay" if reading.kind in _ASKS_SOMETHING:
            _stay(gate, reading)
    return NOTHING


def _stay(gate: Gate, reading: Reading) -> None:
    """What compaction left unapproved is kept, since the first write is to name it."""
    unapproved = gate.record.requests
    _make_room_for(gate, reading)
    if gate.flag == "cleared":
        gate.record.requests = unapproved
        if reading.kind != "remark":
            gate.record.add_request(_as_stored(reading))


def _raises(gate: Gate) -> Literal["requests", "questions", "nothing"]:
    is_approved = gate.config.mode == "once" and gate.record.task_is_approved
    if is_approved or not gate.raises_by_itself:
        return "nothing"
    return "questions" if gate.config.mode == "queries" else "requests"


def _put_up(gate: Gate, reading: Reading) -> None:
    is_question = reading.kind != "request" and gate.config.mode == "queries"
    _make_room_for(gate, reading)
    gate.put_up("question" if is_question else "request", _as_stored(reading))


def _hold(gate: Gate, reading: Reading) -> Outcome:
    _make_room_for(gate, reading)
    gate.hold("stop_word" if reading.kind == "stop" else "hold_word", _as_stored(reading))
    return Outcome(context=messages.raised(gate, reading.text))


def _approve(gate: Gate, reading: Reading) -> Outcome:
    was_pending = gate.approve("approval", _as_stored(reading))
    if not was_pending and not reading.chosen:
        return NOTHING
    notice = messages.opened(gate, reading.chosen)
    return Outcome(context=messages.approved(reading.chosen), notice=notice)


def _permit(gate: Gate, reading: Reading) -> Outcome:
    gate.record.turn.permit = list(reading.errands or EVERYTHING)
    gate.session.log("permit", ", ".join(gate.record.turn.permit))
    return Outcome(context=messages.permitted(reading.errands, is_pending=gate.flag != "down"))


def _move_on(gate: Gate) -> Outcome:
    was_up = gate.flag == "up"
    gate.put_down("new_request")
    return Outcome(context=messages.ORDERED) if was_up else NOTHING


def _near_miss(gate: Gate, reading: Reading) -> Outcome:
    if reading.kind in _ASKS_SOMETHING:
        _put_up(gate, reading)
    word = messages.approval_word(gate, reading.text)
    label = next(iter(gate.reader().proposal.options.texts), "").upper()
    key = "near_miss_with_options" if label else "near_miss"
    notice = messages.notice(gate, key, word=word, label=label)
    return Outcome(context=messages.not_approved(gate), notice=notice)


def _make_room_for(gate: Gate, reading: Reading) -> None:
    """Forget finished requests, and withdraw the proposal at once, since Esc would skip Stop."""
    record = gate.record
    if not reading.text:  # `/holdover hold` asks for nothing new
        return
    leaves_question = reading.orders_change and not (record.orders_change or reading.near_miss)
    if leaves_question or not (record.requests and gate.is_under_discussion):
        record.forget_requests()
    if not reading.keeps_proposal:
        record.forget_proposal()
    record.orders_change |= reading.orders_change


def _as_stored(reading: Reading) -> str:
    return secrets.mask(clip(reading.text, _MAX_REQUEST))


# Who sent the prompt? When it arrives only its text can tell, and later the transcript does.


def _undo_for(gate: Gate, payload: Payload, reading: Reading) -> Undo | None:
    """None if we can tell already."""
    is_known = payload.source or reading.kind == "notification"
    if is_known or not payload.prompt_id or not payload.transcript_path:
        return None
    is_cron_text = reading.kind == "scheduled" and len(payload.prompt) <= _MAX_REQUEST
    return Undo(
        previous=copy.deepcopy(gate.record),
        had_workspace_flag=bool(gate.workspace_file),
        transcript=payload.transcript_path,
        size=transcript.size(payload.transcript_path),
        taken_for_scheduled=payload.prompt if is_cron_text else "",
    )


def settle_origin(gate: Gate) -> Outcome:
    """If the prompt's text has misled us, the gate is put right."""
    undo = gate.undo
    if undo is None:
        return NOTHING
    look = partial(transcript.turn_origin, undo.transcript, gate.record.turn.prompt_id, undo.size)
    # The row may be late. It is worth waiting for only if it can change something.
    matters = gate.record != undo.previous or undo.taken_for_scheduled or undo.had_workspace_flag
    origin = transcript.soon(look) if matters else look()
    with gate.changing() as record:
        if gate.undo != undo:  # a parallel hook was first
            return NOTHING
        gate.undo = None
        if undo.taken_for_scheduled and origin == "human":
            record.turn.is_aside = False
            return _move(gate, gate.reader().read(undo.taken_for_scheduled), in_mid_turn=False)
        if not undo.taken_for_scheduled and transcript.is_machine(origin):
            return _go_back(gate, undo)
    return NOTHING


def _go_back(gate: Gate, undo: Undo) -> Outcome:
    was_up = gate.flag == "up"
    gate.record = undo.previous
    gate.record.turn.is_aside = True
    if undo.had_workspace_flag and not gate.workspace_file:
        files.write_private(os.path.join(gate.project.root, gate.config.workspace_flag), b"", 0o666)
    gate.log(gate.flag, "undone")
    if gate.flag != "up":
        return Outcome(context=messages.SCHEDULED_AND_OPEN) if was_up else NOTHING
    notice = "" if was_up else messages.notice(gate, "was_scheduled")
    return Outcome(context=messages.SCHEDULED, notice=notice)
