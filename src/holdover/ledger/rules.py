"""A ledger's rules: what `check` reports, when `done` refuses, and which hand edits are denied."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from holdover.core import files, markdown
from holdover.core.display import one_line
from holdover.core.document import Document
from holdover.core.event import NOTHING, Event, Outcome
from holdover.errors import HoldoverError
from holdover.host import edits
from holdover.ledger import standing
from holdover.ledger.items import OpenEntry
from holdover.ledger.parsing import SECTIONS, Ledger, ending_of
from holdover.ledger.standing import NEEDS_RECHECK, ClaimState

_NAMES_SOMETHING = re.compile(r"`|\w[/._]\w|--\w|[#Q]\d")  # a command, a file, an option or an id
_VERBS = "|".join(
    """add write run fix update test deploy commit push remove create refactor implement migrate
    document open check""".split(),
)
_SEVERAL = re.compile(
    r"(?i)(?:[,;.]|\band) (?:then|after that|afterwards|finally|puis|ensuite)\b"
    rf"|(?:;|,|, and|\.) (?:{_VERBS}) \w"
    r"|\b1[.)] .*\b2[.)] |然後|然后|接著|接着",
)
_VAGUE = re.compile(
    r"^(continue|keep going|carry on|go on|proceed|resume|finish up|next step|tbd|todo)"
    r"|^(continuer|繼續|继续)"
    r"|\b(as (above|before|discussed|planned)|see above|same thing)\b"
    r"|\bthe (rest|other ones?|remaining)\b"
    r"|^\w+ (it|this|that|them|those)\b",
)
_TOO_VAGUE = "Next is too vague for a new session: name the file, command or thing to change"
_LISTED_OBSTACLES = 30


@dataclass(frozen=True)
class Finding:
    line: int
    message: str
    is_warning: bool = False


def check(ledger: Ledger, claims: list[ClaimState]) -> list[Finding]:
    if ledger.conflict:
        message = "a merge conflict begins here; `holdover repair` resolves it"
        return [Finding(ledger.conflict, message)]
    findings = [
        *_check_sections(ledger),
        *_check_claims(claims),
        *_check_open(ledger),
        *_check_next(ledger),
    ]
    return sorted(findings, key=lambda finding: finding.line)


def refuse_as_next(action: str) -> None:
    if ending_of(action):
        hint = "use `holdover ledger done`, or reword it"
        raise HoldoverError("That Next would read as the end of the task.", hint)
    bullets = [line for line in action.split("\n") if markdown.BULLET.match(line)]
    if len(bullets) > 1:
        raise HoldoverError("Next is one action.", "put the others under Open")


def weakness_of_next(action: str) -> str:
    """What makes it a poor Next, or ""."""
    unquoted = re.sub(r'`[^`]*`|"[^"]*"', "x", action[:2000])
    if _SEVERAL.search(unquoted):
        return "Next reads as several actions: keep the first, and put the others under Open"
    return _TOO_VAGUE if _is_vague(action) else ""


def _check_sections(ledger: Ledger) -> Iterator[Finding]:
    for name in SECTIONS:
        headings = [line + 1 for line in ledger.parts[name].headings]
        if not headings:
            yield Finding(len(ledger.lines), f"there is no {name} section")
        elif name in ("Goal", "Next") and not ledger.parts[name].blocks:
            yield Finding(headings[0], f"{name} is empty")
        elif name == "Core" and not ledger.anchors:
            message = "Core has no anchor for a subagent or a new session"
            yield Finding(headings[0], message, is_warning=True)
        effect = "; only the current one is used" if name == "Goal" else ", and read as one"
        for line in headings[1:]:
            yield Finding(line, f"{name} is repeated{effect}", is_warning=True)


def _check_claims(claims: list[ClaimState]) -> Iterator[Finding]:
    """A failure is only a warning, so that in CI the `recheck` that follows gets to run it."""
    for state in claims:
        for failure in state.failures:
            message = f'the check of "{state.text}" is failing; run `holdover ledger recheck`'
            yield Finding(failure.line, message, is_warning=True)
        if state.claim is None:
            continue
        if state.claim.lacking:
            yield Finding(state.claim.line, f"the claim lacks {', '.join(state.claim.lacking)}")
        if state.kind == "stale":
            message = f"the claim is stale: {', '.join(state.changed[:5])} changed"
            yield Finding(state.claim.line, f"{message}; run `{state.cure}`")
        elif state.kind in NEEDS_RECHECK:
            subject = "it is" if state.kind == "unknown" else "the claim is"
            message = f"{subject} {state.doubt()}; run `{state.cure}`"
            yield Finding(state.claim.line, message, is_warning=True)


def _check_open(ledger: Ledger) -> Iterator[Finding]:
    for entry in ledger.open:
        if entry.blocks_done and not (entry["owner"] or entry["probe"] or entry.found):
            yield Finding(entry.line, f"{entry.id} has neither owner nor probe")
        if entry.written_number not in (0, entry.number):
            message = f"O{entry.written_number} is there twice; `holdover repair` mends that"
            yield Finding(entry.line, message, is_warning=True)


def _check_next(ledger: Ledger) -> Iterator[Finding]:
    blocks = ledger.parts["Next"].blocks
    if not blocks:
        return
    first_line = blocks[0].start + 1
    if ledger.next_actions > 1:
        yield Finding(blocks[-1].start + 1, "Next has more than one action")
    elif ledger.ending:
        yield Finding(first_line, f"Next says that the task is {ledger.ending}", is_warning=True)
    elif ending_of(ledger.written_next):
        yield Finding(first_line, "Next says done, but Open has newer entries", is_warning=True)
    elif weakness := weakness_of_next(ledger.next):
        yield Finding(first_line, weakness, is_warning=True)


def _is_vague(action: str) -> bool:
    if _NAMES_SOMETHING.search(action[:2000]):
        return False
    words = markdown.fold(action[:500])
    is_short = len(words.split()) < 3 if words.isascii() else len(words) < 6
    return is_short or bool(_VAGUE.search(words))


# `done`


def require_finished(ledger: Ledger, claims: list[ClaimState], *, accepts_gaps: bool) -> bool:
    """Say whether there are gaps. The ledger must be linked to its questions."""
    obstacles = [_obstacle(entry) for entry in ledger.open if entry.blocks_done]
    fresh = [state.claim for state in claims if state.kind not in ("failing", "stale")]
    if not any(claim and not claim.lacking for claim in fresh):
        obstacles.append(
            "There is no fresh claim that says what it covers. Record one with "
            "`holdover ledger verify`, or run `holdover ledger recheck`."
        )
    in_doubt = {state.text: state for state in claims if not state.holds}
    gaps = []
    for gap in standing.gaps(ledger, claims):
        text = f"Gap: {gap.words(limit=120)}"
        state = in_doubt.get(gap.subject)
        if state and state.kind == gap.kind:
            text += f" ({'; '.join(filter(None, [state.doubt(), f'run `{state.cure}`']))})"
            if state.failures and not state.is_deferred:
                continue  # it is listed as an entry
        if gap.kind not in ("open", "no_claims"):
            gaps.append(f"{text}.")
    hint = ""
    if gaps and not accepts_gaps:
        obstacles += gaps
        hint = "close each gap, or pass --accept-gaps, and the verdict will name them"
    if obstacles:
        cause = "\n- ".join(["The task is not done:", *obstacles[:_LISTED_OBSTACLES]])
        raise HoldoverError(cause, hint)
    return bool(gaps)


def _obstacle(entry: OpenEntry) -> str:
    resolve = f'`holdover ledger resolve {entry.id} "…"`'
    unclosed = [each for each in entry.found.values() if each and not each.is_closed]
    unanswered = [question.id for question in unclosed if not question.outcome]
    if entry.failed_claim:
        way_on = "Fix that and run `holdover ledger recheck`"
    elif unanswered:
        way_on = f"It waits for {unanswered[0]}. Leave the task unfinished until the user answers"
    elif unclosed:
        close = f"`holdover close {unclosed[0].id} -- COMMAND`"
        way_on = f"{unclosed[0].state(with_answer=True)}. Act on it and run {close}"
    elif missing := [link for link, question in entry.found.items() if not question]:
        way_on = f"It {missing[0].when_missing}. Once you know the answer, run {resolve}"
    elif entry.waits_for_user_unasked:
        way_on = f"Ask the user, with `holdover ask … --blocks {entry.id}`"
    else:
        way_on = f"Settle it with {resolve}"
    defer = f'`holdover ledger defer {entry.id} --reason "…"`'
    return f'{entry.id} is open: "{one_line(entry.text, 120)}". {way_on}, or {defer}.'


# The agent's Edit and Write


def on_edit(event: Event, path: str) -> Outcome:
    try:
        document = Document.load(path)
        text = edits.preview(event.payload, document.text(), files.MAX_FILE)
        if text is None:
            return NOTHING
        rule = broken_rule(Ledger(document), Ledger(Document(text, path)))
    except HoldoverError as error:
        risk = "An edit that cannot be checked might lose a claim"
        rule = f"{error.cause} {risk}. Tell the user: {error.hint}"
    return Outcome("deny", f"Holdover: {rule}.") if rule else NOTHING


def broken_rule(before: Ledger, after: Ledger) -> str:
    """The rule that the edit breaks, or ""."""
    for test in (_edit_of_verified, _edit_of_core, _edit_of_next, _edit_of_failures):
        if rule := test(before, after):
            return rule
    return ""


def _edit_of_verified(before: Ledger, after: Ledger) -> str:
    old = [_squeeze(claim.raw) for claim in before.verified]
    new = [_squeeze(claim.raw) for claim in after.verified]
    is_moved = new[: len(old)] != old and not before.conflict  # a merge's two sides have no order
    if is_moved or Counter(old) - Counter(new):
        return "Verified is append-only: no line is changed, moved or removed. Verify again instead"
    added = Counter(new) - Counter(old)
    for claim in after.verified:
        if _squeeze(claim.raw) not in added:
            continue
        if claim.basis == "run":
            return "only `holdover ledger verify` records that a verifier ran"
        if claim.lacking or claim["retired"]:
            form = "`- claim | verifier: … | covers: … | not: …`"
            return f"a Verified line reads {form}. Use `holdover ledger verify`"
    return ""


def _edit_of_core(before: Ledger, after: Ledger) -> str:
    kept = [_squeeze(anchor) for anchor in after.core]
    for anchor in Counter(map(_squeeze, before.core)) - Counter(kept):
        extended = (f"{anchor},", f"{anchor};", f"{anchor} ")
        if not any(text == anchor or text.startswith(extended) for text in kept):
            cure = "Use `holdover ledger core … --replaces`"
            return f'Core only grows, and this changes "{one_line(anchor, 80)}". {cure}'
    return ""


def _edit_of_next(before: Ledger, after: Ledger) -> str:
    if before.conflict:  # either side's Next may stay
        return ""
    if after.conflict:
        return "this would leave the ledger as a failed merge does. Keep each line in its section"
    if _stacks_next(before, after):
        return "Next is one action, replaced and never stacked. Put the others under Open"
    if ending_of(after.written_next) and not ending_of(before.written_next):
        return "only `holdover ledger done` or `abandon` ends a ledger"
    return ""


def _edit_of_failures(before: Ledger, after: Ledger) -> str:
    if _failing_checks(before) - _failing_checks(after):
        defer = '`holdover ledger defer ID --reason "…"`'
        rule = "a failure stands under Open until its check passes"
        return f"{rule}. Run `holdover ledger recheck`, or {defer}"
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
