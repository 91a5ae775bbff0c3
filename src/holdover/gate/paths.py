"""The paths that stay writable while edits are held, and those that never do."""

import os
from fnmatch import fnmatch

from holdover.core import config, files, git, store
from holdover.core.event import Event
from holdover.core.project import Project
from holdover.host import client, settings


def may_edit(event: Event, path: str) -> bool:
    is_memory = files.is_inside(path, files.resolve(event.project.memory))
    return is_memory or event.is_ledger(path) or _is_exempt(event.project, path)


def shell_may_write(event: Event, target: str) -> bool:
    """Not in the memory folder or a ledger, since their guards see only the edit tools."""
    path = event.resolve(target)
    if not _is_exempt(event.project, path):
        return False
    return not (is_protected(event.project, path) or event.is_ledger(path))


def _is_exempt(project: Project, path: str) -> bool:
    """The scratchpad, the temp folder, plan mode's files, and gate.allow_paths."""
    if not path:
        return False
    if project.is_in_scratchpad(path) or _is_temporary(project, path):
        return True
    if path.endswith(".md") and os.path.dirname(path) == files.resolve(project.plans):
        return True
    patterns = map(os.path.expanduser, project.config.gate.allow_paths)
    return any(_matches(path, pattern, project.root) for pattern in patterns)


def _is_temporary(project: Project, path: str) -> bool:
    """Whether it is under the temp folder, and no part of what is kept there to last."""
    scratchpads = os.path.dirname(project.scratchpad)
    kept = [project.root, project.main, project.memory, client.config_dir(), scratchpads]
    kept = [files.resolve(place) for place in kept]
    if any(files.is_inside(path, place) for place in kept):
        return False
    # Agents write to /tmp even where the system has another temp folder, as macOS does.
    folders = [os.path.dirname(scratchpads), files.resolve("/tmp")]
    temp = next((folder for folder in folders if files.is_inside(path, folder)), "")
    if not temp:
        return False
    # Beside a project in /tmp/work/shop, all of /tmp/work is somebody's work.
    name, _, _ = os.path.relpath(path, temp).partition(os.sep)
    home = files.resolve(os.path.expanduser("~"))
    if home == temp or any(
        files.is_inside(each, os.path.join(temp, name)) for each in [*kept, home]
    ):
        return False
    tree = git.top(path)
    if tree and git.main_tree(tree) == project.main:
        return False
    is_hard_link = os.path.isfile(path) and os.stat(path).st_nlink > 1
    return not is_hard_link


def is_protected(project: Project, path: str) -> bool:
    """The flag, the state, the config and the hooks' registration: no exemption reaches these."""
    guarded = [
        store.folder(),
        config.user_file(),
        config.project_file(project.root),
        config.project_file(project.main),
        *settings.in_force(project.start, project.main),
    ]
    if name := project.config.gate.workspace_flag:
        guarded.append(os.path.join(project.root, name))
    return any(files.is_inside(path, files.resolve(place)) for place in guarded)


def _matches(path: str, pattern: str, root: str) -> bool:
    """A pattern is a file, a folder or a glob. A relative one starts at the project's root."""
    if files.is_inside(path, files.resolve(os.path.join(root, pattern))):
        return True
    if "*" not in pattern and "?" not in pattern:
        return False
    glob = os.path.normpath(pattern)
    if os.path.isabs(glob):
        return fnmatch(path, glob)
    return files.is_inside(path, root) and fnmatch(os.path.relpath(path, root), glob)
