"""How the sessions of a project ended, and where `holdover run` has stopped. This only reads."""

import time
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, get_args

from holdover.core import files
from holdover.core.messages import Wording
from holdover.core.project import Project
from holdover.runs import ending, lane, records

Ending = Literal["running", "finished", "failed", "cut_off", "held"]
_TEXTS = "runs"


@dataclass(frozen=True)
class Run:
    """One session, from its start or resume to its end. Secrets are masked in its texts."""

    session: str  # empty if the command of `holdover run` started no session
    lane: str
    started: datetime
    ended: datetime | None  # None while it runs
    by_run: bool  # whether `holdover run` started it
    ending: Ending
    cause: str = ""  # why it did not finish, in the project's language
    files: tuple[str, ...] = ()  # that changed while it ran, from the top of its work tree
    more_files: int = 0  # how many more there are than the record keeps
    files_unknown: bool = False  # git failed, or there were too many to look at
    reply: str = ""  # the start of its last one
    closed: tuple[str, ...] = ()  # the ids of the questions that it closed


@dataclass(frozen=True)
class Stoppage:
    """A lane that has work left, for which `holdover run` starts nothing."""

    id: str  # new each time that a lane stops
    lane: str
    reason: Literal["cap", "failures"]
    cause: str  # in the project's language
    when: datetime


@dataclass(frozen=True)
class Retry:
    lane: str
    when: datetime


def recent(project: Project, since: datetime) -> list[Run]:
    """The sessions of all lanes that had not ended by then, the oldest first."""
    unclosed = records.still_open(project)
    by_name = {each.name: each for each in records.ended(project)}
    with_session = {each.tick for each in [*unclosed, *by_name.values()] if each.session}
    for each in unclosed:
        is_shown = each.name not in by_name and (each.session or each.tick not in with_session)
        if is_shown and (seen := ending.as_it_stands(each)):
            by_name[each.name] = seen
    by_time = [each for _, each in sorted(by_name.items())]
    in_period = [each for each in by_time if not 0 < each.ended < since.timestamp()]
    return [as_run(each, project.config.language) for each in in_period]


def stoppages(project: Project) -> list[Stoppage]:
    stopped = [line for line in lane.in_use(project) if line.stopped_by]
    found = [as_stoppage(line, project.config.language) for line in stopped]
    return list({each.id: each for each in found}.values())


def retries(project: Project) -> list[Retry]:
    paused = [line for line in lane.in_use(project) if line.not_before > time.time()]
    return [Retry(line.lane, _moment(line.not_before)) for line in paused]


def latest_of_each_lane(project: Project) -> list[Run]:
    """Of those that `holdover run` started. It does not look for the files of a running one."""
    running = [each for each in records.still_open(project) if each.tick and each.is_alive]
    by_lane = {each.lane: each for each in [*records.ended(project), *running] if each.tick}
    return [as_run(each, project.config.language) for each in by_lane.values()]


def as_run(kept: records.Record, language: str) -> Run:
    endings: tuple[Ending, ...] = get_args(Ending)
    return Run(
        session=kept.session,
        lane=kept.lane,
        started=_moment(kept.started),
        ended=_moment(kept.ended) if kept.ended else None,
        by_run=bool(kept.tick),
        ending=next((each for each in endings if each == kept.ending), "cut_off"),
        cause=cause_in_words(kept.cause, kept.detail, language),
        files=tuple(map(str, kept.files)),
        more_files=kept.more_files,
        files_unknown=kept.files_unknown,
        reply=kept.reply,
        closed=tuple(map(str, kept.closed)),
    )


def as_stoppage(stopped: lane.CronLine, language: str) -> Stoppage:
    """The command lines of a lane share its cap, so they stop at it as one, once a day."""
    when = _moment(stopped.stopped_at)
    occasion = when.date() if stopped.stopped_by == "cap" else when
    return Stoppage(
        id=files.checksum(repr([stopped.root, stopped.lane, stopped.cause, str(occasion)])),
        lane=stopped.lane,
        reason="cap" if stopped.stopped_by == "cap" else "failures",
        cause=cause_in_words(stopped.cause, stopped.detail, language),
        when=when,
    )


def cause_in_words(cause: str, detail: str, language: str) -> str:
    if not Wording(_TEXTS, language).has(cause):
        return detail
    return Wording(_TEXTS, language)(cause, detail=detail)


def _moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds).astimezone()
