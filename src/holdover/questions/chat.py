"""Records the answers that the user gave in the session: in a prompt, or in the dialog."""

from functools import cached_property, lru_cache

from holdover.core.display import clip, one_line
from holdover.core.event import Event
from holdover.core.outcome import NOTHING, Outcome, merge
from holdover.errors import HoldoverError
from holdover.host import client
from holdover.questions import actions, answers, describe
from holdover.questions.entry import Entry, Source
from holdover.questions.ownership import belongs
from holdover.questions.picks import find_pick, is_yes_or_no, remark_after, remark_on_recommendation
from holdover.questions.registry import Registry
from holdover.questions.registry_file import RegistryFile
from holdover.questions.state import QuestionsState
from holdover.questions.wording import translate

_MAX_LISTED = 20
_MAX_NOTICE = 8_000
_CHANGED = (
    "Holdover: {ids} changed after the user saw it, so their answer was not recorded and they "
    "have been asked again. Do not act on that answer, or relay it."
)
_NO_APPROVAL = "Holdover: what the user says of {id} approves no proposal."


class Chat:
    """The open questions, as one prompt finds them."""

    def __init__(self, event: Event) -> None:
        self._event = event
        self._language = event.project.config.language

    def is_pick(self, question_id: str, text: str) -> bool:
        """A question without options offers yes and no."""
        entry = self._open.get(question_id)
        if not entry:
            return False
        if entry["recommend"] and remark_on_recommendation(text) is not None:
            return True
        if entry.options:
            return find_pick(entry.options, text) is not None
        # Once there is an answer, "go ahead" means to act on it, and must not replace it.
        goes_ahead = entry.waits_for_user and remark_after("go ahead", text) is not None
        return goes_ahead or is_yes_or_no(text)

    def waiting_among(self, question_ids: list[str]) -> list[str]:
        named = filter(None, map(self._open.get, question_ids))
        return [entry.id for entry in named if entry.waits_for_user]

    def record(self, texts: dict[str, str], *, has_preface: bool) -> tuple[Outcome, dict[str, str]]:
        """What to say, and the lines that turned out to be no answers. All are by id."""
        doubtful = self._doubtful(texts, has_preface=has_preface)
        sure = {each: text for each, text in texts.items() if each not in doubtful}
        source: Source = "chat" if client.attended() else "prompt"
        outcome, strays = record(self._event, sure, source)
        of.cache_clear()  # the registry has changed
        if doubtful:
            outcome = merge(self.how_to_answer(doubtful[0]), outcome)
        return outcome, {each: texts[each] for each in texts if each in (*doubtful, *strays)}

    def how_to_answer(self, question_id: str) -> Outcome:
        question = one_line(self._open[question_id]["question"], 60)
        return Outcome(
            notice=translate("not_an_answer", self._language, id=question_id, question=question)
        )

    def no_approval(self, question_id: str) -> Outcome:
        """For words that would approve if they did not name that question."""
        notice = translate("no_approval", self._language, id=question_id)
        return Outcome(context=_NO_APPROVAL.format(id=question_id), notice=notice)

    def _doubtful(self, texts: dict[str, str], *, has_preface: bool) -> list[str]:
        """The open ids whose lines may be a list of something else, such as a year's quarters."""
        if len(texts) == 1 and not has_preface:  # then the registry need not be read for this
            return []
        shown = QuestionsState(self._event.session).choices_shown
        filed_ids = {entry.id for entry in self._registry.entries}
        has_unknown_id = not filed_ids.issuperset(texts)
        in_own_words = [each for each, text in texts.items() if not self.is_pick(each, text)]
        return [
            each
            for each in in_own_words
            if each in self._open and (has_unknown_id or (has_preface and each not in shown))
        ]

    @cached_property
    def _open(self) -> dict[str, Entry]:
        project = self._event.project
        return {entry.id: entry for entry in self._registry.open if belongs(entry, project)}

    @cached_property
    def _registry(self) -> Registry:
        try:
            return RegistryFile(self._event.project, in_hook=True).load()
        except HoldoverError:  # the start of the session has said why
            return Registry(self._event.project.registry)


@lru_cache(maxsize=1)
def of(event: Event) -> Chat:
    """So that a prompt's lines share one reading of the registry."""
    return Chat(event)


def record(event: Event, texts: dict[str, str], source: Source) -> tuple[Outcome, list[str]]:
    """What to say, and the ids that turned out to name no open question."""
    if not texts:
        return NOTHING, []
    language = event.project.config.language
    state = QuestionsState(event.session)
    shown = {} if source == "dialog" else state.choices_shown  # a dialog has just shown them
    changed: dict[str, Entry] = {}

    def check(entry: Entry) -> None:
        if shown.get(entry.id, entry.choice_checksum) != entry.choice_checksum:
            changed[entry.id] = entry
            question = describe.question(entry, language, describe.SHORTENED)
            raise HoldoverError(translate("not_as_shown", language, question=question))

    try:
        file = RegistryFile(event.project, in_hook=True)
        results = actions.answer_each(file, texts, source, check)
    except HoldoverError as error:
        return _not_recorded_yet(", ".join(list(texts)[:_MAX_LISTED]), error, language), []
    echoes = [_echo(question_id, result, language) for question_id, result in results.items()]
    recorded = [result for result in results.values() if isinstance(result, Entry)]
    refused = [each for each, result in results.items() if isinstance(result, HoldoverError)]
    echo = Outcome(notice=clip("\n".join(echoes[:_MAX_LISTED]), _MAX_NOTICE))
    outcome = merge(answers.tell_recorded(event, recorded), echo, _asked_again(state, changed))
    return outcome, [each for each in refused if each not in changed]


def _asked_again(state: QuestionsState, changed: dict[str, Entry]) -> Outcome:
    if not changed:
        return NOTHING
    state.note_choices_shown({each: entry.choice_checksum for each, entry in changed.items()})
    return Outcome(context=_CHANGED.format(ids=", ".join(changed)))


def _echo(question_id: str, result: Entry | HoldoverError, language: str) -> str:
    if isinstance(result, HoldoverError):
        why = f"{result.cause} {result.hint}".strip()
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
