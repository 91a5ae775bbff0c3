"""What is stored of a job, and whose each ledger is.

A ledger is a job's if one of its runs has made it or taken it up, or if a person has ordered it in
a terminal. Holdover is told of both, so one that git or a chat has brought is never a job's.
"""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Literal

from holdover.core import dates, files, git, store
from holdover.core.event import Event
from holdover.core.messages import Wording
from holdover.core.processes import Process
from holdover.core.project import Project
from holdover.core.session import Session
from holdover.errors import HoldoverError
from holdover.gate import state as gates
from holdover.host import client
from holdover.jobs import machine, runs
from holdover.jobs.machine import Reason, State, Status

_UNDER_RUN = (
    "Nobody is watching. Another run follows for as long as there is progress. If all that is left "
    'in a ledger waits for the user, say so: holdover ledger next "Wait for Q1".'
)
_NOT_OFFERED = "Take up no ledger but those that are named to you here: others are not this job's."


@dataclass
class Terms:
    """What a job's command line asks for, beside the command."""

    max_runs: int = 12  # a day
    timeout: float = 7_200  # seconds; 0 for none
    watched: list[str] = field(default_factory=list)
    force: bool = False

    def with_limits(self, max_runs: int | None, timeout: float | None) -> "Terms":
        """Each that is given."""
        timeout = self.timeout if timeout is None else timeout
        return replace(self, max_runs=max_runs or self.max_runs, timeout=timeout)


@dataclass
class Night:
    """What `holdover night` was asked for."""

    goal: str = ""
    ledger: str = ""
    base: str = ""  # the commit at which its own branch began; empty under --here
    check: str = ""
    check_result: Literal["", "passed", "failed"] = ""
    has_changed_check: bool = False  # whether a run has edited the check's own script
    budget: float = 0.0  # in USD; 0 for none
    allowance: float = 0.0  # the budget, and what the user has added to it
    allows_shell: bool = False
    flags: list[str] = field(default_factory=list)
    terms: Terms = field(default_factory=Terms)
    process: Process = field(default_factory=Process)

    def check_in_words(self, language: str) -> str:
        if not self.check:
            return ""
        key = f"check_{self.check_result or 'not_run'}"
        if self.check_result == "passed" and self.has_changed_check:
            key = "check_changed"
        return Wording("jobs", language)(key, command=runs.masked(self.check))


@dataclass
class Job:
    """One command line of `holdover run` in one lane, or one `holdover night`."""

    id: str = ""
    main: str = ""
    root: str = ""
    lane: str = ""
    branch: str = ""
    ledgers: list[str] = field(default_factory=list)
    night: Night = field(default_factory=Night)
    status: Status = field(default_factory=Status)

    started_by_hand: float = 0.0  # when; 0 until its first run
    may_take_up_ledgers: bool = False  # as may a run that a person has started
    marks: dict[str, str] = field(default_factory=dict)  # of its ledgers, when the last run began
    question: str = ""  # the key of the one that it has filed
    cannot_ask: bool = False  # the registry could not be written
    message: str = ""  # for its next run
    is_superseded: bool = False  # a new command line has run since this one's last tick

    # Since it was last done
    runs: int = 0
    cost: float = 0.0
    reports: list[str] = field(default_factory=list)  # of its last progress, and of any later run
    report_run: int = 0  # the number of the run that the last of those is from

    @property
    def is_night(self) -> bool:
        return bool(self.night.ledger)

    def take_on(self, ledgers: list[str]) -> None:
        self.ledgers = list(dict.fromkeys(self.ledgers + ledgers))

    def save(self) -> None:
        JOBS.put(self.main, self, self.id)


@dataclass
class Order:
    """A person has made this ledger, or given it a Next, in a terminal."""

    ledger: str = ""
    lane: str = ""
    branch: str = ""
    time: float = 0.0


@dataclass
class Tally:
    day: str = ""
    runs: int = 0


