"""What a new or resumed session, and a subagent, are told of the ledger."""

import os
import shlex
from collections import Counter
from collections.abc import Callable
from functools import partial

from holdover.core import display
from holdover.core.display import Render, clip, count, one_line, size
from holdover.core.event import Event, Outcome
from holdover.core.project import Project
from holdover.core.tree import CannotTellError, Tree
from holdover.ledger import locating, standing
from holdover.ledger.code import Code
from holdover.ledger.items import LookUp
from holdover.ledger.parsing import Ledger
from holdover.ledger.standing import ClaimState, Kind
from holdover.ledger.state import LedgerState

LastReply = Callable[[float], str]  # how the agent's last reply since that time ended

_SUBAGENT_BUDGET = 9_000
_FAILURES_SHARE = 2_500
_GOAL_AND_NEXT_SHARE = 4_000  # at most, since Core must arrive too
_LONGEST_CHECKPOINT = 395
_CHECKPOINT_GOAL = 120
_CHECKPOINT_NEXT = 170
_MOST_CLAIMS = 300  # more never fit, and wording thousands is slow
_LONGEST_ENTRY = 900

_WHOLE_CORE = "Core, to follow word for word (new anchors go in with `holdover ledger core`):"
_ADDED_TO_CORE = "Holdover: added to the ledger's Core:"
_KNOWN_FAILURES = "Known failures; do not repeat what they tried:"
_SEVERAL_LEDGERS = "Unfinished ledgers. If one's Goal is the request, `holdover ledger use ID`:"
_WARNINGS: dict[Kind, str] = {
    "failing": "FAILING",
    "stale": "STALE",
    "unchecked": "not rechecked since the code changed",
    "unknown": "of unknown state",
}


def on_start(
    event: Event,
    tree: Tree,
    questions: LookUp,
    last_reply: LastReply,
    may_offer: Callable[[str], bool] = lambda path: True,
) -> Outcome:
    """A ledger for whose path `may_offer` is false is neither bound, briefed nor listed."""
    state = LedgerState(event.session, event.project)
    unbound = locating.unbind_other_documents(state)
    notices = [f"{path} is not a ledger, and is no longer bound." for path in unbound]
    if event.session.ledger and not may_offer(event.session.ledger):
        event.session.update(ledger="")
    if event.session.id and (path := locating.bound(state)):
        ledgers = [ledger for ledger in [locating.load(path)] if not ledger.ending]
        instruction = "Confirm that Goal is still the request, then do Next."
    else:
        ledgers, errors = locating.offered(state, may_offer)
        notices += map(str, errors[:3])
        name = shlex.quote(locating.name_of(event.project, ledgers[0].path)) if ledgers else ""
        use = f"`holdover ledger use {name}`"
        instruction = f"Check Goal against the request. If they match, {use} and do Next."
    for ledger in ledgers:
        ledger.link(questions)
    if len(ledgers) == 1:
        parts = _whole(event.project, tree, ledgers[0], last_reply, instruction)
        notices += filter(None, [ledgers[0].conflict_note])
    else:
        lines = [_listed_ledger(event.project, ledger) for ledger in ledgers]
        parts = {"goal": display.excerpt(_SEVERAL_LEDGERS, lines, event.project.ledger_root)}
    return Outcome(parts=parts, notice="\n".join(f"Holdover: {notice}" for notice in notices))


def _listed_ledger(project: Project, ledger: Ledger) -> str:
    cells = [
        f"- {locating.name_of(project, ledger.path)}",
        f"Goal: {one_line(ledger.goal, 200)}",
        f"Next: {one_line(ledger.next_for_agent, 200)}",
    ]
    if ledger.conflict:
        cells.append("MERGE CONFLICT: `holdover repair`")
    return " | ".join(cells)


def _edited_since(code: Code, path: str) -> list[str]:
    """The files that were written after the ledger last was, the latest first."""
    try:
        return code.without_ledgers(code.tree.written_after(os.path.getmtime(path)))
    except CannotTellError:
        return []


