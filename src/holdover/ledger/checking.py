"""What `check` reports, and what makes a good Next."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from holdover.core import markdown
from holdover.errors import HoldoverError
from holdover.ledger.parsing import SECTIONS, Ledger, ending_of
from holdover.ledger.standing import NEEDS_RECHECK, ClaimState
from holdover.ledger.wording import ENGLISH

_NAMES_SOMETHING = re.compile(r"`|\w[/._]\w|--\w|#\d")  # a command, a file, an option or an issue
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
            subject = "it is" if state.unknown else "the claim is"
            message = f"{subject} {ENGLISH.doubt(state)}; run `{state.cure}`"
            yield Finding(state.claim.line, message, is_warning=True)


def _check_open(ledger: Ledger) -> Iterator[Finding]:
    for entry in ledger.open:
        if entry.blocks_done and not (entry["owner"] or entry["probe"] or entry.questions):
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
