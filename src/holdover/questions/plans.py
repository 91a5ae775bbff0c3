"""A plan lives in the scratchpad. A copy beside the registry brings it back when the temp folder is wiped."""

import os
from contextlib import suppress

from holdover.core.project import Project
from holdover.questions.entry import Entry
from holdover.text import files, paths
from holdover.text.errors import HoldoverError

_FOLDER = "question-plans"


def to_scratchpad(project: Project, file: str) -> str:
    source = os.path.realpath(file)
    content = files.read_bytes(source)
    if content is None:
        raise HoldoverError(f"There is no plan at {file}.", f"write it first, in {project.scratchpad}")
    if paths.is_inside(source, project.open_scratchpad()):
        return source
    stem, suffix = os.path.splitext(os.path.basename(source))
    path = os.path.join(project.scratchpad, f"{stem}-{paths.checksum(source)}{suffix}")
    files.write_private(path, content)
    return path


def keep_copy(project: Project, entry: Entry) -> None:
    if paths.is_inside(os.path.realpath(entry["plan"]), project.scratchpad):
        content = files.read_bytes(entry["plan"])
        if content is not None and content != files.read_bytes(_copy(project, entry)):
            files.write_private(_copy(project, entry), content)


def ensure(project: Project, entry: Entry) -> None:
    """Bring the copy up to date, or the plan back. The path comes from a file, so only the scratchpad is written."""
    with suppress(HoldoverError, ValueError):
        if os.path.exists(entry["plan"]):
            keep_copy(project, entry)
        elif entry["plan"] and (content := files.read_bytes(_copy(project, entry))) is not None:
            path = os.path.join(project.open_scratchpad(), os.path.basename(entry["plan"]))
            if paths.is_inside(os.path.realpath(entry["plan"]), project.scratchpad):
                path = entry["plan"]
            if not os.path.exists(path):
                files.write_private(path, content)
            entry.values["plan"] = [path]  # another place, if this run has another temp folder


def bring_copy(old_memory: str, old_id: str, project: Project, new_id: str) -> None:
    if (content := files.read_bytes(os.path.join(old_memory, _FOLDER, f"{old_id}.md"))) is not None:
        files.write_private(os.path.join(project.memory, _FOLDER, f"{new_id}.md"), content)


def _copy(project: Project, entry: Entry) -> str:
    return os.path.join(project.memory, _FOLDER, f"{entry.id}.md")
