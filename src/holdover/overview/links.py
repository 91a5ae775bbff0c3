"""Gives a ledger's entries the state of the questions that they wait for. It writes nothing."""

from functools import partial

from holdover.core.project import Project
from holdover.ledger.parsing import Ledger
from holdover.ledger.question_links import Decision, LookUp, Question
from holdover.questions import identity, views
from holdover.questions.entry import Entry


def link(ledger: Ledger, project: Project) -> Ledger:
    ledger.link(look_up(project))
    return ledger


def look_up(project: Project) -> LookUp:
    return partial(_questions, project)


def as_question(entry: Entry) -> Question:
    return Question(
        id=entry.id,
        key=entry.key,
        words=entry["question"],
        blocks=entry["blocks"],
        predates_keys=identity.has_derived_key(entry),
        decision=_decision(entry),
        is_closed=not entry.is_open,
    )


def _questions(project: Project, keys: set[str]) -> list[Question]:
    return list(map(as_question, views.linkable(project, keys)))


def _decision(entry: Entry) -> Decision | None:
    if entry.waits_for_user:
        return None
    if entry["dropped"]:
        return Decision(entry["question"], entry["dropped"], "dropped")
    is_relayed = entry.source == "relayed"
    return Decision(entry["question"], entry.answer, "relayed" if is_relayed else "answer")
