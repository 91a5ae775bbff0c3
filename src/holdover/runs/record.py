"""What is stored of one session, from its start or resume to its end."""

from dataclasses import dataclass, field

from holdover.core.project import Project
from holdover.runs import stored

_FOLDER = "records"


@dataclass
class Record:
    session: str = ""
    root: str = ""
    lane: str = ""
    started: float = 0.0
    ended: float = 0.0
    tick: str = ""  # names the `holdover run` that started it
    ending: str = "running"
    cause: str = ""  # a key of our texts
    detail: str = ""  # which fills its blank
    files: list[str] = field(default_factory=list)
    more_files: int = 0
    files_unknown: bool = False
    reply: str = ""
    closed: list[str] = field(default_factory=list)


def since(project: Project, moment: float) -> list[Record]:
    """Those that had not ended by then, the oldest first."""
    store = stored.store_of(project)
    records = [stored.load(store, key, Record) for key in stored.keys_in(store, _FOLDER)]
    return [each for each in records if each.started and not 0 < each.ended < moment]
