"""A ledger as it is shown: whole, as data, and as the final report."""

from holdover.core import markdown
from holdover.ledger.items import CLAIM_FIELDS, OPEN_FIELDS, Claim, OpenEntry
from holdover.ledger.parsing import Ledger
from holdover.ledger.standing import ClaimState, Kind
from holdover.ledger.wording import ENGLISH

_FLAGS: dict[Kind, str] = {"failing": "FAILING", "stale": "STALE"}
_NOT_STATED = "(not stated)"
_REPORT_ORDER: tuple[Kind, ...] = (
    "failing",
    "verified",
    "stale",
    "unchecked",
    "unknown",
    "asserted",
    "written",
)


def conflict_note(ledger: Ledger) -> str:
    if not ledger.conflict:
        return ""
    where = f"{ledger.path} has a merge conflict at line {ledger.conflict}"
    return f"{where}; both sides are shown. `holdover repair` resolves it."


def claim_lines(claims: list[ClaimState]) -> list[str]:
    return [markdown.decode(_claim_line(state, state.claim)) for state in claims if state.claim]


def entry_line(entry: OpenEntry) -> str:
    line = f"- {entry.id}: {markdown.decode(entry.with_current_ids(entry.body))}"
    return f"{line} [{entry.questions}]" if entry.questions else line


def whole(ledger: Ledger, claims: list[ClaimState]) -> str:
    """The file itself, with each claim once and in its state, and each entry with its id."""
    replaced: dict[int, list[str]] = {}  # by line: what is shown in its place
    for claim in ledger.claims:
        if claim is not ledger.newest[claim.text]:
            replaced.update(_in_place_of(claim, []))
    for state in claims:
        if state.claim and (_note(state) or ENGLISH.caveats(state)):
            replaced.update(_in_place_of(state.claim, [_claim_line(state, state.claim)]))
    for entry in ledger.open:
        lines = [] if entry.has_passed_since else _entry_lines(ledger, entry)
        replaced.update(_in_place_of(entry, lines))
    shown = []
    for number, line in enumerate(ledger.lines):
        shown += replaced.get(number, [line])
    text = markdown.decode("\n".join(shown).replace("<br>", "<br>    "))
    return "\n".join(filter(None, [conflict_note(ledger), text]))


def as_data(ledger: Ledger, claims: list[ClaimState], name: str) -> dict[str, object]:
    return {
        **summary(ledger, name),
        "core": ledger.core,
        "verified": [_claim_data(state, state.claim) for state in claims if state.claim],
        "retired": [{"claim": claim.text, "reason": claim["retired"]} for claim in ledger.retired],
        "open": [_entry_data(entry) for entry in ledger.open if not entry.is_resolved],
    }


def summary(ledger: Ledger, name: str) -> dict[str, str]:
    return {
        "id": name,
        "path": ledger.path,
        "state": "conflict" if ledger.conflict else ledger.ending or "active",
        "goal": ledger.goal,
        "next": ledger.next,
    }


def outcome_so_far(ledger: Ledger) -> str:
    return ledger.next if ledger.ending else f"Not finished. Next: {ledger.next or '(not set)'}"


def final(ledger: Ledger, claims: list[ClaimState], outcome: str) -> str:
    """Each claim stands under its state, so that only those that hold are under "Verified"."""
    lines = [conflict_note(ledger)] if ledger.conflict else []
    lines += [f"Goal: {ledger.goal}", outcome]
    sections = {}
    for kind in _REPORT_ORDER:
        sections[ENGLISH(kind)] = [_reported_claim(state) for state in claims if state.kind == kind]
    unresolved = [entry for entry in ledger.open if not entry.is_resolved]
    deferred = [entry for entry in unresolved if entry["deferred"]]
    sections["Retired"] = [f"- {claim.text}: {claim['retired']}" for claim in ledger.retired]
    sections["Deferred"] = [_reported_entry(entry) for entry in deferred]
    sections["Open"] = [_reported_entry(entry) for entry in unresolved if entry.blocks_done]
    for title, rows in sections.items():
        if rows:
            lines += ["", f"{title}:", *rows]
    return "\n".join(lines)


def flagged_doubt(state: ClaimState) -> str:
    """Why the claim cannot be taken to hold, for the agent. Empty if there is no reason."""
    doubt = ENGLISH.doubt(state)
    return f"{_FLAGS[state.kind]}, {doubt}" if state.kind in _FLAGS else doubt


def _note(state: ClaimState) -> str:
    """What its line in the file does not say of the claim, in brackets."""
    if state.kind == "written":
        return " [written by hand; Holdover did not run it]"
    doubt = flagged_doubt(state)
    return f" [{doubt}]" if doubt else ""


def _claim_line(state: ClaimState, claim: Claim) -> str:
    flag = f"[{_FLAGS[state.kind]}] " if state.kind in _FLAGS else ""
    caveats = "".join(f" [{markdown.encode(caveat)}]" for caveat in ENGLISH.caveats(state))
    return f"- {flag}{claim.raw}{_note(state)}{caveats}"


def _entry_lines(ledger: Ledger, entry: OpenEntry) -> list[str]:
    lines = list(map(entry.with_current_ids, ledger.lines_of(entry.block)))
    if not entry.raw.startswith(f"{entry.id}:"):
        lines[-1] += f" [{entry.id}]"
    if entry.questions:
        lines[-1] += f" [{entry.questions}]"
    return lines


def _in_place_of(line: Claim | OpenEntry, shown: list[str]) -> dict[int, list[str]]:
    block = line.block
    return {block.start: shown} | {number: [] for number in range(block.start + 1, block.stop)}


def _reported_claim(state: ClaimState) -> str:
    lines = [f"- {state.text}{_note(state)}"]
    if state.failures:
        for failure in state.failures:
            lines.append(f"verifier: {failure['probe']}")
            lines += f"output: {failure['output']}".replace("\n", "\n  ").split("\n")
    elif claim := state.claim:
        lines += [f"{key}: {claim[key] or _NOT_STATED}" for key in CLAIM_FIELDS]
        lines += ENGLISH.caveats(state)
    return "\n  ".join(lines)


def _reported_entry(entry: OpenEntry) -> str:
    """The details of a failure stand above, with its claim."""
    if entry["deferred"]:
        return f"- {entry.id}: {entry.text}\n  reason: {entry['deferred']}"
    return f"- {entry.id}: {entry.text}" if entry.failed_claim else entry_line(entry)


def _claim_data(state: ClaimState, claim: Claim) -> dict[str, object]:
    record = claim.record
    return {
        "claim": claim.text,
        **{key: claim[key] for key in CLAIM_FIELDS},
        "state": state.kind,
        "reason": flagged_doubt(state),
        "basis": claim.basis,
        "stale": state.kind == "stale",
        # A program that knows only these two keys must not take a failing claim for a good one.
        "unchecked": state.kind in ("unchecked", "failing"),
        "changed": list(state.changed),
        "time": record.when.isoformat() if record.when and record.time else "",
        "commit": record.commit,
        "uncommitted": record.has_uncommitted_changes,
        "replaces": str(state.replaced[0]) if state.replaced else "",
        "caveats": ENGLISH.caveats(state),
        "line": claim.line,
    }


def _entry_data(entry: OpenEntry) -> dict[str, object]:
    return {
        "id": entry.id,
        "text": entry.text,
        "line": entry.line,
        **{key: entry[key] for key in OPEN_FIELDS},
        "question": ", ".join((found or link).id for link, found in entry.found.items()),
        "question_state": entry.questions,
    }
