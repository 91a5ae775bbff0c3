"""The rows of a transcript as Claude Code writes them, and the record as its readers get it."""

import json
import os
from datetime import UTC, datetime, timedelta
from unittest import mock

from holdover.core import project as projects
from holdover.runs import history

PROMPT = {"type": "user", "turnOrigin": "sdk", "message": {"content": "work"}}
CALL = {"type": "assistant", "message": {"stop_reason": "tool_use", "content": []}}
STOPPED = {"type": "system", "subtype": "stop_hook_summary"}
MAX_TURNS = {"type": "attachment", "attachment": {"type": "max_turns_reached"}}


def said(text, stop_reason="end_turn"):
    content = [{"type": "text", "text": text}]
    return {"type": "assistant", "message": {"stop_reason": stop_reason, "content": content}}


def api_error(kind, text):
    return said(text, "stop_sequence") | {"isApiErrorMessage": True, "error": kind}


def add_rows(transcript, *rows):
    now = (datetime.now(UTC) + timedelta(milliseconds=1)).isoformat()
    with open(transcript, "a") as file:
        file.writelines(json.dumps({"timestamp": now} | row) + "\n" for row in rows)


def recent(machine, hours=24):
    with mock.patch.dict(os.environ, machine.env):
        since = datetime.now() - timedelta(hours=hours)
        return history.recent(projects.find(str(machine.project)), since)


def stoppages(machine):
    with mock.patch.dict(os.environ, machine.env):
        return history.stoppages(projects.find(str(machine.project)))


def stored(machine, folder):
    """The files of the record, in `open`, `ended`, `lanes/*` or `tallies`."""
    found = machine.home.glob(f".claude/holdover/runs/*/{folder}/*")
    return sorted(path for path in found if not path.suffix)


def amend(path, **fields):
    path.write_text(json.dumps(json.loads(path.read_text()) | fields))
