"""Closes the record of a run, from how its sessions ended and how its command did."""

import os
import signal
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from holdover.core.project import Project
from holdover.cron import session_facts
from holdover.cron.child import Exit
from holdover.runs import changes, ending, recording, records, state
from holdover.runs.records import Record


def close(project: Project, opened: Record, ended: Exit | None) -> Record:
    """What came of the run as a whole. There is no exit if `holdover run` itself was killed."""
    for each in records.still_open(project):
        if each.session and each.tick == opened.tick and not each.is_alive:
            recording.close(project, each, session_facts.gather, ends_now=True)
    sessions = [each for each in records.ended(project) if each.tick == opened.tick]
    files = _without_our_log(changes.since(opened.baseline, opened.root), opened.root)
    if sessions:
        last = max(sessions, key=lambda each: each.ended)
        last = replace(last, files=_without_our_log(last.files, last.root) or [])
    else:
        last = ending.of_a_bare_command(opened, files, has_exited=ended is not None)
    if ended:
        last = _with_exit(last, ended)
    records.keep_ended(project, last)
    records.discard(project, opened)
    return replace(last, files=files or [])


def _with_exit(last: Record, ended: Exit) -> Record:
    """A session knows better than an exit code why it did not finish."""
    if ended.not_started:
        detail = state.fit_to_keep(ended.not_started)
        return replace(last, ending="failed", cause="not_started", detail=detail)
    is_clean = ended.code == 0 and last.ending != "cut_off"  # `claude -p` exits 0 on SIGINT
    if is_clean or last.cause in ("api_error", "usage_limit", "max_turns"):
        return last
    if ended.stopped_by:
        return replace(last, ending="cut_off", cause="signal", detail=_name_of(ended.stopped_by))
    if last.ending == "cut_off":
        return last
    return replace(last, ending="failed", cause="exit_code", detail=str(ended.code))


def _name_of(number: int) -> str:
    return next((each.name for each in signal.Signals if each == number), str(number))


def _without_our_log(files: list[str] | None, root: str) -> list[str] | None:
    """`holdover run … >> night.log` must not take its own output for progress."""
    if files is None:
        return None
    return [name for name in files if not _is_our_output(Path(changes.top_of(root), name))]


def _is_our_output(path: Path) -> bool:
    with suppress(OSError):
        return any(os.path.samestat(path.stat(), os.fstat(stream)) for stream in (1, 2))
    return False
