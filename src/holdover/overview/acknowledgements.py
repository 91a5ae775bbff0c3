"""Remembers that the user has taken note of what was settled on the agent's word."""

from pathlib import Path

from holdover.core import files
from holdover.core.folder import Store, state_dir
from holdover.core.project import Project
from holdover.questions.entry import Entry
from holdover.questions.state import RegistryState


def is_acknowledged(project: Project, entry: Entry) -> bool:
    return _store(project).has(_mark(entry))


def acknowledge(project: Project, entry: Entry) -> None:
    """Only for the user. It holds for this answer and proof, and not for a later one."""
    _store(project).claim(_mark(entry))
    RegistryState(project.registry).note_reported(entry.settlement)  # nor does the block repeat it


def _store(project: Project) -> Store:
    return Store(str(Path(state_dir(), "acknowledged", files.checksum(project.registry))))


def _mark(entry: Entry) -> str:
    return files.checksum(entry.settlement)
