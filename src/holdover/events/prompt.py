"""UserPromptSubmit: records answers, moves the flag, and marks a background subagent's return."""

import time
from dataclasses import replace

from holdover.core.event import Event
from holdover.core.outcome import NOTHING, Outcome, merge
from holdover.events.boundary import attempt
from holdover.gate import messages, user_input
from holdover.gate.prompt.reading import Reader, Reading
from holdover.gate.state import Gate
from holdover.host import prompts
from holdover.ledger import hooks as ledger
from holdover.questions import answer_lines
from holdover.questions import hooks as questions
from holdover.questions.state import QuestionsState


def on_prompt(event: Event) -> Outcome:
    gate = Gate(event.session, event.project)
    if reading := user_input.machine_made(gate, event.payload):
        outcome = _from_a_machine(event, gate, reading)
    else:
        event.session.update(last_prompt=time.time())
        attempt(event, lambda: questions.on_typed_prompt(event))
        if (words := prompts.our_command(event.payload.prompt)) is not None:
            from holdover.events import slash  # its views load pydantic

            return slash.handle(event, gate, words)  # the agent is to do nothing else
        outcome = _from_a_person(event, gate)
    return merge(outcome, attempt(event, lambda: questions.tell_answers(event)))


def _from_a_machine(event: Event, gate: Gate, reading: Reading) -> Outcome:
    outcome = user_input.on_prompt(gate, event.payload, reading)
    if reading.kind == "notification" and prompts.reports_subagent(event.payload.prompt):
        return merge(outcome, attempt(event, lambda: ledger.on_subagent_return(event)))
    return outcome


def _from_a_person(event: Event, gate: Gate) -> Outcome:
    reader = gate.reader()
    pieces, is_whole = prompts.pieces(event.payload.prompt)
    numbered, rest = answer_lines.take(pieces, reader.is_signal, questions.pick_test(event))
    answers = {f"Q{number}": text for number, text in numbered.items()}
    reading = reader.read(rest)
    said = NOTHING
    if not is_whole:  # what lies between its two ends might take an approval back
        if answers or reading.kind == "approval":
            said = Outcome(notice=messages.notice(gate, "too_long"))
        reading = reader.read_without_approval(rest)
    elif answers:
        has_preface = answer_lines.has_preface(pieces, reader.is_signal)
        said, strays = questions.record_answers(event, answers, has_preface=has_preface)
        reading = _beside_answers(reader, reading, answers, strays)
    reading, hint = _beside_open_questions(event, reader, reading, rest)
    if reading.wraps_up:
        QuestionsState(event.session).make_all_due()
    moved = attempt(event, lambda: user_input.on_prompt(gate, event.payload, reading))
    return merge(moved, said, hint)


def _beside_answers(
    reader: Reader, reading: Reading, answers: dict[str, str], strays: dict[str, str]
) -> Reading:
    """A line such as "Q3: revenue is wrong" that answers no open question may be a request."""
    if any(strays.values()) and reading.kind in ("neutral", "request", "question", "remark"):
        lines = [f"{question_id}: {text}" for question_id, text in strays.items()]
        return reader.read_without_approval("\n".join([*lines, reading.text]))
    if reader.is_plain and reading.kind == "neutral" and answers.keys() - strays.keys():
        return replace(reading, kind="answer")
    return reading


def _beside_open_questions(
    event: Event, reader: Reader, reading: Reading, text: str
) -> tuple[Reading, Outcome]:
    """A sentence that names a waiting question never approves, and may be meant to answer it."""
    approves = reading.kind == "approval"
    named = answer_lines.ids_in(text) if approves else answer_lines.leading_ids(text)
    waiting = questions.waiting_among(event, named)
    if not waiting:
        return reading, NOTHING
    if approves:
        if reader.read(answer_lines.without_sentences_on(waiting, text)).kind == "approval":
            return reading, NOTHING
        reading = Reading("neutral", text)
    return reading, questions.how_to_answer(event, waiting[0], meant_to_approve=approves)
