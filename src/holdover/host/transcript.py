"""The two facts that only a session's transcript has. It can be huge, so only a bounded part near its end is read."""

from __future__ import annotations

import json
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

_SLACK, _MAX_READ = 2**16, 4 * 2**20


def size(path: str) -> int:
    return os.path.getsize(path) if os.path.isfile(path) else 0


def turn_origin(path: str, prompt_id: str, size_before: int) -> str | None:
    """`human`, `scheduled`, `sdk`, or "" if the prompt's row does not say. None while there is no such row yet.

    `size_before` is the transcript's size when the prompt arrived: its row comes soon after.
    """
    rows = [row for row in _rows(path, size_before - _SLACK, prompt_id) if row.get("promptId") == prompt_id]
    # A fork gives the rows that it inherits the new prompt's id too.
    own = [row for row in rows if "turnOrigin" in row and row.get("turnPromptId", prompt_id) == prompt_id]
    return str(own[-1]["turnOrigin"]) if own else "" if rows else None


def last_reply_time(path: str) -> float | None:
    from datetime import datetime  # only a fork needs it

    replies = [row for row in _rows(path, size(path) - _MAX_READ, '"assistant"') if row.get("type") == "assistant"]
    try:
        return datetime.fromisoformat(replies[-1]["timestamp"]).timestamp()
    except (LookupError, TypeError, ValueError):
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
