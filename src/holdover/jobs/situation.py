"""How things stand for a job: its orders, its tasks, and what is in its way. This only reads."""

import os
import time
import zlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path

from holdover.core import files, git, session, store, tree
from holdover.core.project import Project
from holdover.gate import state as gates
from holdover.jobs import machine, stall, tasks
from holdover.jobs.job import ORDERS, Job, Terms, runs_today
from holdover.jobs.machine import Reason, Situation
from holdover.ledger import locating
from holdover.questions import answers
from holdover.questions.entry import Entry
from holdover.questions.registry import entries_of

_QUIET = 30 * 60  # seconds, after which a person is taken to have left their session
_LARGEST_READ = 2**22


@dataclass(frozen=True)
class News:
    """Something that a person has done. A job's runs get each version of it once."""

    topic: str
    subject: str
    version: str
    reason: Reason


@dataclass
class Look:
    job: Job  # with all that has happened taken into account
    seen: Situation
    news: list[News]
    question: Entry | None  # the one that it has filed

    @property
    def is_due(self) -> bool:
        return machine.is_due(self.job.status, self.seen, time.time())

    @property
    def needs_question(self) -> bool:
        return bool(machine.question(self.job.status, time.time()))


def look(project: Project, job: Job, terms: Terms, tapped: Sequence[Entry] = ()) -> Look:
    """`tapped` are questions as they will be once the taps on the phone are recorded."""
    now = time.time()
    job = replace(job, is_superseded=False)
    entries = list({entry.key: entry for entry in [*entries_of(project), *tapped]}.values())
    question = next((entry for entry in entries if entry.key == job.question), None)
    if job.status.state == "done" or terms.force:
        job.ledgers = list(filter(os.path.exists, job.ledgers))
    news = _news(project, job, terms, entries)
    order = _order(job, terms, news)
    if question and not question.waits_for_user:
        stall.obey(job, question, now)
        if job.status.state == "done":  # the user has ended it, with whatever work it had
            return Look(job, Situation(), news, question)
    seen = Situation()
    if order or job.status.state != "done":
        obstacle = _obstacle(project, job, terms, order)
        seen = replace(of_tasks(project, job, entries), order=order, obstacle=obstacle)
    if seen.obstacle.key in ("branch", "merge"):  # the ledgers on disk are not as it left them
        seen = replace(seen, tasks="active")
    job.status = machine.between_runs(job.status, seen, now)
    return Look(job, seen, news, question)


def of_tasks(project: Project, job: Job, entries: list[Entry]) -> Situation:
    waiting = [entry for entry in entries if entry.waits_for_user]
    state = tasks.state(job.ledgers, {entry.id for entry in waiting})
    in_lane = [entry for entry in waiting if entry["lane"] == job.lane]
    has_asked = any(answers.is_left_to_runs(project, entry) for entry in in_lane)
    return Situation(state, has_questions=has_asked or state == "waiting")


# Orders


def _order(job: Job, terms: Terms, news: list[News]) -> Reason:
    if terms.force:
        return Reason("forced")
    if not job.started_by_hand:
        return Reason("first_time")
    if ids := [each.reason.detail for each in news if each.topic == "answer"]:
        return Reason("answered", ", ".join(ids))
    return news[0].reason if news else Reason()


def _news(project: Project, job: Job, terms: Terms, entries: list[Entry]) -> list[News]:
    """The job takes on each ledger that was ordered, and the branch on which that was."""
    found = answers_for_runs(project, entries)
    for path in terms.watched:
        found.append(News("path", path, _checksum(path), Reason("path_changed", path)))
    found = [each for each in found if _is_new(job, each)]
    for order in sorted(ORDERS.of(job.root), key=lambda order: order.time):
        news = News("order", order.ledger, str(order.time), Reason("ledger_order"))
        is_its = order.ledger == job.night.ledger if job.is_night else order.lane == job.lane
        if not (is_its and _is_new(job, news)):
            continue
        is_elsewhere = job.started_by_hand and order.branch != git.branch(job.root)
        if is_elsewhere or (os.path.exists(order.ledger) and tasks.is_unfinished(order.ledger)):
            found.append(news)
            job.take_on([order.ledger])
            job.branch = order.branch
    return found


