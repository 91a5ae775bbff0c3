"""Under the lane's lock: starts the command if there is work, and notes what came of it."""

import os
import time
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from filelock import FileLock, Timeout

from holdover.core import files
from holdover.cron import child, conclusion, inputs, schedule, session_facts
from holdover.cron.child import Exit
from holdover.cron.job import Job
from holdover.runs import changes, lane, recording, records
from holdover.runs.lane import CronLine
from holdover.runs.records import Record


def run_if_due(job: Job) -> Exit | None:
    """The lock ends with this process. A command that outlives it is known by its record."""
    path = Path(lane.lock_file(job.project))
    files.make_private_folder(str(path.parent))
    try:
        held = FileLock(path, timeout=0, mode=0o600).acquire()
    except Timeout:
        return None
    with held:
        return _run_if_due(job)


def _run_if_due(job: Job) -> Exit | None:
    unclosed = job.open_records()
    if any(each.is_alive for each in unclosed):
        return None
    for each in unclosed:
        if each.session:
            recording.close(job.project, each, session_facts.gather, ends_now=False)
    for each in unclosed:
        if not each.session:  # its `holdover run` was killed
            _conclude(job, each, None)
    line = job.load_line()
    if job.decide(line, job.read_inputs()).is_due:
        inputs.claim_answers(job.project)
    found = job.read_inputs()  # without an answer that a session was quicker to take
    decision = job.decide(line, found)
    if decision.work and not decision.obstacle:
        if not line.has_run:
            lane.supersede_all(job.project)
        return _run(job, schedule.starting(line, found, decision.work))
    lane.save(job.project, schedule.waiting(line, decision, datetime.now()))
    return None


def _run(job: Job, starting: CronLine) -> Exit:
    project = job.project
    project.remember()
    opened = Record(
        root=project.root,
        lane=project.lane,
        started=time.time(),
        tick=os.urandom(8).hex(),
        command=job.checksum,
        process=os.getpid(),
        baseline=changes.baseline(project.root),
    )
    records.keep_open(project, opened)
    lane.save(project, starting)
    lane.count_runs(project, 1)

    def note_process(pid: int) -> None:
        records.keep_open(project, replace(opened, process=pid))

    ended = child.run(job.command, opened.tick, note_process)
    _conclude(job, opened, ended)
    return ended


def _conclude(job: Job, opened: Record, ended: Exit | None) -> None:
    """The run may be another command line's, if that one's `holdover run` was killed."""
    project = job.project
    run = conclusion.close(project, opened, ended)
    if run.cause == "usage_limit" and not run.files:  # it was turned away, and cost nothing
        lane.count_runs(project, -1)
    found = job.read_inputs()
    line = lane.load(project, opened.command or job.checksum)
    asks = inputs.runs_have_asked(project, found)
    lane.save(project, schedule.after(line, run, found, datetime.now(), asks=asks))
