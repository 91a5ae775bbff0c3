"""Finds the questions that a project left behind when its folder moved."""

import os
from dataclasses import dataclass
from pathlib import Path

from holdover.core import repository
from holdover.core.project import Project
from holdover.errors import HoldoverError
from holdover.host import memory
from holdover.questions.copies import open_entries_in
from holdover.questions.entry import Entry
from holdover.questions.ownership import Owner, belongs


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
