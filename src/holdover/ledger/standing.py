"""Decides whether a claim holds. Every view, exit code and report takes the answer from here."""

import shlex
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from holdover.core import exit_status
from holdover.ledger.comparison import Comparison
from holdover.ledger.items import Claim, OpenEntry
from holdover.ledger.parsing import Ledger
from holdover.ledger.snapshot import CannotTellError, Snapshot
from holdover.ledger.state import LedgerState

Kind = Literal[
    "verified",  # its last run passed, on the code as it is now
    "failing",  # its last run failed
    "stale",  # a file that it names with --path has changed since
    "unchecked",  # it names no files, and some code has changed since
    "unknown",  # it cannot be told
    "asserted",  # by a review of the code as it is now; nothing ran
    "written",  # the line was typed by hand
]
NEEDS_RECHECK: tuple[Kind, ...] = ("stale", "unchecked", "unknown")


@dataclass(slots=True)
class ClaimState:
    text: str
    kind: Kind
    claim: Claim | None  # its newest line under Verified; None if it has only ever failed
    failures: Sequence[OpenEntry] = ()
    changed: Sequence[str] = ()  # the files, which only the machine that made the claim can name
    unknown: CannotTellError | None = None

    @property
    def holds(self) -> bool:
        return self.kind == "verified"

    @property
    def cure(self) -> str:
        """The command that settles a doubt. A review cannot be run again."""
        is_review = self.claim is not None and not self.claim.command and not self.failures
        return "holdover ledger verify" if is_review else "holdover ledger recheck"

    @property
    def is_deferred(self) -> bool:
        return bool(self.failures) and not any(failure.blocks_done for failure in self.failures)


def claim_states(ledger: Ledger, state: LedgerState) -> list[ClaimState]:
    """Each claim that is not retired, once, including those that have only ever failed."""
    comparison = Comparison(Snapshot(state, ledger.path))
    texts = dict.fromkeys([*(claim.text for claim in ledger.standing), *ledger.failures])
    states = [claim_state(ledger, text, comparison) for text in texts]
    comparison.remember()
    return states


def claim_state(ledger: Ledger, text: str, comparison: Comparison) -> ClaimState:
    claim = ledger.newest.get(text)
    if claim and claim["retired"]:
        claim = None
    if claim is None or text in ledger.failures:
        return ClaimState(text, "failing", claim, ledger.failures.get(text, ()))
    if claim.basis == "written":
        return ClaimState(text, "written", claim)
    try:
        changed = comparison.changes_since(claim, ledger.path)
        if changed is None:
            _refuse_hidden_status(claim.command)
    except CannotTellError as error:
        return ClaimState(text, "unknown", claim, unknown=error.with_traceback(None))
    if changed is not None:
        kind: Kind = "stale" if claim.record.paths else "unchecked"
        return ClaimState(text, kind, claim, changed=changed)
    return ClaimState(text, "verified" if claim.basis == "run" else "asserted", claim)


def count_by_kind(states: list[ClaimState]) -> Counter[Kind]:
    return Counter(state.kind for state in states)


def _refuse_hidden_status(command: str) -> None:
    """Earlier releases took the exit status of `sh -c 'tests | tail'` for that of the tests."""
    with suppress(ValueError):  # a quote is not closed; `recheck` will say so
        if "sh" in command and (hidden := exit_status.hidden_check(shlex.split(command))):
            raise CannotTellError("hidden_status", hidden)
