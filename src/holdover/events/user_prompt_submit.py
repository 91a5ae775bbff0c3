"""UserPromptSubmit: records answers, moves the flag, and marks a background subagent's return."""

from __future__ import annotations

from holdover.core.event import Event
from holdover.core.outcome import NOTHING, Outcome, merge
from holdover.gate import messages, pending
from holdover.gate import prompts as gate
from holdover.gate.state import GateState
from holdover.host import prompts
from holdover.ledger import checkpoints
from holdover.ledger.state import LedgerState
from holdover.questions import answer_lines
from holdover.questions import hooks as questions
from holdover.questions.state import QuestionsState
from holdover.text import secrets
from holdover.text.display import clip

TYPE_CHECKING = False
if TYPE_CHECKING:
    from holdover.events import Ask


def handle(event: Event, ask: Ask) -> Outcome:
    outcome = _by_sender(event, ask)
    if prompts.our_command(event.payload.prompt) is not None:  # the agent is to do nothing else
        return outcome
    return merge(outcome, ask(questions.tell_answers))


def _by_sender(event: Event, ask: Ask) -> Outcome:
    if not (reading := gate.machine_made(event)):
        ask(questions.on_typed_prompt)
        if (words := prompts.our_command(event.payload.prompt)) is not None:
            from holdover.events import slash

            return slash.handle(event, ask, words)
        return _from_a_person(event, ask)
    is_return = reading.kind == "notification" and prompts.reports_subagent(event.payload.prompt)
    return ask(
        lambda event: gate.on_prompt(event, reading), *[checkpoints.on_subagent_return] * is_return
    )


def _from_a_person(event: Event, ask: Ask) -> Outcome:
    reader, (pieces, is_whole) = gate.reader(event), prompts.pieces(event.payload.prompt)
    numbered, rest = answer_lines.take(pieces, reader.is_signal, questions.pick_test(event))
    answers = {f"Q{number}": text for number, text in numbered.items()}
    reading, strays = reader.read(rest), dict[str, str]()

    def record(event: Event) -> Outcome:
        outcome, unmatched = questions.record_answers(event, answers)
        strays.update(unmatched)
        return outcome

    def wrap_up(event: Event) -> Outcome:
        QuestionsState(event.session).make_all_due()
        return NOTHING

    def keep_request(event: Event) -> Outcome:
        """For a ledger that the work may lead to. An approval is kept only where it is all that the user has said."""
        waiting = () if reading.kind == "command" else pending.requests(GateState.of(event))
        asked = "\nThen: ".join(waiting) or secrets.mask(clip(reading.text, 1_000))
        if asked and reading.kind not in ("neutral", "errand", "answer"):
            is_new = reading.kind != "approval" or reading.is_request_too
            LedgerState(event.session, event.project).note_request(asked, replaces=is_new)
        return NOTHING

    if is_whole:
        said = ask(record) if answers else NOTHING
    else:  # what lies between its two ends might take an approval back
        too_long = messages.notice(event.config.language, "too_long")
        said = Outcome(notice=too_long) if answers or reading.kind == "approval" else NOTHING
        reading = reader.read_without_approval(rest)
    if any(strays.values()) and reading.kind in (
        "neutral",
        "request",
        "question",
        "remark",
    ):  # "Q3: revenue is wrong" may be no answer
        reading = reader.read_without_approval(
            "\n".join([*(f"{n}: {text}" for n, text in strays.items()), rest])
        )
    elif reader.is_plain and reading.kind == "neutral" and answers.keys() - strays.keys():
        reading = reading._replace(kind="answer")
    return merge(
        ask(
            lambda event: gate.on_prompt(event, reading),
            keep_request,
            *[wrap_up] * reading.wraps_up,
        ),
        said,
    )
