"""Answers that the user gives in the session: typed in a prompt, or picked in the dialog."""

import json
import re
from functools import cached_property
from pathlib import Path

from holdover.core import files, store
from holdover.core.display import clip, one_line, plain
from holdover.core.event import NOTHING, Event, Outcome, merge
from holdover.core.markdown import squeeze
from holdover.errors import HoldoverError
from holdover.host import client, dialog
from holdover.host.dialog import MAX_OPTIONS, MAX_QUESTIONS, Question
from holdover.questions import actions, answers, seen
from holdover.questions.block import SHORTENED, QuestionBlock, describe, option_lines
from holdover.questions.entry import (
    Entry,
    Source,
    find_pick,
    is_yes_or_no,
    remark_after,
    remark_on_recommendation,
)
from holdover.questions.language import translate
from holdover.questions.projects import belongs
from holdover.questions.reading import Registry
from holdover.questions.registry import RegistryFile
from holdover.questions.replies import ID_SUFFIX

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
        asking = [each for each in texts if self._asks_back(each, texts[each])]
        sure = {each: text for each, text in texts.items() if each not in doubtful + asking}
        source: Source = "chat" if client.attended() else "prompt"
        outcome, strays = record(self._event, sure, source)
        for stale in ("_registry", "_open"):
            vars(self).pop(stale, None)
        if asking:
            notice = translate("asks_back", self._language, id=", ".join(asking))
            outcome = merge(Outcome(notice=notice), outcome)
        elif doubtful:
            outcome = merge(self.how_to_answer(doubtful[0]), outcome)
        return outcome, {each: texts[each] for each in texts if each not in sure or each in strays}

    def _asks_back(self, question_id: str, text: str) -> bool:
        """As "Q3: what is the difference?" does. "Q3: 2, but can you keep the tests?" answers."""
        is_a_question = text.rstrip().endswith(("?", "？")) and question_id in self._open
        return is_a_question and not self.is_pick(question_id, text)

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
        shown = store.seen(self._event.session.id, seen.CHOICES)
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


def record(event: Event, texts: dict[str, str], source: Source) -> tuple[Outcome, list[str]]:
    """What to say, and the ids that turned out to name no open question."""
    if not texts:
        return NOTHING, []
    language = event.project.config.language
    has_just_shown_them = source == "dialog"
    shown = {} if has_just_shown_them else store.seen(event.session.id, seen.CHOICES)
    changed: dict[str, str] = {}

    def check(entry: Entry) -> None:
        version = entry.as_choice.version
        if shown.get(entry.id, version) != version:
            changed[entry.id] = version
            question = describe(entry, language, SHORTENED)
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
    for question_id, version in changed.items():  # the echo shows them again
        store.note_seen(event.session.id, seen.CHOICES, question_id, version)
    warning = Outcome(context=_CHANGED.format(ids=", ".join(changed))) if changed else NOTHING
    outcome = merge(answers.tell_recorded(event, recorded), echo, warning)
    return outcome, [each for each in refused if each not in changed]


def _echo(question_id: str, result: Entry | HoldoverError, language: str) -> str:
    if isinstance(result, Entry):
        return answers.echo(result, language)
    why = f"{result.cause} {result.hint}".strip()
    return f"Holdover: {translate('not_recorded', language, id=question_id, why=why)}"


def _not_recorded_yet(ids: str, error: HoldoverError, language: str) -> Outcome:
    command = 'holdover answer ID "…" --via chat'
    return Outcome(
        context=f"Holdover could not record the answer to {ids}. Record it: {command}",
        notice=f"Holdover: {translate('not_yet', language, ids=ids)}\n{error}",
    )


# Claude Code's dialog. A question that can wait is kept out of it, and a filed one put in.


_MAX_TEXT = 500
_MAX_LABEL = 80
# The user sees a refusal too, in red, after some 50 characters of Claude Code's own.
_FILE_IT = "Holdover: file it with `holdover ask`, and go on with work."
_INSIST = "If no work can go on without the answer, call AskUserQuestion again."
_GIVE_UP = "If no work can go on without the answer, file it and end your turn."


def before_dialog(event: Event, *, in_conversation: bool) -> Outcome:
    """Only the agent knows that a question blocks everything. It says so by asking again."""
    asked = dialog.questions(event.payload)
    turn = seen.TURNS.get(event.session.id)
    if filed := _filed_questions(event, asked, is_wanted=turn.wants_dialog):
        return _in_registrys_words(asked, filed)
    is_allowed = event.payload.in_plan_mode or event.project.config.questions.interrupt == "allow"
    wordings = {files.checksum(squeeze(each.wording[:_MAX_TEXT])) for each in asked}
    insists = bool(asked) and wordings <= set(turn.deferred)
    if in_conversation or is_allowed or (client.attended() and (insists or turn.runs_skill)):
        return NOTHING
    seen.change_turn(event.session.id, deferred=sorted(wordings.union(turn.deferred)))
    return Outcome("deny", f"{_FILE_IT}\n{_INSIST if client.attended() else _GIVE_UP}")


