"""One session's state, and its decision log."""

from __future__ import annotations

import json
import os
import time

from holdover.core.store import Store, state_dir, stores
from holdover.host import client
from holdover.text import paths
from holdover.text.errors import HoldoverError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_MAX_LOG = 32_000
_PRUNED_AT_ONCE = 50  # so that a start costs the same after thousands of sessions
_LONGEST_SILENCE = 6 * 3_600
_MONTH = 30 * 86_400


class Session(Store):
    def __init__(self, session_id: str) -> None:
        """An empty id matches nobody."""
        super().__init__(
            session_id and os.path.join(state_dir(), "sessions", paths.safe_name(session_id))
        )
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
        """By `/holdover mode`. It goes into each snapshot, over the config's."""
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
        """It may still be resumed."""
        return self.has("ended") or client.has_exited(self.process)

    @property
    def is_at_work(self) -> bool:
        """Whether it runs, in a folder that still exists. With no known process, silence ends it."""
        if self.has_ended or not os.path.isdir(self.root):
            return False
        return bool(self.process) or time.time() - self.last_active < _LONGEST_SILENCE

    def note_running(self) -> None:
        self.drop("ended")
        self.put("process", client.process_id())

    def note_end(self) -> None:
        self.claim("ended")

    def note_transcript(self, path: str) -> None:
        """Only a transcript that once existed can be gone: a new window has none until its first prompt."""
        if os.path.isfile(path):
            self.put("transcript", path)

    @property
    def hears_dialog(self) -> bool:
        """Whether a hook of ours runs when the user picks in the dialog. In 0.1's settings none does."""
        return not self.has("no-dialog")

    def note_dialog(self, is_heard: bool) -> None:
        if is_heard:
            self.drop("no-dialog")
        else:
            self.claim("no-dialog")

    def log(self, kind: str, cause: str, code: str = "") -> None:
        """The log only explains, so its failure must not change a decision."""
        from holdover.text.secrets import mask  # a call that passes logs nothing

        row = {
            "time": time.strftime("%Y-%m-%d %H:%M:%S"),
            "kind": kind,
            "cause": mask(cause[:2000])[:300],
        }
        line = json.dumps(row | {"code": code} if code else row)
        try:
            if self.append("log", line.encode() + b"\n") > _MAX_LOG:
                os.replace(self.path("log"), self.path("log.1"))
        except (HoldoverError, OSError):
            pass

    def history(self) -> list[dict[str, Any]]:
        rows = self.rows("log.1") + self.rows("log")
        return [
            row for row in rows if isinstance(row, dict) and row.keys() >= {"time", "kind", "cause"}
        ]


def sessions(root: str | None = None) -> list[Session]:
    """The sessions of one project, or of all."""
    return [
        session
        for session in map(_session_in, stores("sessions"))
        if root is None or session.root == root
    ]


def _session_in(store: Store) -> Session:
    session = Session(os.path.basename(store.folder))
    session.folder = store.folder  # differs where the id was no safe file name
    return session


def running(found: list[Session]) -> list[Session]:
    """The latest first. A process serves one session at a time: `/clear` ends the one before, hook or no hook."""
    latest: dict[int | str, Session] = {}
    for session in sorted(found, key=lambda session: -session.last_active):
        if not session.has_ended:
            latest.setdefault(session.process or session.id, session)
    return list(latest.values())


def first_warning(stores: list[Store], topic: str) -> bool:
    """Whether the user has yet to be warned of this. The first store that can be written remembers."""
    for store in stores:
        try:
            return store.claim(f"warned-{topic}")
        except HoldoverError:
            continue
    return True


def prune(current: Session, is_held: Callable[[Session], bool]) -> None:
    """Remove the sessions whose transcript is gone, and after a month those that have none and are not held."""
    import random  # only a start prunes

    found = stores("sessions")
    for session in map(_session_in, random.sample(found, min(len(found), _PRUNED_AT_ONCE))):
        try:
            if transcript := session.transcript:
                ended = not os.path.exists(transcript)
            else:
                ended = not is_held(session) and time.time() - session.last_active > _MONTH
            if ended and session.folder != current.folder:
                Store(os.path.dirname(session.folder)).drop(os.path.basename(session.folder))
        except (HoldoverError, OSError):
            continue  # another start is pruning too
