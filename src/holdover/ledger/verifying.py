"""What `verify` does: runs a claim's check, or takes a review, and records the result."""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from holdover.ledger import editing, standing
from holdover.ledger.comparison import Comparison
from holdover.ledger.parsing import NO_BREAK_SPACE, Ledger
from holdover.ledger.recorder import Recorder, Statement
from holdover.ledger.standing import ClaimState
from holdover.ledger.state import LedgerState
from holdover.ledger.writing import Writer
from holdover.text import secrets


@dataclass(frozen=True)
class Request:
    """As it was typed. It has either a command or a review."""

    claim: str
    covers: str
    gap: str
    paths: Sequence[str]
    folder: str
    command: Sequence[str]
    review: str


def verify(state: LedgerState, ledger: Ledger, request: Request) -> ClaimState:
    """Returns the claim's state afterwards."""
    editing.refuse_conflict(ledger)
    editing.refuse_ended(ledger)
    statement = Statement(
        text=name_of_claim(ledger, request.claim),
        covers=secrets.mask(request.covers),
        gap=secrets.mask(request.gap),
        paths=tuple(_from_root(state, path) for path in request.paths),
    )
    folder = _from_root(state, request.folder)
    recorder = Recorder(state, ledger.path, [statement], "" if folder == "." else folder)
    run = recorder.run(request.command) if request.command else None

    def record(writer: Writer) -> Ledger:
        if run:
            recorder.add_run(writer, statement, run)
        else:
            recorder.add_review(writer, statement, request.review)
        return writer.ledger

    written = editing.change(state.project, ledger.path, record)
    return standing.claim_state(written, statement.text, Comparison(recorder.after))


def name_of_claim(ledger: Ledger, typed: str) -> str:
    """The text under which the ledger knows the claim, or will know it.

    Masking could make two claims read the same, so a masked one gets a tag made from its full text.
    The hash is slow and short, since it is committed, and a secret went into it.
    """
    known = {*ledger.newest, *ledger.failures}
    for text in (typed, NO_BREAK_SPACE.sub(" ", typed)):
        if text in known:
            return text
    masked = secrets.mask(typed)
    if masked == typed:
        return typed
    full_text = typed.encode("utf-8", "replace")
    tag = hashlib.pbkdf2_hmac("sha256", full_text, b"holdover claim", 200_000).hex()[:6]
    return f"{masked} (tag {tag})"


def _from_root(state: LedgerState, path: str) -> str:
    return Path(os.path.relpath(os.path.realpath(path), state.project.root)).as_posix()
