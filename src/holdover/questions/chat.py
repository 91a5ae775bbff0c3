"""Records the answers that the user typed in the chat."""

from holdover.core.event import Event
from holdover.core.outcome import Outcome
from holdover.questions import language, life
from holdover.questions.entry import Entry
from holdover.questions.store import RegistryFile
from holdover.text.display import one_line
from holdover.text.errors import HoldoverError

_MAX_LISTED = 20


def record(event: Event, answers: dict[int, str]) -> tuple[Outcome, dict[int, str]]:
    """What to say, and the lines that turned out to answer no open question."""
    try:
        results = life.answer(RegistryFile(event.project, in_hook=True), answers, "chat")
    except HoldoverError as error:
        ids = ", ".join(f"Q{number}" for number in list(answers)[:_MAX_LISTED])
        context = f'Holdover could not record the answer to {ids}. Record it: holdover answer ID "…" --via chat'
        return Outcome(context=context, notice=f"Holdover: your answer to {ids} is not recorded yet. {error}"), {}
    notices, jobs = [], []
    for number, result in list(results.items())[:_MAX_LISTED]:
        if isinstance(result, Entry):
            question, answer = one_line(result["question"], 120), one_line(result["answer"], 200)
            notices.append(language.phrase("recorded", event.config.language, result.id, question, answer))
            jobs.append(f"- {result.id} {question} | done when: {one_line(result['done_when'], 200)}")
        else:
            notices.append(f"Holdover: nothing recorded for Q{number}. {result.cause} {result.hint}.")
    head = 'Holdover: answer recorded. Act on it, then `holdover close ID -- COMMAND` (or --evidence "…"):'
    strays = {number: answers[number] for number, result in results.items() if not isinstance(result, Entry)}
    return Outcome(context="\n".join([head, *jobs]) if jobs else "", notice="\n".join(notices)), strays
