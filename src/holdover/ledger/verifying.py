"""What `verify` does: runs a claim's check, or takes a review, and records the result."""

import hashlib
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from holdover.core import exit_status, runner, secrets
from holdover.errors import HoldoverError
from holdover.ledger import editing, rechecking, standing
from holdover.ledger.parsing import NO_BREAK_SPACE, Ledger
from holdover.ledger.recorder import Recorder, Statement
from holdover.ledger.standing import ClaimState
from holdover.ledger.state import LedgerState
from holdover.ledger.writing import Writer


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


@dataclass(frozen=True)
class Recorded:
    claim: ClaimState
    others: list[str]  # the claims with the same check, whose last result this run has overturned


def verify(state: LedgerState, ledger: Ledger, request: Request) -> Recorded:
    editing.refuse_conflict(ledger)
    editing.refuse_ended(ledger)
    statement = Statement(
        text=name_of_claim(ledger, request.claim),
        covers=secrets.mask(request.covers),
        gap=secrets.mask(request.gap),
        paths=tuple(_from_root(state, path) for path in request.paths),
    )
    folder = _from_root(state, request.folder)
    if folder == ".":
        folder = ""
    recorder = Recorder(state, ledger.path, folder)
    recorder.prepare(statement)
    run = None
    sharing = []
    if request.command:
        argv = exit_status.strict_form(request.command)
        known = rechecking.resting_on(state, ledger, argv, folder)
        sharing = _prepared(recorder, [each for each in known if each.text != statement.text])
        run = _run(recorder, argv, is_known=bool(known))

    def record(writer: Writer) -> tuple[Ledger, list[str]]:
        if run is None:
            recorder.add_review(writer, statement, request.review)
            return writer.ledger, []
        overturned = [each for each in sharing if _contradicts(run, writer.ledger, each.text)]
        recorder.add_run(writer, statement, run)
        for other in overturned:
            recorder.add_run(writer, other, run, rerun_of=run.command)
        return writer.ledger, [other.text for other in overturned]

    written, others = editing.change(state.project, ledger.path, record)
    claim = standing.claim_state(written, statement.text, recorder.after)
    return Recorded(claim, others)


def _prepared(recorder: Recorder, statements: list[Statement]) -> list[Statement]:
    """Less those whose files are gone or unreadable. They do not hold, whatever the run shows."""
    prepared = []
    for statement in statements:
        with suppress(HoldoverError):
            recorder.prepare(statement)
            prepared.append(statement)
    return prepared


def _run(recorder: Recorder, argv: list[str], *, is_known: bool) -> runner.Run:
    """A new command that cannot be started is a typo. One that a claim rests on has failed."""
    try:
        return recorder.run(argv)
    except runner.NotStartedError as error:
        if not is_known:
            raise
        return error.run


def _contradicts(run: runner.Run, ledger: Ledger, claim: str) -> bool:
    is_failing = claim in ledger.failures
    return is_failing if run.exit_code == 0 else not is_failing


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
