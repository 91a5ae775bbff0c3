"""Which project an entry belongs to. Two projects can share a memory folder."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from holdover.core import project as projects
from holdover.core import repository
from holdover.core.project import Project
from holdover.questions.entry import Entry


@dataclass(frozen=True)
class Owner:
    main: str
    memory: str
    root_commit: str

    @classmethod
    def of(cls, project: Project) -> "Owner":
        return cls(project.main, project.memory, repository.remembered_root(project))

    def owns(self, entry: Entry) -> bool:
        """An entry that no other project on this machine can own is hidden from nobody."""
        if entry["project"] in ("", self.main):
            return True
        if self.root_commit and entry["repository"]:
            return entry["repository"] == self.root_commit
        named = _owner_in(entry["project"])
        if not named or named.memory != self.memory:
            return True
        return bool(self.root_commit) and named.root_commit == self.root_commit


def belongs(entry: Entry, project: Project) -> bool:
    return entry["project"] in ("", project.main) or Owner.of(project).owns(entry)


@cache
def _owner_in(folder: str) -> Owner | None:
    try:
        return Owner.of(projects.find(folder)) if Path(folder).is_dir() else None
    except OSError:  # the path comes from a file, and may be anything
        return None
