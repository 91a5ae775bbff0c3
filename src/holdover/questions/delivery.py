"""Brings the questions before the agent at the start, and the block before the user, once."""

from contextlib import suppress

from holdover.core import display, files, repository
from holdover.core.display import Render, size
from holdover.core.event import Event
from holdover.core.outcome import NOTHING, Outcome
from holdover.core.project import Project
from holdover.errors import HoldoverError
from holdover.host import client, transcript
from holdover.questions import answers
from holdover.questions.block import QuestionBlock
from holdover.questions.ownership import belongs
from holdover.questions.registry import Registry
from holdover.questions.registry_file import RegistryFile
from holdover.questions.state import QuestionsState, RegistryState
from holdover.questions.wording import translate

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
    state = QuestionsState(event.session)
    is_new_cycle = event.payload.source != "compact"
    warnings = block.warnings() if is_new_cycle else []
    assignments = []
    try:
        if is_new_cycle:
            state.begin(entry.fingerprint for entry in block.entries)
        assignments = answers.take_all(event, registry.entries, stamp)
        answers.untold(event, assignments)
        file.mend_memory_line(registry)
    except HoldoverError as error:  # the questions still reach the agent
        warnings.insert(0, str(error))
    parts = {
        "answers": answers.note(assignments, registry.path),
        "questions": _waiting_questions(block, state),
        "closed": _recently_closed(registry, event.project),
    }
    return Outcome(parts=parts, notice="\n".join(f"Holdover: {each}" for each in warnings))


def _waiting_questions(block: QuestionBlock, state: QuestionsState) -> Render:
    if not block.entries:
        return display.whole("\n".join(block.footnotes()))
    is_due = not state.shown.issuperset(entry.fingerprint for entry in block.entries)
    title = _END_WITH_IT if is_due and agent_carries_block() else _LEAVE_IT
    return lambda room: f"{title}\n{tagged(block.text(room - size(title) - _ROOM_FOR_TAGS))}"


def _recently_closed(registry: Registry, project: Project) -> Render:
    closed = [entry for entry in registry.closed if entry["closed"] and belongs(entry, project)]
    lines = [entry.summary for entry in closed[-_RECENT_ANSWERS:]]
    return display.excerpt(
        "Recently closed; do not ask again:", lines, registry.path, from_end=True
    )


def deliver(event: Event, stamp: str, *, flag_is_up: bool, is_unfiled: bool) -> Outcome:
    """State is saved before anything is said. A Stop that cannot save it would remind for ever."""
    state = QuestionsState(event.session)
    block = _current_block(event)
    waiting = block.fingerprints
    unseen = waiting - state.shown
    if client.attended():
        block.fold_seen(waiting - unseen)
    elif event.payload.stop_hook_active:  # only the last message is read, so it needs them all
        unseen = waiting

    has_news = bool(unseen or block.settled)
    if has_news and block.is_in(event.payload.reply):
        state.end_reminder()
        state.note_shown(waiting, stamp)
        state.note_choices_shown(block.choices)
        _note_reported(event, block)
        return NOTHING
    is_all_inherited = bool(unseen) and unseen <= state.inherited and not block.settled
    if is_all_inherited and flag_is_up and client.attended():
        return _put_off(state, stamp, translate("waiting", block.language, number=len(unseen)))
    if (has_news or is_unfiled) and not client.shows_notices():
        if not _may_remind(event, state):
            return NOTHING
        state.note_reminder()
    state.note_shown(waiting, stamp)
    if client.attended():
        _note_reported(event, block)
    if is_unfiled:
        return Outcome(context=_FILE_IT)
    if not has_news:
        return NOTHING
    state.note_choices_shown(block.choices)
    return _shown(block)


def _current_block(event: Event) -> QuestionBlock:
    file = RegistryFile(event.project, in_hook=True)
    registry = file.prepare_to_show()
    with suppress(HoldoverError):  # the next start reports it
        file.mend_memory_line(registry)  # a hand edit may have changed the count
    block = QuestionBlock(registry, event.project)
    block.add_unreported()
    return block


def _note_reported(event: Event, block: QuestionBlock) -> None:
    for entry in block.settled:
        RegistryState(event.project.registry).note_reported(entry.settlement)


def _put_off(state: QuestionsState, stamp: str, notice: str) -> Outcome:
    is_first_time = state.put_off(stamp)
    return Outcome(notice=notice) if is_first_time else NOTHING


def _shown(block: QuestionBlock) -> Outcome:
    """By Claude Code where it shows a hook's message, and elsewhere by the agent."""
    if client.shows_notices():
        return Outcome(notice=block.text())
    reminder = _REMINDER_ATTENDED if client.attended() else _REMINDER_UNATTENDED
    return Outcome(context=f"{_NOT_SHOWN} {reminder}\n\n{tagged(block.text())}")


def _may_remind(event: Event, state: QuestionsState) -> bool:
    """Never twice in a row, unless it is another hook that has kept the agent going since."""
    if not event.session.folder:
        return False
    reminded_at = state.reminded_at
    if not (event.payload.stop_hook_active and reminded_at):
        return True
    path = event.payload.transcript_path
    if not transcript.size(path):
        return False
    return bool(transcript.soon(lambda: transcript.prolonged_by_another_hook(path, reminded_at)))
