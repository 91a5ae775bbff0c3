"""Changes a ledger's file, under its lock."""

from collections.abc import Callable
from typing import TypeVar

from holdover.core.document import Document, update
from holdover.core.project import Project
from holdover.errors import HoldoverError
from holdover.ledger import locating, merging
from holdover.ledger.parsing import Ledger
from holdover.ledger.writing import Writer, scaffold

T = TypeVar("T")


def create(project: Project, ledger_id: str, goal: str, next_action: str) -> str:
    """Returns the path of the new ledger."""

    def fill(document: Document) -> None:
        if not document.is_blank:
            hint = f"`holdover ledger use {ledger_id}`, or pick another id"
            raise HoldoverError(f"Ledger {ledger_id} exists.", hint)
        document.rewrite(scaffold(ledger_id, goal, next_action))

    path = locating.path_of(project, ledger_id)
    update(path, fill)
    return path


def change(
    project: Project,
    path: str,
    edit: Callable[[Writer], T],
    *,
    may_be_ended: bool = False,
) -> T:
    def apply(document: Document) -> T:
        if document.is_blank:
            hint = "start it with `holdover ledger new`"
            raise HoldoverError(f"The ledger {path} is empty, or gone.", hint)
        writer = Writer(document)
        _refuse_conflict_at(path, merging.conflict_line(writer.ledger))
        if locating.why_no_ledger(project, writer.ledger):
            hint = "stop using it with `holdover ledger unbind`"
            raise HoldoverError(f"{path} is not a ledger, and is left alone.", hint)
        if not may_be_ended:
            refuse_ended(writer.ledger)
        return edit(writer)

    return update(path, apply)


def refuse_conflict(ledger: Ledger) -> None:
    _refuse_conflict_at(ledger.path, ledger.conflict)


def refuse_ended(ledger: Ledger) -> None:
    if ledger.ending:
        hint = '`holdover ledger next "…"` reopens it'
        raise HoldoverError(f"{ledger.path} is {ledger.ending}.", hint)


def _refuse_conflict_at(path: str, line: int) -> None:
    if line:
        hint = "`holdover repair` resolves it"
        raise HoldoverError(f"{path} has a merge conflict at line {line}.", hint)
