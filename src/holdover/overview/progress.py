"""How far the task of each ledger has come."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from holdover.core import git
from holdover.core import project as projects
from holdover.core.document import Document
from holdover.core.project import Project
from holdover.core.session import Session
from holdover.errors import HoldoverError
from holdover.ledger import locating, merging, report, standing
from holdover.ledger.items import OpenEntry
from holdover.ledger.parsing import Ledger
from holdover.ledger.standing import ClaimState, Kind
from holdover.ledger.state import LedgerState
from holdover.overview import links


@dataclass(frozen=True)
class News:
    """What became of a task in a period."""

    has_changed: bool
    verified: list[ClaimState]
    doubtful: list[ClaimState]  # the other new claims, less the failures that need the user
    files: list[str]

    @property
    def is_empty(self) -> bool:
        return not (self.has_changed or self.verified or self.doubtful or self.files)


class Task:
    """A ledger. That of a lane leaves out what it took over from the main tree, `original`."""

    def __init__(self, state: LedgerState, ledger: Ledger, original: Ledger | None = None) -> None:
        self._state = state
        self._original = original
        self.ledger = links.link(ledger, state.project)
        self.name = locating.name_of(state.project, ledger.path)
        self.lane = state.project.lane

    @property
    def is_unfinished(self) -> bool:
        return bool(self.ledger.conflict) or not self.ledger.ending

    @property
    def open(self) -> list[OpenEntry]:
        """The entries that keep it from being done."""
        shared = set(map(_identity, self._original.open)) if self._original else set()
        blocking = [entry for entry in self.ledger.open if entry.blocks_done]
        return [entry for entry in blocking if _identity(entry) not in shared]

    @property
    def failing(self) -> list[str]:
        return list(dict.fromkeys(entry.failed_claim for entry in self.open if entry.failed_claim))

    @property
    def for_user(self) -> list[str]:
        """What waits for the user, though no question was filed for it."""
        return [entry.text for entry in self.open if entry.waits_for_user_unasked]

    def count_claims(self) -> Counter[Kind]:
        return standing.count_by_kind(standing.claim_states(self.ledger, self._state))

    def news(self, since: datetime) -> News:
        claims = self._claims_run_since(since)
        has_changed = Path(self.ledger.path).stat().st_mtime >= since.timestamp()
        if self._original and self._original.next == self.ledger.next:
            has_changed = False  # a checkout gives each file a new time
        return News(
            has_changed=has_changed,
            verified=[claim for claim in claims if claim.holds],
            doubtful=[claim for claim in claims if not claim.holds],
            files=self._files_edited(since.timestamp()),
        )

    def _files_edited(self, since: float) -> list[str]:
        return []

    def _claims_run_since(self, since: datetime) -> list[ClaimState]:
        shared = _last_runs(self._original) if self._original else {}
        recent = set()
        for text, when in _last_runs(self.ledger).items():
            is_shared = text in shared and shared[text] >= when
            if when >= since and not is_shared:
                recent.add(text)
        if not recent:
            return []  # without asking git
        states = standing.claim_states(self.ledger, self._state)
        states = [state for state in states if state.text in recent]
        return [state for state in states if state.kind != "failing" or state.is_deferred]


@dataclass(frozen=True)
class Tasks:
    found: list[Task]
    unreadable: list[str]

    @property
    def problems(self) -> list[str]:
        conflicted = [task.ledger for task in self.found if task.ledger.conflict]
        return self.unreadable + [report.conflict_note(ledger) for ledger in conflicted]


def unfinished(project: Project) -> Tasks:
    state = _read_only(project)
    ledgers, errors = locating.find_ledgers(state, unfinished_only=True)
    return Tasks([Task(state, ledger) for ledger in ledgers], list(map(str, errors)))


def in_all_lanes(project: Project) -> Tasks:
    """Those that have ended too. Only the main work tree sees the other lanes."""
    state = _read_only(project)
    ledgers, errors = locating.find_ledgers(state)
    tasks = [Task(state, ledger) for ledger in ledgers]
    in_main = {task.name: task.ledger for task in tasks}
    for lane in _lanes(project):
        tasks += _changed_in_lane(lane, in_main)
    return Tasks(tasks, list(map(str, errors)))


def one(project: Project, path: str) -> Task:
    return Task(_read_only(project), locating.load(path))


def _changed_in_lane(lane: Project, in_main: dict[str, Ledger]) -> list[Task]:
    state = _read_only(lane)
    ledgers, _ = locating.find_ledgers(state)
    tasks = []
    for ledger in ledgers:
        current = in_main.get(locating.name_of(lane, ledger.path))
        if current and current.lines == ledger.lines:
            continue
        original = _at_merge_base(lane, ledger.path) or current
        if not original or original.lines != ledger.lines:
            tasks.append(Task(state, ledger, original))
    return tasks


def _at_merge_base(lane: Project, path: str) -> Ledger | None:
    """The ledger in the last commit that the lane and the main tree share, if it was in it."""
    commit = git.output(lane.root, "merge-base", "HEAD", "main-worktree/HEAD")
    if not commit:
        return None
    name = Path(path).relative_to(lane.root).as_posix()
    data = git.output(lane.root, "cat-file", "blob", f"{commit.decode().strip()}:./{name}")
    if not data:
        return None
    try:
        return merging.read(Document.from_bytes(data, path))
    except HoldoverError:
        return None


def _lanes(project: Project) -> list[Project]:
    if project.root != project.main:
        return []
    folders = git.linked_trees(project.main)
    return [projects.find(folder) for folder in folders if Path(folder).is_dir()]


def _identity(entry: OpenEntry) -> tuple[str, datetime | None]:
    return entry.text, entry.record.when


def _last_runs(ledger: Ledger) -> dict[str, datetime]:
    """When each claim was last checked, whether it passed or failed."""
    runs = [(claim.record.when, claim.text) for claim in ledger.standing]
    runs += [(entry.record.when, entry.failed_claim) for entry in ledger.open]
    dated = sorted((when, text) for when, text in runs if when)
    return {text: when for when, text in dated}


def _read_only(project: Project) -> LedgerState:
    return LedgerState(Session(""), project)
