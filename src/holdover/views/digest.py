"""The digest: each job with its report, what needs the user, the runs, and the ledgers."""

import shlex
import sys
from contextlib import suppress
from datetime import datetime, time, timedelta

from rich.cells import cell_len

from holdover.core import dates
from holdover.core.display import clip
from holdover.core.messages import Wording
from holdover.errors import HoldoverError
from holdover.questions.block import acknowledge
from holdover.views.lines import Line, at_most, fit
from holdover.views.picture import Digest, Job, Morning, MovedTask, Proposal, Run, Settled
from holdover.views.task import Claim

PERIOD = "24h"
_ROWS = 6
_CLAIMS = 3
_RUNS = 12
_WIDTH = 98  # without the indent
_ROOM_FOR_FILES = 40
_COLOURS = {"failed": "red", "cut_off": "yellow", "held": "yellow", "needs_you": "yellow"}


def start_of(period: str) -> datetime:
    """`period` is a duration, such as 12h, or a date."""
    if (seconds := dates.duration(period)) is not None:
        return datetime.now().astimezone() - timedelta(seconds=seconds)
    with suppress(ValueError):
        return datetime.fromisoformat(period.strip()).astimezone()
    days = dates.readings(period)
    if len(days) == 1:
        return datetime.combine(days[0], time.min).astimezone()
    problem = "could be either of two days" if days else "is neither a duration nor a date"
    raise HoldoverError(f'"{period}" {problem}.', "give --since as 12h, 3d or 2026-03-04")


def as_typed(command: str, period: str, *, all_projects: bool) -> str:
    """The command with the options that choose what the digest covers."""
    if period != PERIOD:
        command += f" --since {shlex.quote(period)}"
    return f"{command} --all-projects" if all_projects else command


def problems(digest: Digest) -> list[str]:
    return list(dict.fromkeys(text for project in digest.projects for text in project.problems))


def lines(
    digest: Digest, language: str, command: str, room_for_report: int = sys.maxsize
) -> list[Line]:
    """`command` is what the reader typed to see this digest."""
    say = Wording("views", language)
    sections = [
        job_lines(job, language, _tag(project), room_for_report)
        for project in digest.projects
        for job in project.jobs
    ]
    sections.append(_needs(digest, say))
    for project in digest.projects:
        sections += _runs(project, say)
    tasks = [
        _task(project, task, say)
        for project in digest.projects
        for task in project.ledgers
        if task.has_moved
    ]
    sections += tasks[:_ROWS]
    if len(tasks) > _ROWS:
        sections.append([Line(say.count("more_ledgers", len(tasks) - _ROWS))])
    ways_on = {
        "to_answer": any(project.questions for project in digest.projects),
        "to_acknowledge": any(_unacknowledged(project) for project in digest.projects),
    }
    sections.append([Line(say(key, command=command)) for key in ways_on if ways_on[key]])
    if not any(sections):
        sections = [[Line(say("nothing_known" if problems(digest) else "nothing_new"))]]
    found = [Line(say("since", time=f"{datetime.fromisoformat(digest.since):%Y-%m-%d %H:%M}"))]
    for section in filter(None, sections):
        found += [Line(), *section]
    return found


def acknowledge_all(digest: Digest, language: str) -> list[Line]:
    """For the user alone to call. Each is named, since one may have come since they last read."""
    say = Wording("views", language)
    found = []
    for project in digest.projects:
        for each in _unacknowledged(project):
            acknowledge(project.registry, each.entry)
            found.append(Line(_tag(project) + say("acknowledged", text=_settled(each))))
    return found or [Line(say("nothing_to_acknowledge"))]


# Jobs


def job_title(job: Job, say: Wording) -> str:
    name = f"{job.name} [{job.lane}]" if job.lane and not job.is_night else job.name
    state = job.summary
    if job.is_left:
        cause = f" ({job.cause})" if job.cause_code == "answered" else ""
        state = say("night_left") + cause
    elif job.state == "working" and not job.is_running and not job.is_night:
        state = say("next_tick")
    return f"{name} · {state}" + (f" ({job.question})" if job.question else "")


