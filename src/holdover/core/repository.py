"""Knows a repository by its root commit, and a checkout of it by a file that only a move keeps."""

import os
import re
from dataclasses import dataclass
from functools import cache

from holdover.core import files, git
from holdover.core.project import Project, places, project_store
from holdover.errors import HoldoverError


@dataclass(frozen=True)
class Checkout:
    """What is remembered of a project's main work tree. A fact that is not known is empty."""

    main: str
    memory: str
    root_commit: str
    first_commit: str  # the root commit or, in a shallow clone, the oldest one that it has
    mark: str
    inode: str


def remembered_root(project: Project) -> str:
    """The root commit as it was last found out. For the hooks that may not run git."""
    return _remembered_root(project.snapshot["key"])


def identify(project: Project) -> str:
    """The root commit: empty outside git, before the first commit, and in a shallow clone."""
    first_commit = _first_commit(project)
    is_shallow = os.path.exists(os.path.join(project.main, ".git", "shallow"))
    root = "" if is_shallow else first_commit
    facts = {"commit": first_commit, "mark": _mark(project.main), "inode": _inode(project.main)}
    try:
        if os.path.isdir(project.main):
            project.store.put("checkout", facts)
            project.store.put("repository", root)
    except HoldoverError:  # as in the Bash sandbox
        return root
    _remembered_root.cache_clear()
    return root


def checkouts() -> list[Checkout]:
    """Of each project that has run on this machine."""
    found: dict[tuple[str, str], Checkout] = {}
    for store, (memory, main) in places():
        facts = store.record("checkout")
        root = store.get("repository", "")
        commit, mark, inode = (str(facts.get(name, "")) for name in ("commit", "mark", "inode"))
        if mark or root or (memory, main) not in found:  # each of its worktrees has a store
            found[memory, main] = Checkout(main, memory, root, commit or root, mark, inode)
    return list(found.values())


def is_same(checkout: Checkout, project: Project) -> bool:
    return bool(checkout.mark) and checkout.mark == _mark(project.main)


def has_same_inode(checkout: Checkout, project: Project) -> bool:
    """A hint for a folder outside git. It is no proof, since inodes are used again."""
    is_in_git = os.path.exists(os.path.join(project.main, ".git"))
    return not (checkout.mark or is_in_git) and checkout.inode == _inode(project.main)


def has_commit(project: Project, commit: str) -> bool:
    """True also of a root commit that has since been amended, until git prunes it."""
    if not re.fullmatch(r"[0-9a-f]{7,64}", commit):
        return False
    is_in_git = os.path.exists(os.path.join(project.main, ".git"))
    return is_in_git and git.output(project.main, "cat-file", "-e", commit) is not None


def _first_commit(project: Project) -> str:
    """Finding it walks the whole history, so the known one is kept while the repository has it."""
    if not os.path.exists(os.path.join(project.main, ".git")):
        return ""
    if has_commit(project, remembered_root(project)):
        return remembered_root(project)
    listed = git.output(project.main, "rev-list", "--max-parents=0", "--first-parent", "HEAD")
    return (listed or b"").decode()[:12]


def _mark(main: str) -> str:
    """Git writes this file once. No clone or copy has its inode and its change time."""
    return files.stamp(os.path.join(main, ".git", "description"))


def _inode(folder: str) -> str:
    return files.stamp(folder).partition(":")[0]


@cache
def _remembered_root(key: str) -> str:
    return project_store(key).get("repository", "")
