"""The digest on one screen: what needs the user, then the runs, then the ledgers that moved."""

import shlex
from collections.abc import Callable

from holdover.core.messages import Wording
from holdover.ledger import finishing, wording
from holdover.ledger.parsing import OUR_ENDING
from holdover.ledger.standing import ClaimState
from holdover.overview import period, run_lines
from holdover.overview.layout import Line, fit
from holdover.overview.morning import Digest, ProjectDigest
from holdover.overview.progress import News, Task
from holdover.questions.entry import Entry
from holdover.runs.history import Run

_ROWS = 6
_CLAIMS = 3
_WIDTH = 100


def lines(digest: Digest, say: Wording, command: str) -> list[Line]:
    """`command` is what the reader typed to see this digest."""
    sections = [_needs(digest, say)]
    for project in digest.projects:
        sections += _runs(project, say)
    sections += _ledgers(digest, say)
    sections.append(_ways_on(digest, say, command))
    if not any(sections):
        sections = [[Line(say("nothing_known" if digest.problems else "nothing_new"))]]
    found = [Line(say("since", time=f"{digest.since:%Y-%m-%d %H:%M}"))]
    for section in filter(None, sections):
        found += [Line(), *section]
    return found


def acknowledged(digest: Digest, say: Wording) -> list[Line]:
    """All of them, since one may have come since the user read the digest."""
    found = [
        Line(_prefixed(project, say("acknowledged", text=_settled(entry))))
        for project in digest.projects
        for entry in project.unacknowledged
    ]
    return found or [Line(say("nothing_to_acknowledge"))]


def as_typed(command: str, since: str, *, all_projects: bool) -> str:
    """The command with the options that choose what the digest covers."""
    if since != period.DEFAULT:
        command += f" --since {shlex.quote(since)}"
    if all_projects:
        command += " --all-projects"
    return command


# What needs the user


def _needs(digest: Digest, say: Wording) -> list[Line]:
    kinds: list[Callable[[ProjectDigest, Wording], list[str]]] = [
        _stopped_runs,
        _questions,
        _proposals,
        _failing_claims,
        _left_to_user,
        _on_agents_word,
    ]
    found = []
    for kind in kinds:
        texts = [_prefixed(each, text) for each in digest.projects for text in kind(each, say)]
        found += _indented(texts, _ROWS, say)
    if not found:
        return []
    return [Line(say("needs_you"), "yellow", bold=True), *found]


def _stopped_runs(project: ProjectDigest, say: Wording) -> list[str]:
    found = [run_lines.stoppage(each, say) for each in project.stoppages]
    for failures in _by_lane(project.failures).values():
        found.append(run_lines.failure(failures, say))
    return found + [run_lines.stall(each, say) for each in project.stalls]


def _questions(project: ProjectDigest, say: Wording) -> list[str]:
    found = []
    for entry in project.questions:
        text = f"{entry.id} · {fit(entry['question'], 80)}"
        found.append(say("overdue", text=text) if entry.is_overdue else text)
    return found


def _proposals(project: ProjectDigest, say: Wording) -> list[str]:
    return [run_lines.unapproved(each, say) for each in project.proposals]


def _failing_claims(project: ProjectDigest, say: Wording) -> list[str]:
    return [
        say("failing_in", ledger=_title(task), text=fit(claim, 70))
        for task, _ in project.tasks
        for claim in task.failing
    ]


def _left_to_user(project: ProjectDigest, say: Wording) -> list[str]:
    return [
        say("yours_in", ledger=_title(task), text=fit(text, 70))
        for task, _ in project.tasks
        for text in task.for_user
    ]


def _on_agents_word(project: ProjectDigest, say: Wording) -> list[str]:
    return [say("on_agents_word", text=_settled(entry)) for entry in project.unacknowledged]


def _settled(entry: Entry) -> str:
    text = f"{entry.id} {fit(entry['question'], 45)}"
    return f"{text} → {fit(entry.answer, 30)}" if entry.answer else text


