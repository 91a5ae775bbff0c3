"""The states of a job. Nothing here reads or writes.

No run starts without a person's order, and no unfinished job rests without a question or a time
at which it goes on.
"""

from dataclasses import dataclass, replace
from typing import Literal

from holdover.core.messages import Wording

State = Literal["working", "waiting", "needs_you", "done"]
# Of the job's ledgers. They are "waiting" if each unfinished one waits for open questions.
Tasks = Literal["none", "active", "waiting", "ended"]

MOST_FAILURES = 3
MOST_IDLE_RUNS = 2
LONG_WAIT = 2 * 3_600  # seconds
_BACK_OFF = (5 * 60, 15 * 60, 3_600, 7_200)  # after API errors in a row; the last one repeats
_AFTER_RESET = 5  # seconds, since two clocks differ
# Claude Code exits with 1 after an API error too, so these are not tried again at once.
_UNEXPLAINED = ("unexplained", "no_hooks")
_UNEXPLAINED_PAUSES = (15 * 60, 7_200)


@dataclass(frozen=True)
class Reason:
    key: str = ""  # of our texts
    detail: str = ""  # which fills its blank
    until: float = 0.0  # when it will have passed, if that is known

    def __bool__(self) -> bool:
        return bool(self.key)

    def in_words(self, language: str) -> str:
        say = Wording("jobs", language)
        return say(self.key, detail=self.detail) if say.has(self.key) else self.detail


@dataclass(frozen=True)
class Status:
    state: State = "done"  # as is a job that nobody has ordered yet
    cause: Reason = Reason()
    since: float = 0.0
    has_order: bool = False  # one that no run has got through yet
    # In a row
    failures: int = 0
    api_errors: int = 0
    idle_runs: int = 0
    # What keeps it from work that it has
    obstacle: Reason = Reason()
    obstacle_since: float = 0.0


@dataclass(frozen=True)
class Result:
    """What came of a run."""

    ending: str  # finished, failed, cut_off or held
    cause: Reason = Reason()
    has_progress: bool = False
    refused: str = ""
    files_unknown: bool = False
    ended_task: Literal["", "done", "abandoned"] = ""


@dataclass(frozen=True)
class Situation:
    tasks: Tasks = "none"
    has_questions: bool = False  # that its runs have filed, or that its tasks wait for
    order: Reason = Reason()  # what a person has done since its last run began
    obstacle: Reason = Reason()


def after_run(status: Status, run: Result, seen: Situation, now: float) -> Status:
    if run.has_progress:
        status = replace(status, failures=0, api_errors=0, idle_runs=0, since=now)
    if run.ending == "finished" or run.ended_task:
        status = replace(status, failures=0, api_errors=0, has_order=False)
    if run.ended_task == "abandoned":
        return _become(status, "needs_you", Reason("abandoned"), now)
    if seen.tasks == "ended" and not status.has_order:
        return _become(status, "done", Reason("tasks_ended"), now)
    if run.ending != "finished" and (failed := _after_failure(status, run, now)):
        return failed
    if seen.tasks == "waiting" or (seen.has_questions and not run.has_progress):
        return _become(replace(status, idle_runs=0), "waiting", Reason("questions"), now)
    if run.has_progress:
        return _become(status, "working", Reason("progress"), now)
    if run.refused:
        return _become(status, "needs_you", Reason("refused", run.refused), now)
    if seen.tasks == "none" and not run.files_unknown:
        return _become(status, "done", Reason("no_change"), now)
    return _after_idling(status, run, now)


def _after_failure(status: Status, run: Result, now: float) -> Status | None:
    """None if it does not count, since the run made progress."""
    cause = run.cause
    if cause.key in ("not_logged_in", "gate"):
        return _become(status, "needs_you", cause, now)
    if cause.key == "usage_limit" and cause.until > now:
        return _wait(status, cause, cause.until + _AFTER_RESET)
    if cause.key in ("usage_limit", "api_error"):
        pause = _BACK_OFF[min(status.api_errors, len(_BACK_OFF) - 1)]
        return _wait(replace(status, api_errors=status.api_errors + 1), cause, now + pause)
    if run.has_progress:
        return None
    status = replace(status, failures=status.failures + 1)
    if status.failures >= MOST_FAILURES:
        return _become(status, "needs_you", cause, now)
    if cause.key in _UNEXPLAINED:
        return _wait(status, cause, now + _UNEXPLAINED_PAUSES[status.failures - 1])
    return _become(status, "working", Reason("retry"), now)


def _after_idling(status: Status, run: Result, now: float) -> Status:
    status = replace(status, idle_runs=status.idle_runs + 1)
    if status.idle_runs >= MOST_IDLE_RUNS:
        return _become(status, "needs_you", Reason("blind" if run.files_unknown else "idle"), now)
    return _become(status, "working", Reason("unfinished"), now)


def between_runs(status: Status, seen: Situation, now: float) -> Status:
    """A person may have ended its tasks, or settled its questions elsewhere."""
    waits_for_nothing = status.cause.key == "questions" and not seen.has_questions
    is_over = seen.tasks == "ended" or (seen.tasks == "none" and waits_for_nothing)
    is_settled = status.state == "done" or status.cause.key == "abandoned"
    if is_over and not (is_settled or status.has_order):
        status = _become(status, "done", Reason("tasks_ended"), now)
    elif waits_for_nothing:
        status = _become(status, "working", Reason("settled"), now)
    obstacle = seen.obstacle if work(status, seen) else Reason()
    since = status.obstacle_since if obstacle.key == status.obstacle.key else now
    return replace(status, obstacle=obstacle, obstacle_since=since if obstacle else 0.0)


def work(status: Status, seen: Situation) -> Reason:
    """Why there is a run to make, be it now or later."""
    if seen.order:
        return seen.order
    if status.state == "working":
        return status.cause
    return Reason("retry") if status.cause.until else Reason()


def is_due(status: Status, seen: Situation, now: float) -> bool:
    has_waited = now >= status.cause.until or seen.order.key == "forced"
    return bool(work(status, seen)) and has_waited and not status.obstacle


def question(status: Status, now: float) -> Reason:
    """Why the job must have a question open, if it must."""
    if status.state == "needs_you":
        return status.cause
    will_not_pass = status.obstacle and not status.obstacle.until
    if will_not_pass and now >= asks_at(status):
        return status.obstacle
    return Reason()


def asks_at(status: Status) -> float:
    """A person who is on another branch, or reading a plan, may soon be back."""
    return status.obstacle_since + (0 if status.obstacle.key == "budget" else LONG_WAIT)


def starting(status: Status, seen: Situation, now: float) -> Status:
    if seen.order:
        return ordered(seen.order, now)
    return replace(status, state="working", cause=work(status, seen))


def ordered(order: Reason, now: float) -> Status:
    return Status("working", order, now, has_order=True)


def ended_by_user(now: float) -> Status:
    return Status("done", Reason("ended_by_user"), now)


def _become(status: Status, state: State, cause: Reason, now: float) -> Status:
    return replace(status, state=state, cause=cause, since=now)


def _wait(status: Status, cause: Reason, until: float) -> Status:
    """`since` stays, so that waits with no progress between them count as one."""
    return replace(status, state="waiting", cause=replace(cause, until=until))
