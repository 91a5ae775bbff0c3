"""Remembers that the user has taken note of what was settled on the agent's word."""

from pathlib import Path

from holdover.core import files
from holdover.core.folder import Store, state_dir
from holdover.core.project import Project
from holdover.questions.block import note_reported
from holdover.questions.entry import Entry


def is_acknowledged(project: Project, entry: Entry) -> bool:
    return _store(project).has(_settlement(entry))


def acknowledge(project: Project, entry: Entry) -> None:
    """Only for the user. It holds for this answer and proof, and not for a later one."""
    _store(project).claim(_settlement(entry))
    note_reported(project.registry, entry)  # nor does the block repeat it


def _store(project: Project) -> Store:
    return Store(str(Path(state_dir(), "acknowledged", files.checksum(project.registry))))


def _settlement(entry: Entry) -> str:
    proof = entry["proof"] if entry.agents_word == "proof" else ""
    return files.checksum(f"{_answer_name(entry)}:{proof}")


def _answer_name(entry: Entry) -> str:
    said = files.checksum(repr([entry["answer"], entry.all_of("earlier")]))
    return f"{entry.number}{entry.suffix}:{said}"
