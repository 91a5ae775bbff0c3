"""Ties questions to ledgers: an entry waits for a question, and is resolved when that is closed.

A ledger may be committed, so it gets an answer only where that is one of the agent's own options.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar

from holdover.core.merge import Mender
from holdover.core.project import Project
from holdover.errors import HoldoverError
from holdover.ledger import locating, writing
from holdover.ledger.items import Link, LookUp, OpenEntry, Outcome, Question
from holdover.ledger.parsing import Ledger
from holdover.ledger.state import LedgerState
from holdover.ledger.writing import Fields, Writer
from holdover.questions import actions
from holdover.questions.entry import Entry, find_pick
from holdover.questions.reading import has_derived_key
from holdover.questions.registry import RegistryFile, entries_of

T = TypeVar("T")


def link(ledger: Ledger, project: Project) -> Ledger:
    """Give its entries and its Next the state of their questions. It writes nothing."""
    ledger.link(look_up(project))
    return ledger


def look_up(project: Project) -> LookUp:
    return lambda keys: list(map(_as_question, entries_of(project, keys)))


def _as_question(entry: Entry) -> Question:
    outcome: Outcome = "relayed" if entry.source == "relayed" else "answer"
    if entry["dropped"]:
        outcome = "dropped"
    pick = None if entry["dropped"] else find_pick(entry.options, entry.answer)
    return Question(
        id=entry.id,
        key=entry.key,
        words=entry["question"],
        blocks=entry["blocks"],
        predates_keys=has_derived_key(entry),
        is_closed=not entry.is_open,
        outcome=None if entry.waits_for_user else outcome,
        answer=entry["dropped"] or entry.answer,
        option=entry.options[pick.index] if pick else "",
        options=tuple(entry.options),
    )


# Making a link


def open_entry(
    writer: Writer, project: Project, text: str, fields: Fields, question_id: str
) -> OpenEntry:
    """Add an entry. It is tied to that question, or else to the open ones that its text names."""
    entry_id = writer.add_open(text, fields)
    entry = writer.ledger.entry(entry_id)
    ids = [question_id] if question_id else []
    if entry.links and not ids:
        open_ids = {each.id for each in look_up(project)(set()) if not each.is_closed}
        ids = [each.id for each in entry.links if each.id in open_ids]
    if not (ids or entry["owner"] or entry["probe"]):
        cause = "An open entry needs someone or something to settle it."
        raise HoldoverError(cause, "add --owner, --probe or --question")
    for each in ids:
        writer.mark(entry_id, "question", _link_to(_with_lasting_key(project, each)))
    if entry.links and not ids:  # or its text would be read for a link each time
        writer.mark(entry_id, "question", "none")
    return link(writer.read_again(), project).entry(entry_id)


def note_blocker(state: LedgerState, question: Entry) -> str:
    """For `ask --blocks`. Returns the id of the entry that now waits, if a ledger is in use."""
    path = locating.bound(state)
    if not path or locating.load(path).ending:
        return ""
    return writing.change(state.project, path, lambda writer: _tie(writer, state.project, question))


def could_be_used(state: LedgerState) -> bool:
    """Whether there is an unfinished ledger here."""
    return any(locating.offered(state))


def _tie(writer: Writer, project: Project, question: Entry) -> str:
    """To the entry that it names, which keeps its other questions, or else to a new one."""
    ledger = link(writer.read_again(), project)
    number = re.fullmatch(r"[Oo](\d{1,6})", question["blocks"])
    named = ledger.entry(f"O{int(number[1])}") if number else None
    unresolved = [each for each in ledger.open if not each.is_resolved]
    tied = [each for each in unresolved if question.key in (known.key for known in each.links)]
    if named and named in unresolved and not named.failed_claim:
        if named in tied:
            return named.id
        # An entry's text names questions only while it has no `question` field, so those go there.
        for earlier in [] if named["question"] else named.found.values():
            if earlier and earlier.key != question.key:
                writer.mark(named.id, "question", str(Link.to(earlier)))
        return writer.mark(named.id, "question", _link_to(question)).id
    if tied:
        return tied[0].id
    text = named.text if named else question["blocks"]
    return writer.add_open(text, {"owner": "the user", "question": _link_to(question)})


def _with_lasting_key(project: Project, question_id: str) -> Entry:
    file = RegistryFile(project)
    with suppress(HoldoverError):  # in the Bash sandbox, the key that its content gives will do
        return actions.record_key(file, question_id)
    return actions.find(file.load(), question_id, project)


def _link_to(question: Entry) -> str:
    return str(Link.to(_as_question(question)))


# Writing down that a question is closed, for those who have no registry


def resolve_waiting(state: LedgerState) -> list[HoldoverError]:
    errors = []
    for path in _lacking_outcomes(state.project):
        try:
            _resolve(state.project, path)
        except HoldoverError as error:
            errors.append(error)
    return errors


def with_outcomes(project: Project, edit: Callable[[Writer], T]) -> Callable[[Writer], T]:
    """The edit, and then what was closed while the ledger could not be written to."""

    def edit_and_resolve(writer: Writer) -> T:
        has_links = any(entry.links for entry in writer.ledger.open if not entry["resolved"])
        result = edit(writer)
        if has_links:  # or the ledger would be parsed twice for nothing
            _write_outcomes(writer, project)
        return result

    return edit_and_resolve


def mend(project: Project, mender: Mender) -> None:
    for path in _lacking_outcomes(project):
        what = f"into {path} that its questions are closed"
        work = partial(_resolve, project, path)
        mender.repair([path], work, would=f"write {what}", did=f"Wrote {what}")


def _lacking_outcomes(project: Project) -> list[str]:
    ledgers, _ = locating.find_ledgers(project, unfinished_only=True)
    return [ledger.path for ledger in ledgers if _newly_closed(ledger, project)]


def _newly_closed(ledger: Ledger, project: Project) -> list[OpenEntry]:
    closed = [entry for entry in link(ledger, project).open if entry.questions_are_closed]
    return [entry for entry in closed if not entry["resolved"] or entry.is_outdated]


def _resolve(project: Project, path: str) -> None:
    writing.change(project, path, partial(_write_outcomes, project=project))


def _write_outcomes(writer: Writer, project: Project) -> None:
    for entry in _newly_closed(writer.read_again(), project):
        is_ticked = writer.ledger.entry(entry.id).is_resolved and not entry["resolved"]
        if not is_ticked:
            writer.add_field(entry.id, "resolved", entry.question_states(with_answers=False))