TALLIES = store.Table("tally", Tally)  # a root's, by lane, whose jobs share the cap
JOBS = store.Table("job", Job)  # a main work tree's, by id
ORDERS = store.Table("order", Order)  # a root's, by ledger


def id_of_line(root: str, lane: str, command: str) -> str:
    """`command` is a checksum."""
    return files.checksum(f"{root}\n{lane}") + command


def in_use(project: Project, *, with_removed: bool = False) -> list[Job]:
    """Of all lanes, the oldest first. By default only those whose folder is still there."""
    found = [job for job in JOBS.of(project.main) if not job.is_superseded]
    found.sort(key=lambda job: job.started_by_hand)
    return [job for job in found if with_removed or os.path.isdir(job.root)]


def state_of(job: Job) -> tuple[State, Reason]:
    """As the user sees it, with whatever is in its way."""
    status = job.status
    if status.state != "done" and not os.path.isdir(job.root):
        return "done", Reason("removed")
    if cause := machine.question(status, time.time()):
        return "needs_you", cause
    return ("waiting", status.obstacle) if status.obstacle else (status.state, status.cause)


def state_in_words(job: Job, language: str) -> str:
    say = Wording("jobs", language)
    state, cause = state_of(job)
    if state == "working" or cause.key in ("", "tasks_ended"):
        return say(state)
    label = say(state)
    if state == "waiting" and cause.until:
        label = say("waiting_until", time=dates.clock(cause.until))
    return say("labelled", label=label, text=cause.in_words(language))


def runs_today(project: Project) -> int:
    tally = TALLIES.get(project.root, project.lane)
    return tally.runs if tally.day == _today() else 0


def count_runs(project: Project, number: int) -> None:
    TALLIES.put(project.root, Tally(_today(), max(runs_today(project) + number, 0)), project.lane)


def _today() -> str:
    return date.fromtimestamp(time.time()).isoformat()


def current() -> Job | None:
    """The one whose run this process is part of."""
    run = runs.current()
    return JOBS.find(run.main, run.job) if run else None


def check_approved(project: Project, ledger: str) -> None:
    if client.tick() and ledger in gates.unapproved_ledgers(project):
        cause = "That ledger holds a plan that the user has not approved."
        raise HoldoverError(cause, "leave it alone")


def note_use(project: Project, session: Session, ledger: str, *, sets_next: bool) -> None:
    """Somebody has made the ledger, taken it up, or written in it."""
    if run := runs.current():
        with runs.OPEN.changing(store.MACHINE, run.id) as stored:
            stored.ledgers = list(dict.fromkeys([*stored.ledgers, ledger]))
    elif session.id:
        gates.Gate.of(session, project).note_ledger(ledger, is_plan=sets_next)
    elif sets_next and not (client.inside_claude() or client.tick()):
        order = Order(ledger, project.lane, git.branch(project.root), time.time())
        ORDERS.put(project.root, order, ledger)
        gates.approve_ledger(project, ledger)


def note_ending(project: Project, ledger: str) -> None:
    """Lest a checkout of its earlier state bring the order back."""
    ORDERS.drop(project.root, ledger)


def may_offer(project: Project) -> Callable[[str], bool]:
    """Whether this session may be told of a ledger."""
    job = current()
    if not job:
        return lambda ledger: True
    unapproved = gates.unapproved_ledgers(project)
    return lambda ledger: (
        ledger not in unapproved and (ledger in job.ledgers or job.may_take_up_ledgers)
    )


def on_start(event: Event) -> list[str]:
    """What a job's run is told. The user has ordered a night, so only a hold word holds it."""
    job = current()
    if not job:
        return []
    if job.is_night:
        mode = "off" if event.project.config.gate.mode == "off" else "on-request"
        event.session.update(ledger=job.night.ledger, mode=mode)
    return [*filter(None, [job.message]), _UNDER_RUN, _NOT_OFFERED]
