"""Decides which one session acts on an answer, and tells it: at a hook, or by waking it.

It is the session that asked, for as long as that runs. Otherwise it is the first session of the
question's lane to hear of the answer, and the next one if that ends. The main work tree stands in
for a lane whose folder is gone.

What a run has asked, or was started for, stays with the runs of that lane. Another session gets it
only if the user answers there.
"""

import os
import time
from dataclasses import dataclass
from pathlib import Path

from holdover.core import display, files, git, store
from holdover.core import project as projects
from holdover.core.display import Render, one_line
from holdover.core.event import NOTHING, Event, Outcome, merge
from holdover.core.processes import Process
from holdover.core.project import Project
from holdover.core.session import Session
from holdover.core.session import load as load_session
from holdover.host import client
from holdover.questions import seen
from holdover.questions.block import lane_name
from holdover.questions.entry import Entry
from holdover.questions.language import translate
from holdover.questions.projects import belongs
from holdover.questions.registry import RegistryFile

_ACT = (
    "Holdover: answered. Act on each (`holdover show ID` gives it in full). Then close it with a "
    "check to run, which must exit 0: `holdover close ID -- COMMAND`. If no command can check it, "
    'use --evidence "…".'
)
_KNOW = "Holdover: answered, and left to another session or lane. For your information only:"
_TAKEN_OVER = "a session that has ended had this first, so check what it has done already"
_BUDGET = 6_000
_ROOM_FOR_OTHERS = 300
# Seconds without a change to the registry, after which the user has finished answering
_PAUSE = 2.0
_PAUSE_IN_INBOX = 30.0


@dataclass
class Duty:
    """Who asked a question on this machine, and who took its answer on."""

    asker: str = ""  # a session
    lane_folder: str = ""
    taker: str = ""
    is_with_runs: bool = False
    is_a_nights: bool = False  # so only a chat stands in, and only if the night never had it
    is_a_stall: bool = False  # a job has filed it, so no session is to act on the answer


DUTIES = store.Table("duty", Duty)  # by registry and key
INBOXES = store.Table("inbox", Process)  # by registry


@dataclass(frozen=True)
class Assignment:
    """An answer, as one session sees it."""

    entry: Entry
    is_ours: bool = False
    was_anothers: bool = False  # a session that has ended may have begun the work
    with_session: str = ""  # the running session that has it
    with_lane: str = ""  # or else the folder of the lane that it waits for
    with_runs: bool = False  # or else it waits for a run

    @property
    def news(self) -> tuple[str, str]:
        """A subject and its version, which changes when the session has something new to hear."""
        return self.entry.key, f"{self.entry.version} {self.is_ours}"


# Whose it is


def lane_at(folder: str, project: Project) -> tuple[str, str]:
    """The name and folder of the lane that works there. A subagent may have its own worktree."""
    if named := client.stated_lane() or project.lane:
        return named, project.root
    tree = git.top(folder)
    if tree not in ("", project.main) and git.main_tree(tree) == project.main:
        return Path(tree).name, tree
    return "", project.root


def note_asked(
    project: Project, session_id: str, entry: Entry, lane_folder: str, *, by_run: bool
) -> None:
    """`lane_folder` is empty if the entry's lane is not the one that has just put it."""
    store.note_seen(session_id, seen.FILED, "")
    with DUTIES.changing(project.registry, entry.key) as duty:
        duty.lane_folder = lane_folder or duty.lane_folder
        if session_id or by_run:
            duty.asker = session_id
            duty.taker = ""
            duty.is_with_runs = by_run
            duty.is_a_nights = by_run and client.is_night()


def is_a_stall(project: Project, entry: Entry) -> bool:
    return DUTIES.get(project.registry, entry.key).is_a_stall


def for_runs(project: Project, entries: list[Entry]) -> list[Entry]:
    """The answered questions that a run of this lane would act on."""
    nobody = Session()
    answered = _concerning(project, nobody, entries)
    return [each for each in answered if _assign(project, nobody, each, as_run=True).is_ours]


def take_for_runs(project: Project, entries: list[Entry]) -> list[Entry]:
    """Before a run starts for them, lest a session that is open take them meanwhile."""
    with store.transaction():
        taken = for_runs(project, entries)
        for entry in taken:
            _note_taken(project, "", entry, by_run=True)
    return taken


