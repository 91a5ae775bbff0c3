"""The ledger's rules: what `check` reports, what a hand edit may not do, and what `done` asks for."""

import re
from collections import Counter
from dataclasses import dataclass

from holdover.ledger import freshness
from holdover.ledger.reader import SECTIONS, Claim, Ledger
from holdover.text import markdown
from holdover.text.display import one_line

_HANDLE = re.compile(r"`|\w[/._]\w|--\w|#\d")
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


def check(ledger: Ledger, stale: list[Claim]) -> list[Finding]:
    found = []
    for name in SECTIONS:
        headings = [line + 1 for line in ledger.parts[name].headings]
        if not headings:
            found.append(Finding(len(ledger.lines), f"there is no {name} section"))
        elif name in ("Goal", "Next") and not ledger.parts[name].blocks:
            found.append(Finding(headings[0], f"{name} is empty"))
        elif name == "Core" and not ledger.anchors:
            found.append(Finding(headings[0], "Core has no anchor for a subagent or a new session", is_warning=True))
        found += [Finding(line, f"{name} is repeated, and read as one", is_warning=True) for line in headings[1:]]
    found += [Finding(c.line, f"the claim lacks {', '.join(c.lacking)}") for c in ledger.claims if c.lacking]
    found += [Finding(claim.line, "the claim is stale: its files have changed; verify it again") for claim in stale]
    ownerless = [e for e in ledger.open if e.blocks_done and not e["owner"] and not e["probe"]]
    found += [Finding(entry.line, f"{entry.id} has neither owner nor probe") for entry in ownerless]
    if blocks := ledger.parts["Next"].blocks:
        if ledger.next_actions > 1:
            found.append(Finding(blocks[-1].start + 1, "Next has more than one action"))
        elif ledger.ending:
            found.append(Finding(blocks[0].start + 1, f"Next says that the task is {ledger.ending}", is_warning=True))
        elif is_vague(ledger.next):
            found.append(Finding(blocks[0].start + 1, VAGUE, is_warning=True))
    return sorted(found, key=lambda finding: finding.line)


VAGUE = "Next is too vague for a new session to act on: name the file, the command or the thing to change"


def is_vague(action: str) -> bool:
    words = markdown.fold(action[:500])
    is_short = len(words.split()) < 3 if words.isascii() else len(words) < 6
    return not _HANDLE.search(action[:2000]) and (is_short or bool(_VAGUE.search(words)))


def broken_by_edit(before: Ledger, after: Ledger) -> str:
    """The rule that a hand edit breaks, or ""."""
    old, new = ([" ".join(claim.raw.split()) for claim in ledger.claims] for ledger in (before, after))
    if new[: len(old)] != old:
        return "Verified is append-only: no line of it is changed, moved or removed. Verify the claim again instead"
    for claim in after.claims[len(old) :]:
        if claim.lacking:
            return "a Verified line reads `- claim | verifier: … | covers: … | not: …`. Use `holdover ledger verify`"
        if claim.basis == "run":
            return "only `holdover ledger verify` records that a verifier ran"
    kept = [" ".join(anchor.split()) for anchor in after.core]
    for anchor in Counter(" ".join(anchor.split()) for anchor in before.core) - Counter(kept):
        if not any(text.startswith(anchor) and text[len(anchor) :][:1] in ",; " for text in kept):
            return (
                f'Core only grows, and this changes "{one_line(anchor, 80)}". Use `holdover ledger core … --replaces`'
            )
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


def gaps(ledger: Ledger, stale: list[Claim]) -> list[str]:
    found = [f"stale: {claim.text}" for claim in stale]
    for claim in freshness.current_claims(ledger):
        if claim.lacking:
            found.append(f"no {', '.join(claim.lacking)}: {claim.text}")
        elif not markdown.is_placeholder(claim["not"]):
            found.append(claim["not"])
    return found


def obstacles(ledger: Ledger, stale: list[Claim], *, accept_gaps: bool) -> list[str]:
    """Why the task is not done yet."""
    found = [
        f"{e.id} is open: {one_line(e.text, 120)} (resolve it, or defer it with a reason)"
        for e in ledger.open
        if e.blocks_done
    ]
    unsound = {claim.text for claim in stale} | {entry.failed_claim for entry in ledger.open}
    if all(claim.lacking or claim.text in unsound for claim in freshness.current_claims(ledger)):
        found.append("there is no fresh claim with verifier, coverage and gap (`holdover ledger verify`)")
    if not accept_gaps:
        found += [
            f"gap not accepted: {one_line(gap, 120)} (close it, or pass --accept-gaps)" for gap in gaps(ledger, stale)
        ]
    return found
