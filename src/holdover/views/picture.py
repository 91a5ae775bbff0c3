"""All that `status` and `digest` show, as the models that `--json` prints. This only reads.

Texts for people are in the project's language. A key that was released stays.
"""

from collections import Counter
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from holdover.core import git, session, store
from holdover.core import project as projects
from holdover.core.document import Document
from holdover.core.messages import Wording
from holdover.core.project import Project
from holdover.core.session import Session
from holdover.core.tree import Tree
from holdover.errors import HoldoverError
from holdover.gate.state import Gate
from holdover.jobs import job as jobs
from holdover.jobs import night, runs, situation, tasks
from holdover.jobs.machine import Reason, State
from holdover.ledger import locating
from holdover.ledger.parsing import Ledger
from holdover.questions import answers
from holdover.questions.block import QuestionBlock, is_acknowledged
from holdover.questions.entry import Entry
from holdover.questions.projects import each_entry_once, known_projects
from holdover.questions.registry import RegistryFile, entries_of
from holdover.views import task as task_views
from holdover.views.question import Question
from holdover.views.task import Claim, Model, Summary, Task, Verdict

_CHANGES = 5


class Change(Model):
    time: str
    kind: str  # the flag
    cause: str
    code: str  # of the cause. The log of the first release has none
    words: str


class SessionGate(Model):
    id: str
    flag: str
    mode: str
    cause: str
    cause_code: str
    requests: list[str]
    changes: list[Change]


class Proposal(Model):
    session: str
    requests: list[str]
    proposal: str


class OpenQuestion(Model):
    id: str
    question: str
    overdue: bool


class Settled(Question):
    """One that was answered or closed on the agent's word alone."""

    acknowledged: bool
    entry: Any = Field(exclude=True)


class Job(Model):
    name: str
    lane: str
    folder: str
    is_night: bool
    state: State
    summary: str  # the state, with its cause
    cause: str
    cause_code: str
    since: str
    until: str  # when it goes on, if that is known
    question: str  # the id of the one that it has filed
    is_running: bool
    is_left: bool  # it is an unfinished night that no `holdover night` is working on
    runs: int
    cost: float
    ledgers: list[str]
    next: str
    verdicts: list[Verdict]  # of its tasks that have ended
    check: str
    check_result: str
    check_in_words: str = Field(exclude=True)
    branch: str
    commits: list[str]
    uncommitted: bool
    review: str
    unclosed: list[OpenQuestion]  # the answers that its runs were given, and have not closed
    reports: list[str]  # of its last progress, and of any later run
    report_run: int  # the number of the run that the last is from
    paths: list[str] = Field(exclude=True)  # of its ledgers


class Stoppage(Model):
    lane: str
    reason: Literal["cap", "failures"]
    cause: str
    when: str


class Stall(Model):
    lane: str
    question: str = ""
    ledger: str = ""
    text: str


class Run(Model):
    session: str
    lane: str
    started: str
    ended: str | None
    by_run: bool
    ending: str
    cause: str
    files: list[str]
    more_files: int
    files_unknown: bool
    reply: str
    closed: list[str]
    cost: float
    needs_you: bool  # it failed, and no later run of its kind and lane has finished


class CountedTask(Summary):
    claims: int
    verified: int
    failing: int
    stale: int
    unchecked: int
    unknown: int
    not_run: int
    open: int
    for_user: int


class OtherClaim(Model):
    claim: str
    state: str


class MovedTask(Summary):
    """What became of a task in a period. A lane's leaves out what it has from the main tree."""

    changed: bool
    claims: list[str]
    other_claims: list[OtherClaim]
    failing: list[str]
    for_user: list[str]
    files: list[str]
    verdict: Verdict
    news: list[Claim] = Field(exclude=True)

    @property
    def has_moved(self) -> bool:
        return bool(self.changed or self.news or self.files)


class Picture(Model):
    project: str
    jobs: list[Job]
    questions: list[OpenQuestion]
    proposals: list[Proposal]
    stoppages: list[Stoppage]
    stalls: list[Stall]
    problems: list[str]


class Status(Picture):
    mode: str
    workspace_flag: str
    sessions: list[SessionGate]
    awaiting_proof: int
    ledgers: list[CountedTask]


class Morning(Picture):
    name: str = Field(exclude=True)  # empty where the digest covers only the current project
    registry: str = Field(exclude=True)
    settled_by_agent: list[Settled]
    ledgers: list[MovedTask]
    runs: list[Run]


class Digest(Model):
    since: str
    projects: list[Morning]


