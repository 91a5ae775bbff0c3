"""Claude Code's own dialog: a new question is deferred to the registry, and a filed one may be put and answered."""

import json
import os
import re
from shlex import quote

from holdover.core.event import Event
from holdover.core.outcome import NOTHING, Outcome
from holdover.host import dialog
from holdover.questions import chat, describe
from holdover.questions.block import Block
from holdover.questions.entry import Entry
from holdover.questions.state import QuestionsState
from holdover.questions.store import RegistryFile
from holdover.text.display import one_line, plain
from holdover.text.markdown import squeeze
from holdover.text.phrases import phrase

_MAX_TEXT = 500


def defer(event: Event) -> Outcome:
    commands = []
    for question in dialog.questions(event.payload)[:4] or [dialog.Question("", {})]:
        labels = [f"{label}: {description}".strip(": ") for label, description in question.options.items()]
        options = "".join(f" --option {quote(one_line(label, 200))}" for label in labels[:4])
        wording = one_line(question.wording, 600).lstrip("- ") or "QUESTION"
        commands.append(f"holdover ask {quote(wording)}{options} --expect '…' --done-when '…'")
    return Outcome(
        "deny",
        "Holdover: questions wait for the end of the session. Complete and run this, then go on with work that does "
        "not depend on the answer. If there is none, file it and end your turn.\n" + "\n".join(commands),
    )


def invite(event: Event) -> Outcome:
    """The user has typed `/holdover questions`."""
    block = _block(event)
    if not block.entries:
        return Outcome(notice=f"Holdover: {phrase('no_questions', block.language)}", context="Holdover: none is open.")
    QuestionsState(event.session).want_dialog(True)
    shown = block.entries[: dialog.MAX_QUESTIONS]
    call = json.dumps(dialog.as_input([_as_question(entry, block) for entry in shown]), ensure_ascii=False)
    ids = ", ".join(entry.id for entry in block.entries[len(shown) :][:40])
    more = f"\nThen call it again for {ids}, four at a time. Give just the id as each question; Holdover fills it in."
    return Outcome(context=f"Holdover: call AskUserQuestion with this input:\n{call}{more if ids else ''}")


def admit(event: Event) -> Outcome | None:
    """A call that puts filed questions is let through, in the registry's own words. None for any other."""
    is_wanted = QuestionsState(event.session).dialog_is_wanted
    asked = dialog.questions(event.payload)
    if not is_wanted and not any(_id_in(question.wording) for question in asked):
        return None
    block = _block(event)
    entries = [entry for question in asked if (entry := _entry_of(question, block, by_id_alone=is_wanted))]
    if not (entries := list(dict.fromkeys(entries)) or block.entries * is_wanted):
        return None
    ours = [_as_question(entry, block) for entry in entries[: dialog.MAX_QUESTIONS]]
    if [(q.wording, q.options) for q in ours] == [(q.wording, q.options) for q in asked]:
        return NOTHING
    return Outcome("ask", "Holdover: the registry's own wording.", extra={"tool_input": dialog.as_input(ours)})


def on_answers(event: Event, answers: list[tuple[dialog.Question, str]]) -> tuple[Outcome, list[dialog.Question]]:
    """Record what answers a filed question, and say which of the dialog's questions were such."""
    if not os.path.exists(event.project.registry):
        return NOTHING, []
    block, texts, filed = _block(event), {}, []
    is_wanted = QuestionsState(event.session).dialog_is_wanted
    for question, answer in answers:
        if (is_wanted or _id_in(question.wording)) and (entry := _entry_of(question, block, by_id_alone=False)):
            filed.append(question)
            known = _choices(entry, block) | {option: option for option in entry.options}
            if text := known.get(answer, "" if question.picked(answer) else answer):
                texts[entry.id] = text
    return chat.record(event, texts, "dialog")[0] if texts else NOTHING, filed


def _block(event: Event) -> Block:
    return Block(RegistryFile(event.project, in_hook=True).load_to_show(), event.project)


def _id_in(wording: str) -> str:
    return found[1] if (found := re.match(r"\W*(Q\d+)\b", wording)) else ""


def _entry_of(question: dialog.Question, block: Block, *, by_id_alone: bool) -> Entry | None:
    named, wording = _id_in(question.wording), squeeze(question.wording)
    for entry in block.entries:
        is_worded = squeeze(one_line(entry["question"], _MAX_TEXT)) in wording
        if (entry.id == named and (by_id_alone or is_worded)) or (not named and is_worded):
            return entry
    return None


def _choices(entry: Entry, block: Block) -> dict[str, str]:
    """Each label, and the answer that it stands for. The dialog needs at least two."""
    options = entry.options or ([entry["recommend"]] if entry["recommend"] else [])
    choices: dict[str, str] = {}
    for number, option in enumerate(options[: dialog.MAX_OPTIONS], 1):
        label = one_line(option, 80)
        choices[f"{number}. {label}" if label in choices else label] = option
    decide = phrase("you_decide", block.language)
    return choices if len(choices) > 1 else (choices or {decide: decide}) | {phrase("later", block.language): ""}


def _as_question(entry: Entry, block: Block) -> dialog.Question:
    """What does not fit among the labels is listed in the wording, and the user can type its number."""
    more = describe.question(entry, block.language, describe.SHORTENED, with_options=False).partition("\n")[2]
    rest = describe.options(entry, block.language)[dialog.MAX_OPTIONS :]
    lines = [f"{entry.id} · {one_line(entry['question'], _MAX_TEXT)}", *more.split("\n"), *rest]
    advised = entry.options[entry.recommended.index] if entry.recommended else entry["recommend"]
    advice = f"{phrase('recommended', block.language)}{phrase('colon', block.language)}{entry['recommend']}"
    options = {
        label: one_line(advice if text and text == advised else text if len(text) > 80 else "", _MAX_TEXT)
        for label, text in _choices(entry, block).items()
    }
    wording = "\n".join(line.strip() for line in lines if line.strip())
    return dialog.Question(plain(wording), {plain(label): plain(more) for label, more in options.items()})
