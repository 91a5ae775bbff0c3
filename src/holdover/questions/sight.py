"""Whose an entry is, and the ways in which a question can be out of sight."""

import glob
import os
from dataclasses import dataclass
from functools import cache

from holdover.core import discovery, repository
from holdover.core.config import Questions
from holdover.core.project import Project
from holdover.questions import reader
from holdover.questions.entry import Entry, Registry
from holdover.questions.store import RegistryFile
from holdover.text.display import one_line
from holdover.text.document import Document
from holdover.text.errors import HoldoverError
from holdover.text.phrases import phrase

_USUAL_NAMES = (Questions.file, "open-questions-ledger.md")


@dataclass(frozen=True)
class Fault:
    text: str
    cure: str

    def __str__(self) -> str:
        return f"{self.text} {self.cure}"


def belongs(entry: Entry, project: Project) -> bool:
    """Two projects can share a memory folder. An entry that no other can own is hidden from nobody."""
    if entry["project"] in ("", project.main):
        return True
    own = repository.known(project)
    if own and entry["repository"]:
        return entry["repository"] == own
    memory, theirs = _place(entry["project"])
    return memory != project.memory or (bool(own) and theirs == own)


@cache
def _place(folder: str) -> tuple[str, str]:
    """The memory folder and the repository of the project in that folder, if this machine has one."""
    if "\0" in folder or not os.path.isdir(folder):
        return "", ""
    other = discovery.find(folder)
    return other.memory, repository.known(other)


def conflict_copies(project: Project) -> list[str]:
    """As Syncthing, Dropbox and Nextcloud name them."""
    found = glob.glob(f"{glob.escape(project.registry.removesuffix('.md'))}*.md")
    return sorted(path for path in found if "conflict" in os.path.basename(path).lower() and path != project.registry)


def left_behind(project: Project) -> dict[str, tuple[str, bool]]:
    """Each registry of a folder that is gone and may have become this one: that folder, and whether we are sure."""
    own, name, found = repository.known(project), os.path.basename(project.main), {}
    for (memory, main), theirs in repository.of_each_place().items():
        path, old_name = os.path.join(memory, project.config.questions.file), os.path.basename(main)
        if memory != project.memory and not os.path.exists(main) and os.path.isfile(path):
            is_sure = bool(own) and own in (theirs, *(entry["repository"] for entry in _open_in(path)))
            if is_sure or (not theirs and (name.startswith(old_name) or old_name.startswith(name))):
                found[path] = main, is_sure
    return found


def faults(registry: Registry, project: Project, language: str) -> list[Fault]:
    """Why there may be open questions that are not shown, or not as they should be."""

    def fault(key: str, *values: object, cure: str = "run_repair") -> Fault:
        return Fault(phrase(key, language, *values), phrase(cure, language, *values))

    found = [fault("conflict", registry.path, registry.conflict)] if registry.conflict else []
    found += [fault("conflict_copy", path) for path in conflict_copies(project)]
    found += [fault("ambiguous_id", f"Q{number}") for number in sorted(registry.ambiguous)]
    if registry.strays and "open" not in registry.parts and not registry.entries:
        found.append(
            fault("no_open_section", registry.path, *registry.strays[0][:1], _shown(registry, 0), cure="add_heading")
        )
    elif registry.strays:
        found += [
            fault("stray", registry.path, line, _shown(registry, at), cure="make_entry")
            for at, (line, _) in enumerate(registry.strays[:3])
        ]
        found += [Fault(phrase("more", language, len(registry.strays) - 3), "")] * (len(registry.strays) > 3)
    for path, (main, is_sure) in left_behind(project).items():
        if number := len(_open_in(path)):
            found.append(fault("left_behind", number, main, cure="run_repair" if is_sure else "repair_from"))
    for name in _USUAL_NAMES:
        path = os.path.join(project.memory, name)
        if path != project.registry and os.path.isfile(path) and (name != Questions.file or _open_in(path)):
            found.append(fault("other_file", path, name, cure="name_it"))
    if not registry.parts and not registry.entries and (number := RegistryFile(project).count_in_index()):
        found.append(fault("deleted", registry.path, number, cure="restore_it"))
    return found


def _shown(registry: Registry, at: int) -> str:
    return one_line(registry.strays[at][1], 120)


def _open_in(path: str) -> list[Entry]:
    try:
        return reader.read(Document.load(path)).open
    except HoldoverError:
        return []
