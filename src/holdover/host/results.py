"""Whether a tool call has run. No hook of ours fires after an edit, but the transcript tells."""

import json
import os
from contextlib import suppress
from pathlib import Path

from holdover.host.payload import Payload, objects, table, text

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
