"""Which settings file a scope means: "project", "local" or "user"."""

from pathlib import Path

from holdover.core import git
from holdover.core.project import Project
from holdover.host import settings


def file_of(scope: str, project: Project) -> str:
    """The main work tree's local file is the one that subfolders and worktrees all read."""
    is_work_tree = project.root == git.top(project.root)
    if scope == "local" and is_work_tree and Path(project.main, ".git").is_dir():
        return settings.path(scope, project.main)
    return settings.path(scope, project.root)


def reaching_subfolders(project: Project) -> str:
    """Claude Code reads the project's own file only when it is started in that very folder."""
    return "local" if git.top(project.root) else "user"
