"""What a resumed session and a subagent are told of the ledger, and the guard on hand edits."""

import shlex

from holdover.core.event import Event
from holdover.core.outcome import NOTHING, Outcome, merge
from holdover.host import edits
from holdover.ledger import freshness, report, rules, shelf
from holdover.ledger.reader import Ledger
from holdover.ledger.state import LedgerState
from holdover.text import budget, paths
from holdover.text.display import clip, count, one_line, size
from holdover.text.document import Document
from holdover.text.errors import HoldoverError

_SUBAGENT_BUDGET, _FAILURES_SHARE = 9_000, 2_500
_CHECKPOINT_GOAL, _CHECKPOINT_NEXT = 150, 190
_WHOLE_CORE = "Core, to follow word for word (new anchors go in with `holdover ledger core`):"
_ADDED_TO_CORE = "Holdover: added to the ledger's Core:"


def on_start(event: Event) -> Outcome:
    state = LedgerState(event.session, event.project)
    impostors = [f"Holdover: {path} is not a ledger, and is no longer bound." for path in shelf.unbind_impostors(state)]
    return merge(Outcome(notice="\n".join(impostors)), _offer(event, state))


def _offer(event: Event, state: LedgerState) -> Outcome:
    project = event.project
    if state.in_session and (path := shelf.bound(state)):
        ledger = shelf.load(path)
        instruction = "Confirm that Goal is still the request, then do Next."
        return NOTHING if ledger.ending else _resume(event, ledger, instruction)
    ledgers, errors = shelf.survey(state)
    unfinished = [ledger for ledger in ledgers if not ledger.ending]
    notice = "\n".join(f"Holdover: {error}" for error in errors[:3])
    if len(unfinished) == 1:
        use = f"holdover ledger use {shlex.quote(shelf.name_of(project, unfinished[0].path))}"
        outcome = _resume(event, unfinished[0], f"Check Goal against the request. If they match, `{use}` and do Next.")
        return Outcome(parts=outcome.parts, notice=notice)
    title = "Unfinished ledgers. If the Goal of one is the request, `holdover ledger use ID` and do its Next:"
    lines = [
        f"- {shelf.name_of(project, ledger.path)} | Goal: {one_line(ledger.goal, 200)}"
        f" | Next: {one_line(ledger.next, 200)}"
        for ledger in unfinished
    ]
    return Outcome(parts={"goal": budget.excerpt(title, lines, project.ledger_root)}, notice=notice)


def _resume(event: Event, ledger: Ledger, instruction: str) -> Outcome:
    head, goal, action = f"Unfinished ledger: {ledger.path}\n{instruction}", ledger.goal, ledger.next or "(not set)"
    stale = freshness.stale_claims(ledger, event.project)

    def goal_and_next(room: int) -> str:
        room = min(room, 4_000) - size(head) - 16  # Core must arrive too
        shown = clip(goal, max(room // 2, room - size(action)))
        return f"{head}\nGoal: {shown}\nNext: {clip(action, room - size(shown))}"

    lines = ", ".join(str(claim.line) for claim in stale[:8])
    warning = f"; {count(len(stale), 'claim')} STALE, to verify again, at line {lines}" if stale else ""
    opened = [f"- {'' if e.has_id else e.id + ': '}{one_line(e.raw, 900)}" for e in ledger.open if not e.is_resolved]
    parts = {
        "goal": goal_and_next,
        "core": budget.excerpt("Core:", ledger.core, ledger.path),
        "open": budget.excerpt("Open:", opened, ledger.path),
        "verified": budget.excerpt(
            f"Verified{warning}:", report.claim_lines(ledger, stale), ledger.path, from_end=True
        ),
    }
    return Outcome(parts=parts)


def brief(state: LedgerState, agent_id: str, path: str, stamp: str, *, is_start: bool) -> Outcome:
    """The anchors that this subagent has not been given yet, and at its start the known failures."""
    ledger = shelf.load(path)
    given = set() if is_start else state.anchors_given(agent_id)
    state.note_briefing(agent_id, stamp, [paths.checksum(anchor) for anchor in ledger.core])
    new = [anchor for anchor in ledger.core if paths.checksum(anchor) not in given]
    if ledger.ending or not (new or is_start):
        return NOTHING
    failures = [f"- {one_line(e.raw, 900)}" for e in ledger.open if e.failed_claim and not e.is_resolved and is_start]
    tail = budget.excerpt("Known failures; do not repeat what they tried:", failures, path)(_FAILURES_SHARE)
    head = f"Holdover: this task has a ledger, {path}\nGoal: {one_line(ledger.goal, 500)}" if is_start else ""
    title = _WHOLE_CORE if is_start else _ADDED_TO_CORE
    room = _SUBAGENT_BUDGET - size(head) - size(tail) - 4
    if sum(size(anchor) + 1 for anchor in new) + size(title) >= room:
        title = f"Core is too long to pass on whole. Read it in {path} before you begin. It starts:"
    return Outcome(context="\n".join(filter(None, [head, budget.excerpt(title, new, path)(room), tail])))


def checkpoint_text(path: str) -> str:
    ledger = shelf.load(path)
    if ledger.ending:
        return ""
    goal, action = one_line(ledger.goal, _CHECKPOINT_GOAL), one_line(ledger.next, _CHECKPOINT_NEXT)
    return f"Ledger Goal: {goal}\nNext: {action or '(not set)'}"


def on_edit(event: Event, path: str) -> Outcome:
    try:
        document = Document.load(path)
        if (text := edits.preview(event.payload, document.text())) is None:
            return NOTHING
        rule = rules.broken_by_edit(Ledger(document), Ledger(Document(text, path)))
    except HoldoverError as error:
        rule = f"{error.cause} An edit that cannot be checked might lose a claim. Tell the user: {error.hint}"
    return Outcome("deny", f"Holdover: {rule}.") if rule else NOTHING
