"""The common case: an edit or a command, with the gate open and nothing to tell.

This is the one module that is written for speed, so it imports nothing of ours. A turn's first
call goes the ordinary way, and leaves a note of what would have to change before another needs
more thought (`tool.note_quiet`). In any doubt, a call goes the ordinary way too.
"""

import json
import os
import sqlite3
import sys
import time
from zlib import crc32

LONGEST_PAYLOAD = 2**20
_DOUBTS = (sqlite3.Error, OSError, ValueError, LookupError, TypeError, RecursionError)


def passes(raw: bytes) -> bool:
    """Whether there is nothing to say of the call. If so, it has been counted."""
    home = os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude")
    path = os.path.join(home, "holdover", "state.db")
    if not os.path.isfile(path):
        return False
    try:
        database = sqlite3.connect(path, timeout=0.1)
        try:
            return _passes(database, json.loads(raw))
        finally:
            database.close()
    except _DOUBTS:
        return False


def _passes(database: sqlite3.Connection, sent: dict) -> bool:  # type: ignore[type-arg]
    database.execute("PRAGMA synchronous = OFF")
    session = sent["session_id"]
    sql = "SELECT count, last_file, quiet FROM calls WHERE session = ?"
    count, last_file, note = database.execute(sql, [session]).fetchone()
    quiet = json.loads(note)
    if any(stamp(path) != known for path, known in quiet["stamps"].items()):
        return False
    file = last_file
    if sent["tool_name"] in ("Edit", "Write", "MultiEdit"):
        path = sent["tool_input"]["file_path"]
        real = os.path.realpath(os.path.join(sent["cwd"], os.path.expanduser(path)))
        has_other_spellings = sys.platform == "darwin" and not real.isascii()
        if real.startswith(tuple(quiet["guarded"])) or has_other_spellings:
            return False
        file = f"{crc32(real.encode()):08x}"
    elif (
        sent["tool_name"] != "Bash"
        or "holdover" in sent["tool_input"]["command"]
        or sent["tool_input"]["command"].strip() == os.environ.get("HOLDOVER_CHECK")
    ):
        return False
    if agent := sent.get("agent_id"):
        return quiet["briefed"] is None or agent in quiet["briefed"]
    if count + 1 >= quiet["checkpoint" if last_file in ("", file) else "checkpoint_on_switch"]:
        return False
    sql = "UPDATE calls SET count = count + 1, last_file = ?, time = ? WHERE session = ?"
    database.execute(sql, [file, time.time(), session])
    database.commit()
    return True


def stamp(path: str) -> str:
    """A link that leads nowhere is something too, since a flag may be one."""
    if not os.path.lexists(path):
        return ""
    info = os.stat(path) if os.path.exists(path) else os.lstat(path)
    return f"{info.st_ino}:{info.st_size}:{info.st_mtime_ns}:{info.st_ctime_ns}"
