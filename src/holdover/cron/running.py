"""Under the lane's lock: starts the command if there is work, and notes what came of it."""

import os
import time
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from filelock import FileLock, Timeout

from holdover.cron import child, conclusion, inputs, schedule, session_facts
from holdover.cron.child import Exit
from holdover.cron.job import Job
from holdover.runs import changes, lane, recording, records
from holdover.runs.lane import Lane
from holdover.runs.records import Record
from holdover.text import files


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
    inputs.claim_answers(job.project)
    known = lane.load(job.project)
    found = job.read_inputs()
    decision = job.decide(known, found)
    if decision.work and not decision.obstacle:
        return _run(job, schedule.starting(known, found, decision.work, datetime.now()))
    lane.save(job.project, schedule.waiting(known, decision, job.max_runs, datetime.now()))
    return None


def _run(job: Job, starting: Lane) -> Exit:
    project = job.project
    project.remember()
    opened = Record(
        root=project.root,
        lane=project.lane,
        started=time.time(),
        tick=os.urandom(8).hex(),
        process=os.getpid(),
        baseline=changes.baseline(project.root),
    )
    records.keep_open(project, opened)
    lane.save(project, starting)

    def note_process(pid: int) -> None:
        records.keep_open(project, replace(opened, process=pid))

    ended = child.run(job.command, opened.tick, note_process)
    _conclude(job, opened, ended)
    return ended


def _conclude(job: Job, opened: Record, ended: Exit | None) -> None:
    run = conclusion.close(job.project, opened, ended)
    learned = schedule.after(lane.load(job.project), run, job.read_inputs(), datetime.now())
    lane.save(job.project, learned)
