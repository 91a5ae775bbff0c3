"""What `holdover run` remembers of one lane between its ticks."""

from dataclasses import dataclass

from holdover.core.project import Project
from holdover.runs import stored

_FOLDER = "lanes"


@dataclass
class Lane:
    name: str = ""
    root: str = ""
    stopped_by: str = ""  # "cap" or "failures"
    stopped_at: float = 0.0
    cause: str = ""
    detail: str = ""


def all_of(project: Project) -> list[Lane]:
    store = stored.store_of(project)
    return [stored.load(store, key, Lane) for key in stored.keys_in(store, _FOLDER)]
