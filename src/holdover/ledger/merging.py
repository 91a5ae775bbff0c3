"""Reads through, and resolves, what a git merge has left in a ledger."""

import re
from pathlib import Path

from holdover.core import conflicts, git
from holdover.core.document import Document
from holdover.errors import HoldoverError
from holdover.ledger import joining, union
from holdover.ledger.parsing import Ledger
from holdover.ledger.writing import Writer


def read(document: Document) -> Ledger:
    """A ledger with a conflict reads as `repair` would leave it, and says where the conflict is."""
    ledger = Ledger(document)
    line = conflict_line(ledger)
    if not line:
        return ledger
    copy = document.with_lines(document.lines)
    resolve(copy)
    return Ledger(copy, conflict=line)


def conflict_line(ledger: Ledger) -> int:
    """Where the two sides of a merge begin to need `repair`, or 0."""
    return conflicts.first_line(ledger.lines) or union.first_tangled_line(ledger)


def resolve(document: Document) -> list[str]:
    """Returns a sentence for each thing that was done."""
    if conflicts.first_line(document.lines):
        base = _base(document)
        own_lines, their_lines = conflicts.sides(document.lines)
        theirs = Ledger(document.with_lines(their_lines))
        document.splice(0, len(document.lines), own_lines)
        return joining.join(Writer(document), theirs, base)
    if union.first_tangled_line(Ledger(document)):
        return union.untangle(document)
    return joining.tidy_open(Writer(document))


def _base(document: Document) -> Ledger:
    """The ledger before either side changed it, or an empty one if that is not known."""
    if (lines := conflicts.ancestor(document.lines)) is not None:
        return Ledger(document.with_lines(lines))
    try:
        return Ledger(Document.from_bytes(_base_in_git(Path(document.path)), document.path))
    except HoldoverError:  # it could not be read then
        return Ledger(Document())


def _base_in_git(path: Path) -> bytes | None:
    """It is stage 1 of the index, which git still remembers after a hasty `git add`."""
    folder = str(path.parent)
    for listing in ("--unmerged", "--resolve-undo"):
        stages = git.output(folder, "--literal-pathspecs", "ls-files", listing, "--", path.name)
        if stages:
            base = re.match(rb"\d+ (\w+) 1\t", stages)
            return git.output(folder, "cat-file", "blob", base[1].decode()) if base else None
    return None