def is_left_to_runs(project: Project, entry: Entry) -> bool:
    """Whether it is for the runs to act on, and none of their sessions is doing so now."""
    duty = DUTIES.get(project.registry, entry.key)
    return duty.is_with_runs and not load_session(duty.taker).is_alive


def last_session(project: Project, entry: Entry) -> str:
    """The id of the session that took the answer on, or else of the one that asked."""
    duty = DUTIES.get(project.registry, entry.key)
    return duty.taker or duty.asker


def take(project: Project, session: Session, entry: Entry, *, is_answered_here: bool) -> Assignment:
    """Take it on, if it is this session's to take. Of several at once, one gets it."""
    is_run = bool(client.tick())
    with store.transaction():
        assignment = _assign(project, session, entry, as_run=is_run or is_answered_here)
        if assignment.is_ours and session.id:
            _note_taken(project, session.id, entry, by_run=is_run)
    return assignment


def _note_taken(project: Project, session_id: str, entry: Entry, *, by_run: bool) -> None:
    with DUTIES.changing(project.registry, entry.key) as duty:
        duty.taker = session_id
        duty.is_with_runs = by_run
        duty.is_a_nights = duty.is_a_nights and by_run


def _concerning(project: Project, session: Session, entries: list[Entry]) -> list[Entry]:
    """The answers that the session should hear of. The main work tree hears of all."""

    def concerns(entry: Entry) -> bool:
        if project.lane in ("", entry["lane"]):
            return True
        return bool(session.id) and DUTIES.get(project.registry, entry.key).asker == session.id

    answered = [entry for entry in entries if entry.state == "answered"]
    return [entry for entry in answered if belongs(entry, project) and concerns(entry)]


def _assign(project: Project, session: Session, entry: Entry, *, as_run: bool) -> Assignment:
    """Whose it would be. With `as_run`, the session may have what is with the runs."""
    duty = DUTIES.get(project.registry, entry.key)
    if duty.is_a_stall:
        return Assignment(entry, with_runs=True)
    if duty.taker and duty.taker == session.id:
        return Assignment(entry, is_ours=True)
    if load_session(duty.taker).is_alive:
        return Assignment(entry, with_session=duty.taker)
    asker = load_session(duty.asker)
    has_asked = bool(asker.id) and asker.id == session.id
    if not has_asked:
        if asker.process.id and asker.is_alive:
            return Assignment(entry, with_session=asker.id)
        if entry["lane"] != project.lane:
            folder = _lane_folder(project, entry["lane"], duty)
            if not folder or os.path.isdir(folder):
                return Assignment(entry, with_lane=folder)
            is_for_runs = client.tick() or not session.id
            if duty.is_a_nights and (is_for_runs or (duty.taker and not as_run)):
                return Assignment(entry)
        elif duty.is_with_runs and not as_run:
            return Assignment(entry, with_runs=True)
    is_ours = os.path.isdir(project.root)  # its worktree may have been removed under it
    return Assignment(entry, is_ours=is_ours, was_anothers=bool(duty.taker))


def _lane_folder(project: Project, lane: str, duty: Duty) -> str:
    """Where the lane works, or last did. Empty for one that this machine has never seen."""
    main = project.main
    trees = git.linked_trees(main)
    trees += [each.root for each in projects.places() if each.main == main != each.root]
    folders = [tree for tree in trees if Path(tree).name == lane]
    return max([*folders, duty.lane_folder], key=os.path.isdir)


# Telling the agent


def tell(event: Event) -> Outcome:
    """At a prompt or a hooked call: the answers that the agent has yet to hear of."""
    stamp = files.stamp(event.project.registry)
    entries = RegistryFile(event.project, in_hook=True).load().entries
    assignments = take_all(event, entries, stamp)
    untold = [each for each in assignments if note_told(event.session, each)]
    told = Outcome(context=note(untold, event.project.registry)(_BUDGET))
    return merge(told, echo_relayed(event, entries))


def tell_recorded(event: Event, entries: list[Entry]) -> Outcome:
    """For answers that the user has just given in this session."""
    taken = [take(event.project, event.session, each, is_answered_here=True) for each in entries]
    for assignment in taken:
        note_told(event.session, assignment)
    return Outcome(context=note(taken, event.project.registry)(_BUDGET))


