"""The guard on the agent's Edit and Write of a ledger."""

from collections import Counter

from holdover.core import files
from holdover.core.display import one_line
from holdover.core.document import Document
from holdover.core.event import Event
from holdover.core.outcome import NOTHING, Outcome
from holdover.errors import HoldoverError
from holdover.host import edits
from holdover.ledger import merging
from holdover.ledger.parsing import Ledger, ending_of

_APPEND_ONLY = "Verified is append-only: no line is changed, moved or removed. Verify again instead"
_CLAIM_FORM = "a Verified line reads `- claim | verifier: … | covers: … | not: …`"
_FAILURE_STANDS = "a failure stands under Open until its check passes"


def on_edit(event: Event, path: str) -> Outcome:
    try:
        document = Document.load(path)
        text = edits.preview(event.payload, document.text(), files.MAX_FILE)
        if text is None:
            return NOTHING
        rule = broken_rule(merging.read(document), merging.read(Document(text, path)))
    except HoldoverError as error:
        risk = "An edit that cannot be checked might lose a claim"
        rule = f"{error.cause} {risk}. Tell the user: {error.hint}"
    return Outcome("deny", f"Holdover: {rule}.") if rule else NOTHING


def broken_rule(before: Ledger, after: Ledger) -> str:
    """The rule that the edit breaks, or ""."""
    for check in (_check_verified, _check_core, _check_next, _check_failures):
        if rule := check(before, after):
            return rule
    return ""


def _check_verified(before: Ledger, after: Ledger) -> str:
    old = [_squeeze(claim.raw) for claim in before.claims]
    new = [_squeeze(claim.raw) for claim in after.claims]
    is_moved = new[: len(old)] != old and not before.conflict  # a merge's two sides have no order
    if is_moved or Counter(old) - Counter(new):
        return _APPEND_ONLY
    added = Counter(new) - Counter(old)
    for claim in after.claims:
        if _squeeze(claim.raw) not in added:
            continue
        if claim.lacking or claim["retired"]:
            return f"{_CLAIM_FORM}. Use `holdover ledger verify`"
        if claim.basis == "run":
            return "only `holdover ledger verify` records that a verifier ran"
    return ""


def _check_core(before: Ledger, after: Ledger) -> str:
    kept = [_squeeze(anchor) for anchor in after.core]
    for anchor in Counter(map(_squeeze, before.core)) - Counter(kept):
        extended = (f"{anchor},", f"{anchor};", f"{anchor} ")
        if not any(text == anchor or text.startswith(extended) for text in kept):
            cure = "Use `holdover ledger core … --replaces`"
            return f'Core only grows, and this changes "{one_line(anchor, 80)}". {cure}'
    return ""


def _check_next(before: Ledger, after: Ledger) -> str:
    if before.conflict:  # either side's Next may stay
        return ""
    if after.conflict:
        return "this would leave the ledger as a failed merge does. Keep each line in its section"
    if _stacks_next(before, after):
        return "Next is one action, replaced and never stacked. Put the others under Open"
    if ending_of(after.written_next) and not ending_of(before.written_next):
        return "only `holdover ledger done` or `abandon` ends a ledger"
    return ""


def _check_failures(before: Ledger, after: Ledger) -> str:
    if _failing_checks(before) - _failing_checks(after):
        defer = '`holdover ledger defer ID --reason "…"`'
        return f"{_FAILURE_STANDS}. Run `holdover ledger recheck`, or {defer}"
    return ""


def _failing_checks(ledger: Ledger) -> set[tuple[str, str, str]]:
    failures = [entry for entries in ledger.failures.values() for entry in entries]
    return {(each.failed_claim, each.failed_run.command, each.record.folder) for each in failures}


def _stacks_next(before: Ledger, after: Ledger) -> bool:
    old = _lines_of_next(before)
    new = _lines_of_next(after)
    adds_line = bool(old) and len(new) > len(old) and set(old) <= set(new)
    adds_action = after.next_actions > max(before.next_actions, 1)
    adds_heading = len(after.parts["Next"].headings) > max(len(before.parts["Next"].headings), 1)
    return adds_line or adds_action or adds_heading


def _lines_of_next(ledger: Ledger) -> list[str]:
    blocks = [block for block in ledger.parts["Next"].blocks if block.kind != "code"]
    return [line for block in blocks for line in ledger.lines_of(block)]


def _squeeze(text: str) -> str:
    return " ".join(text.split())
