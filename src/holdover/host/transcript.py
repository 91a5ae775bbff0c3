"""The facts that only a session's transcript has. It can be huge, so only a part is read."""

import json
import os
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, TypeVar

from holdover.host.payload import Payload, objects, table, text

T = TypeVar("T")
Row = dict[str, Any]
Result = Literal[
    "none", "complete", "interrupted", "max_turns", "api_error", "usage_limit", "not_logged_in"
]

_ERRORS: dict[str, Result] = {"rate_limit": "usage_limit", "authentication_failed": "not_logged_in"}
_LOOK_BACK = 2**16  # bytes that are read before the place where a row is expected
_MAX_READ = 4 * 2**20


def size(path: str) -> int:
    return os.path.getsize(path) if os.path.isfile(path) else 0


def turn_origin(path: str, prompt_id: str, size_before: int) -> str | None:
    """Such as `human` or `system`; "" if the prompt's row does not say; None while there is no row.

    `size_before` is the transcript's size when the prompt arrived: its row comes soon after.
    """
    candidates = _rows(path, prompt_id, start=size_before - _LOOK_BACK)
    rows = [row for row in candidates if row.get("promptId") == prompt_id]
    if not rows:
        return None
    for row in reversed(rows):
        # A fork gives the rows that it inherits the new prompt's id too.
        is_inherited = row.get("turnPromptId", prompt_id) != prompt_id
        if "turnOrigin" in row and not is_inherited:
            return str(row["turnOrigin"])
    return ""


def is_machine(origin: str | None) -> bool:
    """A person types a prompt, passes it to `claude -p`, or sends it through Remote Control."""
    return bool(origin) and origin not in ("human", "sdk", "bridge")


def last_reply_time(path: str) -> float:
    replies = [row for row in _rows(path, '"assistant"') if row.get("type") == "assistant"]
    return _time(replies[-1]) if replies else 0.0


def prolonged_by_another_hook(path: str, since: float) -> bool | None:
    """Whether a Stop hook that is not ours kept the agent going, at the Stop of that time.

    None while no row says.
    """
    summaries = [row for row in _rows(path, '"stop_hook_summary"') if _time(row) >= since]
    if not summaries:
        return None
    last = summaries[-1]
    # The errors are those of hooks that blocked, and those of hooks that failed.
    errors = last.get("hookErrors") or []
    has_blocked = len(errors) > len(last.get("failedHookErrorIndexes") or [])
    contexts = last.get("hookAdditionalContext") or []
    return has_blocked or any(not str(context).startswith("Holdover:") for context in contexts)


def soon(read: Callable[[], T | None]) -> T | None:
    """Call `read` until it finds something, for half a second at most.

    Claude Code writes its rows in batches, so with a very fast model a hook can come first.
    """
    for _ in range(10):
        if (found := read()) is not None:
            return found
        time.sleep(0.05)
    return None


@dataclass
class LastTurn:
    result: Result = "none"
    error: str = ""  # in Claude Code's words
    resets_at: float = 0.0  # when a usage limit ends, if that is stated
    time: float = 0.0
    # These three are of earlier turns too.
    reply: str = ""  # the last thing that the model said
    refused: str = ""  # the last call for which a permission was lacking
    cost: float = 0.0  # Claude Code's estimate, in USD


def failed(kind: str, words: str, time: float) -> LastTurn:
    """`kind` is the `error` of a transcript's row, or of StopFailure."""
    return LastTurn(_ERRORS.get(kind, "api_error"), error=words or kind, time=time)


def read(path: str, since: float) -> LastTurn:
    """No hook can tell how a session ended: --max-turns and a kill fire none."""
    rows = _rows(path)
    first = next((at for at, row in enumerate(rows) if _time(row) >= since), len(rows))
    own = [row for row in rows[first:] if _time(row) >= since and _is_of_conversation(row)]
    turns = (turn for turn in map(_told_by, reversed(own)) if turn.result != "none")
    replies = [_words(row) for row in own if row.get("type") == "assistant" and not _is_error(row)]
    return replace(
        next(turns, LastTurn()),
        reply=next(filter(None, reversed(replies)), ""),
        refused=_refused(own),
        cost=max(_cost(rows[first:]) - _cost(rows[:first]), 0.0),
    )


