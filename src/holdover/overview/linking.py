"""Writes into a ledger that an entry waits for a question, and later what the answer was."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import TypeVar

from holdover.core.mending import Mender
from holdover.core.project import Project
from holdover.errors import HoldoverError
from holdover.ledger import editing, locating
from holdover.ledger.items import Field, OpenEntry
from holdover.ledger.parsing import Ledger
from holdover.ledger.question_links import Link
from holdover.ledger.state import LedgerState
from holdover.ledger.writing import Writer
from holdover.overview import links
from holdover.questions import actions, views
from holdover.questions.entry import Entry
from holdover.questions.registry_file import RegistryFile

T = TypeVar("T")


def open_entry(
    writer: Writer,
    project: Project,
    text: str,
    fields: Mapping[Field, str],
    question_id: str,
) -> OpenEntry:
    """Add an entry. It is tied to that question, or else to the open ones that its text names."""
    entry_id = writer.add_open(text, fields)
    entry = writer.ledger.entry(entry_id)
    ids = [question_id] if question_id else _open_questions_in(entry, project)
    if not (ids or entry["owner"] or entry["probe"]):
        cause = "An open entry needs someone or something to settle it."
        raise HoldoverError(cause, "add --owner, --probe or --question")
    for each in ids:
        writer.mark(entry.number, "question", _link_to(_with_lasting_key(project, each)))
    if entry.links and not ids:  # or its text would be read for a link each time
        writer.mark(entry.number, "question", "none")
    return links.link(writer.read_again(), project).entry(entry_id)


def note_blocker(state: LedgerState, question: Entry) -> str:
    """For `ask --blocks`. Returns the id of the entry that now waits, if a ledger is in use."""
    path = locating.bound(state)
    if not path or locating.load(path).ending:
        return ""
    return editing.change(state.project, path, lambda writer: _tie(writer, state.project, question))


def could_be_used(state: LedgerState) -> bool:
    """Whether there is an unfinished ledger here."""
    return any(locating.find_ledgers(state, unfinished_only=True))


def with_answers(project: Project, edit: Callable[[Writer], T]) -> Callable[[Writer], T]:
    """The edit, and then the answers that were given while the ledger could not be written to."""

    def edit_and_resolve(writer: Writer) -> T:
        has_links = any(entry.links for entry in writer.ledger.open if not entry["resolved"])
        result = edit(writer)
        if has_links:  # or the ledger would be parsed twice for nothing
            _write_answers(writer, project)
        return result

    return edit_and_resolve


def resolve_waiting(state: LedgerState) -> list[HoldoverError]:
    errors = []
    for path in _lacking_answers(state):
        try:
            _resolve(state.project, path)
        except HoldoverError as error:
            errors.append(error)
    return errors


def mend(state: LedgerState, mender: Mender) -> None:
    """For `repair`."""
    for path in _lacking_answers(state):
        what = f"the answers of closed questions into {path}"
        work = partial(_resolve, state.project, path)
        mender.repair([path], work, would=f"write {what}", did=f"Wrote {what}")


def _lacking_answers(state: LedgerState) -> list[str]:
    ledgers, _ = locating.find_ledgers(state, unfinished_only=True)
    return [ledger.path for ledger in ledgers if _answered_entries(ledger, state.project)]


def _answered_entries(ledger: Ledger, project: Project) -> list[OpenEntry]:
    return [entry for entry in links.link(ledger, project).open if entry.questions_are_closed]


def _resolve(project: Project, path: str) -> None:
    editing.change(project, path, partial(_write_answers, project=project))


def _write_answers(writer: Writer, project: Project) -> None:
    """Write each closed question's answer into its entries, for those who have no registry."""
    for entry in _answered_entries(writer.read_again(), project):
        writer.mark(entry.number, "resolved", entry.questions)


def _open_questions_in(entry: OpenEntry, project: Project) -> list[str]:
    if not entry.links:
        return []
    open_ids = {each.id for each in views.linkable(project, set()) if each.is_open}
    return [link.id for link in entry.links if link.id in open_ids]


def _tie(writer: Writer, project: Project, question: Entry) -> str:
    """To the entry that it names, which keeps its other questions, or else to a new one."""
    ledger = links.link(writer.read_again(), project)
    named = _named_entry(ledger, question["blocks"])
    unresolved = [each for each in ledger.open if not each.is_resolved]
    tied = [each for each in unresolved if any(link.key == question.key for link in each.links)]
    if named and named in unresolved and not named.failed_claim:
        if named not in tied:
            _add_link(writer, named, question)
        return named.id
    if tied:
        return tied[0].id
    text = named.text if named else question["blocks"]
    return writer.add_open(text, {"owner": "the user", "question": _link_to(question)})


def _named_entry(ledger: Ledger, blocks: str) -> OpenEntry | None:
    if not re.fullmatch(r"[Oo]\d{1,6}", blocks):
        return None
    return ledger.entry(f"O{int(blocks[1:])}")


def _add_link(writer: Writer, entry: OpenEntry, question: Entry) -> None:
    """An entry's text names questions only while it has no `question` field, so those go there."""
    if not entry["question"]:
        for earlier in entry.found.values():
            if earlier and earlier.key != question.key:
                writer.mark(entry.number, "question", str(Link.to(earlier)))
    writer.mark(entry.number, "question", _link_to(question))


def _with_lasting_key(project: Project, question_id: str) -> Entry:
    file = RegistryFile(project)
    with suppress(HoldoverError):  # in the Bash sandbox, the key that its content gives will do
        return actions.record_key(file, question_id)
    return actions.find(file.load(), question_id, project)


def _link_to(question: Entry) -> str:
    return str(Link.to(links.as_question(question)))
