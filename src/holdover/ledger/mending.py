"""What `repair` does for the ledgers."""

import os

from holdover.core.mending import Mender
from holdover.ledger import merge, shelf
from holdover.ledger.reader import Ledger
from holdover.ledger.state import LedgerState
from holdover.text import conflicts, files
from holdover.text.document import Document
from holdover.text.errors import HoldoverError
from holdover.text.update import update

_KEPT_CLAIMS = 2_000


def mend(state: LedgerState, mender: Mender) -> None:
    for path in shelf.all_paths(state):
        try:
            document = Document.load(path, files.MAX_RESCUED)
            if document.is_nearly_full:
                mender.change(
                    path,
                    f"move the oldest claims of {path}, which is too large, to a file beside it",
                    _trim,
                )
            if conflicts.first_line(document.lines):
                mender.change(
                    path,
                    f"resolve the conflict in {path}, keeping both sides (then `git add` it)",
                    _resolve,
                )
        except HoldoverError as error:
            mender.leave(str(error))


def _resolve(document: Document) -> None:
    if conflicts.first_line(document.lines):
        merge.resolve(document)


def _trim(document: Document) -> None:
    """The older lines are saved first, so a kill can only leave them in both files."""
    claims = Ledger(document).claims
    room, old = files.MAX_FILE // 4, len(claims)
    while old and len(claims) - old < _KEPT_CLAIMS and (room := room - len(claims[old - 1].raw.encode())) > 0:
        old -= 1
    lines = [line for claim in claims[:old] for line in document.lines[claim.block.start : claim.block.stop]]
    archive = f"{os.path.splitext(document.path)[0]}.older-claims.md"
    update(
        archive,
        lambda older: older.insert(len(older.lines), lines),
        limit=files.MAX_RESCUED,
        is_read_back=False,
    )
    document.delete(
        {at for claim in claims[:old] for at in range(claim.block.start, claim.block.stop)},
    )
