"""When a command line runs, and what it learns from a run. Nothing here writes."""

from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from holdover.core import files
from holdover.cron.inputs import Inputs
from holdover.runs.lane import CronLine
from holdover.runs.records import Record

# By the cause of a failure: the minutes before each further try. After the last, the line gives up.
_API_PAUSES = (15, 120)
_PAUSES = {
    "api_error": _API_PAUSES,
    "usage_limit": (30, *[60] * 11),
    # Either may be an API error that we could not see.
    "unexplained": _API_PAUSES,
    "no_hooks": _API_PAUSES,
}
_USUAL_PAUSES = (0, 0)


@dataclass(frozen=True)
class Reason:
    key: str  # of our texts
    blanks: dict[str, str] = field(default_factory=dict)
    is_news: bool = False  # it comes from outside, so a line that has given up tries again


@dataclass(frozen=True)
class Decision:
    work: Reason | None = None
    obstacle: Reason | None = None

    @property
    def is_due(self) -> bool:
        return bool(self.work) and not self.obstacle


FORCED = Decision(Reason("forced", is_news=True))
BUSY = Decision(obstacle=Reason("busy"))
LEDGER_CHANGED = Reason("ledger_changed", is_news=True)
_GOES_ON = Reason("goes_on")


def work_for(line: CronLine, inputs: Inputs) -> Reason | None:
    return _news(line, inputs) or _left_over(line, inputs)


def _news(line: CronLine, inputs: Inputs) -> Reason | None:
    if not line.has_run:
        return Reason("first_time", is_news=True)
    if answered := [each.id for name, each in inputs.answers.items() if name not in line.answers]:
        return Reason("answered", {"ids": ", ".join(answered)}, is_news=True)
    for path, checksum in inputs.watched.items():
        if line.watched.get(path) != checksum:
            return Reason("path_changed", {"path": path}, is_news=True)
    if inputs.task_states(inputs.changed_ledgers(line.ledgers)) - {"ended"}:
        return LEDGER_CHANGED
    return None


def _left_over(line: CronLine, inputs: Inputs) -> Reason | None:
    """Nothing is, if the user has ended the task meanwhile."""
    if not (line.failures or line.goes_on) or _has_come_to_rest(line, inputs):
        return None
    return Reason("retry") if line.failures else _GOES_ON


def _has_come_to_rest(line: CronLine, inputs: Inputs) -> bool:
    """Whether a change to the ledgers has left no task that can go on.

    A lane also has the ledgers of other lanes' tasks, so there only those that changed count.
    """
    changed = inputs.changed_ledgers(line.ledgers)
    if not changed:
        return False
    return "active" not in inputs.task_states(changed if line.lane else inputs.ledgers)


def obstacle(
    line: CronLine, work: Reason, runs_today: int, max_runs: int, now: datetime
) -> Reason | None:
    if line.stopped_by == "failures" and not work.is_news:
        return Reason("gave_up")
    if now.timestamp() < line.not_before:
        return Reason("pausing", {"time": f"{datetime.fromtimestamp(line.not_before):%H:%M}"})
    if runs_today >= max_runs:
        return Reason("at_cap", {"cap": str(max_runs)})
    return None


def waiting(line: CronLine, decision: Decision, now: datetime) -> CronLine:
    """After a tick that starts nothing."""
    line = replace(line, is_superseded=False)
    if not decision.work:
        return replace(line, goes_on=False, failures=[], not_before=0.0, stopped_by="")
    if not decision.obstacle or decision.obstacle.key != "at_cap":
        return line
    cause = "cap_before_answer" if decision.work.key == "answered" else "cap"
    if (line.stopped_by, line.cause) == ("cap", cause):
        return line
    capped = replace(line, cause=cause, detail=decision.obstacle.blanks["cap"])
    return _stopped(capped, "cap", now)


def starting(line: CronLine, inputs: Inputs, work: Reason) -> CronLine:
    """What comes in from here on is news for the next run, since this one may miss it."""
    return replace(
        line,
        has_run=True,
        is_superseded=False,
        answers={name: entry.key for name, entry in inputs.answers.items()},
        ledgers=inputs.ledgers,
        watched=line.watched | inputs.watched,
        is_follow_up=work == _GOES_ON,
        failures=[] if work.is_news else line.failures,
        not_before=0.0,
        stopped_by="",
    )


def after(line: CronLine, run: Record, inputs: Inputs, now: datetime, *, asks: bool) -> CronLine:
    """`asks` is whether a question that the lane's runs have filed is open."""
    changed = inputs.changed_ledgers(line.ledgers)
    may_have_edited = run.files_unknown and not line.is_follow_up
    has_progressed = bool(run.files or changed or may_have_edited)
    tasks = [path for path in inputs.ledgers if path in changed or path in line.tasks]
    own = tasks if line.lane else list(inputs.ledgers)
    is_blocked = asks and "active" not in inputs.task_states(changed)
    may_be_idling = line.is_follow_up and run.ending == "finished"
    rests = (
        run.ending == "held"
        or _has_come_to_rest(line, inputs)
        or (may_be_idling and (is_blocked or inputs.leave_nothing_to_do(own)))
    )
    learned = replace(
        line,
        ledgers=inputs.ledgers,
        tasks=tasks,
        goes_on=has_progressed and not rests,
        unfinished={} if asks or run.ending == "held" else _unfinished(own, inputs),
        cause=run.cause,
        detail=run.detail,
    )
    if run.ending == "failed" or (run.ending == "cut_off" and not has_progressed):
        return _after_failure(learned, now)
    return replace(learned, failures=[])


def _unfinished(ledgers: list[str], inputs: Inputs) -> dict[str, str]:
    return {path: files.stamp(path) for path in ledgers if inputs.task_state(path) == "active"}


def _after_failure(line: CronLine, now: datetime) -> CronLine:
    pauses = _PAUSES.get(line.cause, _USUAL_PAUSES)
    alike = [cause for cause in line.failures if _PAUSES.get(cause, _USUAL_PAUSES) == pauses]
    line = replace(line, failures=[*line.failures, line.cause])
    if len(alike) >= len(pauses):
        return _stopped(line, "failures", now)
    return replace(line, not_before=(now + timedelta(minutes=pauses[len(alike)])).timestamp())


def _stopped(line: CronLine, by: str, now: datetime) -> CronLine:
    return replace(line, stopped_by=by, stopped_at=now.timestamp())