def _ways_on(digest: Digest, say: Wording, command: str) -> list[Line]:
    found = [
        Line(_prefixed(project, run_lines.retry(each, say)))
        for project in digest.projects
        for each in project.retries
    ]
    if any(project.questions for project in digest.projects):
        found.append(Line(say("to_answer")))
    if any(project.stoppages or project.stalls for project in digest.projects):
        found.append(Line(say("to_run_again")))
    if any(project.unacknowledged for project in digest.projects):
        found.append(Line(say("to_acknowledge", command=command)))
    return found


# What was done


def _runs(project: ProjectDigest, say: Wording) -> list[list[Line]]:
    """A section for each lane."""
    sections = []
    for lane, runs in _by_lane(project.runs).items():
        title = say("runs_of_lane", lane=fit(lane, 40)) if lane else say("runs")
        told = run_lines.of_lane(runs, _WIDTH - 2, say)
        indented = [Line(f"  {line.text}", line.colour) for line in told]
        sections.append([Line(_prefixed(project, title), bold=True), *indented])
    return sections


def _by_lane(runs: list[Run]) -> dict[str, list[Run]]:
    lanes = sorted({run.lane for run in runs})
    return {lane: [run for run in runs if run.lane == lane] for lane in lanes}


def _ledgers(digest: Digest, say: Wording) -> list[list[Line]]:
    sections = [
        _ledger(project, task, news, say)
        for project in digest.projects
        for task, news in project.tasks
        if not news.is_empty
    ]
    if len(sections) <= _ROWS:
        return sections
    return [*sections[:_ROWS], [Line(say.count("more_ledgers", len(sections) - _ROWS))]]


def _ledger(project: ProjectDigest, task: Task, news: News, say: Wording) -> list[Line]:
    heading = say("ledger_heading", goal=fit(task.ledger.goal, 70), ledger=_title(task)).strip()
    verified = [_claim(claim, say) for claim in reversed(news.verified)]
    doubtful = [_claim(claim, say) for claim in reversed(news.doubtful)]
    rest = []
    if task.ledger.ending:
        rest.append(_ending(task, say))
    elif task.ledger.next:
        rest.append(say("next", text=task.ledger.next))
    if news.files:
        rest.append(say("touched", files=", ".join(news.files)))
    return [
        Line(_prefixed(project, heading), bold=True),
        *_indented(_fitted(verified), _CLAIMS, say, "green"),
        *_indented(_fitted(doubtful), _CLAIMS, say, "yellow"),
        *_indented(_fitted(rest), _ROWS, say),
    ]


def _claim(claim: ClaimState, say: Wording) -> str:
    """The claim is cut before its caveat is."""
    caveats = wording.Wording(say.language).caveats(claim)
    text = f"{fit(claim.text, 30)} · {'; '.join(caveats)}" if caveats else claim.text
    return say(f"claim_{claim.kind}", text=text)


def _ending(task: Task, say: Wording) -> str:
    """A ledger stores it in English. One that was written by hand stays as it is."""
    if not OUR_ENDING.fullmatch(task.ledger.next):
        return task.ledger.next
    acceptor = finishing.who_accepted_gaps(task.ledger)
    day = task.ledger.next.partition("(")[2][: len("YYYY-MM-DD")]
    key = f"task_gaps_{acceptor}" if acceptor else f"task_{task.ledger.ending}"
    return say(key, date=day, text=finishing.reason_for_ending(task.ledger))


def _title(task: Task) -> str:
    return fit(f"{task.name} [{task.lane}]" if task.lane else task.name, 60)


def _prefixed(project: ProjectDigest, text: str) -> str:
    return f"[{project.name}] {text}" if project.name else text


def _fitted(texts: list[str]) -> list[str]:
    return [fit(text, _WIDTH - 2) for text in texts]


def _indented(texts: list[str], limit: int, say: Wording, colour: str | None = None) -> list[Line]:
    if len(texts) > limit:
        texts = [*texts[:limit], say.count("more", len(texts) - limit)]
    return [Line(f"  {text}", colour) for text in texts]
