"""What `holdover run` remembers of one lane between its ticks."""

import os
from dataclasses import dataclass, field

from holdover.core.project import Project
from holdover.runs import stored
from holdover.text import paths

_FOLDER = "lanes"


@dataclass
class Lane:
    name: str = ""
    root: str = ""

    # What its runs have been given. Commands, answers and contents are known by their checksums.
    commands: list[str] = field(default_factory=list)
    answers: list[str] = field(default_factory=list)
    ledgers: dict[str, str] = field(default_factory=dict)
    watched: dict[str, str] = field(default_factory=dict)

    day: str = ""
    runs_that_day: int = 0

    # What came of the last run
    goes_on: bool = False  # it changed something, and left work
    failures: list[str] = field(default_factory=list)  # the cause of each one in a row
    not_before: float = 0.0

    # Why it has stopped, if it has
    stopped_by: str = ""  # "cap" or "failures"
    stopped_at: float = 0.0
    cause: str = ""
    detail: str = ""


def load(project: Project) -> Lane:
    lane = stored.load(stored.store_of(project), _key(project), Lane)
    lane.name = project.lane
    lane.root = project.root
    return lane


def save(project: Project, lane: Lane) -> None:
    stored.save(stored.store_of(project), _key(project), lane)


def lock_file(project: Project) -> str:
    return stored.store_of(project).path(f"{_key(project)}.lock")


def all_of(project: Project) -> list[Lane]:
    store = stored.store_of(project)
    return [stored.load(store, key, Lane) for key in stored.keys_in(store, _FOLDER)]


def _key(project: Project) -> str:
    return os.path.join(_FOLDER, paths.checksum(f"{project.root}\n{project.lane}"))
