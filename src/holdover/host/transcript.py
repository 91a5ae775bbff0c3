"""The few facts that only a session's transcript has. It can be huge, so only a bounded part near its end is read."""

from __future__ import annotations

import json
import os
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any, TypeVar

    T = TypeVar("T")

_SLACK, _MAX_READ = 2**16, 4 * 2**20


def size(path: str) -> int:
    return os.path.getsize(path) if os.path.isfile(path) else 0


def turn_origin(path: str, prompt_id: str, size_before: int) -> str | None:
    """Such as `human` or `system`; "" if the prompt's row does not say; None while there is no row.

    `size_before` is the transcript's size when the prompt arrived: its row comes soon after.
    """
    rows = [
        row
        for row in _rows(path, size_before - _SLACK, prompt_id)
        if row.get("promptId") == prompt_id
    ]
    # A fork gives the rows that it inherits the new prompt's id too.
    own = [
        row
        for row in rows
        if "turnOrigin" in row and row.get("turnPromptId", prompt_id) == prompt_id
    ]
    return str(own[-1]["turnOrigin"]) if own else "" if rows else None


def is_machine(origin: str | None) -> bool:
    """A person types a prompt, passes it to `claude -p`, or sends it through Remote Control."""
    return bool(origin) and origin not in ("human", "sdk", "bridge")


def last_reply_time(path: str) -> float | None:
    replies = [
        row
        for row in _rows(path, size(path) - _MAX_READ, '"assistant"')
        if row.get("type") == "assistant"
    ]
    return _time(replies[-1]) if replies else None


def prolonged_by_another_hook(path: str, since: float) -> bool | None:
    """Whether a Stop hook that is not ours kept the agent going at the Stop of that time. None while no row says."""
    rows = _rows(path, size(path) - _MAX_READ, '"stop_hook_summary"')
    last = next(reversed([row for row in rows if (_time(row) or 0) >= since]), None)
    if last is None:
        return None
    errors, failed, contexts = (
        value if isinstance(value := last.get(key), list) else []
        for key in ("hookErrors", "failedHookErrorIndexes", "hookAdditionalContext")
    )
    return len(errors) > len(failed) or any(
        not str(context).startswith("Holdover:") for context in contexts
    )


def soon(read: Callable[[], T | None]) -> T | None:
    """Claude Code writes its rows in batches, so a very fast model can get a hook here first. Wait half a second."""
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


def _rows(path: str, start: int, containing: str) -> Iterator[dict[str, Any]]:
    if not os.path.isfile(path):
        return
    with open(path, "rb") as file:
        file.seek(max(min(start, size(path) - _SLACK), 0))
        lines, wanted = file.read(_MAX_READ).split(b"\n"), containing.encode("utf-8", "replace")
    for line in lines:
        try:
            if wanted in line and isinstance(row := json.loads(line), dict):
                yield row
        except (ValueError, RecursionError):  # the first and the last line may be cut
            continue
