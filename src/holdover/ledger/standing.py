"""Whether a claim holds, and the one verdict on a task. Every view takes both from here."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache
from typing import Literal, NamedTuple

from holdover.core import markdown, scripts
from holdover.core.display import one_line
from holdover.core.messages import Wording
from holdover.core.project import Project
from holdover.core.tree import CannotTellError, Tree
from holdover.ledger.code import Code
from holdover.ledger.items import Claim, OpenEntry, PastRun, command_words
from holdover.ledger.parsing import OUR_ENDING, Ledger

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
Result = Literal["verified", "gaps", "abandoned", "unfinished"]
Acceptor = Literal["agent", "terminal"]

_ACCEPTED: dict[Acceptor, str] = {  # as Next has it
    "agent": ", gaps accepted",
    "terminal": ", gaps accepted in a terminal",
}
_FLAGS: dict[Kind, str] = {"failing": "FAILING", "stale": "STALE"}
_NAMED_FILES = 5
_NAMED_GAPS = 5


@dataclass(slots=True)
class ClaimState:
    text: str
    kind: Kind
    claim: Claim | None = None  # its newest line under Verified; None if it has only ever failed
    run: Claim | None = None  # that line, or a later one with the same check
    failures: Sequence[OpenEntry] = ()
    changed: Sequence[str] = ()  # the files, which only the machine that made the claim can name
    unknown: tuple[str, str] = ("", "")  # the key of the cause's wording, and its detail
    replaced: Sequence[PastRun] = ()  # the other commands that it has had, failed ones first
    unrun_check: str = ""  # its command, if a review or a line typed by hand has come after it

    @property
    def holds(self) -> bool:
        return self.kind == "verified"

    @property
    def is_deferred(self) -> bool:
        return bool(self.failures) and not any(failure.blocks_done for failure in self.failures)

    @property
    def cure(self) -> str:
        """The command that settles a doubt."""
        has_command = self.failures or self.unrun_check or (self.claim and self.claim.command)
        can_run = has_command and self.unknown[0] != "hidden_status"
        return "holdover ledger recheck" if can_run else "holdover ledger verify"

    def doubt(self, language: str = "en") -> str:
        """Why the claim cannot be taken to hold on this code. Empty if there is no reason."""
        say = Wording("ledger", language)
        if self.failures:
            return say("why_failing", exit_code=self.failures[0].failed_run.exit_code)
        if self.kind not in NEEDS_RECHECK:
            return ""
        cause, detail = self.unknown
        text = say(cause, detail=detail) if cause else ", ".join(self.changed[:_NAMED_FILES])
        if len(self.changed) > _NAMED_FILES:
            text = say("and_more", text=text, number=len(self.changed) - _NAMED_FILES)
        why = say(f"why_{self.kind}")
        return say("labelled", label=why, text=text) if text else why

    def caveats(self, language: str = "en") -> list[str]:
        """What a reader must know in order not to take its pass for more than it is."""
        say = Wording("ledger", language)
        return [
            say("replaces_failed" if run.exit_code else "replaces_passed", **run._asdict())
            for run in self.replaced
        ]

    @property
    def for_agent(self) -> str:
        """Its line, with its last run, and with what the file does not say in brackets."""
        flag = _FLAGS.get(self.kind)
        cells = [f"- [{flag}] {self.text}" if flag else f"- {self.text}"]
        if self.claim and self.run:
            fields = {"verifier": self.run.verifier}
            fields |= {"covers": self.claim["covers"], "not": self.claim["not"]}
            cells += [f"{key}: {value}" for key, value in fields.items() if value]
        doubt = f"{flag}, {self.doubt()}" if flag else self.doubt()
        if self.kind == "written":
            doubt = "written by hand; Holdover did not run it"
        notes = "".join(f" [{note}]" for note in (doubt, *self.caveats()) if note)
        return (" | ".join(cells) + notes).replace("\n", "\n    ")


def claim_states(ledger: Ledger, project: Project, tree: Tree | None = None) -> list[ClaimState]:
    """Each claim that is not retired, once, including those that have only ever failed."""
    code = Code(project, ledger.path, tree)
    return [claim_state(ledger, text, code) for text in ledger.claim_names]


def claim_state(ledger: Ledger, text: str, code: Code) -> ClaimState:
    state = ClaimState(text, "failing", failures=ledger.failures.get(text, ()))
    claim = ledger.newest.get(text)
    if claim is None or claim["retired"]:
        return state
    state.claim = claim
    state.run = ledger.last_run(claim)
    if state.failures:
        return state
    state.replaced = _replaced(ledger.history[text], claim.command)
    if not claim.command and (earlier := ledger.last_command(text)):
        state.unrun_check = earlier.command
    if claim.basis == "written":
        state.kind = "written"
        return state
    state.kind = "unknown"
    state.unknown = ("in_conflict", "") if ledger.conflict else _flaw_in(claim.command)
    if state.unknown[0]:
        return state
    try:
        changed = changes_since(state.run, code)
    except CannotTellError as error:
        state.unknown = (error.cause, error.detail)
        return state
    if changed is None:
        state.kind = "verified" if claim.command else "asserted"
    else:
        state.kind = "stale" if claim.record.paths else "unchecked"
        state.changed = changed
    return state


def changes_since(run: Claim, code: Code) -> list[str] | None:
    """None if nothing has changed, and [] if the files cannot be named. Raises CannotTellError."""
    record = run.record
    if record.paths:
        return code.changes_under(record.paths, record.digest, is_format_1=not record.time) or None
    if record.tree and not code.tree.is_in_git:
        raise CannotTellError("outside_git")
    fingerprint = record.tree or code.private_fingerprint(run.verifier)
    if not fingerprint:
        _ = record.time and code.fingerprint  # whose failure is the better explanation
        raise CannotTellError("no_fingerprint")
    return code.changes_since(fingerprint)


@cache
def _flaw_in(command: str) -> tuple[str, str]:
    """Earlier releases recorded scripts in which a failure could get lost."""
    words = command_words(command)
    try:
        return ("", "") if scripts.strict_form(words) == words else ("lax_script", "")
    except scripts.RefusedError as error:
        return "hidden_status", error.part


def _replaced(history: list[Claim], command: str) -> list[PastRun]:
    """A command that has ever failed and given way to another is listed with that failure."""
    failed = [PastRun.parse(text) for line in history for text in line.fields.get("replaces", [])]
    passed = [PastRun(line.command, 0) for line in history]
    runs: dict[tuple[str, ...], PastRun] = {}
    for run in failed + passed:
        if run.command not in ("", command):  # earlier releases quoted the same words otherwise
            runs.setdefault(tuple(command_words(run.command)), run)
    return [run for words, run in runs.items() if list(words) != command_words(command)]


# The verdict


class Gap(NamedTuple):
    kind: str  # a claim's Kind, or not_covered, incomplete, withdrawn, open or no_claims
    subject: str = ""  # the claim, or the entry under Open
    detail: str = ""

    def words(self, language: str = "en", limit: int = 2_000) -> str:
        subject, detail = one_line(self.subject, limit), one_line(self.detail, limit)
        return Wording("ledger", language)(f"gap_{self.kind}", subject=subject, detail=detail)


@dataclass(frozen=True)
class Verdict:
    kind: Result
    gaps: Sequence[Gap] = ()
    reason: str = ""  # given to `done` or `abandon`, or all of a Next that was typed by hand
    day: str = ""
    accepted_by: Acceptor | None = None

    def headline(self, language: str = "en") -> str:
        return Wording("ledger", language).count(f"verdict_{self.kind}", len(self.gaps))

    def words(self, language: str = "en") -> str:
        """The headline with the first gaps, on one line."""
        if not self.gaps:
            return self.headline(language)
        say = Wording("ledger", language)
        text = say("separator").join(gap.words(language, 60) for gap in self.gaps[:_NAMED_GAPS])
        if len(self.gaps) > _NAMED_GAPS:
            text = say("and_more", text=text, number=len(self.gaps) - _NAMED_GAPS)
        return say("labelled", label=self.headline(language), text=text)


def verdict(ledger: Ledger, claims: list[ClaimState]) -> Verdict:
    """On the code as it is now. The ledger must be linked to its questions."""
    if not ledger.ending:
        return Verdict("unfinished")
    ours = OUR_ENDING.fullmatch(ledger.next)
    reason, day = (ours["reason"], ours["day"]) if ours else (ledger.next, "")
    if ledger.ending == "abandoned":
        return Verdict("abandoned", (), reason, day)
    if not (found := list(gaps(ledger, claims))):
        return Verdict("verified", (), reason, day)
    acceptors = {words: who for who, words in _ACCEPTED.items()}
    return Verdict("gaps", found, reason, day, acceptors.get(ours["accepted"]) if ours else None)


def gaps(ledger: Ledger, claims: list[ClaimState]) -> Iterator[Gap]:
    """All that keeps the task from being called verified, the failures first."""
    if not claims:
        yield Gap("no_claims")
    for state in sorted(claims, key=lambda state: state.kind != "failing"):
        if not state.holds:
            yield Gap(state.kind, state.text)
    for entry in ledger.open:
        if entry.failed_claim and not entry.is_resolved and ledger.is_withdrawn(entry):
            yield Gap("withdrawn", entry.failed_claim)
        elif entry.blocks_done and not entry.failed_claim:
            yield Gap("open", entry.text)
    for claim in (state.claim for state in claims if state.claim and not state.failures):
        if not markdown.is_placeholder(claim["not"]):
            yield Gap("not_covered", claim.text, claim["not"])
        elif claim.lacking:
            yield Gap("incomplete", claim.text)


def ending(word: Literal["Done", "Abandoned"], reason: str, accepted_by: Acceptor | None) -> str:
    """The Next that ends a task."""
    return f"{word} ({date.today()}{_ACCEPTED[accepted_by] if accepted_by else ''}): {reason}"
