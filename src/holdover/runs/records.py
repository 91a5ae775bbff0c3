"""What is stored of one session, from its start or resume to its end.

`holdover run` opens one for its command too, which has no session. That one is shown only if the
command has started none.
"""

import os
import time
from dataclasses import dataclass, field

from holdover.core import files
from holdover.core.project import Project
from holdover.core.session import load as load_session
from holdover.host import client
from holdover.runs import stored
from holdover.runs.changes import Baseline

KEPT = 300  # of each project
_OPEN = "open"
_ENDED = "ended"
_CLOCK_SLACK = 60  # seconds by which the system's idea of when a process began may be off


@dataclass
class Record:
    session: str = ""
    root: str = ""
    lane: str = ""
    started: float = 0.0
    tick: str = ""  # names the `holdover run` that started it
    command: str = ""  # the checksum of that one's, in the record that it opens itself
    attended: bool = False

    # While it is open
    process: int = 0
    transcript: str = ""
    baseline: Baseline = field(default_factory=dict)

    ended: float = 0.0
    ending: str = "running"
    cause: str = ""  # a key of our texts
    detail: str = ""  # which fills its blank
    files: list[str] = field(default_factory=list)
    more_files: int = 0
    files_unknown: bool = False
    reply: str = ""
    closed: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        """Names sort by time."""
        return f"{int(self.started * 1000):015d}-{files.checksum(self.session + self.tick)}"

    def is_in_lane_of(self, project: Project) -> bool:
        return (self.root, self.lane) == (project.root, project.lane)

    @property
    def last_active(self) -> float:
        return load_session(self.session).last_active

    @property
    def is_alive(self) -> bool:
        if self.session and not load_session(self.session).is_alive:
            return False
        if not self.process:
            return bool(self.session)
        return _runs_since(self.process, self.started)


def still_open(project: Project) -> list[Record]:
    """The oldest first. One whose process was killed stays open until a writer comes by."""
    return _load_all(project, _OPEN)


def ended(project: Project) -> list[Record]:
    """The oldest first."""
    return _load_all(project, _ENDED)


def keep_open(project: Project, record: Record) -> None:
    stored.save(stored.store_of(project), os.path.join(_OPEN, record.name), record)


def keep_ended(project: Project, record: Record) -> None:
    store = stored.store_of(project)
    stored.save(store, os.path.join(_ENDED, record.name), record)
    discard(project, record)
    for key in stored.keys_in(store, _ENDED)[:-KEPT]:
        store.drop(key)


def discard(project: Project, record: Record) -> None:
    stored.store_of(project).drop(os.path.join(_OPEN, record.name))


def _load_all(project: Project, folder: str) -> list[Record]:
    store = stored.store_of(project)
    records = [stored.load(store, key, Record) for key in stored.keys_in(store, folder)]
    latest = time.time() * 2
    return [each for each in records if 0 < each.started < latest and 0 <= each.ended < latest]


def _runs_since(pid: int, moment: float) -> bool:
    """After a restart of the machine, another process may have that id."""
    if client.has_exited(pid):
        return False
    import psutil  # slow to load, and an idle tick seldom gets here

    try:
        process = psutil.Process(pid)
        is_zombie = process.status() == psutil.STATUS_ZOMBIE
        return not is_zombie and process.create_time() < moment + _CLOCK_SLACK
    except psutil.Error:
        return False