def answers_for_runs(project: Project, entries: list[Entry]) -> list[News]:
    """To drop a question is to answer it."""
    in_lane = [entry for entry in entries if entry["lane"] == project.lane]
    dropped = [entry for entry in in_lane if entry.state == "dropped"]
    dropped = [entry for entry in dropped if not answers.is_a_stall(project, entry)]
    return [
        News("answer", name_of_answer(entry), "", Reason("answered", entry.id))
        for entry in answers.for_runs(project, entries) + dropped
    ]


def answers_since_done(project: Project, job: Job) -> list[str]:
    """The ids of those that wait for a finished night, which nothing ticks any more."""
    if not (job.is_night and job.status.state == "done" and os.path.isdir(job.root)):
        return []
    own = replace(project, root=job.root, lane=job.lane)
    news = answers_for_runs(own, [each for each in entries_of(own) if each.is_open])
    return [each.reason.detail for each in news if _is_new(job, each)]


def name_of_answer(entry: Entry) -> str:
    said = [entry.key, entry["answer"], entry["dropped"], entry.all_of("earlier")]
    return files.checksum(repr(said))


def _is_new(job: Job, news: News) -> bool:
    return not store.has_seen(job.id, news.topic, news.subject, news.version)


def _checksum(path: str) -> str:
    """Of a file's content. The files in a folder are known by their names, sizes and times."""
    try:
        if os.path.isdir(path):
            found = tree.walk(Path(path))
            stamps = [(each.relative_to(path).as_posix(), _stamp(each)) for each in found]
            return files.checksum(repr(stamps))
        if os.path.isfile(path) and os.path.getsize(path) <= _LARGEST_READ:
            return f"{zlib.crc32(Path(path).read_bytes()):08x}"
    except OSError:
        return "unreadable"
    return _stamp(Path(path))


def _stamp(path: Path) -> str:
    with suppress(OSError):
        info = path.stat()
        return f"{info.st_size}:{info.st_mtime_ns}"
    return ""


# Obstacles


def _obstacle(project: Project, job: Job, terms: Terms, order: Reason) -> Reason:
    if git.is_in_mid_merge(job.root):
        return Reason("merge")
    if order.key == "forced":
        return Reason()
    is_first_time = order.key == "first_time"
    if not is_first_time and (misfit := _misfit(project, job)):
        return misfit
    if 0 < job.night.allowance <= job.cost:
        return Reason("budget", f"{job.night.allowance:.2f}")
    if runs_today(project) >= terms.max_runs:
        today = datetime.fromtimestamp(time.time()).replace(
            hour=0, minute=0, second=0, microsecond=0
        )
        return Reason("cap", str(terms.max_runs), (today + timedelta(days=1)).timestamp())
    is_started_now = is_first_time or (job.is_night and order.key == "answered")
    if not is_started_now and (last := _person_last_active(job)):
        return Reason("person", until=last + _QUIET)
    return Reason()


def _misfit(project: Project, job: Job) -> Reason:
    """Why the folder is not as the job's user would have it worked on."""
    if job.branch not in ("", git.branch(job.root)):
        return Reason("branch", job.branch)
    unapproved = gates.unapproved_ledgers(project)
    for ledger in job.ledgers:
        if not os.path.exists(ledger):
            return Reason("gone", locating.name_of(project, ledger))
        if ledger in unapproved and tasks.is_unfinished(ledger):
            return Reason("unapproved", locating.name_of(project, ledger))
    return Reason()


def _person_last_active(job: Job) -> float:
    """In the job's folder, lately, and since they started it. 0 if nobody is there."""
    lately = max(time.time() - _QUIET, job.started_by_hand)
    for each in session.in_folder(job.root):
        is_a_person = each.is_attended and (each.last_prompt or each.process.id)
        if is_a_person and each.last_active > lately and each.is_alive:
            return each.last_active
    return 0.0
