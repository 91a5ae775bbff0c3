"""The paths that stay writable while edits are held, and those that never do."""

import os
from fnmatch import fnmatch

from holdover.core import config, files
from holdover.core.event import Event
from holdover.core.store import state_dir
from holdover.host import settings


def is_exempt(event: Event, path: str) -> bool:
    """The scratchpad, plan mode's files, and gate.allow_paths."""
    project = event.project
    if not path:
        return False
    if project.is_in_scratchpad(path):
        return True
    if path.endswith(".md") and os.path.dirname(path) == os.path.realpath(project.plans):
        return True
    patterns = map(os.path.expanduser, event.config.gate.allow_paths)
    return any(_matches(path, pattern, project.root) for pattern in patterns)


def is_protected(event: Event, path: str) -> bool:
    """The flag, the state, the config and the hooks' registration: no exemption reaches these."""
    project = event.project
    guarded = [
        state_dir(),
        config.user_file(),
        config.project_file(project.root),
        config.project_file(project.main),
        *settings.in_force(project.start, project.main),
    ]
    if name := event.config.gate.workspace_flag:
        guarded.append(os.path.join(project.root, name))
    return any(files.is_inside(path, os.path.realpath(place)) for place in guarded)


def _matches(path: str, pattern: str, root: str) -> bool:
    """A pattern is a file, a folder or a glob. A relative one starts at the project's root."""
    if files.is_inside(path, os.path.realpath(os.path.join(root, pattern))):
        return True
    if "*" not in pattern and "?" not in pattern:
        return False
    glob = os.path.normpath(pattern)
    if os.path.isabs(glob):
        return fnmatch(path, glob)
    return files.is_inside(path, root) and fnmatch(os.path.relpath(path, root), glob)
