"""Brings the questions before the agent at the start, and the block before the user, once."""

import time
from contextlib import suppress
from functools import partial

from holdover.core import display, files, repository, store
from holdover.core.display import Render, size
from holdover.core.event import NOTHING, Event, Outcome, merge
from holdover.core.project import Project
from holdover.errors import HoldoverError
from holdover.host import client, transcript
from holdover.questions import answers, seen
from holdover.questions.block import QuestionBlock, note_reported
from holdover.questions.language import translate
from holdover.questions.projects import belongs
from holdover.questions.reading import Registry
from holdover.questions.registry import RegistryFile

_RECENT_ANSWERS = 5
_ROOM_FOR_TAGS = 20
_COPY = "copy the text between the block tags, word for word"
_END_WITH_IT = (
    "These wait for the user. Do not stop for them. End your final report with this block: "
    f"{_COPY}. If a question is filed or answered meanwhile, run `holdover questions` last, and "
    "copy its block instead."
)
_LEAVE_IT = (
    "These wait for the user, and Holdover shows them. Do not repeat them, or stop for them:"
)
_FILED_LEAVE = (
    "Holdover will show this question to the user, with its options, after your reply. Do not "
    "repeat it in your reply."
)
_FILED_CARRY = (
    "End your final report with the block of open questions, in which this one will be shown: run "
    f"`holdover questions` last, and {_COPY}. Do not also put the question in your own words."
)
_NOT_SHOWN = "Holdover: the user has not been shown the open questions, and sees only your reply."
_REMINDER_ATTENDED = f"Do no further work. Reply with this block and nothing else: {_COPY}."
_REMINDER_UNATTENDED = (
    "Do no further work, unless another hook asks for it. Your last message replaces your report, "
    f"so give the same report again, and then this block: {_COPY}."
)
_FILE_IT = (
    "Holdover: your report asks the user for something, but nothing is filed, so it would be lost. "
    'File it: holdover ask "…" --expect "…" --done-when "…". Your next message replaces your '
    "report, so give the same report again. To end it, run `holdover questions` and "
    f"{_COPY}."
)


def agent_carries_block() -> bool:
    return not client.shows_notices() and not client.is_quiet()


def how_it_is_shown() -> str:
    """For an agent that has just filed a question."""
    return _FILED_CARRY if agent_carries_block() else _FILED_LEAVE


def tagged(block: str) -> str:
    return f"<block>\n{block}\n</block>"


def on_start(event: Event) -> Outcome:
    file = RegistryFile(event.project, in_hook=True)
    stamp = files.stamp(event.project.registry)
    repository.identify(event.project)
    registry = file.prepare_to_show()
    block = QuestionBlock(registry, event.project)
    warnings = []
    if event.payload.source != "compact":
        warnings = block.warnings()
        seen.make_block_due(event.session.id)
        questions = {key: version for key, version in block.subjects.items() if version}
        _note_only(event.session.id, seen.INHERITED, questions)
    assignments = answers.take_all(event, registry.entries, stamp)
    for assignment in assignments:
        answers.note_told(event.session, assignment)
    try:
        file.mend_memory_line(registry)
    except HoldoverError as error:  # the questions still reach the agent
        warnings.insert(0, str(error))
    parts = {
        "answers": answers.note(assignments, registry.path),
        "questions": _waiting_questions(block, event.session.id),
        "closed": _recently_closed(registry, event.project),
    }
    return Outcome(parts=parts, notice="\n".join(f"Holdover: {each}" for each in warnings))


def _waiting_questions(block: QuestionBlock, session_id: str) -> Render:
    if not block.entries:
        return display.whole("\n".join(block.footnotes()))
    unseen = _unseen(session_id, seen.SHOWN, block.subjects)
    is_due = any(entry.key in unseen for entry in block.entries)
    title = _END_WITH_IT if is_due and agent_carries_block() else _LEAVE_IT
    return lambda room: f"{title}\n{tagged(block.text(room - size(title) - _ROOM_FOR_TAGS))}"