def _whole(
    project: Project, tree: Tree, ledger: Ledger, last_reply: LastReply, instruction: str
) -> dict[str, Render]:
    head = [f"Unfinished ledger: {ledger.path}", ledger.conflict_note or instruction]
    if len(ledger.parts["Goal"].headings) > 1:
        head.append("The file has another Goal besides this, the current one.")
    unresolved = [entry for entry in ledger.open if not entry.is_resolved]
    entries = [one_line(entry.for_agent, _LONGEST_ENTRY) for entry in unresolved]
    return {
        "goal": partial(_goal_and_next, "\n".join(head), ledger.goal, ledger.next_for_agent),
        "trail": display.whole(_trail(project, tree, ledger.path, last_reply)),
        "core": display.excerpt("Core:", ledger.core, ledger.path),
        "open": display.excerpt("Open:", entries, ledger.path),
        "verified": _verified(standing.claim_states(ledger, project, tree), ledger.path),
    }


def _goal_and_next(head: str, goal: str, action: str, room: int) -> str:
    room = min(room, _GOAL_AND_NEXT_SHARE) - size(head) - len("\nGoal: \nNext: ") - 2
    shown_goal = clip(goal, max(room // 2, room - size(action)))
    return f"{head}\nGoal: {shown_goal}\nNext: {clip(action, room - size(shown_goal))}"


def _trail(project: Project, tree: Tree, path: str, last_reply: LastReply) -> str:
    edited = _edited_since(Code(project, path, tree), path)
    if not edited:
        return ""
    listed = f"{count(len(edited), 'file')} edited since: {one_line(', '.join(edited), 800)}"
    text = f"The ledger may be behind, and Next done already. {listed}"
    if reply := last_reply(os.path.getmtime(path)):
        text += f"\nThe last reply ended: …{one_line(reply[-400:], 400)}"
    return text


def _verified(claims: list[ClaimState], path: str) -> Render:
    """The title counts those that do not hold, since their lines may not fit."""
    numbers = Counter(state.kind for state in claims)
    warnings = [
        f"{count(numbers[kind], 'claim')} {words}"
        for kind, words in _WARNINGS.items()
        if numbers[kind]
    ]
    title = "Verified:"
    if warnings:
        title = f"Claims; {'; '.join(warnings)} (`holdover ledger recheck`):"
    listed = [state for state in claims if state.claim]
    lines = [state.for_agent for state in listed[-_MOST_CLAIMS:]]
    return display.excerpt(title, lines, path, from_end=True, omitted=len(listed) - len(lines))


def first_briefing(ledger: Ledger, *, is_bound: bool) -> str:
    whose = "if your task serves this Goal, it has a ledger"
    if is_bound:
        whose = "this task has a ledger"
    head = f"Holdover: {whose}, {ledger.path}\nGoal: {one_line(ledger.goal, 500)}"
    head = f"{head}\n{ledger.conflict_note}".strip()
    failures = [entry for entries in ledger.failures.values() for entry in entries]
    lines = [one_line(failure.for_agent, _LONGEST_ENTRY) for failure in failures]
    tail = display.excerpt(_KNOWN_FAILURES, lines, ledger.path)(_FAILURES_SHARE)
    room = _SUBAGENT_BUDGET - size(head) - size(tail) - 4
    return "\n".join(filter(None, [head, _core(_WHOLE_CORE, ledger.core, ledger.path, room), tail]))


def additions(anchors: list[str], path: str) -> str:
    return _core(_ADDED_TO_CORE, anchors, path, _SUBAGENT_BUDGET)


def _core(title: str, anchors: list[str], path: str, room: int) -> str:
    if size("\n".join([title, *anchors])) >= room:
        title = f"Core is too long to pass on whole. Read it in {path} before you begin. It starts:"
    return display.excerpt(title, anchors, path)(room)


def checkpoint_text(project: Project, ledger: Ledger) -> str:
    if ledger.ending or ledger.conflict:
        return clip(ledger.conflict_note, _LONGEST_CHECKPOINT)
    goal = one_line(ledger.goal, _CHECKPOINT_GOAL)
    action = one_line(ledger.next_for_agent, _CHECKPOINT_NEXT)
    text = f"Ledger Goal: {goal}\nNext: {action}"
    if edited := _edited_since(Code(project, ledger.path), ledger.path):
        text += f" | Edited since: {', '.join(edited)}"
    return clip(text, _LONGEST_CHECKPOINT)
