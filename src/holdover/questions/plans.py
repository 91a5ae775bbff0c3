"""A plan lives in the scratchpad. A copy beside the registry outlasts a wiped temp folder."""

from contextlib import suppress
from pathlib import Path

from holdover.core import files
from holdover.core.project import Project
from holdover.errors import HoldoverError
from holdover.questions.entry import Entry
from holdover.questions.ownership import belongs
from holdover.questions.registry import Registry

_FOLDER = "question-plans"


def to_scratchpad(project: Project, file: str) -> str:
    source = Path(file).resolve()
    content = files.read_bytes(str(source))
    if content is None:
        hint = f"write it first, in {project.scratchpad}"
        raise HoldoverError(f"There is no plan at {file}.", hint)
    if files.is_inside(str(source), project.open_scratchpad()):
        return str(source)
    path = Path(project.scratchpad, f"{source.stem}-{files.checksum(str(source))}{source.suffix}")
    files.write_private(str(path), content)
    return str(path)


def keep_copy(project: Project, entry: Entry) -> None:
    if not _is_in_scratchpad(project, entry["plan"]):
        return
    content = files.read_bytes(entry["plan"])
    copy = _copy_path(project.registry, entry.key)
    if content is not None and content != files.read_bytes(copy):
        files.write_private(copy, content)


def restore(project: Project, registry: Registry) -> None:
    """Bring each waiting question's plan back, or its copy up to date."""
    for entry in registry.open:
        if not (entry["plan"] and entry.waits_for_user and belongs(entry, project)):
            continue
        with suppress(HoldoverError, OSError, ValueError):
            if Path(entry["plan"]).exists():
                keep_copy(project, entry)
            else:
                _bring_back(project, entry)


def bring_copy(old_registry: str, registry: str, entry: Entry) -> None:
    if (content := _read_copy(old_registry, entry)) is not None:
        files.write_private(_copy_path(registry, entry.key), content)


def _bring_back(project: Project, entry: Entry) -> None:
    """The path comes from a file that anyone may edit, so only the scratchpad is written to."""
    content = _read_copy(project.registry, entry)
    if content is None:
        return
    path = Path(project.open_scratchpad(), Path(entry["plan"]).name)
    if _is_in_scratchpad(project, entry["plan"]):
        path = Path(entry["plan"])
    if not path.exists():
        files.write_private(str(path), content)
    entry.values["plan"] = [str(path)]  # another place, if this run has another temp folder


def _is_in_scratchpad(project: Project, plan: str) -> bool:
    if not files.is_possible(plan):
        return False
    return files.is_inside(str(Path(plan).resolve()), project.scratchpad)


def _read_copy(registry: str, entry: Entry) -> bytes | None:
    """Earlier releases named the copy after the id."""
    content = files.read_bytes(_copy_path(registry, entry.key))
    if content is None and not entry["key"]:
        return files.read_bytes(_copy_path(registry, entry.id))
    return content


def _copy_path(registry: str, name: str) -> str:
    return str(Path(registry).parent / _FOLDER / f"{name}.md")
