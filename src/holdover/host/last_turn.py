"""How a session's last turn went, by the end of its transcript.

No hook can tell: --max-turns and a kill fire none, and `claude -p` exits without waiting for
StopFailure.
"""

import json
import os
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from holdover.host.payload import objects, table, text

Result = Literal["none", "complete", "interrupted", "max_turns", "api_error", "usage_limit"]
Row = dict[str, Any]
_MAX_READ = 4 * 2**20


@dataclass(frozen=True)
class LastTurn:
    result: Result = "none"
    error: str = ""  # in Claude Code's words
    reply: str = ""  # the last thing that the model said, in this turn or an earlier one
    time: float = 0.0


def failed(kind: str, words: str, time: float) -> LastTurn:
    """`kind` is the `error` of a transcript's row, or of StopFailure."""
    result: Result = "usage_limit" if kind == "rate_limit" else "api_error"
    return LastTurn(result, error=words or kind, time=time)


def read(transcript: str, since: float) -> LastTurn:
    turn = LastTurn()
    for row in _latest_rows(transcript, since):
        if turn.result == "none":
            turn = _told_by(row)
        if row.get("type") == "assistant" and not _is_error(row) and _words(row):
            return LastTurn(turn.result, turn.error, _words(row), turn.time)
    return turn


def _told_by(row: Row) -> LastTurn:
    time = _time(row)
    if _is_error(row):
        return failed(text(row, "error"), _words(row), time)
    if text(table(row, "attachment"), "type") == "max_turns_reached":
        return LastTurn("max_turns", time=time)
    has_stopped = row.get("subtype") == "stop_hook_summary"
    if has_stopped or text(table(row, "message"), "stop_reason") == "end_turn":
        return LastTurn("complete", time=time)
    if row.get("type") == "assistant" or "turnOrigin" in row or "toolUseResult" in row:
        return LastTurn("interrupted", time=time)
    return LastTurn()


def _is_error(row: Row) -> bool:
    return row.get("isApiErrorMessage") is True


def _words(row: Row) -> str:
    blocks = objects(table(row, "message"), "content")
    return "\n".join(text(block, "text") for block in blocks).strip()


def _time(row: Row) -> float:
    try:
        return datetime.fromisoformat(text(row, "timestamp")).timestamp()
    except ValueError:
        return 0.0


def _latest_rows(transcript: str, since: float) -> Iterator[Row]:
    """The latest first, without those of subagents, and those that Claude Code makes up."""
    if not os.path.isfile(transcript):
        return
    with Path(transcript).open("rb") as file:
        file.seek(max(os.path.getsize(transcript) - _MAX_READ, 0))
        lines = file.read(_MAX_READ).split(b"\n")
    for line in reversed(lines):
        try:
            row = json.loads(line)
        except (ValueError, RecursionError):  # the first and the last line may be cut
            continue
        if not isinstance(row, dict) or row.get("isSidechain") or _time(row) < since:
            continue
        if _is_error(row) or text(table(row, "message"), "model") != "<synthetic>":
            yield row
