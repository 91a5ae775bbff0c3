"""Keeps a question and the ledger entry that waits for it in step.

The two features do not know each other, so they meet here.
"""

import re

from holdover.cli import output
from holdover.cli.place import Place
from holdover.ledger import editing, question_links, shelf
from holdover.ledger.question_links import Decision
from holdover.ledger.reader import Ledger
from holdover.ledger.writer import Writer
from holdover.questions import options, ownership
from holdover.questions.entry import Entry
from holdover.questions.store import RegistryFile
from holdover.text.errors import HoldoverError


def note_blocker(place: Place, question: Entry) -> None:
    """`--blocks` makes an entry in the bound ledger, or ties the one it names to the question."""

    def note(writer: Writer) -> str:
        entries = [entry for entry in writer.ledger.open if not entry.is_resolved]
        for entry in entries:
            if question.number in question_links.named_questions(entry):
                return entry.id
        named = re.fullmatch(r"[Oo](\d{1,6})", question["blocks"])
        if named and any(entry.number == int(named[1]) for entry in entries):
            return writer.mark(int(named[1]), "question", question.id).id
        return writer.add_open(question["blocks"], {"owner": "the user", "question": question.id})

    try:
        path = shelf.bound(place.ledgers)
        if path and not shelf.load(path).ending:
            entry_id = editing.change(place.project, path, note)
            output.say(f"It stands in the ledger as {entry_id}, until it is closed.")
    except HoldoverError as error:
        output.warn(f"the question is filed, but the ledger does not say so. {error}")


def resolve_waiting(place: Place) -> None:
    """Write a closed question's answer into its entries, for those who have no registry."""

    def resolve(writer: Writer) -> None:
        for entry in place.linked(writer.read_again()).open:
            if entry.questions_are_closed:
                writer.mark(entry.number, "resolved", entry.questions)

    ledgers, _ = shelf.survey(place.ledgers, unfinished_only=True)
    for ledger in ledgers:
        try:
            if any(entry.questions_are_closed for entry in place.linked(ledger).open):
                editing.change(place.project, ledger.path, resolve)
        except HoldoverError as error:
            output.warn(f"the ledger does not say so yet. {error}")


def decisions(place: Place, ledger: Ledger) -> list[Decision]:
    """The user's answers to the questions that the ledger's entries name."""
    try:
        questions = RegistryFile(place.project).load().entries
    except HoldoverError as error:
        output.warn(f"only the answers that the ledger itself holds are shown. {error}")
        questions = []
    settled = {}
    for question in questions:
        if ownership.belongs(question, place.project) and not question.waits_for_user:
            settled[question.number] = _decision(question)
    return question_links.decisions(ledger.open, settled)


def _decision(question: Entry) -> Decision:
    if question["dropped"]:
        return Decision(question["question"], question["dropped"], "dropped")
    answer = options.spell_out(question.options, question["answer"])
    is_relayed = question.source == "relayed"
    return Decision(question["question"], answer, "relayed" if is_relayed else "answer")
