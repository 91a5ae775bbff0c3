"""One session's state, and its decision log."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Callable
from typing import Any

from holdover.core import files
from holdover.core.store import Store, state_dir, stores
from holdover.errors import HoldoverError
from holdover.host import client

_MAX_LOG = 32_000  # bytes
_PRUNED_AT_ONCE = 50  # so that a start costs the same after thousands of sessions
_LONGEST_SILENCE = 6 * 3_600  # seconds
_MONTH = 30 * 86_400


class Session(Store):
    def __init__(self, session_id: str) -> None:
        """With an empty id, it is no session: it holds nothing and keeps nothing."""
        folder = ""
        if session_id:
            folder = os.path.join(state_dir(), "sessions", files.safe_name(session_id))
        super().__init__(folder)
        self.id = session_id

    @property
    def snapshot(self) -> dict[str, object]:
        """The project, as it was when the turn began."""
        return self.record("project")

    def keep_snapshot(self, snapshot: object) -> None:
        self.put("project", snapshot)

    @property
    def root(self) -> str:
        return str(self.snapshot.get("root", ""))

    @property
    def chosen_mode(self) -> str:
        """The mode set by `/holdover mode`, or "". In each snapshot it overrides the config's."""
        return self.get("mode", "")

    def choose_mode(self, mode: str) -> None:
        self.put("mode", mode)

    @property
    def bin_folder(self) -> str:
        return self.path("bin")

    @property
    def last_active(self) -> float:
        return os.path.getmtime(self.folder)

    @property
    def prefilled(self) -> dict[str, object]:
        """The answers that the agent itself put into its last dialog."""
        return self.record("prefilled")

    def note_prefilled(self, answers: dict[str, str]) -> None:
        if answers or self.has("prefilled"):
            self.put("prefilled", answers)

    @property
    def transcript(self) -> str:
        return self.get("transcript", "")

    @property
    def process(self) -> int:
        return self.get("process", 0)

    @property
    def has_ended(self) -> bool:
        """A session that has ended may still be resumed."""
        return self.has("ended") or client.has_exited(self.process)

    @property
    def is_at_work(self) -> bool:
        """Whether it runs, in a folder that still exists.

        If its process is not known, it counts as running until it has been silent for hours.
        """
        if self.has_ended or not os.path.isdir(self.root):
            return False
        return bool(self.process) or time.time() - self.last_active < _LONGEST_SILENCE

    def note_running(self) -> None:
        self.drop("ended")
        self.put("process", client.process_id())

    def note_end(self) -> None:
        self.claim("ended")

    def note_transcript(self, path: str) -> None:
        """Only one that exists is noted, or `prune` would take a new window for a deleted one."""
        if os.path.isfile(path):
            self.put("transcript", path)

    @property
    def hears_dialog(self) -> bool:
        """Whether a hook of ours runs when the user picks in the dialog. Release 0.1 had none."""
        return not self.has("no-dialog")

    def note_dialog(self, is_heard: bool) -> None:
        if is_heard:
            self.drop("no-dialog")
        else:
            self.claim("no-dialog")

    def log(self, kind: str, cause: str, code: str = "") -> None:
        """The log only explains, so its failure must not change a decision."""
        from holdover.core.secrets import mask

        row = {
            "time": time.strftime("%Y-%m-%d %H:%M:%S"),
            "kind": kind,
            "cause": mask(cause[:2000])[:300],
        }
        if code:
            row["code"] = code
        try:
            log_size = self.append("log", json.dumps(row).encode() + b"\n")
            if log_size > _MAX_LOG:
                os.replace(self.path("log"), self.path("log.1"))
        except (HoldoverError, OSError):
            pass

    def history(self) -> list[dict[str, Any]]:
        """The rows of the log, the oldest first."""
        rows = self.rows("log.1") + self.rows("log")
        needed = {"time", "kind", "cause"}
        return [row for row in rows if isinstance(row, dict) and row.keys() >= needed]


def sessions(root: str | None = None) -> list[Session]:
    """The sessions of one project, or of all."""
    found = map(_session_in, stores("sessions"))
    return [session for session in found if root is None or session.root == root]


def _session_in(store: Store) -> Session:
    session = Session(os.path.basename(store.folder))
    session.folder = store.folder  # differs where the id was no safe file name
    return session


def running(found: list[Session]) -> list[Session]:
    """Those that still run, the latest first.

    A process serves one session at a time: `/clear` ends the one before, even if no hook said so.
    """
    latest: dict[int | str, Session] = {}
    for session in sorted(found, key=lambda session: -session.last_active):
        if not session.has_ended:
            latest.setdefault(session.process or session.id, session)
    return list(latest.values())


def first_warning(stores: list[Store], topic: str) -> bool:
    """True the first time for each topic. The first store that can be written remembers it."""
    for store in stores:
        try:
            return store.claim(f"warned-{topic}")
        except HoldoverError:
            continue
    return True


def prune(current: Session, is_held: Callable[[Session], bool]) -> None:
    """Look at some of the stored sessions, and remove those that are over."""
    import random  # only a start prunes

    found = stores("sessions")
    for store in random.sample(found, min(len(found), _PRUNED_AT_ONCE)):
        try:
            if store.folder != current.folder and _is_over(_session_in(store), is_held):
                parent, name = os.path.split(store.folder)
                Store(parent).drop(name)
        except (HoldoverError, OSError):
            continue  # another start is pruning too


def _is_over(session: Session, is_held: Callable[[Session], bool]) -> bool:
    """Its transcript is gone; or it never had one, holds no edits, and was idle for a month."""
    if transcript := session.transcript:
        return not os.path.exists(transcript)
    return not is_held(session) and time.time() - session.last_active > _MONTH
