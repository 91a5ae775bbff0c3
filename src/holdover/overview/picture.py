"""All that the views show of a project. Each part is read when a view asks for it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path

from holdover.core.project import Project, find, places
from holdover.core.session import SESSIONS, Session
from holdover.core.session import load as load_session
from holdover.gate.state import Gate
from holdover.overview import acknowledgements, progress, stalls, unanswered
from holdover.overview.progress import Task, Tasks
from holdover.overview.scope import Scope
from holdover.overview.stalls import Stall
from holdover.overview.unanswered import Waiting
from holdover.questions.entry import Entry
from holdover.questions.projects import each_entry_once, known_projects
from holdover.runs import history
from holdover.runs.history import Retry, Run, Stoppage

_CHANGES = 5


@dataclass(frozen=True)
class GateChange:
    time: str
    flag: str
    cause: str  # its code. The log of an earlier release has none
    words: str


@dataclass(frozen=True)
class SessionGate:
    id: str
    flag: str
    mode: str
    cause: str  # its code
    requests: tuple[str, ...]
    changes: list[GateChange]


@dataclass(frozen=True)
class Proposal:
    session: str
    requests: tuple[str, ...]
    text: str


@dataclass(frozen=True)
class Settlement:
    """A question that was answered or closed on the agent's word alone."""

    entry: Entry
    is_acknowledged: bool


class Overview:
    def __init__(self, scope: Scope, among: Sequence[Project] = ()) -> None:
        """`among` are the projects that are shown together, so that no question stands twice."""
        self._scope = scope
        self._among = among
        self.project = scope.project

    # The gate

    @property
    def workspace_flag(self) -> str:
        return self._scope.gate(self._scope.session).workspace_file

    @cached_property
    def sessions(self) -> list[SessionGate]:
        """The latest that is running, and the others that wait for an approval."""
        gates = [self._scope.gate(session) for session in self._scope.sessions()]
        shown = gates[:1] + [gate for gate in gates[1:] if gate.has_own_request]
        return list(map(_session_gate, shown))

    def proposals(self, among: list[Session]) -> list[Proposal]:
        """A question that was simply answered also leaves edits held, but waits for nothing."""
        found = []
        for session in among:
            if self.project.root not in (session.root, session.main):
                continue
            gate = Gate.of(session, self.project)
            if gate.has_own_request and gate.is_waiting:
                found.append(
                    Proposal(session.id, tuple(gate.record.requests), gate.record.proposal)
                )
        return found

    # Questions

    @cached_property
    def waiting(self) -> Waiting:
        return unanswered.in_project(self.project, among=self._among)

    @property
    def awaiting_proof(self) -> list[Entry]:
        return self.waiting.block.unproved if self.waiting.block else []

    def settlements(self, since: datetime) -> list[Settlement]:
        if not self.waiting.block:
            return []
        entries = self.waiting.block.on_agents_word(since.date())
        if self._among:
            entries = each_entry_once(list(self._among), self.project, entries)
        return [
            Settlement(entry, acknowledgements.is_acknowledged(self.project, entry))
            for entry in entries
        ]

    # Ledgers

    @cached_property
    def unfinished_tasks(self) -> Tasks:
        return progress.unfinished(self.project)

    @cached_property
    def all_tasks(self) -> Tasks:
        if not Path(self.project.main).is_dir():  # only its questions are left
            return Tasks([], [])
        return progress.in_all_lanes(self.project)

    def task(self, path: str) -> Task:
        return progress.one(self.project, path)

    # Runs

    def runs(self, since: datetime) -> list[Run]:
        return [run for run in history.recent(self.project, since) if self._sees(run.lane)]

    @cached_property
    def stoppages(self) -> list[Stoppage]:
        return [each for each in history.stoppages(self.project) if self._sees(each.lane)]

    @cached_property
    def stalls(self) -> list[Stall]:
        found = stalls.find(self.project, self.awaiting_proof)
        return [each for each in found if self._sees(each.lane)]

    @property
    def retries(self) -> list[Retry]:
        return [each for each in history.retries(self.project) if self._sees(each.lane)]

    @cached_property
    def latest_runs(self) -> list[Run]:
        """The last that `holdover run` has started in each lane."""
        return [run for run in history.latest_of_each_lane(self.project) if self._sees(run.lane)]

    @property
    def held_runs(self) -> list[Proposal]:
        """Their sessions have ended, so they are not among `sessions`."""
        held = [run for run in self.latest_runs if run.ending == "held"]
        return self.proposals([load_session(run.session) for run in held])

    def _sees(self, lane: str) -> bool:
        """As with questions, the main lane sees all, and any other only itself."""
        return self.project.lane in ("", lane)


def of_all_projects(here: Project) -> list[Overview]:
    """Each project that has a registry, or in which Holdover has run."""
    projects = known_projects(here)
    mains = {each.main for each in places()} - {project.main for project in projects}
    projects += [find(main) for main in mains if Path(main).is_dir()]
    projects.sort(key=lambda project: project.main)
    return [Overview(Scope(Session(""), project), projects) for project in projects]


def is_project(here: Project) -> bool:
    """Whether the folder shows any sign of being one. The home folder never is."""
    root = Path(here.root)
    if root == Path.home().resolve():
        return False
    signs = [root / ".git", root / ".claude", Path(here.registry), Path(here.ledger_root)]
    return any(sign.exists() for sign in signs) or any(each.main == here.main for each in places())


def sessions_active_since(since: datetime) -> list[Session]:
    return [session for session in SESSIONS.all() if session.last_active >= since.timestamp()]


def standing_failures(runs: list[Run]) -> list[Run]:
    """The failures that no later run of their lane got over.

    A chat by day does not show that what `holdover run` starts works again.
    """
    failures: list[Run] = []
    for run in runs:
        if run.ending == "failed":
            failures.append(run)
        elif run.ending == "finished":
            failures = [failure for failure in failures if not _gets_over(run, failure)]
    return failures


def _gets_over(run: Run, failure: Run) -> bool:
    return run.lane == failure.lane and (run.by_run or not failure.by_run)


def _session_gate(gate: Gate) -> SessionGate:
    changes = [
        GateChange(row["time"], row["kind"], row.get("code", ""), row["cause"])
        for row in [
            row for row in gate.session.history() if row["kind"] in ("up", "down", "cleared")
        ][-_CHANGES:]
    ]
    return SessionGate(
        id=gate.session.id,
        flag=gate.flag,
        mode=gate.config.mode,
        cause=gate.record.cause,
        requests=tuple(gate.waiting_requests),
        changes=changes,
    )
