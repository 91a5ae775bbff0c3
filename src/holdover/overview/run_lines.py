"""Runs in words, short enough that a night of them fits a screen."""

from datetime import date, datetime

from rich.cells import cell_len

from holdover.core.messages import Wording
from holdover.overview.layout import Line, fit
from holdover.overview.picture import Proposal
from holdover.overview.stalls import Stall
from holdover.runs.history import Retry, Run, Stoppage

_TOLD_AT_LENGTH = 4  # with more runs than this, all but the last get a single line
_LISTED = 12
_WHOLE_CAUSE = 300  # where it needs the user
_SHORT_CAUSE = 36
_FILES_AT_LENGTH = 60
_FILES_IN_BRIEF = 32
_COLOURS = {"failed": "red", "cut_off": "yellow", "held": "yellow"}


def of_lane(runs: list[Run], width: int, say: Wording) -> list[Line]:
    """The oldest first."""
    lines = []
    if len(runs) > _LISTED:
        lines.append(Line(say.count("earlier_runs", len(runs) - _LISTED)))
    for run in runs[-_LISTED:]:
        if len(runs) <= _TOLD_AT_LENGTH or run is runs[-1]:
            lines += _at_length(run, width, say)
        else:
            lines.append(_in_brief(run, width, say))
    return lines


def failure(failures: list[Run], say: Wording) -> str:
    """One line for the failures of a lane, with the cause of the last."""
    last = failures[-1]
    lane = _lane(last.lane, say)
    text = say.count("runs_failed", len(failures), lane=lane, time=_time(last.started))
    return _with_cause(text, last.cause, _WHOLE_CAUSE, say)


def stoppage(stopped: Stoppage, say: Wording) -> str:
    text = say("stopped", lane=_lane(stopped.lane, say), time=_time(stopped.when))
    return _with_cause(text, stopped.cause, _WHOLE_CAUSE, say)


def stall(stalled: Stall, say: Wording) -> str:
    lane = _lane(stalled.lane, say)
    if stalled.question:
        text = say("left_answer", lane=lane, id=stalled.question)
    else:
        text = say("left_ledger", lane=lane, ledger=fit(stalled.ledger, 40))
    return _with_cause(text, stalled.text, 80, say)


def retry(planned: Retry, say: Wording) -> str:
    return say("tries_again", lane=_lane(planned.lane, say), time=_time(planned.when))


def running(run: Run, say: Wording) -> str:
    return say("is_running", lane=_lane(run.lane, say), time=_time(run.started))


def unapproved(proposal: Proposal, say: Wording) -> str:
    requests = fit(" / ".join(proposal.requests), 60)
    return say("unapproved", requests=requests, session=proposal.session)


def _at_length(run: Run, width: int, say: Wording) -> list[Line]:
    facts = [_ending(run, _room_for_cause(run, width, say), say), *_closed(run, say)]
    room = min(width - cell_len(" · ".join(facts)) - 3, _FILES_AT_LENGTH)
    files = _files(run, max(room, _FILES_IN_BRIEF), say)
    lines = [Line(" · ".join([*facts, *files]), _COLOURS.get(run.ending))]
    if run.reply:
        lines.append(Line("  " + _reply(run, width - 2, say)))
    return lines


def _in_brief(run: Run, width: int, say: Wording) -> Line:
    """The reply gets the room that is left."""
    facts = [_ending(run, _room_for_cause(run, width, say), say), *_closed(run, say)]
    text = " · ".join([*facts, *_files(run, _FILES_IN_BRIEF, say)])
    room = width - cell_len(text) - 3
    if run.reply and room > 10:
        text += " · " + _reply(run, room, say)
    return Line(text, _COLOURS.get(run.ending))


def _room_for_cause(run: Run, width: int, say: Wording) -> int:
    """It comes before the reply, so it gets all that the other facts leave."""
    others = [_ending(run, 1, say), *_closed(run, say), *_files(run, _FILES_IN_BRIEF, say)]
    return max(width - cell_len(" · ".join(others)), _SHORT_CAUSE)


def _ending(run: Run, width: int, say: Wording) -> str:
    text = f"{_time(run.started)} {say(f'ending_{run.ending}')}"
    return _with_cause(text, run.cause, width, say)


def _closed(run: Run, say: Wording) -> list[str]:
    if not run.closed:
        return []
    return [say.count("closed", len(run.closed), ids=fit(", ".join(run.closed), 30))]


def _files(run: Run, width: int, say: Wording) -> list[str]:
    """As many names as fit, or else only their number."""
    if run.files_unknown:
        return [say("files_unknown")]
    total = len(run.files) + run.more_files
    if not total:
        return []
    for shown in range(len(run.files), 0, -1):
        text = ", ".join(run.files[:shown])
        if shown < total:
            text = say.count("more_files", total - shown, files=text)
        if cell_len(text) <= width:
            return [fit(text, width)]
    return [say.count("files", total)]


def _reply(run: Run, width: int, say: Wording) -> str:
    return say("quoted", text=fit(run.reply, width - cell_len(say("quoted", text=""))))


def _with_cause(text: str, cause: str, width: int, say: Wording) -> str:
    return say("labelled", label=text, text=fit(cause, width)) if cause else text


def _lane(lane: str, say: Wording) -> str:
    return say("in_lane", lane=fit(lane, 40)) if lane else ""


def _time(moment: datetime) -> str:
    return f"{moment:%H:%M}" if moment.date() == date.today() else f"{moment:%m-%d %H:%M}"
