"""Records the answers that the user gave in the session: in a prompt, or in the dialog."""

from holdover.core.event import Event
from holdover.core.outcome import Outcome
from holdover.questions import actions, news
from holdover.questions.entry import Entry, Source
from holdover.questions.state import QuestionsState
from holdover.questions.store import RegistryFile
from holdover.text.display import one_line
from holdover.text.errors import HoldoverError
from holdover.text.phrases import phrase

_MAX_LISTED = 20


def record(event: Event, answers: dict[str, str], source: Source) -> tuple[Outcome, dict[str, str]]:
    """What to say, and the lines that turned out to answer no open question."""
    spoken = event.config.language
    try:
        results = actions.answer_each(RegistryFile(event.project, in_hook=True), answers, source)
    except HoldoverError as error:
        ids = ", ".join(list(answers)[:_MAX_LISTED])
        context = f'Holdover could not record the answer to {ids}. Record it: holdover answer ID "…" --via chat'
        return Outcome(context=context, notice=f"Holdover: {phrase('not_yet', spoken, ids)}\n{error}"), {}
    notices = [
        phrase("recorded", spoken, result.id, one_line(result["question"], 120), one_line(result["answer"], 200))
        if isinstance(result, Entry)
        else "Holdover: " + phrase("not_recorded", spoken, number, f"{result.cause} {result.hint}")
        for number, result in list(results.items())[:_MAX_LISTED]
    ]
    entries = [result for result in results.values() if isinstance(result, Entry)]
    QuestionsState(event.session).note_heard(entry.answer_fingerprint for entry in entries)
    strays = {number: answers[number] for number, result in results.items() if not isinstance(result, Entry)}
    return Outcome(context=news.text(entries, event)(6_000), notice="\n".join(notices)), strays
