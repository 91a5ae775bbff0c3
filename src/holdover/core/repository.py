"""Knows a repository by its root commit, and a checkout of it by a file that only a move keeps."""

import os
import re
from dataclasses import dataclass

from holdover.core import files, git, store
from holdover.core.project import Project


@dataclass
class Checkout:
    """What is remembered of a project's main work tree. A fact that is not known is empty."""

    main: str = ""
    memory: str = ""
    root_commit: str = ""
    first_commit: str = ""  # the root commit or, in a shallow clone, the oldest one that it has
    mark: str = ""
    inode: str = ""


CHECKOUTS = store.Table("checkout", Checkout)


def remembered_root(project: Project) -> str:
    """The root commit as it was last found out. For the hooks that may not run git."""
    return CHECKOUTS.get(project.main, project.memory).root_commit


def identify(project: Project) -> str:
    """The root commit: empty outside git, before the first commit, and in a shallow clone."""
    main = project.main
    first_commit = _first_commit(project)
    is_shallow = os.path.exists(os.path.join(main, ".git", "shallow"))
    root = "" if is_shallow else first_commit
    if os.path.isdir(main):
        checkout = Checkout(main, project.memory, root, first_commit, _mark(main), _inode(main))
        CHECKOUTS.put(main, checkout, project.memory)
    return root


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
