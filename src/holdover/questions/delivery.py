"""Brings the questions before the agent at the start, and the block before the user at the end, once."""

from contextlib import suppress

from holdover.core import repository
from holdover.core.event import Event
from holdover.core.outcome import NOTHING, Outcome
from holdover.host import client, transcript
from holdover.questions import answers, ownership
from holdover.questions.block import Block
from holdover.questions.state import QuestionsState, RegistryState
from holdover.questions.store import RegistryFile
from holdover.text import budget, paths
from holdover.text.display import size
from holdover.text.errors import HoldoverError
from holdover.text.phrases import phrase

_RECENT_ANSWERS = 5
_END_WITH_IT = (
    "These wait for the user. Do not stop for them. End your final report with this block, word for word, less its "
    "tags. Once a question is filed or answered this copy is stale: end with what `holdover questions` prints then."
)
_LEAVE_IT = (
    "These wait for the user, and Holdover shows them. Do not repeat them, or stop for them:"
)
_FILED_LEAVE = "Holdover will show this question to the user, with its options, after your reply. Do not repeat it in your reply."
_FILED_CARRY = (
    "End your final report with the block of open questions, in which this one will be shown: run "
    "`holdover questions` last, and copy what stands between <block> and </block>. Do not also "
    "put the question in your own words."
)
_ASK = "Holdover: the user has not been shown the open questions, and sees only your reply. "
_ASK_ATTENDED = (
    "Do no further work. Reply with this block, word for word, less its tags, and nothing else:"
)
_ASK_UNATTENDED = (
    "Do no further work, unless another hook asks for it. Your last message replaces your report, so give the same "
    "report again, then this block word for word, less its tags:"
)
_FILE_IT = (
    "Holdover: your report asks the user for something, but nothing is filed, so it would be lost. File it: "
    'holdover ask "…" --expect "…" --done-when "…". Your next message replaces your report, so give the same report '
    "again, and end it with the block that `holdover questions` then prints."
)


def agent_carries_block() -> bool:
    return not client.shows_notices() and not client.is_quiet()


def how_it_is_shown() -> str:
    """For an agent that has just filed a question."""
    return _FILED_CARRY if agent_carries_block() else _FILED_LEAVE


def tagged(block: str) -> str:
    return f"<block>\n{block}\n</block>"


def on_start(event: Event) -> Outcome:
    file, stamp = RegistryFile(event.project, in_hook=True), paths.stamp(event.project.registry)
    repository.identify(event.project)
    registry = file.load_to_show()
    block, assignments = Block(registry, event.project), []
    state = QuestionsState(event.session)
    is_new_cycle = event.payload.source != "compact"
    notice = "\n".join(f"Holdover: {warning}" for warning in block.warnings() if is_new_cycle)
    try:
        if is_new_cycle:
            state.begin(entry.fingerprint for entry in block.entries)
        assignments = answers.take_all(event, registry.entries, stamp)
        answers.untold(event, assignments)
        file.mend_memory_line(registry)
    except HoldoverError as error:  # the questions still reach the agent
        notice = f"Holdover: {error}\n{notice}".strip()
    is_due = not state.shown.issuperset(entry.fingerprint for entry in block.entries)
    title = _END_WITH_IT if is_due and agent_carries_block() else _LEAVE_IT
    closed = [
        e
        for e in registry.entries
        if not e.is_open and e["closed"] and ownership.belongs(e, event.project)
    ]
    recent = [entry.summary for entry in closed[-_RECENT_ANSWERS:]]
    parts = {
        "answers": answers.note(assignments, registry.path),
        "questions": (lambda room: f"{title}\n{tagged(block.text(room - size(title) - 20))}")
        if block.entries
        else budget.whole("\n".join(block.footnotes())),
        "closed": budget.excerpt(
            "Recently closed; do not ask again:", recent, registry.path, from_end=True
        ),
    }
    return Outcome(parts=parts, notice=notice)


def deliver(event: Event, stamp: str, *, flag_is_up: bool, is_unfiled: bool) -> Outcome:
    """State is saved before anything is said: a Stop that cannot remember having asked must not ask."""
    state, file = QuestionsState(event.session), RegistryFile(event.project, in_hook=True)
    registry = file.load_to_show()
    with suppress(
        HoldoverError
    ):  # a hand edit may have changed the count; the next start reports a failure
        file.mend_memory_line(registry)
    block, may_ask = Block(registry, event.project), _may_ask(event, state)
    block.add_unreported()
    waiting = block.fingerprints
    # Of an unattended run only the last message is read, so that one needs them all.
    is_replaced = not client.attended() and event.payload.stop_hook_active
    unseen = waiting if is_replaced else waiting - state.shown
    if client.attended():
        block.fold_seen(waiting - unseen)
    has_block = bool(unseen or block.settled) and block.is_in(event.payload.reply)
    is_due, is_unfiled = (
        bool(unseen or block.settled) and not has_block,
        is_unfiled and not has_block,
    )
    if (
        is_due
        and flag_is_up
        and client.attended()
        and unseen <= state.inherited
        and not block.settled
    ):
        is_first = state.put_off(stamp)
        return (
            Outcome(notice=phrase("waiting", block.language, len(unseen))) if is_first else NOTHING
        )
    is_request = (is_due or is_unfiled) and not client.shows_notices()
    if is_request and not may_ask:
        return NOTHING
    if is_request:
        state.note_reminder()
    elif has_block:
        state.end_reminder()
    state.note_shown(waiting, stamp)
    for entry in block.settled if has_block or client.attended() else ():
        RegistryState(registry.path).note_reported(entry.settlement)
    if is_unfiled:
        return Outcome(context=_FILE_IT)
    if is_request:
        return Outcome(
            context=f"{_ASK}{_ASK_ATTENDED if client.attended() else _ASK_UNATTENDED}\n\n{tagged(block.text())}"
        )
    return Outcome(notice=block.text()) if is_due else NOTHING


def _may_ask(event: Event, state: QuestionsState) -> bool:
    """Never twice in a row, unless another hook has kept the agent going since: then it is not we who loop."""
    payload, asked_at = event.payload, state.reminded_at
    if not event.session.folder or client.shows_notices():
        return False
    if not (payload.stop_hook_active and asked_at):
        return True
    path = payload.transcript_path
    return bool(
        transcript.size(path)
        and transcript.soon(lambda: transcript.prolonged_by_another_hook(path, asked_at))
    )
