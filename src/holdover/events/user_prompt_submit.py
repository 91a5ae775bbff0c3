"""UserPromptSubmit: records answers, moves the flag, and marks a background subagent's return."""

from functools import partial

from holdover.core.event import Event
from holdover.core.outcome import NOTHING, Outcome, merge
from holdover.events import Attempt
from holdover.gate import notices, pending
from holdover.gate import user_input as gate
from holdover.gate.prompt.reading import Reader, Reading
from holdover.gate.state import GateState
from holdover.host import prompts
from holdover.ledger import hooks as ledger
from holdover.ledger.state import LedgerState
from holdover.questions import answer_lines
from holdover.questions import hooks as questions
from holdover.questions.state import QuestionsState


def handle(event: Event, attempt: Attempt) -> Outcome:
    if reading := gate.machine_made(event):
        outcome = _from_a_machine(event, attempt, reading)
        return merge(outcome, attempt(questions.tell_answers))
    attempt(questions.on_typed_prompt)
    if (words := prompts.our_command(event.payload.prompt)) is not None:
        from holdover.events import slash  # it loads the overview

        return slash.handle(event, attempt, words)  # the agent is to do nothing else, so no answers
    return merge(_from_a_person(event, attempt), attempt(questions.tell_answers))


def _from_a_machine(event: Event, attempt: Attempt, reading: Reading) -> Outcome:
    outcome = attempt(partial(gate.on_prompt, reading=reading))
    if reading.kind == "notification" and prompts.reports_subagent(event.payload.prompt):
        return merge(outcome, attempt(ledger.on_subagent_return))
    return outcome


def _from_a_person(event: Event, attempt: Attempt) -> Outcome:
    reader = gate.reader(event)
    pieces, is_whole = prompts.pieces(event.payload.prompt)
    numbered, rest = answer_lines.take(pieces, reader.is_signal, questions.pick_test(event))
    answers = {f"Q{number}": text for number, text in numbered.items()}
    if not is_whole:
        reading, said = _read_two_ends(event, reader, rest, has_answers=bool(answers))
    elif answers:
        has_preface = answer_lines.has_preface(pieces, reader.is_signal)
        reading, said = _read_with_answers(attempt, reader, rest, answers, has_preface=has_preface)
    else:
        reading = reader.read(rest)
        said = NOTHING
    reading, hint = _beside_open_questions(event, reader, reading, rest)
    steps = (gate.on_prompt, _keep_request, _wrap_up)
    return merge(attempt(*(partial(step, reading=reading) for step in steps)), said, hint)


def _read_two_ends(
    event: Event, reader: Reader, text: str, *, has_answers: bool
) -> tuple[Reading, Outcome]:
    """Of a prompt that is too long. What lies between its ends might take an approval back."""
    said = NOTHING
    if has_answers or reader.read(text).kind == "approval":
        said = Outcome(notice=notices.notice(event.config.language, "too_long"))
    return reader.read_without_approval(text), said


def _read_with_answers(
    attempt: Attempt, reader: Reader, rest: str, answers: dict[str, str], *, has_preface: bool
) -> tuple[Reading, Outcome]:
    """A line such as "Q3: revenue is wrong" that answers no open question may be a request."""
    strays: dict[str, str] = {}

    def record(event: Event) -> Outcome:
        outcome, unmatched = questions.record_answers(event, answers, has_preface=has_preface)
        strays.update(unmatched)
        return outcome

    reading = reader.read(rest)
    said = attempt(record)
    if any(strays.values()) and reading.kind in ("neutral", "request", "question", "remark"):
        lines = [f"{question_id}: {text}" for question_id, text in strays.items()]
        return reader.read_without_approval("\n".join([*lines, rest])), said
    if reader.is_plain and reading.kind == "neutral" and answers.keys() - strays.keys():
        return reading._replace(kind="answer"), said
    return reading, said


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


def _keep_request(event: Event, reading: Reading) -> Outcome:
    """For a ledger that the work may lead to. An approval is kept only if nothing came before."""
    if reading.kind in ("neutral", "errand", "answer"):
        return NOTHING
    waiting = () if reading.kind == "command" else pending.requests(GateState.of(event))
    if asked := "\nThen: ".join(waiting) or gate.request_of(reading):
        is_new = reading.kind != "approval" or reading.is_request_too
        LedgerState(event.session, event.project).note_request(asked, replaces=is_new)
    return NOTHING


def _wrap_up(event: Event, reading: Reading) -> Outcome:
    if reading.wraps_up:
        QuestionsState(event.session).make_all_due()
    return NOTHING