def status(current: Session, project: Project) -> Status:
    block, problems = _block(project)
    ledgers, errors = locating.find_ledgers(project, unfinished_only=True)
    tree = Tree(project.root)
    found = [task_views.task(project, ledger, tree=tree) for ledger in ledgers]
    gates = [Gate.of(each, project) for each in session.in_sight(current, project)]
    last_runs = {
        run.job: run for run in runs.ended(project) if run.job and _sees(project, run.lane)
    }
    held = [session.load(run.session) for run in last_runs.values() if run.ending == "held"]
    problems += [*map(str, errors), *(each.conflict for each in found if each.conflict)]
    waiting = block.entries if block else []
    return Status(
        **dict(_picture(project, waiting, held, None, project.settings.problems + problems)),
        mode=project.config.gate.mode,
        workspace_flag=Gate.of(current, project).workspace_file,
        sessions=[_session(gate) for gate in gates if gate is gates[0] or gate.has_own_request],
        awaiting_proof=len(block.unproved) if block else 0,
        ledgers=list(map(_counted, found)),
    )


def digest(here: Project, since: datetime, *, all_projects: bool) -> Digest:
    """Outside a project it covers all of them."""
    among = _all_projects(here) if all_projects or not _is_project(here) else []
    names = [Path(each.main).name for each in among]
    mornings = [
        _morning(each, name if names.count(name) == 1 else each.main, since, among)
        for each, name in zip(among, names, strict=True)
    ]
    return Digest(
        since=_time(since.timestamp()), projects=mornings or [_morning(here, "", since, [])]
    )


def _all_projects(here: Project) -> list[Project]:
    """Each that has a registry, or in which Holdover has run."""
    found = known_projects(here)
    mains = {each.main for each in projects.places()} - {each.main for each in found}
    found += [projects.find(main) for main in mains if Path(main).is_dir()]
    return sorted(found, key=lambda each: each.main)


def _is_project(here: Project) -> bool:
    root = Path(here.root)
    signs = [root / ".git", root / ".claude", Path(here.registry), Path(here.ledger_root)]
    has_run = any(each.main == here.main for each in projects.places())
    return root != Path.home().resolve() and (has_run or any(sign.exists() for sign in signs))


def _morning(project: Project, name: str, since: datetime, among: list[Project]) -> Morning:
    """A question that several of the projects `among` could own stands under one of them."""
    block, problems = _block(project)
    waiting = block.entries if block else []
    settled = block.on_agents_word(since.date()) if block else []
    if among:
        waiting, settled = (each_entry_once(among, project, each) for each in (waiting, settled))
    start = since.timestamp()
    recent = [run for run in runs.since(project, start) if _sees(project, run.lane)]
    moved = _moved_tasks(project, since, recent, problems) if Path(project.main).is_dir() else []
    active = [each for each in session.SESSIONS.all() if each.last_active >= start]
    return Morning(
        **dict(_picture(project, waiting, active, start, problems)),
        name=name,
        registry=project.registry,
        settled_by_agent=[
            Settled(
                **dict(Question.of(entry, project)),
                acknowledged=is_acknowledged(project.registry, entry),
                entry=entry,
            )
            for entry in settled
        ],
        ledgers=moved,
        runs=[_run(run, recent, project.config.language) for run in recent],
    )


def _picture(
    project: Project,
    waiting: list[Entry],
    sessions: list[Session],
    since: float | None,
    problems: list[str],
) -> Picture:
    """A job that is done is in it only if it ended since then, or has left an answer unclosed."""
    found = []
    for stored in jobs.in_use(project, with_removed=True):
        is_recent = since is not None and stored.status.since >= since
        has_answers = _unclosed(stored, project) or situation.answers_since_done(project, stored)
        is_open = jobs.state_of(stored)[0] != "done" or has_answers
        is_news = is_recent or (is_open and Path(stored.root).is_dir())
        if is_news and _sees(project, stored.lane):
            found.append(job_of(stored, project))
    stopped = [each for each in found if each.state == "needs_you" or each.cause_code == "cap"]
    stalls = [
        Stall(lane=job.lane, question=each.id, text=each.question)
        for job in found
        for each in job.unclosed
    ]
    for job in stopped:
        if job.cause_code == "idle":
            stalls += [Stall(lane=job.lane, ledger=name, text=job.next) for name in job.ledgers]
    gates = [Gate.of(each, project) for each in sessions if project.root in (each.root, each.main)]
    return Picture(
        project=project.root,
        jobs=found,
        questions=list(map(_open_question, waiting)),
        proposals=[
            Proposal(
                session=gate.session.id,
                requests=gate.record.requests,
                proposal=gate.record.proposal,
            )
            for gate in gates
            if gate.has_own_request and gate.is_waiting
        ],
        stoppages=list({(job.lane, job.cause): _stoppage(job) for job in stopped}.values()),
        stalls=list(dict.fromkeys(stalls)),
        problems=problems,
    )


