"""One session's state, and its decision log."""

from __future__ import annotations

import os
import time

from holdover.core.store import Store, state_dir, stores
from holdover.text import fastjson, files, paths
from holdover.text.errors import HoldoverError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MAX_LOG = 32_000
_MONTH = 30 * 86_400
FLAG = "_pending.flag"


class Session(Store):
    def __init__(self, session_id: str) -> None:
        """An empty id matches nobody."""
        super().__init__(session_id and os.path.join(state_dir(), "sessions", paths.safe_name(session_id)))
        self.id = session_id

    @property
    def root(self) -> str:
        return str(self.get("project", dict[str, object]()).get("root", ""))

    @property
    def last_active(self) -> float:
        return os.path.getmtime(self.folder)

    def note_transcript(self, path: str) -> None:
        """Only a transcript that once existed can be gone: a new window has none until its first prompt."""
        if os.path.isfile(path):
            self.put("transcript", path)

    def log(self, kind: str, cause: str) -> None:
        """The log only explains, so its failure must not change a decision."""
        line = fastjson.dumps({"time": time.strftime("%Y-%m-%d %H:%M:%S"), "kind": kind, "cause": cause[:300]})
        try:
            if self.append("log", line.encode() + b"\n") > _MAX_LOG:
                os.replace(self.path("log"), self.path("log.1"))
        except (HoldoverError, OSError):
            pass

    def history(self) -> list[dict[str, Any]]:
        rows = []
        for path in filter(os.path.isfile, map(self.path, ("log.1", "log"))):
            for line in (files.read_bytes(path) or b"").splitlines():
                try:
                    rows.append(fastjson.loads(line.decode()))
                except ValueError:
                    continue
        return [row for row in rows if isinstance(row, dict) and row.keys() >= {"time", "kind", "cause"}]


def sessions(root: str | None = None) -> list[Session]:
    """The sessions of one project, or of all."""
    found = []
    for store in stores("sessions"):
        session = Session(os.path.basename(store.folder))
        session.folder = store.folder  # differs where the id was no safe file name
        if root is None or session.root == root:
            found.append(session)
    return found


def prune(current: Session) -> None:
    """Remove the sessions whose transcript is gone, and after a month those with neither transcript nor flag."""
    for session in sessions():
        try:
            if transcript := session.get("transcript", ""):
                ended = not os.path.exists(transcript)
            else:
                ended = not session.has(FLAG) and time.time() - session.last_active > _MONTH
            if ended and session.folder != current.folder:
                Store(os.path.dirname(session.folder)).drop(os.path.basename(session.folder))
        except (HoldoverError, OSError):
            continue  # another start is pruning too