def take_all(event: Event, entries: list[Entry], stamp: str) -> list[Assignment]:
    """Each answer in the registry, which had that stamp before it was read."""
    project = event.project
    answered = _concerning(project, event.session, entries)
    taken = [take(project, event.session, each, is_answered_here=False) for each in answered]
    in_lane = [each for each in entries if project.lane in ("", each["lane"])]
    heard = seen.Heard(
        stamp,
        waiting={e.id: e.version for e in in_lane if e.waits_for_user and belongs(e, project)},
        with_sessions=sorted({each.with_session for each in taken} - {""}),
        with_lanes=sorted({each.with_lane for each in taken} - {""}),
    )
    seen.HEARD.put(event.session.id, heard)
    return taken


def note_told(session: Session, assignment: Assignment) -> bool:
    """Say whether it is news."""
    if assignment.entry.secret_values:
        store.note_seen(session.id, seen.KNOWS_A_SECRET, "")
    return store.note_seen(session.id, seen.TOLD, *assignment.news)


def note(assignments: list[Assignment], registry: str) -> Render:
    """What the agent reads."""
    jobs = [_job(each) for each in assignments if each.is_ours]
    others = [_for_others(each) for each in assignments if not each.is_ours]

    def render(room: int) -> str:
        first = display.excerpt(_ACT, jobs, registry)(room - _ROOM_FOR_OTHERS if others else room)
        second = display.excerpt(_KNOW, others, registry)(room - len(first) - 1)
        return "\n".join(filter(None, [first, second]))

    return render


def _job(assignment: Assignment) -> str:
    entry = assignment.entry
    details = {
        "context": one_line(" ".join(entry.all_of("context")), 400),
        "it blocked": one_line(entry["blocks"], 150),
        "done when": one_line(entry["done_when"], 200),
        "note": _TAKEN_OVER if assignment.was_anothers else "",
    }
    said = [f"{name}: {text}" for name, text in details.items() if text]
    return " | ".join([entry.summary, *said])


def _for_others(assignment: Assignment) -> str:
    entry = assignment.entry
    if assignment.with_runs:
        return f"{entry.summary} [left to `holdover run`]"
    return f"{entry.summary} [lane {lane_name(entry['lane'], 'en')}]"


# Telling the user


def echo(entry: Entry, language: str) -> str:
    question = one_line(entry["question"], 120)
    answer = one_line(entry["answer"], 200)
    return translate("recorded", language, id=entry.id, question=question, answer=answer)


def echo_relayed(event: Event, entries: list[Entry]) -> Outcome:
    """What the agent has recorded as the user's own words. Only a hook can show it to them."""
    keys = store.seen(event.session.id, seen.TO_ECHO)
    if not (keys and store.forget_seen(event.session.id, seen.TO_ECHO)):
        return NOTHING
    language = event.project.config.language
    return Outcome(notice="\n".join(echo(each, language) for each in entries if each.key in keys))


# Waking an idle session


def wake(event: Event) -> Outcome:
    """The wake-up only points at the registry. It arrives as a prompt, at which `tell` runs."""
    project, session = event.project, event.session
    if not (project.config.questions.wake and client.attended() and session.id):
        return NOTHING
    if not _new_jobs(project, session):
        return NOTHING
    _wait_for_pause(project.registry)
    ids = []
    for entry in _new_jobs(project, session):
        taken = take(project, session, entry, is_answered_here=False)
        if taken.is_ours and store.note_seen(session.id, seen.WOKEN, *taken.news):
            ids.append(entry.id)
    if not ids:
        return NOTHING
    news = f"the user has answered {', '.join(ids)} in {project.registry}."
    return Outcome(context=f"{news} That approves no pending proposal.")


def _new_jobs(project: Project, session: Session) -> list[Entry]:
    answered = _concerning(project, session, RegistryFile(project, in_hook=True).load().entries)
    assignments = [_assign(project, session, each, as_run=False) for each in answered]
    ours = [each for each in assignments if each.is_ours]
    return [each.entry for each in ours if not store.has_seen(session.id, seen.TOLD, *each.news)]


def _wait_for_pause(registry: str) -> None:
    stamp = files.stamp(registry)
    since = time.monotonic()
    while (still := time.monotonic() - since) < _PAUSE_IN_INBOX:
        if still > _PAUSE and not INBOXES.get(registry).is_alive:
            return
        time.sleep(0.1)
        if files.stamp(registry) != stamp:
            stamp = files.stamp(registry)
            since = time.monotonic()
