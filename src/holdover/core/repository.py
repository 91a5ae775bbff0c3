"""Knows a project by its repository's root commit, which stays the same when it moves or is cloned."""

import os
from functools import cache

from holdover.core import git
from holdover.core.project import Project, places, project_store
from holdover.text.errors import HoldoverError


def known(project: Project) -> str:
    """As it was last found out. For the hooks that may not run git."""
    return _known(project.snapshot["key"])


def identify(project: Project) -> str:
    """Empty outside git, before the first commit, and in a shallow clone, which has no true root."""
    folder = os.path.join(project.main, ".git")
    if not os.path.exists(folder) or os.path.exists(os.path.join(folder, "shallow")):
        return ""
    # Finding the root walks the whole history, so only check that the known one is still this repository's.
    if (root := known(project)) and git.output(project.main, "cat-file", "-e", root) is not None:
        return root
    root = (git.output(project.main, "rev-list", "--max-parents=0", "--first-parent", "HEAD") or b"").decode()[:12]
    try:
        project.store.put("repository", root)
    except HoldoverError:  # as in the Bash sandbox
        return root
    _known.cache_clear()
    return root


def of_each_place() -> dict[tuple[str, str], str]:
    """The root commit, if it is known, for the memory folder and main work tree of each project that has run here."""
    found: dict[tuple[str, str], str] = {}
    for store, place in places():
        found[place] = store.get("repository", "") or found.get(place, "")
    return found


@cache
def _known(key: str) -> str:
    return project_store(key).get("repository", "")
