"""What `repair` does for the ledgers."""

from functools import partial
from pathlib import Path

from holdover.core import conflicts, files
from holdover.core.document import Document, update
from holdover.core.mending import Mender
from holdover.errors import HoldoverError
from holdover.ledger import locating, merging
from holdover.ledger.items import Claim
from holdover.ledger.parsing import Ledger
from holdover.ledger.state import LedgerState

_KEPT_CLAIMS = 2_000
_KEPT_BYTES = files.MAX_FILE // 4


def mend(state: LedgerState, mender: Mender) -> None:
    for path in locating.all_paths(state):
        try:
            _mend_ledger(path, mender)
        except HoldoverError as error:
            mender.leave(str(error))


def _mend_ledger(path: str, mender: Mender) -> None:
    document = Document.load(path, files.MAX_RESCUED)
    if document.is_nearly_full:
        what = f"the oldest claims of {path}, which was too large, to a file beside it"
        trim = partial(update, path, _move_oldest_claims, limit=files.MAX_RESCUED)
        mender.repair([path], trim, would=f"move {what}", did=f"Moved {what}")
    resolve = partial(update, path, merging.resolve, limit=files.MAX_RESCUED)
    if conflicts.first_line(document.lines):
        what = f"the conflict in {path}"
        did = f"Resolved {what}. It is ready for `git add`"
        mender.repair([path], resolve, would=f"resolve {what}", did=did)
    elif _is_changed_by_resolving(document):
        what = f"what a merge had left out of order in {path}"
        mender.repair([path], resolve, would=f"sort out {what}", did=f"Sorted out {what}")


def _is_changed_by_resolving(document: Document) -> bool:
    copy = document.with_lines(document.lines)
    merging.resolve(copy)
    return copy.lines != document.lines


def _move_oldest_claims(document: Document) -> None:
    """They are saved in the other file first, so a kill can only leave them in both."""
    claims = Ledger(document).claims
    oldest = claims[: len(claims) - _number_to_keep(claims)]
    numbers = [number for claim in oldest for number in range(claim.block.start, claim.block.stop)]

    def add(archive: Document) -> None:
        archive.insert(len(archive.lines), [document.lines[number] for number in numbers])

    archive_path = Path(document.path).with_suffix(".older-claims.md")
    update(str(archive_path), add, limit=files.MAX_RESCUED, is_read_back=False)
    document.delete(set(numbers))


def _number_to_keep(claims: list[Claim]) -> int:
    newest = claims[-_KEPT_CLAIMS:]
    size = 0
    for kept, claim in enumerate(reversed(newest)):
        size += len(claim.raw.encode())
        if size >= _KEPT_BYTES:
            return kept
    return len(newest)
