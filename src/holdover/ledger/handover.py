"""What a resumed session and a subagent are told of the ledger, and the guard on hand edits."""

import shlex

from holdover.core.event import Event
from holdover.core.outcome import NOTHING, Outcome, merge
from holdover.host import edits
from holdover.ledger import freshness, report, rules, shelf
from holdover.ledger import merge as merging
from holdover.ledger.reader import Ledger, QuestionStates
from holdover.ledger.state import LedgerState
from holdover.text import budget, paths
from holdover.text.display import clip, count, one_line, size
from holdover.text.document import Document
from holdover.text.errors import HoldoverError

_SUBAGENT_BUDGET, _FAILURES_SHARE = 9_000, 2_500
_CHECKPOINT_GOAL, _CHECKPOINT_NEXT = 120, 170
_WHOLE_CORE = "Core, to follow word for word (new anchors go in with `holdover ledger core`):"
_ADDED_TO_CORE = "Holdover: added to the ledger's Core:"


def on_start(event: Event, questions: QuestionStates) -> Outcome:
    state = LedgerState(event.session, event.project)
    impostors = [f"Holdover: {path} is not a ledger, and is no longer bound." for path in shelf.unbind_impostors(state)]
    return merge(Outcome(notice="\n".join(impostors)), _offer(state, questions))


def _offer(state: LedgerState, questions: QuestionStates) -> Outcome:
    project = state.project
    if state.in_session and (path := shelf.bound(state)):
        ledger = shelf.load(path)
        instruction = "Confirm that Goal is still the request, then do Next."
        return NOTHING if ledger.ending and not ledger.conflict else _resume(state, ledger, questions, instruction)
    unfinished, errors = shelf.survey(state, unfinished_only=True)
    notice = "\n".join(f"Holdover: {error}" for error in errors[:3])
    if len(unfinished) == 1:
        use = f"holdover ledger use {shlex.quote(shelf.name_of(project, unfinished[0].path))}"
        instruction = f"Check Goal against the request. If they match, `{use}` and do Next."
        return merge(_resume(state, unfinished[0], questions, instruction), Outcome(notice=notice))
    title = "Unfinished ledgers. If the Goal of one is the request, `holdover ledger use ID` and do its Next:"
    lines = [
        f"- {shelf.name_of(project, ledger.path)} | Goal: {one_line(ledger.goal, 200)}"
        f" | Next: {one_line(ledger.next, 200)}{_since(state, ledger.path, ' | ', 120)}"
        f"{' | MERGE CONFLICT: `holdover repair`' * bool(ledger.conflict)}"
        for ledger in unfinished
    ]
    return Outcome(parts={"goal": budget.excerpt(title, lines, project.ledger_root)}, notice=notice)


def _since(state: LedgerState, path: str, lead: str, limit: int) -> str:
    edited = state.edited_since_change(path)
    return f"{lead}{count(len(edited), 'file')} edited since: {one_line(', '.join(edited), limit)}" if edited else ""


def _resume(state: LedgerState, ledger: Ledger, questions: QuestionStates, instruction: str) -> Outcome:
    ledger.link(questions)
    conflict, doubts = report.conflict_note(ledger), freshness.doubts(ledger, state)
    more_goals = len(ledger.parts["Goal"].headings) > 1
    notes = [conflict, instruction, "The file has another Goal besides this, the current one." * more_goals]
    head = "\n".join([f"Unfinished ledger: {ledger.path}", *filter(None, notes)])
    goal, action = ledger.goal, ledger.next or "(not set)"
    trail = _since(state, ledger.path, "The ledger may be behind, and Next done already. ", 800)
    if words := state.last_words(ledger.path):
        trail += f"\nThe last reply ended: …{one_line(words, 400)}"

    def goal_and_next(room: int) -> str:
        room = min(room, 4_000) - size(head) - 16  # Core must arrive too
        shown = clip(goal, max(room // 2, room - size(action)))
        return f"{head}\nGoal: {shown}\nNext: {clip(action, room - size(shown))}"

    kinds = {"stale": "STALE", "unchecked": "not rechecked since the code changed"}
    numbers = {words: sum(doubt.kind == kind for doubt in doubts) for kind, words in kinds.items()}
    warning = "".join(f"; {count(number, 'claim')} {words}" for words, number in numbers.items() if number)
    warning += " (`holdover ledger recheck`)" * bool(doubts)
    opened = [one_line(report.entry_line(entry), 900) for entry in ledger.open if not entry.is_resolved]
    parts = {
        "goal": goal_and_next,
        "trail": budget.whole(trail.strip()),
        "core": budget.excerpt("Core:", ledger.core, ledger.path),
        "open": budget.excerpt("Open:", opened, ledger.path),
        "verified": budget.excerpt(
            f"Verified{warning}:", report.claim_lines(ledger, doubts), ledger.path, from_end=True
        ),
    }
    return Outcome(parts=parts, notice=conflict and f"Holdover: {conflict}")


def brief(state: LedgerState, agent_id: str, path: str, stamp: str, *, is_start: bool) -> Outcome:
    """The anchors that this subagent has not been given yet, and at its start the known failures."""
    ledger = shelf.load(path)
    given = set() if is_start else state.anchors_given(agent_id)
    state.note_briefing(agent_id, stamp, [paths.checksum(anchor) for anchor in ledger.core])
    new = [anchor for anchor in ledger.core if paths.checksum(anchor) not in given]
    if ledger.ending or not (new or is_start):
        return NOTHING
    failures = [
        one_line(report.entry_line(e), 900) for e in ledger.open if e.failed_claim and not e.is_resolved and is_start
    ]
    tail = budget.excerpt("Known failures; do not repeat what they tried:", failures, path)(_FAILURES_SHARE)
    whose = "this task has a ledger" if state.sessions_binding else "if your task serves this Goal, it has a ledger"
    head = f"Holdover: {whose}, {path}\nGoal: {one_line(ledger.goal, 500)}\n{report.conflict_note(ledger)}".strip()
    head *= is_start
    title = _WHOLE_CORE if is_start else _ADDED_TO_CORE
    room = _SUBAGENT_BUDGET - size(head) - size(tail) - 4
    if sum(size(anchor) + 1 for anchor in new) + size(title) >= room:
        title = f"Core is too long to pass on whole. Read it in {path} before you begin. It starts:"
    return Outcome(context="\n".join(filter(None, [head, budget.excerpt(title, new, path)(room), tail])))


def checkpoint_text(path: str) -> str:
    ledger = shelf.load(path)
    if ledger.ending or ledger.conflict:
        return report.conflict_note(ledger)
    goal, action = one_line(ledger.goal, _CHECKPOINT_GOAL), one_line(ledger.next, _CHECKPOINT_NEXT)
    return f"Ledger Goal: {goal}\nNext: {action or '(not set)'}"


def on_edit(event: Event, path: str) -> Outcome:
    try:
        document = Document.load(path)
        if (text := edits.preview(event.payload, document.text())) is None:
            return NOTHING
        rule = rules.broken_by_edit(merging.read(document), merging.read(Document(text, path)))
    except HoldoverError as error:
        rule = f"{error.cause} An edit that cannot be checked might lose a claim. Tell the user: {error.hint}"
    return Outcome("deny", f"Holdover: {rule}.") if rule else NOTHING
