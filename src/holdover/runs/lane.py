"""What `holdover run` remembers between its ticks: of each command line, and of a lane's day."""

import os
from dataclasses import dataclass, field, replace
from datetime import date

from holdover.core import files
from holdover.core.project import Project
from holdover.runs import stored

_LANES = "lanes"
_TALLIES = "tallies"
_KEPT_LINES = 20  # of each lane


@dataclass
class CronLine:
    """One command in one lane. Commands, answers and contents are known by their checksums."""

    lane: str = ""
    root: str = ""
    command: str = ""
    has_run: bool = False
    # A new command has run since this one's last tick, so this may be its earlier wording.
    is_superseded: bool = False

    # What its runs have been given
    answers: dict[str, str] = field(default_factory=dict)  # the key of each one's question
    ledgers: dict[str, str] = field(default_factory=dict)
    watched: dict[str, str] = field(default_factory=dict)
    tasks: list[str] = field(default_factory=list)  # the ledgers that its runs have changed

    # The last run
    is_follow_up: bool = False  # it was started only because the one before changed something
    goes_on: bool = False  # it changed something, and left work
    unfinished: dict[str, str] = field(default_factory=dict)  # the stamp of each ledger left so
    failures: list[str] = field(default_factory=list)  # the cause of each one in a row
    not_before: float = 0.0
    cause: str = ""  # why it did not finish, or why the line has stopped
    detail: str = ""

    stopped_by: str = ""  # "cap" or "failures"
    stopped_at: float = 0.0

    @property
    def has_work_left(self) -> bool:
        return bool(self.goes_on or self.failures or self.stopped_by)


@dataclass
class _Tally:
    day: str = ""
    runs: int = 0


def load(project: Project, command: str) -> CronLine:
    line = stored.load(stored.store_of(project), os.path.join(_folder(project), command), CronLine)
    return replace(line, lane=project.lane, root=project.root, command=command)


def save(project: Project, line: CronLine) -> None:
    store = stored.store_of(project)
    stored.save(store, os.path.join(_folder(project), line.command), line)
    store.keep_newest(_folder(project), _KEPT_LINES)


def supersede_all(project: Project) -> None:
    """Those that are still in use take it back at their next tick."""
    store = stored.store_of(project)
    for key in stored.keys_in(store, _folder(project)):
        stored.save(store, key, replace(stored.load(store, key, CronLine), is_superseded=True))


def in_use(project: Project) -> list[CronLine]:
    """Of all lanes whose folder is still there."""
    store = stored.store_of(project)
    keys = [key for lane in stored.keys_in(store, _LANES) for key in stored.keys_in(store, lane)]
    lines = [stored.load(store, key, CronLine) for key in keys]
    return [line for line in lines if not line.is_superseded and os.path.isdir(line.root)]


def runs_today(project: Project) -> int:
    tally = stored.load(stored.store_of(project), _tally_key(project), _Tally)
    return tally.runs if tally.day == date.today().isoformat() else 0


def count_runs(project: Project, number: int) -> None:
    tally = _Tally(date.today().isoformat(), max(runs_today(project) + number, 0))
    stored.save(stored.store_of(project), _tally_key(project), tally)


def lock_file(project: Project) -> str:
    return stored.store_of(project).path(f"{_folder(project)}.lock")


def _folder(project: Project) -> str:
    return os.path.join(_LANES, _name(project))


def _tally_key(project: Project) -> str:
    return os.path.join(_TALLIES, _name(project))


def _name(project: Project) -> str:
    return files.checksum(f"{project.root}\n{project.lane}")