def _is_of_conversation(row: Row) -> bool:
    is_made_up = text(table(row, "message"), "model") == "<synthetic>" and not _is_error(row)
    return not (row.get("isSidechain") or is_made_up)


def _cost(rows: list[Row]) -> float:
    """A resumed session counts on. One that is killed states its cost only if it has a budget."""
    totals = [_number(row, "totalCostUSD") for row in rows]
    attachments = [table(row, "attachment") for row in rows]
    totals += [_number(each, "used") for each in attachments if each.get("type") == "budget_usd"]
    return max(totals, default=0.0)


def _refused(rows: list[Row]) -> str:
    """Our own hook's denials do not count: each tells the agent what to do instead."""
    denials = [row for row in rows if "toolDenialKind" in row]
    denials = [row for row in denials if "Holdover:" not in str(row.get("toolUseResult"))]
    if not denials:
        return ""
    ids = [text(block, "tool_use_id") for block in _blocks(denials[-1])]
    for call in (block for row in rows for block in _blocks(row) if block.get("id") in ids):
        given = table(call, "input")
        return text(given, "command") or f"{text(call, 'name')} {text(given, 'file_path')}".strip()
    return text(denials[-1], "toolUseResult")


def _told_by(row: Row) -> LastTurn:
    time = _time(row)
    if _is_error(row):
        turn = failed(text(row, "error"), _words(row), time)
        return replace(turn, resets_at=_number(table(row, "quotaLimits"), "resetsAt"))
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


def _blocks(row: Row) -> list[Row]:
    return objects(table(row, "message"), "content")


def _words(row: Row) -> str:
    return "\n".join(text(block, "text") for block in _blocks(row)).strip()


def _number(row: Row, key: str) -> float:
    value = row.get(key)
    return float(value) if isinstance(value, int | float) else 0.0


def _time(row: Row) -> float:
    try:
        return datetime.fromisoformat(text(row, "timestamp")).timestamp()
    except ValueError:
        return 0.0


def _rows(path: str, containing: str = "", start: int | None = None) -> list[Row]:
    """From that byte on, or else the last ones. Only a line with the given text is parsed."""
    if not os.path.isfile(path):
        return []
    end = size(path)
    start = end - _MAX_READ if start is None else min(start, end - _LOOK_BACK)
    with open(path, "rb") as file:
        file.seek(max(start, 0))
        lines = file.read(_MAX_READ).split(b"\n")
    wanted = containing.encode("utf-8", "replace")
    rows = []
    for line in lines:
        with suppress(ValueError, RecursionError):  # the first and the last line may be cut
            if wanted in line and isinstance(row := json.loads(line), dict):
                rows.append(row)
    return rows


# Whether a tool call has run. No hook of ours fires after an edit, but the transcript tells.


_MAX_READ = 4 * 2**20


def transcript_of(payload: Payload) -> str:
    """The one that will get the call's result. A subagent has its own, beside the session's."""
    if not payload.agent_id:
        return payload.transcript_path
    name = f"agent-{payload.agent_id}.jsonl"
    folder = Path(payload.transcript_path.removesuffix(".jsonl"), "subagents")
    in_workflows = (path for path in folder.glob("*/**/*.jsonl") if path.name == name)
    return str(next(in_workflows, folder / name))


def has_run(transcript: str, call_id: str) -> bool | None:
    """None while there is no result. A command that failed has run; any other error has not."""
    if not os.path.isfile(transcript):
        return None
    with open(transcript, "rb") as file:
        file.seek(max(os.path.getsize(transcript) - _MAX_READ, 0))
        lines = [line for line in file if call_id.encode("utf-8", "replace") in line]
    for line in lines:
        row = None
        with suppress(ValueError, RecursionError):  # the first and the last line may be cut
            row = json.loads(line)
        if not isinstance(row, dict):
            continue
        for block in objects(table(row, "message"), "content"):
            if text(block, "tool_use_id") == call_id:
                has_exited = text(block, "content").startswith("Exit code ")
                return not row.get("toolDenialKind") and (has_exited or not block.get("is_error"))
    return None
