"""Brings the questions before the agent at the start, and the block before the user at the end, once."""

from contextlib import suppress

from holdover.core.event import Event
from holdover.core.outcome import NOTHING, Outcome
from holdover.host import client
from holdover.questions import language, life
from holdover.questions.block import Block
from holdover.questions.entry import Entry
from holdover.questions.state import QuestionsState
from holdover.questions.store import RegistryFile
from holdover.text import budget
from holdover.text.display import one_line, size
from holdover.text.errors import HoldoverError

_RECENT_ANSWERS = 5
_END_WITH_IT = "These wait for the user. Do not stop for them. End your final report with this block, word for word:"
_LEAVE_IT = "These wait for the user, and Holdover shows them. Do not repeat them, or stop for them:"
_ASK = "Holdover: the user has not been shown the open questions, and sees only your reply. Do no further work. {}"
_ASK_ATTENDED = "Reply with this block, word for word, and nothing else:"
_ASK_UNATTENDED = (
    "Your next message replaces your report, so give the same report again, then this block word for word:"
)
_UNPROVED = 'Answered by the user. Act on each, then `holdover close ID -- COMMAND` (or --evidence "…"):'


def agent_carries_block() -> bool:
    return not client.shows_notices() and not client.is_quiet()


def on_start(event: Event) -> Outcome:
    is_new_cycle = event.payload.source != "compact"
    file = RegistryFile(event.project, in_hook=True)
    registry = file.load()
    block = Block(registry, event.project)
    state, notice = QuestionsState(event.session), ""
    try:
        if is_new_cycle:
            state.begin(entry.fingerprint for entry in block.entries)
        file.mend_index(registry)
    except HoldoverError as error:  # the questions still reach the agent
        notice = f"Holdover: {error}"
    is_due = not state.shown.issuperset(entry.fingerprint for entry in block.entries)
    title = _END_WITH_IT if is_due and agent_carries_block() else _LEAVE_IT
    unproved = [answer_line(entry) + f" | done when: {one_line(entry['done_when'], 200)}" for entry in block.unproved]
    closed = [e for e in registry.entries if not e.is_open and e["closed"] and life.belongs(e, event.project)]
    recent = [answer_line(entry) for entry in closed[-_RECENT_ANSWERS:]]
    parts = {
        "questions": (lambda room: f"{title}\n{block.text(room - size(title) - 1)}")
        if block.entries
        else budget.whole("\n".join(block.footnotes()[bool(unproved) :])),
        "unproved": budget.excerpt(_UNPROVED, unproved, registry.path),
        "answers": budget.excerpt("Recently closed; do not ask again:", recent, registry.path, from_end=True),
    }
    return Outcome(parts=parts, notice=notice)


def deliver(event: Event, stamp: str, *, flag_is_up: bool) -> Outcome:
    """State is saved before anything is said: a Stop that cannot remember having asked must not ask."""
    state, payload = QuestionsState(event.session), event.payload
    file = RegistryFile(event.project, in_hook=True)
    registry = file.load()
    block = Block(registry, event.project)
    with suppress(HoldoverError):  # a hand edit may have changed the count; the next start reports a failure
        file.mend_index(registry)
    waiting = {entry.fingerprint for entry in block.entries}
    unseen = waiting - state.shown
    if unseen and block.is_in(payload.reply):
        unseen = set()
    if unseen and flag_is_up and client.attended() and unseen <= state.inherited:
        is_first = state.put_off(stamp)
        return Outcome(notice=language.phrase("waiting", block.language, len(unseen))) if is_first else NOTHING
    if unseen and not client.shows_notices() and (payload.stop_hook_active or not event.session.folder):
        return NOTHING  # the turn has been prolonged once already, or we could not remember; the block stays due
    state.note_shown(waiting, stamp)
    if not unseen:
        return NOTHING
    if client.shows_notices():
        return Outcome(notice=block.text())
    return Outcome(context=f"{_ASK.format(_ASK_ATTENDED if client.attended() else _ASK_UNATTENDED)}\n\n{block.text()}")


def answer_line(entry: Entry) -> str:
    outcome = f"dropped by the user: {entry['dropped']}" if entry["dropped"] else entry["answer"]
    via = f" ({one_line(entry['via'], 100)})" if entry["via"] else ""
    return f"- {entry.id} {one_line(entry['question'], 150)} → {one_line(outcome, 400)}{via}"
