"""Claude Code's dialog. A question that can wait is kept out of it, and a filed one put in."""

import json
import re
from pathlib import Path
from shlex import quote

from holdover.core.display import one_line, plain
from holdover.core.event import Event
from holdover.core.markdown import squeeze
from holdover.core.outcome import NOTHING, Outcome
from holdover.host import client
from holdover.host import dialog as host_dialog
from holdover.host.dialog import MAX_OPTIONS, MAX_QUESTIONS, Question
from holdover.questions import chat, describe, ids
from holdover.questions.block import QuestionBlock
from holdover.questions.entry import Entry
from holdover.questions.registry_file import RegistryFile
from holdover.questions.state import QuestionsState
from holdover.questions.wording import translate

_MAX_TEXT = 500
_MAX_LABEL = 80
_DEFER = (
    "Holdover: a question that can wait is kept for the end of the session. Complete and run the "
    "command below, then go on with work that does not depend on the answer."
)
_INSIST = (
    "If no work at all can go on without the answer, call AskUserQuestion again with the same "
    "question instead: it will then be let through."
)
_GIVE_UP = "If there is no such work, file it and end your turn."


def on_call(event: Event, *, in_conversation: bool) -> Outcome:
    asked = host_dialog.questions(event.payload)
    if filed := _filed_questions(event, asked):
        return _in_registrys_words(asked, filed)
    if in_conversation or _may_interrupt(event, asked):
        return NOTHING
    QuestionsState(event.session).note_deferred(_wordings(asked))
    commands = [_ask_command(each) for each in asked[:MAX_QUESTIONS] or [Question("", {})]]
    otherwise = _INSIST if client.attended() else _GIVE_UP
    return Outcome("deny", "\n".join([f"{_DEFER} {otherwise}", *commands]))


def _may_interrupt(event: Event, asked: list[Question]) -> bool:
    """Only the agent knows that a question blocks everything. It says so by asking again."""
    if event.payload.in_plan_mode or event.project.config.questions.interrupt == "allow":
        return True
    state = QuestionsState(event.session)
    insists = bool(asked) and _wordings(asked) <= state.deferred
    return client.attended() and (insists or state.runs_typed_skill)


def _wordings(asked: list[Question]) -> set[str]:
    return {squeeze(question.wording[:_MAX_TEXT]) for question in asked}


def _ask_command(question: Question) -> str:
    words = ["holdover ask", quote(one_line(question.wording, 600).lstrip("- ") or "QUESTION")]
    for label, description in list(question.options.items())[:MAX_OPTIONS]:
        words += ["--option", quote(one_line(f"{label}: {description}".strip(": "), 200))]
    return " ".join([*words, "--expect '…' --done-when '…'"])


def invite(event: Event) -> Outcome:
    """The user has typed `/holdover questions`."""
    block = _block_to_show(event)
    if not block.entries:
        notice = f"Holdover: {translate('no_questions', block.language)}"
        return Outcome(notice=notice, context="Holdover: no question is open.")
    QuestionsState(event.session).want_dialog()
    first = [_as_question(entry, block.language) for entry in block.entries[:MAX_QUESTIONS]]
    lines = ["Holdover: call AskUserQuestion with this input:"]
    lines.append(json.dumps(host_dialog.as_input(first), ensure_ascii=False))
    if later := ", ".join(entry.id for entry in block.entries[MAX_QUESTIONS:][:40]):
        lines.append(f"Then call it again for {later}, four at a time.")
        lines.append("Give just the id as each question; Holdover fills in the rest.")
    return Outcome(context="\n".join(lines))


def _filed_questions(event: Event, asked: list[Question]) -> list[Question]:
    """The filed questions that the call puts, as the registry words them."""
    if not Path(event.project.registry).exists():
        return []
    block = _block_to_show(event)
    is_wanted = QuestionsState(event.session).dialog_is_wanted
    found = [_entry_of(question, block, by_id_alone=is_wanted) for question in asked]
    entries = list(dict.fromkeys(filter(None, found)))
    if is_wanted:
        entries = entries or block.entries
    elif not all(found) or not (client.attended() or _id_in(asked[0].wording)):
        return []  # rewording the call would drop the questions in it that are not filed
    return [_as_question(entry, block.language) for entry in entries[:MAX_QUESTIONS]]


def _in_registrys_words(asked: list[Question], filed: list[Question]) -> Outcome:
    if host_dialog.as_input(filed) == host_dialog.as_input(asked):
        return NOTHING
    reason = "Holdover: the registry's own wording."
    return Outcome("ask", reason, tool_input=host_dialog.as_input(filed))


def on_answers(event: Event, given: list[tuple[Question, str]]) -> tuple[Outcome, list[Question]]:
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
    return chat.record(event, texts, "dialog")[0] if texts else NOTHING, filed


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
    found = re.match(rf"\W*(Q\d+(?:{ids.SUFFIX})?)\b", wording)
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
    described = describe.question(entry, language, describe.SHORTENED, with_options=False)
    lines = [
        f"{entry.id} · {one_line(entry['question'], _MAX_TEXT)}",
        *described.split("\n")[1:],
        *describe.options(entry, language)[MAX_OPTIONS:],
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
