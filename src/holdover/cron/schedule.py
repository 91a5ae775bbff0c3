"""When a lane runs, and what it learns from a run. Nothing here writes."""

from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from holdover.cron.inputs import Inputs
from holdover.runs.lane import Lane
from holdover.runs.records import Record

# By the cause of a failure: the minutes before each further try. After the last, the lane gives up.
_PAUSES = {"api_error": (15, 120), "usage_limit": (30, *[60] * 11)}
_USUAL_PAUSES = (0, 0)
_KEPT_COMMANDS = 20


@dataclass(frozen=True)
class Reason:
    key: str  # of our texts
    blanks: dict[str, str] = field(default_factory=dict)
    is_news: bool = False  # it comes from outside, so a lane that has given up tries again


@dataclass(frozen=True)
class Decision:
    work: Reason | None = None
    obstacle: Reason | None = None


FORCED = Decision(Reason("forced", is_news=True))
BUSY = Decision(obstacle=Reason("busy"))


def decide(lane: Lane, inputs: Inputs, max_runs: int, now: datetime) -> Decision:
    work = _news(lane, inputs) or _left_over(lane, inputs)
    if not work:
        return Decision()
    if lane.stopped_by == "failures" and not work.is_news:
        return Decision(work, Reason("gave_up"))
    if now.timestamp() < lane.not_before:
        until = f"{datetime.fromtimestamp(lane.not_before):%H:%M}"
        return Decision(work, Reason("pausing", {"time": until}))
    if _runs_today(lane, now) >= max_runs:
        return Decision(work, Reason("at_cap", {"cap": str(max_runs)}))
    return Decision(work)


def _news(lane: Lane, inputs: Inputs) -> Reason | None:
    if inputs.command not in lane.commands:
        return Reason("first_time", is_news=True)
    if answered := [each for name, each in inputs.answers.items() if name not in lane.answers]:
        return Reason("answered", {"ids": ", ".join(answered)}, is_news=True)
    if inputs.task_states(inputs.changed_ledgers(lane.ledgers)) - {"ended"}:
        return Reason("ledger_changed", is_news=True)
    for path, checksum in inputs.watched.items():
        if lane.watched.get(path) != checksum:
            return Reason("path_changed", {"path": path}, is_news=True)
    return None


def _left_over(lane: Lane, inputs: Inputs) -> Reason | None:
    """Nothing is, if the user has ended the task meanwhile."""
    if not (lane.failures or lane.goes_on) or _is_at_rest(lane, inputs):
        return None
    return Reason("retry" if lane.failures else "goes_on")


def _is_at_rest(lane: Lane, inputs: Inputs) -> bool:
    """Whether the ledgers show that no task can go on. One that ended long ago shows nothing.

    A lane also has the ledgers of other lanes' tasks, so there only those that changed count.
    """
    changed = inputs.changed_ledgers(lane.ledgers)
    if not changed:
        return False
    return "active" not in inputs.task_states(changed if lane.name else inputs.ledgers)


def _runs_today(lane: Lane, now: datetime) -> int:
    return lane.runs_that_day if lane.day == now.date().isoformat() else 0


def waiting(lane: Lane, decision: Decision, max_runs: int, now: datetime) -> Lane:
    """After a tick that starts nothing."""
    if not decision.work:
        return replace(lane, goes_on=False, failures=[], not_before=0.0, stopped_by="")
    if decision.obstacle and decision.obstacle.key == "at_cap" and not lane.stopped_by:
        return _stopped(lane, "cap", "cap", str(max_runs), now)
    return lane


def starting(lane: Lane, inputs: Inputs, work: Reason, now: datetime) -> Lane:
    """What comes in from here on is news for the next run, since this one may miss it."""
    others = [command for command in lane.commands if command != inputs.command]
    return replace(
        lane,
        commands=[*others, inputs.command][-_KEPT_COMMANDS:],
        answers=list(inputs.answers),
        ledgers=inputs.ledgers,
        watched=lane.watched | inputs.watched,
        day=now.date().isoformat(),
        runs_that_day=_runs_today(lane, now) + 1,
        failures=[] if work.is_news else lane.failures,
        not_before=0.0,
        stopped_by="",
    )


def after(lane: Lane, run: Record, inputs: Inputs, now: datetime) -> Lane:
    """A run that was cut off has failed only if it got nowhere."""
    has_progressed = bool(run.files or inputs.changed_ledgers(lane.ledgers))
    learned = replace(
        lane,
        ledgers=inputs.ledgers,
        goes_on=has_progressed and run.ending != "held" and not _is_at_rest(lane, inputs),
    )
    if run.ending == "failed" or (run.ending == "cut_off" and not has_progressed):
        return _after_failure(learned, run, now)
    return replace(learned, failures=[])


def _after_failure(lane: Lane, run: Record, now: datetime) -> Lane:
    pauses = _PAUSES.get(run.cause, _USUAL_PAUSES)
    alike = [cause for cause in lane.failures if _PAUSES.get(cause, _USUAL_PAUSES) == pauses]
    lane = replace(lane, failures=[*lane.failures, run.cause])
    if run.cause == "usage_limit" and not run.files:  # it was turned away, and cost nothing
        lane = replace(lane, runs_that_day=lane.runs_that_day - 1)
    if len(alike) >= len(pauses):
        return _stopped(lane, "failures", run.cause, run.detail, now)
    return replace(lane, not_before=(now + timedelta(minutes=pauses[len(alike)])).timestamp())


def _stopped(lane: Lane, by: str, cause: str, detail: str, now: datetime) -> Lane:
    return replace(lane, stopped_by=by, stopped_at=now.timestamp(), cause=cause, detail=detail)
