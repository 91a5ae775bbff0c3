"""UserPromptSubmit: records answers, moves the flag, and marks a background subagent's return."""

import time
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING

from holdover.core.event import NOTHING, Event, Outcome, merge
from holdover.events.boundary import attempt
from holdover.gate import messages, user_input
from holdover.gate.prompt.reading import Reader
from holdover.gate.state import Gate
from holdover.gate.verdict import Reading
from holdover.host import prompts
from holdover.questions import replies, seen

if TYPE_CHECKING:
    from holdover.questions.chat import Chat


def on_prompt(event: Event) -> Outcome:
    gate = Gate(event.session, event.project)
    typed = ""
    if reading := user_input.machine_made(gate, event.payload):
        outcome = _from_a_machine(event, gate, reading)
    else:
        event.session.update(last_prompt=time.time())
        seen.begin_turn(event)
        if (words := prompts.our_command(event.payload.prompt)) is not None:
            from holdover.events import slash  # its views load pydantic

            return slash.handle(event, gate, words)  # the agent is to do nothing else
        outcome, typed = _from_a_person(event, gate)
    told = attempt(event, lambda: _tell_answers(event), lambda: seen.keep_words(event, typed))
    return merge(outcome, told)


def _tell_answers(event: Event) -> Outcome:
    if not seen.has_news(event):
        return NOTHING
    from holdover.questions import answers

    return answers.tell(event)


@lru_cache(maxsize=1)
def _chat(event: Event) -> "Chat":
    """It loads the Markdown parser, so it is only for a prompt that names a question."""
    from holdover.questions.chat import Chat

    return Chat(event)


def _from_a_machine(event: Event, gate: Gate, reading: Reading) -> Outcome:
    outcome = user_input.on_prompt(gate, event.payload, reading)
    if reading.kind == "notification" and prompts.reports_subagent(event.payload.prompt):
        from holdover.events import tool

        return merge(outcome, attempt(event, lambda: tool.on_subagent_return(event)))
    return outcome


def _from_a_person(event: Event, gate: Gate) -> tuple[Outcome, str]:
    """Also returns what they typed, apart from answer lines and pastes."""
    reader = gate.reader()
    pieces, is_whole = prompts.pieces(event.payload.prompt)
    numbered, rest = replies.take(
        pieces, reader.is_signal, lambda *pick: _chat(event).is_pick(*pick)
    )
    answers = {f"Q{number}": text for number, text in numbered.items()}
    reading = reader.read(rest)
    said = NOTHING
    if not is_whole:  # what lies between its two ends might take an approval back
        if answers or reading.kind == "approval":
            said = Outcome(notice=messages.notice(gate, "too_long"))
        reading = reader.read_without_approval(rest)
    elif answers:
        has_preface = replies.has_preface(pieces, reader.is_signal)
        said, strays = _chat(event).record(answers, has_preface=has_preface)
        reading = _beside_answers(reader, reading, answers, strays)
    reading, hint = _beside_open_questions(event, reader, reading, rest)
    if reading.wraps_up:
        seen.make_block_due(event.session.id)
    moved = attempt(event, lambda: user_input.on_prompt(gate, event.payload, reading))
    return merge(moved, said, hint), rest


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
    named = replies.ids_in(text) if approves else replies.leading_ids(text)
    waiting = _chat(event).waiting_among(named) if named else []
    if not waiting:
        return reading, NOTHING
    if not approves:
        return reading, _chat(event).how_to_answer(waiting[0])
    if reader.read(replies.without_sentences_on(waiting, text)).kind == "approval":
        return reading, NOTHING
    return Reading("neutral", text), _chat(event).no_approval(waiting[0])
