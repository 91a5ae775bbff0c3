"""Records the answers that the user gave in the session: in a prompt, or in the dialog."""

from holdover.core.event import Event
from holdover.core.outcome import Outcome, merge
from holdover.core.project import Project
from holdover.questions import actions, answers
from holdover.questions.answer_lines import IsPick
from holdover.questions.entry import Entry, Source
from holdover.questions.ownership import belongs
from holdover.questions.picks import find_pick, remark_after, remark_on_recommendation
from holdover.questions.registry_file import RegistryFile
from holdover.questions.texts import translate
from holdover.text.display import one_line
from holdover.text.errors import HoldoverError

_MAX_LISTED = 20
_YES_OR_NO = "yes no oui non 是 否 好 不要".split()


def pick_test(project: Project) -> IsPick:
    """A question without options offers yes and no."""
    try:
        entries = RegistryFile(project, in_hook=True).load().open
    except HoldoverError:  # the start of the session has said why
        entries = []
    by_id = {entry.id: entry for entry in entries if belongs(entry, project)}

    def is_pick(question_id: str, text: str) -> bool:
        entry = by_id.get(question_id)
        if not entry:
            return False
        if entry["recommend"] and remark_on_recommendation(text) is not None:
            return True
        if entry.options:
            return find_pick(entry.options, text) is not None
        return any(remark_after(word, text) is not None for word in _YES_OR_NO)

    return is_pick


def record(event: Event, texts: dict[str, str], source: Source) -> tuple[Outcome, dict[str, str]]:
    """What to say, and the lines that turned out to answer no open question. All are by id."""
    language = event.config.language
    try:
        results = actions.answer_each(RegistryFile(event.project, in_hook=True), texts, source)
    except HoldoverError as error:
        return _not_recorded_yet(", ".join(list(texts)[:_MAX_LISTED]), error, language), {}
    echoes = [_echo(question_id, result, language) for question_id, result in results.items()]
    recorded = [result for result in results.values() if isinstance(result, Entry)]
    refused = [each for each, result in results.items() if isinstance(result, HoldoverError)]
    echo = Outcome(notice="\n".join(echoes[:_MAX_LISTED]))
    outcome = merge(answers.tell_recorded(event, recorded), echo)
    return outcome, {question_id: texts[question_id] for question_id in refused}


def _echo(question_id: str, result: Entry | HoldoverError, language: str) -> str:
    if isinstance(result, HoldoverError):
        why = f"{result.cause} {result.hint}"
        return f"Holdover: {translate('not_recorded', language, id=question_id, why=why)}"
    question = one_line(result["question"], 120)
    return translate(
        "recorded",
        language,
        id=result.id,
        question=question,
        answer=one_line(result["answer"], 200),
    )


def _not_recorded_yet(ids: str, error: HoldoverError, language: str) -> Outcome:
    command = 'holdover answer ID "…" --via chat'
    return Outcome(
        context=f"Holdover could not record the answer to {ids}. Record it: {command}",
        notice=f"Holdover: {translate('not_yet', language, ids=ids)}\n{error}",
    )