def _block(project: Project) -> tuple[QuestionBlock | None, list[str]]:
    try:
        block = QuestionBlock(RegistryFile(project).load(), project)
    except HoldoverError as error:
        return None, [str(error)]
    return block, block.warnings()


def _open_question(entry: Entry) -> OpenQuestion:
    return OpenQuestion(id=entry.id, question=entry["question"], overdue=entry.is_overdue)


def _sees(project: Project, lane: str) -> bool:
    """As with questions, the main lane sees all, and any other only itself."""
    return project.lane in ("", lane)


def _time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds).astimezone().isoformat(timespec="seconds")


# The gate


def _session(gate: Gate) -> SessionGate:
    changes = []
    for row in gate.session.history():
        if row["kind"] in ("up", "down", "cleared"):
            code, words = row.get("code", ""), row["cause"]
            cause = ": ".join(filter(None, [cause_in_words(code, "en"), words]))
            changes.append(
                Change(time=row["time"], kind=row["kind"], cause=cause, code=code, words=words)
            )
    return SessionGate(
        id=gate.session.id,
        flag=gate.flag,
        mode=gate.config.mode,
        cause=cause_in_words(gate.record.cause, "en"),
        cause_code=gate.record.cause,
        requests=gate.waiting_requests,
        changes=changes[-_CHANGES:],
    )


def cause_in_words(code: str, language: str) -> str:
    say = Wording("views", language)
    return say(f"cause_{code}") if say.has(f"cause_{code}") else code


# Jobs and runs


def job_of(job: jobs.Job, project: Project) -> Job:
    language = project.config.language
    own = night.project_of(job)
    if ids := situation.answers_since_done(project, job):
        answered = Reason("answered", ", ".join(ids))
        job = replace(job, status=replace(job.status, state="waiting", cause=answered))
    state, cause = jobs.state_of(job)
    ledgers = list(filter(None, map(tasks.read, job.ledgers)))
    ended = [task_views.task(own, each, language=language) for each in ledgers if each.ending]
    names = [locating.name_of(own, path) for path in job.ledgers or [job.night.ledger] if path]
    question = [each.id for each in entries_of(own) if each.key == job.question]
    return Job(
        name=", ".join(names) or "holdover run",
        lane=job.lane,
        folder=job.root,
        is_night=job.is_night,
        state=state,
        summary=jobs.state_in_words(job, language),
        cause=cause.in_words(language),
        cause_code=cause.key,
        since=_time(job.status.obstacle_since or job.status.since),
        until=_time(cause.until) if state == "waiting" and cause.until else "",
        question="".join(question),
        is_running=any(run.job == job.id and run.is_alive for run in runs.still_open(project)),
        is_left=job.is_night and state != "done" and not job.night.process.is_alive,
        runs=job.runs,
        cost=round(job.cost, 4),
        ledgers=names,
        next=next((each.next for each in ledgers if not each.ending), ""),
        verdicts=[each.verdict for each in ended],
        check=runs.masked(job.night.check),
        check_result=job.night.check_result,
        check_in_words=job.night.check_in_words(language),
        branch="" if job.branch == "HEAD" else job.branch,
        commits=night.commits(job),
        uncommitted=night.has_uncommitted(job),
        review=night.review_command(job),
        unclosed=list(map(_open_question, _unclosed(job, project))),
        reports=job.reports,
        report_run=job.report_run,
        paths=job.ledgers,
    )


def _unclosed(job: jobs.Job, project: Project) -> list[Entry]:
    given = store.seen(job.id, "answer")
    if not given or job.status.state != "done":
        return []
    answered = [each for each in entries_of(project) if each.state == "answered"]
    left = [each for each in answered if answers.is_left_to_runs(project, each)]
    return [each for each in left if situation.name_of_answer(each) in given]


def _stoppage(job: Job) -> Stoppage:
    reason: Literal["cap", "failures"] = "cap" if job.cause_code == "cap" else "failures"
    return Stoppage(lane=job.lane, reason=reason, cause=job.cause, when=job.since)


