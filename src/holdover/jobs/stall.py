"""The one way for a job to need its user: a question, which Holdover files and closes itself."""

import time
from contextlib import suppress
from dataclasses import replace

from holdover.core.messages import Wording
from holdover.core.project import Project
from holdover.errors import HoldoverError
from holdover.gate import state as gates
from holdover.jobs import machine, runs, tasks
from holdover.jobs.job import Job
from holdover.jobs.machine import Reason
from holdover.ledger import locating
from holdover.questions import actions
from holdover.questions.entry import Entry, Values, find_pick

_END_IT = 1  # the index of that option
_ROOM_FOR_REPLY = 500


def file(project: Project, job: Job) -> None:
    say = Wording("jobs", project.config.language)
    cause = machine.question(job.status, time.time())
    names = ", ".join(locating.name_of(project, ledger) for ledger in job.ledgers)
    why = cause.in_words(say.language).rstrip(".")
    if job.status.failures >= machine.MOST_FAILURES:
        why = say("failed_thrice", cause=why)
    context = [say(f"cure_{cause.key}")] if say.has(f"cure_{cause.key}") else []
    if job.night.check_result == "failed":
        context.append(f"{job.night.check_in_words(say.language)}.")
    if job.reports and job.report_run == job.runs:
        context.append(say("last_reply", text=runs.masked(job.reports[-1], _ROOM_FOR_REPLY)))
    go_on = say("try_again")
    if cause.key == "budget":
        go_on = say("spend_more", amount=f"{job.night.budget:.2f}")
    values: Values = {
        "question": [say("stall_of" if names else "stall", job=names, cause=why)],
        "context": [" ".join(context)] if context else [],
        "option": [go_on, say("end_it")],
        "expect": [say("stall_expects")],
        "done_when": [say("stall_done_when")],
    }
    try:
        entry = actions.ask_as_holdover(project, values)
    except HoldoverError:  # so the phone is told instead
        job.cannot_ask = True
    else:
        job.question = entry.key
        job.cannot_ask = False
    job.save()


def obey(job: Job, question: Entry, now: float) -> None:
    """One option goes on, one ends the job, and other words go to the next run. Saves nothing."""
    cause = machine.question(job.status, now)
    pick = find_pick(question.options, question.answer)
    if not question.answer or (pick and pick.index == _END_IT):
        job.status = machine.ended_by_user(now)
        job.ledgers = []
        return
    job.status = machine.ordered(Reason("answered", question.id), now)
    job.message = f"The job had stopped: {cause.in_words('en')}. The user says: {question.answer}"
    if job.is_night:
        job.started_by_hand = now
    if cause.key == "budget" and pick:
        job.night = replace(job.night, allowance=job.cost + job.night.budget)


def clear_the_way(project: Project, job: Job, question: Entry) -> None:
    """The user has heard why it stopped, and says to go on. `job` is as it was before that."""
    cause = machine.question(job.status, time.time())
    for ledger in job.ledgers:
        if cause.key == "abandoned" and job.marks.get(ledger) != "abandoned":
            tasks.take_up_again(project, ledger)
        if cause.key == "unapproved" and find_pick(question.options, question.answer):
            gates.approve_ledger(project, ledger)


def close(project: Project, job: Job, key: str) -> None:
    job.question = ""
    job.save()
    with suppress(HoldoverError):
        say = Wording("jobs", project.config.language)
        actions.close_as_holdover(project, key, say("stall_over"))
