"""Decides whether a claim holds. Every view, exit code and report takes the answer from here."""

import shlex
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal

from holdover.core import exit_status, output_checks, store
from holdover.core.tree import CannotTellError, Tree
from holdover.ledger.code import PRIVATE, Code
from holdover.ledger.items import Claim, OpenEntry, PastRun, parse_past_run
from holdover.ledger.parsing import Ledger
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
    replaced: Sequence[PastRun] = ()  # the other commands that it has had, failed ones first
    unrun_check: str = ""  # its command, if a review or a line typed by hand has come after it

    @property
    def holds(self) -> bool:
        return self.kind == "verified"

    @property
    def tested_by_output(self) -> str:
        """The program in its command whose exit status does not count, or ""."""
        if self.claim is None or self.failures:
            return ""
        return _tested_by_output(self.claim.command)

    @property
    def cure(self) -> str:
        """The command that settles a doubt. A review cannot be run again."""
        has_command = self.failures or self.unrun_check or (self.claim and self.claim.command)
        return "holdover ledger recheck" if has_command else "holdover ledger verify"

    @property
    def is_deferred(self) -> bool:
        return bool(self.failures) and not any(failure.blocks_done for failure in self.failures)


def claim_states(ledger: Ledger, state: LedgerState, tree: Tree | None = None) -> list[ClaimState]:
    """Each claim that is not retired, once, including those that have only ever failed."""
    code = Code(state.project, ledger.path, tree)
    texts = dict.fromkeys([*(claim.text for claim in ledger.standing), *ledger.failures])
    return [claim_state(ledger, text, code) for text in texts]


def claim_state(ledger: Ledger, text: str, code: Code) -> ClaimState:
    claim = ledger.newest.get(text)
    if claim and claim["retired"]:
        claim = None
    if claim is None or text in ledger.failures:
        return ClaimState(text, "failing", claim, ledger.failures.get(text, ()))
    state = _state_of_line(claim, ledger.path, code)
    state.replaced = _replaced(ledger.history[text], claim.command)
    if not claim.command and (last_pass := ledger.last_pass(text)):
        state.unrun_check = last_pass.command
    return state


def _state_of_line(claim: Claim, ledger_path: str, code: Code) -> ClaimState:
    text = claim.text
    if claim.basis == "written":
        return ClaimState(text, "written", claim)
    try:
        changed = _changes_since(claim, ledger_path, code)
        if changed is None and (hidden := _hidden_check(claim.command)):
            raise CannotTellError("hidden_status", hidden)
    except CannotTellError as error:
        return ClaimState(text, "unknown", claim, unknown=error.with_traceback(None))
    if changed is not None:
        kind: Kind = "stale" if claim.record.paths else "unchecked"
        return ClaimState(text, kind, claim, changed=changed)
    return ClaimState(text, "verified" if claim.basis == "run" else "asserted", claim)


def count_by_kind(states: list[ClaimState]) -> Counter[Kind]:
    return Counter(state.kind for state in states)


def _replaced(history: list[Claim], command: str) -> list[PastRun]:
    """A command that has ever failed and given way to another is listed with that failure."""
    failed = [parse_past_run(text) for claim in history for text in claim.every("replaces")]
    passed = [PastRun(claim.command, 0) for claim in history]
    runs: dict[tuple[str, ...], PastRun] = {}
    for run in failed + passed:
        runs.setdefault(_words(run.command), run)
    return [run for words, run in runs.items() if words and words != _words(command)]


@cache
def _hidden_check(command: str) -> str:
    """Earlier releases took the exit status of `sh -c 'tests | tail'` for that of the tests."""
    return exit_status.hidden_check(_words(command))


@cache
def _tested_by_output(command: str) -> str:
    return output_checks.tested_by_output(_words(command))


@cache
def _words(command: str) -> tuple[str, ...]:
    try:
        return tuple(shlex.split(command))
    except ValueError:  # a quote is not closed; `recheck` will say so
        return (command,)


def _changes_since(claim: Claim, ledger_path: str, code: Code) -> list[str] | None:
    """None if nothing has changed, and an empty list if the files cannot be named."""
    record = claim.record
    if record.paths:
        return code.changes_under(record.paths, record.digest, is_format_1=not record.time) or None
    if record.tree and not code.tree.is_in_git:
        raise CannotTellError("outside_git")
    fingerprint = record.tree or PRIVATE.get(store.MACHINE, claim["verifier"]).fingerprint
    if not fingerprint:
        _ = record.time and code.fingerprint  # whose failure is the better explanation
        raise CannotTellError("no_fingerprint")
    return code.changes_since(fingerprint)
