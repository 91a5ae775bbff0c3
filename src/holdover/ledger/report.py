"""A ledger as it is shown: whole, as data, and as the final report."""

from holdover.ledger import freshness
from holdover.ledger.reader import CLAIM_FIELDS, OPEN_FIELDS, Claim, Ledger
from holdover.text import inline

_BASIS = {"written": " (written by hand; Holdover did not run it)"}


def claim_lines(ledger: Ledger, stale: list[Claim]) -> list[str]:
    lines = {claim.line for claim in stale}
    return [f"- {'[STALE] ' if claim.line in lines else ''}{claim.raw}" for claim in ledger.claims]


def whole(ledger: Ledger, stale: list[Claim]) -> str:
    """The file itself, with stale claims marked and missing ids filled in."""
    lines = list(ledger.lines)
    for claim in stale:
        lines[claim.block.start] = f"- [STALE] {lines[claim.block.start].lstrip('-* ')}"
    for entry in ledger.open:
        if not entry.raw.startswith(f"{entry.id}:"):
            lines[entry.block.stop - 1] += f" [{entry.id}]"
    return inline.decode("\n".join(line.replace("<br>", "<br>    ") for line in lines))


def as_data(ledger: Ledger, stale: list[Claim], name: str) -> dict[str, object]:
    stale_lines = {claim.line for claim in stale}
    return {
        **summary(ledger, name),
        "core": ledger.core,
        "verified": [
            {"claim": claim.text}
            | {key: claim[key] for key in CLAIM_FIELDS}
            | {"basis": claim.basis, "stale": claim.line in stale_lines, "line": claim.line}
            for claim in ledger.claims
        ],
        "open": [
            {"id": entry.id, "text": entry.text, "line": entry.line} | {key: entry[key] for key in OPEN_FIELDS}
            for entry in ledger.open
            if not entry.is_resolved
        ],
    }


def summary(ledger: Ledger, name: str) -> dict[str, str]:
    return {
        "id": name,
        "path": ledger.path,
        "state": ledger.ending or "active",
        "goal": ledger.goal,
        "next": ledger.next,
    }


def final(ledger: Ledger, stale: list[Claim], covers_goal: str, *, gaps_accepted: bool) -> str:
    lines = [f"Goal: {ledger.goal}", f"Covered by: {covers_goal}", "", "Verified:"]
    stale_lines = {claim.line for claim in stale}
    for claim in freshness.current_claims(ledger):
        lines += [
            f"- {claim.text}{' [STALE: its files have changed since]' if claim.line in stale_lines else ''}",
            f"  verifier: {claim['verifier'] or '(not stated)'}{_BASIS.get(claim.basis, '')}",
            f"  covers: {claim['covers'] or '(not stated)'}",
            f"  not: {claim['not'] or '(not stated)'}",
        ]
    if deferred := [entry for entry in ledger.open if entry["deferred"] and not entry.is_resolved]:
        lines += ["", "Deferred:", *(f"- {entry.id} {entry.text}: {entry['deferred']}" for entry in deferred)]
    return "\n".join([*lines, *(["", "The gaps above are accepted."] if gaps_accepted else [])])
