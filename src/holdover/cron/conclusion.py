"""Closes the record of a run, from how its sessions ended and how its command did."""

import os
import signal
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from holdover.core.project import Project
from holdover.cron import session_facts
from holdover.cron.child import Exit
from holdover.host import client
from holdover.runs import changes, ending, recording, records, state
from holdover.runs.records import Record


def close(project: Project, opened: Record, ended: Exit | None) -> Record:
    """What came of the run as a whole. There is no exit if `holdover run` itself was killed."""
    for each in records.still_open(project):
        if each.session and each.tick == opened.tick and not each.is_alive:
            recording.close(project, each, session_facts.gather, ends_now=True)
    sessions = [each for each in records.ended(project) if each.tick == opened.tick]
    files = changes.since(opened.baseline, opened.root)
    if files is None:
        files = changes.written_after(opened.started, opened.root)
    files = _without_our_log(files, opened.root)
    if sessions:
        last = max(sessions, key=lambda each: each.ended)
        last = replace(last, files=_without_our_log(last.files, last.root) or [])
        if last.files_unknown:
            last = ending.with_files(last, files)
    else:
        last = ending.of_a_bare_command(opened, files, has_exited=ended is not None)
    if ended:
        last = _with_exit(last, ended, has_edited=bool(files))
    records.keep_ended(project, last)
    records.discard(project, opened)
    return replace(last, files=files or [], files_unknown=files is None)


def _with_exit(last: Record, ended: Exit, *, has_edited: bool) -> Record:
    """A session knows better than an exit code why it did not finish."""
    code = str(ended.code)
    if ended.not_started:
        detail = state.fit_to_keep(ended.not_started)
        return replace(last, ending="failed", cause="not_started", detail=detail)
    if last.cause in ("api_error", "usage_limit", "max_turns"):
        return last
    if ended.has_timed_out:
        return replace(last, ending="cut_off", cause="time_limit")
    is_clean = ended.code == 0 and last.ending != "cut_off"  # `claude -p` exits 0 on SIGINT
    if ended.stopped_by and not is_clean:
        return replace(last, ending="cut_off", cause="signal", detail=_name_of(ended.stopped_by))
    if ended.is_claude and not last.session and client.switch() != "off":
        last = replace(last, cause="no_hooks", detail=code)
        return last if is_clean else _unexplained(last, has_edited=has_edited)
    if ended.code == 0 or (last.ending == "cut_off" and ended.tells_of_signal):
        return last
    if last.ending == "cut_off":  # as a session with no transcript seems to be
        return _unexplained(replace(last, cause="unexplained", detail=code), has_edited=has_edited)
    return replace(last, ending="failed", cause="exit_code", detail=code)


def _unexplained(last: Record, *, has_edited: bool) -> Record:
    """Claude Code exits with 1 both at --max-turns and after an API error."""
    return replace(last, ending="cut_off" if has_edited else "failed")


def _name_of(number: int) -> str:
    return next((each.name for each in signal.Signals if each == number), str(number))


def _without_our_log(files: list[str] | None, root: str) -> list[str] | None:
    """`holdover run … >> night.log` must not take its own output for progress."""
    if files is None:
        return None
    top = changes.top_of(root)
    return [name for name in files if not _is_our_output(Path(top, name))]


def _is_our_output(path: Path) -> bool:
    with suppress(OSError):
        return any(os.path.samestat(path.stat(), os.fstat(stream)) for stream in (1, 2))
    return False