def _run(run: runs.Run, among: list[runs.Run], language: str) -> Run:
    """A chat by day does not show that what a job starts works again."""
    later = [each for each in among if each.started > run.started and each.lane == run.lane]
    is_over = any(each.ending == "finished" and (each.job or not run.job) for each in later)
    return Run(
        session=run.session,
        lane=run.lane,
        started=_time(run.started),
        ended=_time(run.ended) if run.ended else None,
        by_run=bool(run.job),
        ending=run.ending,
        cause=run.cause.in_words(language),
        files=run.files,
        more_files=run.more_files,
        files_unknown=run.files_unknown,
        reply=run.reply,
        closed=run.closed,
        cost=round(run.cost, 4),
        needs_you=run.ending == "failed" and not is_over,
    )


# Ledgers


def _counted(task: Task) -> CountedTask:
    states = Counter(claim.state for claim in task.claims)
    return CountedTask(
        **task.model_dump(include=set(Summary.model_fields)),
        claims=states.total() - states["failing"],
        verified=states["verified"],
        failing=states["failing"],
        stale=states["stale"],
        unchecked=states["unchecked"],
        unknown=states["unknown"],
        not_run=states["asserted"] + states["written"],
        open=sum(not entry.deferred for entry in task.open),
        for_user=sum(entry.waits_for_user_unasked for entry in task.open),
    )


def _moved_tasks(
    project: Project, since: datetime, recent: list[runs.Run], problems: list[str]
) -> list[MovedTask]:
    """Those that are unfinished or have moved, with the lanes' that differ from the main tree's."""
    ledgers, errors = locating.find_ledgers(project)
    problems += [*map(str, errors), *(each.conflict_note for each in ledgers if each.conflict)]
    found = []
    trees: dict[str, Tree] = {}
    for lane, ledger in [(project, each) for each in ledgers] + locating.in_lanes(project):
        original = None if lane is project else _original(project, lane, ledger)
        is_old = ledger.ending and Path(ledger.path).stat().st_mtime < since.timestamp()
        if not is_old and not (original and original.lines == ledger.lines):
            tree = trees.setdefault(lane.root, Tree(lane.root))
            task = task_views.task(lane, ledger, language=project.config.language, tree=tree)
            found.append(_moved(task, ledger, original, since, recent))
    return [each for each in found if each.has_moved or each.verdict.kind == "unfinished"]


def _original(project: Project, lane: Project, ledger: Ledger) -> Ledger | None:
    """As it is in the last commit that the lane shares with the main tree, or else in that tree."""
    name = Path(ledger.path).relative_to(lane.root).as_posix()
    commit = git.text(lane.root, "merge-base", "HEAD", "main-worktree/HEAD")
    if data := commit and git.output(lane.root, "cat-file", "blob", f"{commit}:./{name}"):
        with suppress(HoldoverError):
            return Ledger(Document.from_bytes(data, ledger.path))
    return tasks.read(str(Path(project.root, name)))


def _moved(
    task: Task, ledger: Ledger, original: Ledger | None, since: datetime, recent: list[runs.Run]
) -> MovedTask:
    shared = _last_runs(original) if original else {}
    checked = {
        text
        for text, when in _last_runs(ledger).items()
        if when >= since and (text not in shared or shared[text] < when)
    }
    inherited = {(each.text, each.record.when) for each in original.open} if original else set()
    blocking = [
        each
        for each in ledger.open
        if each.blocks_done and (each.text, each.record.when) not in inherited
    ]
    failing = list(dict.fromkeys(each.failed_claim for each in blocking if each.failed_claim))
    news = [claim for claim in task.claims if claim.claim in checked and claim.claim not in failing]
    is_written = Path(ledger.path).stat().st_mtime >= since.timestamp()
    edited = [name for run in recent if ledger.path in run.ledgers for name in run.files]
    return MovedTask(
        **task.model_dump(include=set(Summary.model_fields)),
        # A checkout gives each file a new time.
        changed=is_written and not (original and original.next == ledger.next),
        claims=[each.claim for each in news if each.state == "verified"],
        other_claims=[
            OtherClaim(claim=each.claim, state=each.state)
            for each in news
            if each.state != "verified"
        ],
        failing=failing,
        for_user=[each.text for each in blocking if each.waits_for_user_unasked],
        files=[
            name
            for name in dict.fromkeys(edited)
            if not Path(ledger.path).as_posix().endswith(f"/{name}")
        ],
        verdict=task.verdict,
        news=news,
    )


def _last_runs(ledger: Ledger) -> dict[str, datetime]:
    """When each claim was last checked, whether it passed or failed."""
    found = [(ledger.last_run(claim).record.when, text) for text, claim in ledger.newest.items()]
    found += [(entry.record.when, entry.failed_claim) for entry in ledger.open]
    return {text: when for when, text in sorted((when, text) for when, text in found if when)}
