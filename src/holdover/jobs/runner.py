"""One tick of a job: looks at how things stand, asks the machine, and does what it says."""

import os
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

from holdover.core import files, git, processes, store
from holdover.core.processes import Process
from holdover.core.project import Project
from holdover.core.tree import Tree
from holdover.host import client
from holdover.jobs import child, machine, runs, situation, stall, tasks
from holdover.jobs.child import Command, Exit
from holdover.jobs.job import JOBS, Job, Terms, count_runs
from holdover.jobs.machine import Result
from holdover.jobs.runs import Ending, Run
from holdover.jobs.situation import Look, News
from holdover.questions import answers
from holdover.questions.registry import entries_of

_BY_HAND = ("first_time", "forced")
_KEPT_LINES = 20  # of a lane


@dataclass
class Runner:
    project: Project
    job_id: str
    terms: Terms
    command: Sequence[str] = ()

    @property
    def job(self) -> Job:
        here = self.project
        return JOBS.find(here.main, self.job_id) or Job(
            self.job_id, here.main, here.root, here.lane
        )

    @property
    def open_runs(self) -> list[Run]:
        """Those of the lane's jobs, of which one runs at a time."""
        return [run for run in runs.in_lane(self.project, runs.still_open(self.project)) if run.job]

    def look(self) -> Look:
        return situation.look(self.project, self.job, self.terms)

    def tick(self) -> Exit | None:
        """How the command ended, or None if it was not started."""
        if not self.open_runs and self._is_idle():
            return None
        from filelock import FileLock, Timeout

        lock = store.folder("locks", files.checksum(f"{self.project.root}\n{self.project.lane}"))
        files.make_private_folder(os.path.dirname(lock))
        try:
            held = FileLock(lock, timeout=0, mode=0o600).acquire()
        except Timeout:
            return None
        with held:
            return self._tick()

    # `holdover night` does these two in its own way.

    def prepare(self, job: Job) -> Command:
        return Command(self.command)

    def finish(self, job: Job, found: Ending) -> None:
        """After the command, and before the run is judged."""

    def _is_idle(self) -> bool:
        look = self.look()
        has_its_question = bool(look.question) == look.needs_question
        return has_its_question and look.job == self.job and not look.is_due

    def _tick(self) -> Exit | None:
        """The lock ends with its process. A command that outlives that is known by its record."""
        for run in self.open_runs:
            run.runner = Process()
            if run.is_alive and 0 < run.deadline < time.time():
                child.end(run.process, run.id)
            if run.is_alive:
                return None
            self._conclude(run, None)
        if not JOBS.find(self.project.main, self.job_id):
            self._supersede_others()
        look = self._settle()
        if not look.is_due:
            return None
        ended = self._run(look)
        self._settle()
        return ended

    def _settle(self) -> Look:
        """Save the job as it stands, with a question open if it needs one, and none if not."""
        look = self.look()
        question = look.question
        if question and not question.waits_for_user:
            if look.job.status.state == "done":
                _note_given(look.job, look.news)
            else:
                stall.clear_the_way(self.project, self.job, question)
            stall.close(self.project, look.job, question.key)
            return self._settle()
        look.job.save()
        if question and (look.is_due or not look.needs_question):
            stall.close(self.project, look.job, question.key)
        elif not question and look.needs_question and not look.is_due:
            stall.file(self.project, look.job)
        return look

    def _run(self, look: Look) -> Exit:
        project = self.project
        job = self._start(look)
        tree = Tree(job.root, saves_index=True)
        job.marks = tasks.marks(project, job.ledgers, tree)
        command = self.prepare(job)
        opened = Run(
            job=job.id,
            runner=processes.find(os.getpid()),
            deadline=self.terms.timeout and time.time() + self.terms.timeout,
            starts_claude=client.is_named_in(command.words),
        )
        run = runs.begin(project, tree, opened)
        with store.transaction():
            _note_given(job, look.news)
            count_runs(project, 1)
            job.save()
        if trouble := store.trouble():  # or each tick would be the first time
            raise trouble

        def note_process(process: Process) -> None:
            with runs.OPEN.changing(store.MACHINE, run.id) as stored:
                stored.process = process

        ended = child.run(command, run.id, run.deadline, note_process)
        self._conclude(runs.OPEN.find(store.MACHINE, run.id) or run, ended)
        return ended

    def _start(self, look: Look) -> Job:
        job, order = look.job, look.seen.order
        self.project.remember()
        answers.take_for_runs(self.project, entries_of(self.project))
        if order.key in _BY_HAND or (job.is_night and order.key == "answered"):
            job.started_by_hand = time.time()
            job.may_take_up_ledgers = not job.is_night
        if job.status.state == "done" and not job.is_night:
            job = replace(job, runs=0, cost=0.0, reports=[])
        job.ledgers = list(filter(tasks.is_unfinished, job.ledgers)) or job.ledgers[-1:]
        job.branch = git.branch(job.root)
        job.status = machine.starting(job.status, look.seen, time.time())
        job.runs += 1
        self.terms = replace(self.terms, force=False)
        return job

    def _supersede_others(self) -> None:
        """This may be another command line's new wording. One that still ticks takes it back."""
        project = self.project
        waiting = {each.key for each in entries_of(project) if each.waits_for_user}
        lane = (project.root, project.lane)
        others = [job for job in JOBS.of(project.main) if (job.root, job.lane) == lane]
        others.sort(key=lambda job: max(job.status.since, job.status.obstacle_since))
        for other in others:
            other.is_superseded = True
            other.save()
            if other.question in waiting:
                stall.close(project, other, other.question)
        for other in others[:-_KEPT_LINES]:  # one with `$(date)` in it is new at each tick
            JOBS.drop(project.main, other.id)
            store.forget(other.id)

    def _conclude(self, opened: Run, ended: Exit | None) -> None:
        """The run may be another command line's, if that one's `holdover run` was killed."""
        project = self.project
        found = runs.conclude(project, opened, Tree(opened.root), ends_now=bool(ended), exit=ended)
        job = JOBS.find(project.main, opened.job) or self.job
        used = filter(os.path.exists, found.run.ledgers)
        job.take_on([path for path in used if files.is_inside(path, job.root)])
        job.cost += found.run.cost
        if found.run.ending == "finished":
            job.message = ""
            job.may_take_up_ledgers = False
        self.finish(job, found)
        result = self._result(job, found)
        if found.report:
            job.reports = [*([] if result.has_progress else job.reports[:1]), found.report]
            job.report_run = job.runs
        if not git.is_in_mid_merge(job.root):
            job.branch = git.branch(job.root)
        entries = entries_of(project)
        seen = situation.of_tasks(project, job, entries)
        job.status = machine.after_run(job.status, result, seen, time.time())
        relayed = [entry for entry in entries if entry.source == "relayed"]
        own_word = situation.answers_for_runs(project, relayed)  # which is no person's order
        with store.transaction():
            if result.cause.key == "usage_limit" and not result.has_progress:  # it cost nothing
                count_runs(project, -1)
            _note_given(job, own_word)
            runs.keep(found)
            job.save()

    def _result(self, job: Job, found: Ending) -> Result:
        """A ledger's file changes with each timestamp, so what counts is its mark."""
        marks = tasks.marks(self.project, job.ledgers, Tree(job.root, saves_index=True))
        moved = {mark for path, mark in marks.items() if job.marks.get(path) != mark}
        others = [path for path in found.files or [] if path not in marks]
        edited = [path for path in others if not self.project.is_thread_ledger(path)]
        return Result(
            found.run.ending,
            found.run.cause,
            has_progress=bool(moved or edited),
            refused=found.run.refused,
            files_unknown=found.run.files_unknown,
            ended_task="abandoned" if "abandoned" in moved else "done" if "done" in moved else "",
        )


def _note_given(job: Job, news: list[News]) -> None:
    for each in news:
        store.note_seen(job.id, each.topic, each.subject, each.version)
