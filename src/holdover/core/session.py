"""A session of Claude Code: whether it still runs, and its readable log of decisions."""

import json
import os
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from holdover.core import files, secrets, store
from holdover.core import project as projects
from holdover.core.processes import Process
from holdover.core.project import Project
from holdover.errors import HoldoverError

FLAG = "_pending.flag"
_MAX_LOG = 32_000  # bytes
_PRUNED_AT_ONCE = 50  # so that a start costs the same after thousands of sessions
_LONGEST_SILENCE = 6 * 3_600  # seconds
_MONTH = 30 * 86_400


@dataclass
class Session:
    """With an empty id it is no session, as in a terminal: it holds nothing and keeps nothing."""

    id: str = ""
    root: str = ""
    main: str = ""
    transcript: str = ""
    process: Process = field(default_factory=Process)
    is_attended: bool = False
    is_closed: bool = False  # it may still be resumed
    last_hook: float = 0.0
    last_prompt: float = 0.0
    mode: str = ""  # from `/holdover mode`
    ledger: str = ""  # the one that it is bound to
    hears_dialog: bool = True  # whether a hook of ours runs when the user picks in the dialog
    prefilled: dict[str, str] = field(default_factory=dict)  # by the agent, in its last dialog

    @property
    def folder(self) -> str:
        return store.folder("sessions", files.safe_name(self.id)) if self.id else ""

    @property
    def flag_file(self) -> str:
        """It exists while edits are held. People and their scripts make and delete it too."""
        return os.path.join(self.folder, FLAG) if self.id else ""

    @property
    def project(self) -> Project | None:
        """As it was when the turn began, so that no edit of the config opens the gate."""
        return SNAPSHOTS.find(self.id)

    @property
    def last_active(self) -> float:
        return max(self.last_hook, store.calls(self.id).time)

    @property
    def is_alive(self) -> bool:
        """If its process is not known, it is so until it has been silent for hours."""
        if self.is_closed or not self.id or (self.root and not os.path.isdir(self.root)):
            return False
        if self.process.id:
            return self.process.is_alive
        return time.time() - self.last_active < _LONGEST_SILENCE

    def update(self, **values: object) -> None:
        """Set these fields, and leave the others as another hook may have saved them."""
        vars(self).update(values)
        with SESSIONS.changing(self.id) as stored:
            vars(stored).update(values, id=self.id)

    def log(self, kind: str, cause: str, code: str = "") -> None:
        """The log only explains, so its failure must not change a decision."""
        if not self.id:
            return
        row = {
            "time": time.strftime("%Y-%m-%d %H:%M:%S"),
            "kind": kind,
            "cause": secrets.mask(cause[:2000])[:300],
        }
        if code:
            row["code"] = code
        log = Path(self.folder, "log")
        with suppress(OSError):
            files.make_private_folder(self.folder)
            log.touch(0o600)
            with log.open("a", encoding="ascii") as file:
                file.write(f"{json.dumps(row)}\n")
            if log.stat().st_size > _MAX_LOG:
                log.replace(log.with_suffix(".1"))

    def history(self) -> list[dict[str, Any]]:
        """The rows of the log, the oldest first."""
        rows = [
            row for name in ("log.1", "log") for row in files.read_rows(f"{self.folder}/{name}")
        ]
        needed = {"time", "kind", "cause"}
        return [row for row in rows if isinstance(row, dict) and row.keys() >= needed]


SESSIONS = store.Table("session", Session)
SNAPSHOTS = store.Table("snapshot", Project)


def load(session_id: str) -> Session:
    return SESSIONS.find(session_id) or Session(session_id)


def in_folder(root: str) -> list[Session]:
    """The latest first. A held one that the store has lost could be any project's, so it counts."""
    stored = SESSIONS.all()
    known = {session.folder for session in stored if session.root}
    flagged = [flag.parent for flag in Path(store.folder("sessions")).glob(f"*/{FLAG}")]
    found = [session for session in stored if session.root == root]
    found += [
        Session(folder.name, last_hook=folder.stat().st_mtime)
        for folder in flagged
        if str(folder) not in known
    ]
    return sorted(found, key=lambda session: -session.last_active)


def in_sight(current: Session, project: Project) -> list[Session]:
    """This session, or from a terminal the project's running ones, the latest first."""
    return [current] if current.id else [each for each in in_folder(project.root) if each.is_alive]


def project_of(current: Session, folder: str = "") -> Project:
    """The agent's shell may be anywhere, so in a session the project is the session's."""
    start = current.root or folder or projects.current_folder()
    return current.project or projects.find(projects.find_root(start), current.mode)


def close_others_of(current: Session) -> None:
    """A process serves one session at a time: `/clear` ends the last, even if no hook said so."""
    for session in SESSIONS.all():
        is_earlier = session.id != current.id and session.process == current.process
        if is_earlier and current.process.id and not session.is_closed:
            session.update(is_closed=True)


def prune(current: Session) -> None:
    """Look at some of the stored sessions, and remove those that are over."""
    others = [session for session in SESSIONS.all() if session.id != current.id]
    others.sort(key=lambda session: files.checksum(session.id + current.id))  # others each time
    for session in others[:_PRUNED_AT_ONCE]:
        if _is_over(session):
            store.forget(session.id)
            with suppress(HoldoverError):  # another start is pruning too
                files.delete(session.folder)


def _is_over(session: Session) -> bool:
    """Its transcript is gone; or it never had one, holds no edits, and was idle for a month."""
    if session.transcript:
        return not os.path.exists(session.transcript)
    return not os.path.lexists(session.flag_file) and time.time() - session.last_active > _MONTH