def job_lines(
    job: Job, language: str, tag: str = "", room_for_report: int = sys.maxsize
) -> list[Line]:
    say = Wording("views", language)
    facts = [say.count("run_count", job.runs)] if job.runs else []
    if job.cost:
        facts.append(say("cost", amount=f"{job.cost:.2f}"))
    if job.commits:
        facts.append(say.count("commits", len(job.commits), branch=job.branch))
    found = [Line(job.check_in_words, "green" if job.check_result == "passed" else "red")]
    found += [
        Line(each.words, "green" if each.kind == "verified" else "yellow") for each in job.verdicts
    ]
    texts = [say("next", text=fit(job.next, _WIDTH)) if job.next else ""]
    texts += [say("unclosed", id=each.id, text=fit(each.question, 60)) for each in job.unclosed]
    texts.append(" · ".join(facts))
    texts += [f"  {fit(each, _WIDTH - 2)}" for each in at_most(job.commits[::-1], _ROWS, say)]
    if job.uncommitted and not job.is_running:
        texts.append(say("uncommitted", folder=job.folder))
    if job.commits:
        texts.append(say("to_review", command=job.review))
    for number, report in enumerate(job.reports, 1):
        key = "last_report" if job.report_run == job.runs else "old_report"
        texts.append(
            say(key if number == len(job.reports) else "earlier_report", run=job.report_run)
        )
        texts += [f"  │ {line}".rstrip() for line in clip(report, room_for_report).splitlines()]
        if len(report) > room_for_report:
            texts.append(say("report_is_cut"))
    found += map(Line, texts)
    title = Line(f"{tag}{say('job')} {job_title(job, say)}", _COLOURS.get(job.state), bold=True)
    return [title, *(Line(f"  {line.text}", line.colour) for line in found if line.text)]


# What needs the user


def _needs(digest: Digest, say: Wording) -> list[Line]:
    kinds: dict[str, list[str]] = {}
    for project in digest.projects:
        for kind, texts in _needs_of(project, say).items():
            kinds.setdefault(kind, []).extend(_tag(project) + text for text in texts)
    found = [Line(f"  {text}") for texts in kinds.values() for text in at_most(texts, _ROWS, say)]
    return [Line(say("needs_you"), "yellow", bold=True), *found] if found else []


def _needs_of(project: Morning, say: Wording) -> dict[str, list[str]]:
    """A job tells of its own failures."""
    failed = [run for run in project.runs if run.needs_you and not run.by_run]
    asked = [(f"{each.id} · {fit(each.question, 80)}", each.overdue) for each in project.questions]
    return {
        "failures": [_failures(runs, say) for runs in _by_lane(failed).values()],
        "questions": [say("overdue", text=text) if is_late else text for text, is_late in asked],
        "proposals": [unapproved(each, say) for each in project.proposals],
        "failing": [
            say("failing_in", ledger=_name(task), text=fit(claim, 70))
            for task in project.ledgers
            for claim in task.failing
        ],
        "left": [
            say("yours_in", ledger=_name(task), text=fit(text, 70))
            for task in project.ledgers
            for text in task.for_user
        ],
        "word": [say("on_agents_word", text=_settled(each)) for each in _unacknowledged(project)],
    }


def _failures(runs: list[Run], say: Wording) -> str:
    last = runs[-1]
    lane = say("in_lane", lane=fit(last.lane, 40)) if last.lane else ""
    text = say.count("runs_failed", len(runs), lane=lane, time=_clock(last.started))
    return say("labelled", label=text, text=fit(last.cause, 300))


def unapproved(proposal: Proposal, say: Wording) -> str:
    requests = fit(" / ".join(proposal.requests), 60)
    return say("unapproved", requests=requests, session=proposal.session)


def _unacknowledged(project: Morning) -> list[Settled]:
    return [each for each in project.settled_by_agent if not each.acknowledged]


def _settled(settled: Settled) -> str:
    text = f"{settled.id} {fit(settled.question, 45)}"
    return f"{text} → {fit(settled.entry.answer, 30)}" if settled.answer else text


