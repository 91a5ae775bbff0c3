"""Decides which one session acts on an answer.

It is the session that asked, for as long as that runs. Otherwise it is the first session of the
question's lane to hear of the answer, and the next one if that ends. The main work tree stands in
for a lane whose folder is gone.

What `holdover run` has asked, or has started a run for, stays with the runs of that lane. Another
session gets it only if the user answers there.
"""

import os
from dataclasses import dataclass
from pathlib import Path

from holdover.core import git
from holdover.core import project as projects
from holdover.core.project import Project
from holdover.core.session import Session
from holdover.core.session import load as load_session
from holdover.host import client
from holdover.questions.entry import Entry
from holdover.questions.ownership import belongs
from holdover.questions.state import QuestionsState, RegistryState

# As a taker, this stands for a lane's runs. Before a session's id, it marks that session as one.
_RUNS = "run:"


@dataclass(frozen=True)
class Assignment:
    """An answer, as one session sees it."""

    entry: Entry
    is_ours: bool = False
    was_anothers: bool = False  # a session that has ended may have begun the work
    with_session: str = ""  # the running session that has it
    with_lane: str = ""  # or else the folder of the lane that it waits for
    with_runs: bool = False  # or else it waits for `holdover run`

    @property
    def news(self) -> str:
        """Changes when the session has something new to hear."""
        return f"{self.entry.key}:{self.entry.answer_fingerprint}:{self.is_ours}"


def lane_at(folder: str, project: Project) -> tuple[str, str]:
    """The name and folder of the lane that works there. A subagent may have its own worktree."""
    if named := client.stated_lane() or project.lane:
        return named, project.root
    tree = git.top(folder)
    if tree not in ("", project.main) and git.main_tree(tree) == project.main:
        return Path(tree).name, tree
    return "", project.root


def note_relayed(project: Project, session: Session, entry: Entry) -> None:
    """The agent need not be told what it has just said itself."""
    taken = Assigner(project, session, is_answered_here=True).take(entry)
    QuestionsState(session).claim_telling(taken.news)


def note_asked(project: Project, session: Session, entry: Entry, lane_folder: str) -> None:
    """`lane_folder` is empty if the entry's lane is not the one that has just put it."""
    shared = RegistryState(project.registry)
    if session.id:
        QuestionsState(session).note_filed()
        shared.note_asker(entry.key, session.id)
    if client.tick():
        shared.take(entry.key, shared.taker(entry.key), _RUNS)
    if entry["lane"] and lane_folder:
        shared.note_lane_folder(entry["lane"], lane_folder)


def is_left_to_runs(project: Project, entry: Entry) -> bool:
    """Whether it is for `holdover run` to act on, and none of its sessions is doing so now."""
    taker = RegistryState(project.registry).taker(entry.key)
    return taker.startswith(_RUNS) and not _session_of(taker).is_alive


def last_session(project: Project, entry: Entry) -> str:
    """The id of the session that took the answer on, or else of the one that asked."""
    shared = RegistryState(project.registry)
    return _session_of(shared.taker(entry.key)).id or shared.asker(entry.key, entry.id)


def _session_of(taker: str) -> Session:
    return load_session(taker.removeprefix(_RUNS))


class Assigner:
    def __init__(
        self,
        project: Project,
        session: Session,
        *,
        is_tick: bool = False,
        is_answered_here: bool = False,
    ) -> None:
        """A tick of `holdover run` has no session yet, and takes answers for the one to come."""
        is_run = is_tick or client.tick()
        self._name = _RUNS + session.id if is_run else session.id
        self._may_take_from_runs = is_run or is_answered_here
        self._project = project
        self._session = session
        self._shared = RegistryState(project.registry)

    def concerning(self, entries: list[Entry]) -> list[Entry]:
        """The answers that this session should hear of. The main work tree hears of all."""
        answered = [entry for entry in entries if entry.state == "answered"]
        return [
            entry
            for entry in answered
            if belongs(entry, self._project)
            and (self._project.lane in ("", entry["lane"]) or self._is_us(self._asker(entry)))
        ]

    def look(self, entry: Entry) -> Assignment:
        """Whose it would be, without taking it."""
        return self._decide(entry, self._shared.taker(entry.key))

    def take(self, entry: Entry) -> Assignment:
        """Take it on, if it is this session's to take."""
        taker = self._shared.taker(entry.key)
        assignment = self._decide(entry, taker)
        if not (assignment.is_ours and self._name) or taker == self._name:
            return assignment
        winner = self._shared.take(entry.key, taker, self._name)
        if winner == self._name:
            return assignment
        return Assignment(entry, with_session=_session_of(winner).id, with_runs=winner == _RUNS)

    def _decide(self, entry: Entry, taker_id: str) -> Assignment:
        taker = _session_of(taker_id)
        asker = self._asker(entry)
        if self._is_us(taker):
            return Assignment(entry, is_ours=True)
        if self._is_another_at_work(taker):
            return Assignment(entry, with_session=taker.id)
        if asker.process.id and self._is_another_at_work(asker):
            return Assignment(entry, with_session=asker.id)
        if not (self._is_us(asker) or entry["lane"] == self._project.lane):
            folder = self._lane_folder(entry["lane"])
            if not folder or os.path.isdir(folder):
                return Assignment(entry, with_lane=folder)
        elif taker_id.startswith(_RUNS) and not (self._may_take_from_runs or self._is_us(asker)):
            return Assignment(entry, with_runs=True)
        is_ours = os.path.isdir(self._project.root)  # its worktree may have been removed under it
        return Assignment(entry, is_ours=is_ours, was_anothers=bool(taker.id))

    def _asker(self, entry: Entry) -> Session:
        return load_session(self._shared.asker(entry.key, entry.id))

    def _is_us(self, session: Session) -> bool:
        return bool(session.id) and session.id == self._session.id

    def _is_another_at_work(self, session: Session) -> bool:
        return not self._is_us(session) and session.is_alive

    def _lane_folder(self, lane: str) -> str:
        """Where the lane works, or last did. Empty for one that this machine has never seen."""
        main = self._project.main
        trees = git.linked_trees(main) + [
            each.root for each in projects.places() if each.main == main != each.root
        ]
        folders = [tree for tree in trees if Path(tree).name == lane]
        folders += filter(None, [self._shared.lane_folder(lane)])
        return max(folders, key=os.path.isdir, default="")