def _recently_closed(registry: Registry, project: Project) -> Render:
    closed = [entry for entry in registry.closed if entry["closed"] and belongs(entry, project)]
    lines = [entry.summary for entry in closed[-_RECENT_ANSWERS:]]
    return display.excerpt("Recently closed:", lines, registry.path, from_end=True)


def on_stop(event: Event, *, flag_is_up: bool) -> Outcome:
    file = RegistryFile(event.project, in_hook=True)
    stamp = files.stamp(event.project.registry)
    registry = file.prepare_to_show()
    with suppress(HoldoverError):  # the next start reports it
        file.mend_memory_line(registry)  # a hand edit may have changed the count
    block = QuestionBlock(registry, event.project)
    block.add_unreported()
    # Another client shows nothing of a Stop, so there the next prompt has the echo.
    echo = answers.echo_relayed(event, registry.entries) if client.shows_notices() else NOTHING
    return merge(echo, _deliver(event, block, stamp, flag_is_up=flag_is_up))


def _deliver(event: Event, block: QuestionBlock, stamp: str, *, flag_is_up: bool) -> Outcome:
    session_id = event.session.id
    subjects = block.subjects
    unseen = _unseen(session_id, seen.SHOWN, subjects)
    if client.attended():
        block.fold_seen(unseen)
    elif event.payload.stop_hook_active:  # only the last message is read, so it needs them all
        unseen = set(subjects)
    has_news = bool(unseen or block.settled)
    is_in_reply = has_news and block.is_in(event.payload.reply)
    is_unfiled = seen.asks_without_filing(event)
    is_inherited = unseen.isdisjoint(_unseen(session_id, seen.INHERITED, subjects))

    if is_in_reply:
        store.forget_seen(session_id, seen.REMINDED)
    elif unseen and is_inherited and not block.settled and flag_is_up and client.attended():
        is_first_time = "put off" not in store.seen(session_id, seen.CHECKED)
        store.note_seen(session_id, seen.CHECKED, "put off", stamp)
        notice = translate("waiting", block.language, number=len(unseen))
        return Outcome(notice=notice) if is_first_time else NOTHING
    elif (has_news or is_unfiled) and not client.shows_notices() and not _claim_reminder(event):
        return NOTHING

    _note_only(session_id, seen.SHOWN, subjects)
    store.note_seen(session_id, seen.CHECKED, "shown", stamp)
    for entry in block.settled if is_in_reply or client.attended() else ():
        note_reported(event.project.registry, entry)
    if is_unfiled and not is_in_reply:
        return Outcome(context=_FILE_IT)
    block.note_choices(session_id)
    return _shown(block) if has_news and not is_in_reply else NOTHING


def _unseen(session_id: str, topic: str, subjects: dict[str, str]) -> set[str]:
    return {subject for subject, _ in subjects.items() - store.seen(session_id, topic).items()}


def _note_only(session_id: str, topic: str, subjects: dict[str, str]) -> None:
    with store.transaction():
        for subject in store.seen(session_id, topic).keys() - subjects.keys():
            store.forget_seen(session_id, topic, subject)
        for subject in _unseen(session_id, topic, subjects):
            store.note_seen(session_id, topic, subject, subjects[subject])


def _shown(block: QuestionBlock) -> Outcome:
    """By Claude Code where it shows a hook's message, and elsewhere by the agent."""
    if client.shows_notices():
        return Outcome(notice=block.text())
    reminder = _REMINDER_ATTENDED if client.attended() else _REMINDER_UNATTENDED
    return Outcome(context=f"{_NOT_SHOWN} {reminder}\n\n{tagged(block.text())}")


def _claim_reminder(event: Event) -> bool:
    """Never twice in a row, unless it is another hook that has kept the agent going since."""
    session_id = event.session.id
    path = event.payload.transcript_path
    last = store.when_seen(session_id, seen.REMINDED, "")
    if event.payload.stop_hook_active and last:
        was_prolonged = partial(transcript.prolonged_by_another_hook, path, last)
        if not (transcript.size(path) and transcript.soon(was_prolonged)):
            return False
    store.note_seen(session_id, seen.REMINDED, "", str(time.time()))
    return bool(session_id) and not store.trouble()  # or else it would remind for ever