# Runs


def _runs(project: Morning, say: Wording) -> list[list[Line]]:
    """A section for each lane, with a line for each run."""
    sections = []
    for lane, runs in _by_lane(project.runs).items():
        title = say("runs_of_lane", lane=fit(lane, 60)) if lane else say("runs")
        section = [Line(_tag(project) + title, bold=True)]
        if len(runs) > _RUNS:
            section.append(Line(f"  {say.count('earlier_runs', len(runs) - _RUNS)}"))
        section += [Line(f"  {_run(run, say)}", _COLOURS.get(run.ending)) for run in runs[-_RUNS:]]
        sections.append(section)
    return sections


def _by_lane(runs: list[Run]) -> dict[str, list[Run]]:
    lanes = sorted({run.lane for run in runs})
    return {lane: [run for run in runs if run.lane == lane] for lane in lanes}


def _run(run: Run, say: Wording) -> str:
    """The reply gets the room that is left."""
    ending = f"{_clock(run.started)} {say(f'ending_{run.ending}')}"
    facts = [say("labelled", label=ending, text=fit(run.cause, 50)) if run.cause else ending]
    if run.closed:
        facts.append(say.count("closed", len(run.closed), ids=fit(", ".join(run.closed), 30)))
    text = " · ".join(filter(None, [*facts, _files(run, say)]))
    room = _WIDTH - cell_len(f"{text} · {say('quoted', text='')}")
    return (
        f"{text} · {say('quoted', text=fit(run.reply, room))}" if run.reply and room > 10 else text
    )


def _files(run: Run, say: Wording) -> str:
    """As many names as fit, or else only their number."""
    if run.files_unknown:
        return say("files_unknown")
    total = len(run.files) + run.more_files
    for shown in range(len(run.files), 0, -1):
        text = ", ".join(run.files[:shown])
        if shown < total:
            text = say.count("more_files", total - shown, files=text)
        if cell_len(text) <= _ROOM_FOR_FILES:
            return fit(text, _ROOM_FOR_FILES)
    return say.count("files", total) if total else ""


def _clock(moment: str) -> str:
    return dates.clock(datetime.fromisoformat(moment).timestamp())


# Ledgers


def _task(project: Morning, task: MovedTask, say: Wording) -> list[Line]:
    heading = say("ledger_heading", goal=fit(task.goal, 70), ledger=_name(task)).strip()
    found = [Line(_tag(project) + heading, bold=True)]
    for colour, holds in (("green", True), ("yellow", False)):
        claims = [each for each in reversed(task.news) if (each.state == "verified") == holds]
        texts = [fit(_claim(each, say), _WIDTH) for each in claims]
        found += [Line(f"  {text}", colour) for text in at_most(texts, _CLAIMS, say)]
    is_told_by_job = any(task.path in job.paths for job in project.jobs)
    if task.verdict.kind == "abandoned":
        found.append(
            Line(
                "  " + say("labelled", label=task.verdict.words, text=fit(task.verdict.reason, 200))
            )
        )
    elif task.verdict.kind != "unfinished" and not is_told_by_job:
        found.append(Line(f"  {task.verdict.words}"))
    elif task.verdict.kind == "unfinished" and task.next and not is_told_by_job:
        found.append(Line(f"  {fit(say('next', text=task.next), _WIDTH)}"))
    if task.files:
        found.append(Line(f"  {fit(say('touched', files=', '.join(task.files)), _WIDTH)}"))
    return found


def _claim(claim: Claim, say: Wording) -> str:
    """The claim is cut before its caveat is."""
    text = f"{fit(claim.claim, 30)} · {'; '.join(claim.caveats)}" if claim.caveats else claim.claim
    return say("labelled", label=Wording("ledger", say.language)(claim.state), text=text)


def _name(task: MovedTask) -> str:
    has_own_lane = task.lane.endswith(f"night-{task.id}")
    return fit(f"{task.id} [{task.lane}]" if task.lane and not has_own_lane else task.id, 60)


def _tag(project: Morning) -> str:
    return f"[{project.name}] " if project.name else ""
