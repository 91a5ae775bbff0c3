"""Which project a question belongs to.

Two projects can share a memory folder, and one that moves leaves its registry behind.
"""

import os
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from holdover.core import project as projects
from holdover.core import repository
from holdover.core.document import Document
from holdover.core.project import Project
from holdover.errors import HoldoverError
from holdover.host import memory
from holdover.questions import reading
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


def entries_in(path: str) -> list[Entry]:
    """Empty for a file that cannot be read. Whoever lists that registry will say why."""
    try:
        return reading.read(Document.load(path)).entries
    except HoldoverError:
        return []


def open_entries_in(path: str) -> list[Entry]:
    return [entry for entry in entries_in(path) if entry.is_open]


# All the projects of this machine


def known_projects(here: Project) -> list[Project]:
    """Each project that has a registry, as its main work tree sees it."""
    places = sorted(
        {(here.memory, here.main), *((each.memory, each.main) for each in projects.places())}
    )
    folders = {folder for folder, _ in places}
    folders.update(map(str, Path(memory.projects_folder()).glob("*/memory")))
    found = []
    for folder in sorted(filter(os.path.isdir, folders)):
        mains = [main for known, main in places if known == folder and os.path.isdir(main)]
        found += [owner for owner in _owners(folder, mains) if os.path.exists(owner.registry)]
    return found


def _owners(memory: str, mains: list[str]) -> list[Project]:
    """The projects that use a memory folder, with those that only its entries tell of."""
    owners = [_seen_from(main, memory) for main in mains]
    fallback = owners[0] if owners else _seen_from(memory, memory)
    for entry in entries_in(fallback.registry):
        if not any(belongs(entry, owner) for owner in owners):
            owners.append(_seen_from(entry["project"] or memory, memory))
    return owners or [fallback]


def project_named(name: str, here: Project) -> Project:
    folder = os.path.realpath(os.path.expanduser(name))
    if os.path.isdir(folder):
        return projects.find(projects.find_root(folder))
    found = [each for each in known_projects(here) if Path(each.main).name == name]
    if len(found) != 1:
        cause = f'{len(found) or "No"} projects with questions are called "{name}".'
        raise HoldoverError(cause, "give its path")
    return found[0]


def each_entry_once(projects: list[Project], owner: Project, entries: list[Entry]) -> list[Entry]:
    """The owner's entries. If several projects could own one, the one that it names does."""
    sharing = [other for other in projects if other.registry == owner.registry]

    def first_owner(entry: Entry) -> Project | None:
        owners = [other for other in sharing if belongs(entry, other)]
        return min(owners, key=lambda other: other.main != entry["project"], default=None)

    return [entry for entry in entries if first_owner(entry) is owner]


def _seen_from(main: str, memory: str) -> Project:
    return replace(projects.find(main), main=main, memory=memory, lane="")


# After a move


@dataclass(frozen=True)
class FormerHome:
    """A folder that this project may once have been in."""

    owner: Owner
    registry: str
    is_sure: bool

    def holds(self, entry: Entry, project: Project) -> bool:
        """Whether it is one of that folder's entries, which the project does not see."""
        if self.registry == project.registry:
            return entry["project"] == self.owner.main and not belongs(entry, project)
        return self.owner.owns(entry)

    def open_entries(self, project: Project) -> list[Entry]:
        return [entry for entry in open_entries_in(self.registry) if self.holds(entry, project)]


def former_homes(project: Project) -> list[FormerHome]:
    """Only the very same checkout is sure. A second clone or a template has the same commits."""
    found = []
    for checkout in repository.CHECKOUTS.all():
        registry = _registry_in(checkout.memory, project)
        if os.path.exists(checkout.main) or not os.path.isfile(registry):
            continue
        is_sure = repository.is_same(checkout, project)
        home = FormerHome(_owner(checkout), registry, is_sure)
        if is_sure or _may_have_moved(home, checkout, project):
            found.append(home)
    return found


def named_by_user(place: str, project: Project) -> FormerHome:
    """For `repair --from`, which takes the project's old folder or a registry's own path."""
    path = os.path.abspath(os.path.expanduser(place))
    is_beside_ours = Path(path).parent == Path(project.memory)
    if os.path.isfile(path) and (is_beside_ours or Path(path).name == Path(project.registry).name):
        home = FormerHome(Owner(project.main, "", ""), path, is_sure=True)
    else:
        known = [_owner(each) for each in repository.CHECKOUTS.all() if each.main == path]
        owner = known[0] if known else Owner(path, memory.folder(path), "")
        home = FormerHome(owner, _registry_in(owner.memory, project), is_sure=True)
    if not os.path.isfile(home.registry) or path in (project.main, project.registry):
        hint = "`holdover questions --all-projects` shows those that exist"
        raise HoldoverError(f"{path} left no registry behind.", hint)
    return home


def _may_have_moved(home: FormerHome, checkout: repository.Checkout, project: Project) -> bool:
    entries = home.open_entries(project)
    if not entries:
        return False
    commits = {checkout.first_commit, *(entry["repository"] for entry in entries)} - {""}
    if any(repository.has_commit(project, commit) for commit in commits):
        return True
    if commits and repository.remembered_root(project):
        return Path(checkout.main).name == Path(project.main).name
    if repository.has_same_inode(checkout, project):
        return True
    return _have_like_names(checkout.main, project.main)


def _have_like_names(first: str, second: str) -> bool:
    shorter, longer = sorted((Path(first).name, Path(second).name), key=len)
    return longer.startswith(shorter)


def _owner(checkout: repository.Checkout) -> Owner:
    return Owner(checkout.main, checkout.memory, checkout.root_commit)


def _registry_in(memory_folder: str, project: Project) -> str:
    return os.path.join(memory_folder, project.config.questions.file)
