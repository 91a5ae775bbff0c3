"""The few facts that only a session's transcript has. It can be huge, so only a part is read."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

T = TypeVar("T")
_LOOK_BACK = 2**16  # bytes that are read before the place where a row is expected
_MAX_READ = 4 * 2**20


def size(path: str) -> int:
    return os.path.getsize(path) if os.path.isfile(path) else 0


def turn_origin(path: str, prompt_id: str, size_before: int) -> str | None:
    """Such as `human` or `system`; "" if the prompt's row does not say; None while there is no row.

    `size_before` is the transcript's size when the prompt arrived: its row comes soon after.
    """
    candidates = _rows(path, size_before - _LOOK_BACK, containing=prompt_id)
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


def last_reply_time(path: str) -> float | None:
    rows = _last_rows(path, containing='"assistant"')
    replies = [row for row in rows if row.get("type") == "assistant"]
    return _time(replies[-1]) if replies else None


def prolonged_by_another_hook(path: str, since: float) -> bool | None:
    """Whether a Stop hook that is not ours kept the agent going, at the Stop of that time.

    None while no row says.
    """
    rows = _last_rows(path, containing='"stop_hook_summary"')
    summaries = [row for row in rows if (_time(row) or 0) >= since]
    if not summaries:
        return None
    last = summaries[-1]
    # The errors are those of hooks that blocked, and those of hooks that failed.
    has_blocked = len(_list(last, "hookErrors")) > len(_list(last, "failedHookErrorIndexes"))
    contexts = _list(last, "hookAdditionalContext")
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


def _time(row: dict[str, Any]) -> float | None:
    from datetime import datetime  # the check of a prompt's origin does without it

    try:
        return datetime.fromisoformat(row["timestamp"]).timestamp()
    except (KeyError, TypeError, ValueError):
        return None


def _list(row: dict[str, Any], key: str) -> list[object]:
    value = row.get(key)
    return value if isinstance(value, list) else []


def _last_rows(path: str, containing: str) -> Iterator[dict[str, Any]]:
    return _rows(path, size(path) - _MAX_READ, containing)


def _rows(path: str, start: int, containing: str) -> Iterator[dict[str, Any]]:
    """The rows from that byte on. Only a line with the text `containing` is parsed."""
    if not os.path.isfile(path):
        return
    start = min(start, size(path) - _LOOK_BACK)
    with open(path, "rb") as file:
        file.seek(max(start, 0))
        lines = file.read(_MAX_READ).split(b"\n")
    wanted = containing.encode("utf-8", "replace")
    for line in lines:
        try:
            if wanted in line and isinstance(row := json.loads(line), dict):
                yield row
        except (ValueError, RecursionError):  # the first and the last line may be cut
            continue
