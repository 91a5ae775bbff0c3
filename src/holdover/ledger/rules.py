"""The ledger's rules: what `check` reports, what a hand edit may not do, and what `done` asks for."""

import re
from collections import Counter
from dataclasses import dataclass

from holdover.ledger.freshness import Doubt
from holdover.ledger.reader import SECTIONS, Ledger
from holdover.text import markdown
from holdover.text.display import one_line

_HANDLE = re.compile(r"`|\w[/._]\w|--\w|#\d")
_VERBS = "add|write|run|fix|update|test|deploy|commit|push|remove|create|refactor|implement|migrate|document|open|check"
_SEVERAL = re.compile(
    rf"(?i)(?:[,;.]|\band) (?:then|after that|afterwards|finally|puis|ensuite)\b|(?:;|,|, and|\.) (?:{_VERBS}) \w"
    r"|\b1[.)] .*\b2[.)] |然後|然后|接著|接着"
)
_VAGUE = re.compile(
    r"^(continue|keep going|carry on|go on|proceed|resume|finish up|next step|tbd|todo|continuer|繼續|继续)"
    r"|\b(as (above|before|discussed|planned)|see above|the rest|the other ones?|same thing|the remaining)\b"
    r"|^\w+ (it|this|that|them|those)\b"
)


@dataclass(frozen=True)
class Finding:
    line: int
    message: str
    is_warning: bool = False


def check(ledger: Ledger, doubts: list[Doubt]) -> list[Finding]:
    if ledger.conflict:
        return [Finding(ledger.conflict, "a merge conflict begins here; `holdover repair` resolves it")]
    found = []
    for name in SECTIONS:
        headings = [line + 1 for line in ledger.parts[name].headings]
        if not headings:
            found.append(Finding(len(ledger.lines), f"there is no {name} section"))
        elif name in ("Goal", "Next") and not ledger.parts[name].blocks:
            found.append(Finding(headings[0], f"{name} is empty"))
        elif name == "Core" and not ledger.anchors:
            found.append(Finding(headings[0], "Core has no anchor for a subagent or a new session", is_warning=True))
        repeated = (
            "Goal is repeated; only the current one is used"
            if name == "Goal"
            else f"{name} is repeated, and read as one"
        )
        found += [Finding(line, repeated, is_warning=True) for line in headings[1:]]
    found += [Finding(c.line, f"the claim lacks {', '.join(c.lacking)}") for c in ledger.standing if c.lacking]
    for doubt in doubts:
        state = f"stale: {', '.join(doubt.files[:5])} changed" if doubt.kind == "stale" else doubt
        found.append(
            Finding(doubt.claim.line, f"the claim is {state}; `holdover ledger recheck`", doubt.kind != "stale")
        )
    ownerless = [e for e in ledger.open if e.blocks_done and not e["owner"] and not e["probe"] and not e.questions]
    found += [Finding(entry.line, f"{entry.id} has neither owner nor probe") for entry in ownerless]
    if blocks := ledger.parts["Next"].blocks:
        if ledger.next_actions > 1:
            found.append(Finding(blocks[-1].start + 1, "Next has more than one action"))
        elif ledger.ending:
            found.append(Finding(blocks[0].start + 1, f"Next says that the task is {ledger.ending}", is_warning=True))
        elif fault := fault_of(ledger.next):
            found.append(Finding(blocks[0].start + 1, fault, is_warning=True))
    return sorted(found, key=lambda finding: finding.line)


def fault_of(action: str) -> str:
    """What makes it a poor Next, or ""."""
    if _SEVERAL.search(re.sub(r'`[^`]*`|"[^"]*"', "x", action[:2000])):
        return "Next reads as several actions: keep the first, and put the others under Open"
    vague = "Next is too vague for a new session to act on: name the file, the command or the thing to change"
    return vague if _is_vague(action) else ""


def _is_vague(action: str) -> bool:
    words = markdown.fold(action[:500])
    is_short = len(words.split()) < 3 if words.isascii() else len(words) < 6
    return not _HANDLE.search(action[:2000]) and (is_short or bool(_VAGUE.search(words)))


def broken_by_edit(before: Ledger, after: Ledger) -> str:
    """The rule that a hand edit breaks, or ""."""
    old, new = ([" ".join(claim.raw.split()) for claim in ledger.claims] for ledger in (before, after))
    if Counter(old) - Counter(new) if before.conflict else new[: len(old)] != old:  # a merge's two sides have no order
        return "Verified is append-only: no line of it is changed, moved or removed. Verify the claim again instead"
    added = Counter(new) - Counter(old)
    for claim in (claim for claim, raw in zip(after.claims, new, strict=True) if raw in added):
        if claim.lacking or claim["retired"]:
            return "a Verified line reads `- claim | verifier: … | covers: … | not: …`. Use `holdover ledger verify`"
        if claim.basis == "run":
            return "only `holdover ledger verify` records that a verifier ran"
    kept = [" ".join(anchor.split()) for anchor in after.core]
    for anchor in Counter(" ".join(anchor.split()) for anchor in before.core) - Counter(kept):
        if not any(text.startswith(anchor) and text[len(anchor) :][:1] in ",; " for text in kept):
            return (
                f'Core only grows, and this changes "{one_line(anchor, 80)}". Use `holdover ledger core … --replaces`'
            )
    if before.conflict:  # either side's Next may stay
        return ""
    if _stacks_next(before, after):
        return "Next is one action, replaced and never stacked. Put the others under Open"
    if after.ending and not before.ending:
        return "only `holdover ledger done` or `abandon` ends a ledger"
    failures = {entry.failed_claim for entry in after.open if not entry.is_resolved}
    if any(e.failed_claim and e.failed_claim not in failures for e in before.open if not e.is_resolved):
        return "a failure stands under Open until a later run passes. Verify it again, or defer it with a reason"
    return ""


def _stacks_next(before: Ledger, after: Ledger) -> bool:
    old, new = (
        [line for b in x.parts["Next"].blocks if b.kind != "code" for line in x.lines[b.start : b.stop]]
        for x in (before, after)
    )
    adds_a_line = bool(old) and len(new) > len(old) and set(old) <= set(new)
    headings = [len(ledger.parts["Next"].headings) for ledger in (before, after)]
    return adds_a_line or after.next_actions > max(before.next_actions, 1) or headings[1] > max(headings[0], 1)


def gaps(ledger: Ledger, doubts: list[Doubt]) -> list[str]:
    found = [f"{one_line(doubt.claim.text, 40)}: {doubt}" for doubt in doubts]
    for claim in ledger.standing:
        if claim.lacking:
            found.append(f"no {', '.join(claim.lacking)}: {claim.text}")
        elif not markdown.is_placeholder(claim["not"]):
            found.append(claim["not"])
    return found


def obstacles(ledger: Ledger, doubts: list[Doubt], *, accept_gaps: bool) -> list[str]:
    """Why the task is not done yet."""
    found = [
        f"{e.id} is open: {one_line(e.text, 120)} ({e.questions or 'resolve it'}, or defer it with a reason)"
        for e in ledger.open
        if e.blocks_done
    ]
    unsound = {doubt.claim.text for doubt in doubts if doubt.kind == "stale"} | {
        entry.failed_claim for entry in ledger.open
    }
    if all(claim.lacking or claim.text in unsound for claim in ledger.standing):
        found.append("there is no fresh claim with verifier, coverage and gap (`holdover ledger verify`)")
    if not accept_gaps:
        found += [
            f"gap not accepted: {one_line(gap, 120)} (close it, or pass --accept-gaps)" for gap in gaps(ledger, doubts)
        ]
    return found