def invite(event: Event) -> Outcome:
    """The user has typed `/holdover questions`."""
    block = _block_to_show(event)
    if not block.entries:
        notice = f"Holdover: {translate('no_questions', block.language)}"
        return Outcome(notice=notice, context="Holdover: no question is open.")
    seen.change_turn(event.session.id, wants_dialog=True)
    first = [_as_question(entry, block.language) for entry in block.entries[:MAX_QUESTIONS]]
    lines = ["Holdover: call AskUserQuestion with this input:"]
    lines.append(json.dumps(dialog.as_input(first), ensure_ascii=False))
    if later := ", ".join(entry.id for entry in block.entries[MAX_QUESTIONS:][:40]):
        lines.append(f"Then call it again for {later}, four at a time.")
        lines.append("Give just the id as each question; Holdover fills in the rest.")
    return Outcome(context="\n".join(lines))


def _filed_questions(event: Event, asked: list[Question], *, is_wanted: bool) -> list[Question]:
    """The filed questions that the call puts, as the registry words them."""
    if not Path(event.project.registry).exists():
        return []
    block = _block_to_show(event)
    found = [_entry_of(question, block, by_id_alone=is_wanted) for question in asked]
    entries = list(dict.fromkeys(filter(None, found)))
    if is_wanted:
        entries = entries or block.entries
    elif not all(found) or not (client.attended() or _id_in(asked[0].wording)):
        return []  # rewording the call would drop the questions in it that are not filed
    return [_as_question(entry, block.language) for entry in entries[:MAX_QUESTIONS]]


def _in_registrys_words(asked: list[Question], filed: list[Question]) -> Outcome:
    if dialog.as_input(filed) == dialog.as_input(asked):
        return NOTHING
    reason = "Holdover: the registry's own wording."
    return Outcome("ask", reason, tool_input=dialog.as_input(filed))


def after_dialog(event: Event, given: list[tuple[Question, str]]) -> tuple[Outcome, list[Question]]:
    """Record what answers a filed question, and say which of the dialog's questions were such."""
    if not Path(event.project.registry).exists():
        return NOTHING, []
    block = _block_to_show(event)
    texts = {}
    filed = []
    for question, answer in given:
        if entry := _entry_of(question, block, by_id_alone=False):
            filed.append(question)
            texts[entry.id] = _answer_text(entry, question, answer, block.language)
    texts = {question_id: text for question_id, text in texts.items() if text}
    return record(event, texts, "dialog")[0] if texts else NOTHING, filed


def _answer_text(entry: Entry, question: Question, answer: str, language: str) -> str:
    """Empty for "Ask me later", and for a label that the agent made up."""
    known = _choices(entry, language) | {option: option for option in entry.options}
    if answer in known:
        return known[answer]
    return "" if question.picked(answer) else answer


def _block_to_show(event: Event) -> QuestionBlock:
    registry = RegistryFile(event.project, in_hook=True).prepare_to_show()
    return QuestionBlock(registry, event.project)


def _id_in(wording: str) -> str:
    found = re.match(rf"\W*(Q\d+(?:{ID_SUFFIX})?)\b", wording)
    return found[1] if found else ""


def _entry_of(question: Question, block: QuestionBlock, *, by_id_alone: bool) -> Entry | None:
    """The filed question that it names and quotes, or that it repeats word for word."""
    named = _id_in(question.wording)
    wording = squeeze(question.wording)
    for entry in block.entries:
        words = squeeze(one_line(entry["question"], _MAX_TEXT))
        if words == wording or (entry.id == named and (by_id_alone or words in wording)):
            return entry
    return None


def _choices(entry: Entry, language: str) -> dict[str, str]:
    """Each label, and the answer that it stands for. The dialog needs at least two."""
    options = entry.options or entry.all_of("recommend")[-1:] or [translate("you_decide", language)]
    choices: dict[str, str] = {}
    for number, option in enumerate(options[:MAX_OPTIONS], 1):
        label = one_line(option, _MAX_LABEL)
        choices[f"{number}. {label}" if label in choices else label] = option
    if len(choices) == 1:
        choices[translate("later", language)] = ""
    return choices


def _as_question(entry: Entry, language: str) -> Question:
    """Options that do not fit among the labels are listed in the wording, to be typed by number."""
    described = describe(entry, language, SHORTENED, with_options=False)
    lines = [
        f"{entry.id} · {one_line(entry['question'], _MAX_TEXT)}",
        *described.split("\n")[1:],
        *option_lines(entry, language)[MAX_OPTIONS:],
    ]
    wording = "\n".join(line.strip() for line in lines if line.strip())
    choices = _choices(entry, language)
    options = {plain(label): _description(entry, choices[label], language) for label in choices}
    return Question(plain(wording), options)


def _description(entry: Entry, option: str, language: str) -> str:
    """Why the option is recommended, or the whole of one that its label cuts short."""
    advised = entry.options[entry.recommended.index] if entry.recommended else entry["recommend"]
    text = option if len(option) > _MAX_LABEL else ""
    if option and option == advised:
        text = translate("recommended", language) + translate("colon", language)
        text += entry["recommend"]
    return plain(one_line(text, _MAX_TEXT))
