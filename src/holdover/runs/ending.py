"""Works out what came of an open record. This only reads."""

import os
import time
from dataclasses import dataclass, replace
from pathlib import Path

from holdover.core.session import load as load_session
from holdover.host import transcript
from holdover.host.transcript import LastTurn
from holdover.runs import changes, state
from holdover.runs.records import Record

_KEPT_FILES = 50
_LAST_WRITES = 5  # seconds for which files may still change after a session's last sign of life


@dataclass(frozen=True)
class SessionFacts:
    """What the other features know of a session."""

    has_stopped: bool = False  # whether Stop has fired in its last turn
    reply: str = ""
    is_held: bool = False
    closed: tuple[str, ...] = ()


def as_it_stands(record: Record) -> Record | None:
    """None for a window in which nothing has been asked."""
    if not record.is_alive:
        if not record.session:
            files = changes.since(record.baseline, record.root)
            return of_a_bare_command(record, files, has_exited=False)
        return concluded(record, SessionFacts(), ends_now=False)
    turn = _last_turn(record, SessionFacts())
    if record.attended and turn.result == "none":
        return None
    running = replace(record, reply=state.fit_to_keep(turn.reply))
    return with_files(running, changes.since(record.baseline, record.root))


def concluded(record: Record, facts: SessionFacts, *, ends_now: bool) -> Record | None:
    """Without `ends_now` it ended unseen, and what has changed since is somebody else's work."""
    turn = _last_turn(record, facts)
    if record.attended and turn.result == "none":
        return None
    ended = time.time() if ends_now else _last_sign_of_life(record, turn)
    files = changes.since(record.baseline, record.root)
    if files and not ends_now:
        top = changes.top_of(record.root)
        files = [name for name in files if _last_written(Path(top, name)) <= ended + _LAST_WRITES]
    ending, cause = _ending(turn, facts)
    return replace(
        with_files(record, files),
        ended=ended,
        ending=ending,
        cause=cause,
        detail=state.fit_to_keep(turn.error),
        reply=state.fit_to_keep(turn.reply),
        closed=list(facts.closed),
        process=0,
        transcript="",
        baseline={},
    )


def of_a_bare_command(record: Record, files: list[str] | None, *, has_exited: bool) -> Record:
    """Of one that started no session that we know of."""
    closed = replace(with_files(record, files), process=0, baseline={})
    if has_exited:
        return replace(closed, ended=time.time(), ending="finished")
    return replace(closed, ended=record.started, ending="cut_off", cause="unseen")


def with_files(record: Record, files: list[str] | None) -> Record:
    if files is None:
        return replace(record, files_unknown=True)
    more = len(files[_KEPT_FILES:])
    return replace(record, files=files[:_KEPT_FILES], more_files=more, files_unknown=False)


def _last_turn(record: Record, facts: SessionFacts) -> LastTurn:
    """The hooks' word counts where there is no transcript, as under --no-session-persistence."""
    session = load_session(record.session)
    turn = transcript.read(session.transcript or record.transcript, record.started)
    if turn.result != "none":
        return turn
    if facts.has_stopped and not os.path.isfile(record.transcript):
        return LastTurn("complete", reply=facts.reply)
    return state.failure(session, record.started) or turn


def _ending(turn: LastTurn, facts: SessionFacts) -> tuple[str, str]:
    match turn.result:
        case "complete" if facts.is_held:
            return "held", "gate"
        case "complete":
            return "finished", ""
        case "api_error" | "usage_limit":
            return "failed", turn.result
        case "max_turns":
            return "cut_off", "max_turns"
        case _:
            return "cut_off", "interrupted"


def _last_sign_of_life(record: Record, turn: LastTurn) -> float:
    last_hook = load_session(record.session).last_active
    return max(record.started, turn.time or last_hook)


def _last_written(path: Path) -> float:
    try:
        return path.lstat().st_mtime
    except OSError:
        return 0.0
