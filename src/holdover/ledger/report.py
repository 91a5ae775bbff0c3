"""A ledger as it is shown: whole, as data, and as the final report."""

from holdover.ledger.freshness import Doubt
from holdover.ledger.reader import CLAIM_FIELDS, OPEN_FIELDS, Claim, Ledger, OpenEntry
from holdover.text import inline

_BASIS = {"written": " (written by hand; Holdover did not run it)"}


def conflict_note(ledger: Ledger) -> str:
    where = f"{ledger.path} has a merge conflict at line {ledger.conflict}"
    return f"{where}; both sides are shown. `holdover repair` resolves it." if ledger.conflict else ""


def claim_lines(ledger: Ledger, doubts: list[Doubt]) -> list[str]:
    by_line = {doubt.claim.line: doubt for doubt in doubts}
    return [f"- {_marked(inline.decode(claim.raw), by_line.get(claim.line))}" for claim in ledger.standing]


def entry_line(entry: OpenEntry) -> str:
    return f"- {entry.id}: {inline.decode(entry.body)}{f' [{entry.questions}]' if entry.questions else ''}"


def whole(ledger: Ledger, doubts: list[Doubt]) -> str:
    """The file itself, with each claim once and its doubts, the state of named questions, and missing ids filled in."""
    lines: list[str | None] = list(ledger.lines)
    by_line, newest = {doubt.claim.line: doubt for doubt in doubts}, {claim.line for claim in ledger.newest}
    for claim in ledger.claims:
        if claim.line not in newest or claim.line in by_line:
            lines[claim.block.start : claim.block.stop] = [None] * (claim.block.stop - claim.block.start)
            lines[claim.block.start] = f"- {_marked(claim.raw, by_line[claim.line])}" if claim.line in newest else None
    for entry in ledger.open:
        notes = [*[entry.id] * (not entry.raw.startswith(f"{entry.id}:")), *filter(None, [entry.questions])]
        lines[entry.block.stop - 1] = "".join([ledger.lines[entry.block.stop - 1], *(f" [{note}]" for note in notes)])
    text = inline.decode("\n".join(line.replace("<br>", "<br>    ") for line in lines if line is not None))
    return "\n".join(filter(None, [conflict_note(ledger), text]))


def as_data(ledger: Ledger, doubts: list[Doubt], name: str) -> dict[str, object]:
    by_line = {doubt.claim.line: doubt for doubt in doubts}
    return {
        **summary(ledger, name),
        "core": ledger.core,
        "verified": [_claim_data(claim, by_line.get(claim.line)) for claim in ledger.standing],
        "retired": [{"claim": claim.text, "reason": claim["retired"]} for claim in ledger.newest if claim["retired"]],
        "open": [
            {"id": entry.id, "text": entry.text, "line": entry.line, "question_state": entry.questions}
            | {key: entry[key] for key in OPEN_FIELDS}
            for entry in ledger.open
            if not entry.is_resolved
        ],
    }


def summary(ledger: Ledger, name: str) -> dict[str, str]:
    return {
        "id": name,
        "path": ledger.path,
        "state": "conflict" if ledger.conflict else ledger.ending or "active",
        "goal": ledger.goal,
        "next": ledger.next,
    }


def final(ledger: Ledger, doubts: list[Doubt], request: str, outcome: str) -> str:
    lines = [*filter(None, [conflict_note(ledger), request and f"Asked: {request}"]), f"Goal: {ledger.goal}", outcome]
    lines += ["", "Verified:"]
    by_line = {doubt.claim.line: f" [{doubt}]" for doubt in doubts}
    for claim in ledger.standing:
        lines += [
            f"- {claim.text}{by_line.get(claim.line, '')}",
            f"  verifier: {claim['verifier'] or '(not stated)'}{_BASIS.get(claim.basis, '')}",
            f"  covers: {claim['covers'] or '(not stated)'}",
            f"  not: {claim['not'] or '(not stated)'}",
        ]
    unresolved = [entry for entry in ledger.open if not entry.is_resolved]
    others = {
        "Retired:": [f"- {claim.text}: {claim['retired']}" for claim in ledger.newest if claim["retired"]],
        "Deferred:": [f"- {entry.id} {entry.text}: {entry['deferred']}" for entry in unresolved if entry["deferred"]],
        "Open:": [entry_line(entry) for entry in unresolved if entry.blocks_done],
    }
    return "\n".join([*lines, *(line for title, rows in others.items() if rows for line in ("", title, *rows))])


def _marked(text: str, doubt: Doubt | None) -> str:
    return f"{'[STALE] ' * (doubt.kind == 'stale')}{text} [{doubt}]" if doubt else text


def _claim_data(claim: Claim, doubt: Doubt | None) -> dict[str, object]:
    data: dict[str, object] = {"claim": claim.text} | {key: claim[key] for key in CLAIM_FIELDS}
    return data | {
        "basis": claim.basis,
        "stale": bool(doubt and doubt.kind == "stale"),
        "unchecked": bool(doubt and doubt.kind == "unchecked"),
        "changed": doubt.files if doubt else [],
        "time": claim.when.isoformat() if claim.when and claim.recorded("time") else "",
        "commit": claim.recorded("commit"),
        "line": claim.line,
    }
