"""Keeps a question and the ledger entry that waits for it in step. The two features do not know each other."""

import re

from holdover.cli import output
from holdover.cli.place import Place
from holdover.ledger import shelf
from holdover.ledger.writer import Writer
from holdover.questions.entry import Entry
from holdover.text.errors import HoldoverError


def note_blocker(place: Place, question: Entry) -> None:
    """`--blocks` makes an entry in the bound ledger, or ties the one that it names to the question."""

    def note(writer: Writer) -> str:
        entries = [entry for entry in writer.ledger.open if not entry.is_resolved]
        if known := next((entry for entry in entries if question.number in entry.question_numbers), None):
            return known.id
        named = re.fullmatch(r"[Oo](\d{1,6})", question["blocks"])
        if named and any(entry.number == int(named[1]) for entry in entries):
            return writer.settle(int(named[1]), "question", question.id).id
        return writer.add_open(question["blocks"], "the user", "", question.id)

    try:
        if (path := shelf.bound(place.ledgers)) and not shelf.load(path).ending:
            output.say(f"It stands in the ledger as {shelf.change(place.project, path, note)}, until it is closed.")
    except HoldoverError as error:
        output.warn(f"the question is filed, but the ledger does not say so. {error}")


def resolve_waiting(place: Place) -> None:
    """Readers here know from the registry already. Those who get the committed ledger do not."""

    def resolve(writer: Writer) -> None:
        for entry in place.linked(writer.ledger).open:
            if entry.questions_are_closed:
                writer.reread()
                writer.settle(entry.number, "resolved", entry.questions)

    for ledger in shelf.survey(place.ledgers, unfinished_only=True)[0]:
        try:
            if any(entry.questions_are_closed for entry in place.linked(ledger).open):
                shelf.change(place.project, ledger.path, resolve)
        except HoldoverError as error:
            output.warn(f"the ledger does not say so yet. {error}")
