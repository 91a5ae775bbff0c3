"""Views of the registries. They store nothing."""

import glob
import os

from holdover.core import discovery, project
from holdover.core.project import REGISTRY, Project
from holdover.host.memory import projects_folder
from holdover.questions import language, life
from holdover.questions.entry import Entry
from holdover.questions.store import RegistryFile
from holdover.text.display import one_line
from holdover.text.errors import HoldoverError


def known_projects(here: Project) -> list[Project]:
    """Each project that has a registry, as its coordinator sees it."""
    places = {(here.memory, here.main), *project.remembered()}
    folders = {memory for memory, _ in places}
    folders.update(glob.glob(os.path.join(glob.escape(projects_folder()), "*", "memory")))
    places = {(memory, main) for memory, main in places if os.path.isdir(main)}
    found = []
    for folder in sorted(folder for folder in folders if os.path.exists(os.path.join(folder, REGISTRY))):
        mains = {main for memory, main in places if memory == folder} | _named_in(_seen_from(folder, folder))
        found += [_seen_from(main, folder) for main in sorted(mains) or [folder]]
    return found


def project_named(name: str, here: Project) -> Project:
    if os.path.isdir(folder := os.path.realpath(os.path.expanduser(name))):
        return discovery.find(discovery.find_root(folder))
    found = [each for each in known_projects(here) if os.path.basename(each.main) == name]
    if len(found) != 1:
        raise HoldoverError(f'{len(found) or "No"} projects with questions are called "{name}".', "give its path")
    return found[0]


def each_entry_once(projects: list[Project], owner: Project, entries: list[Entry]) -> list[Entry]:
    """The owner's entries. In a shared folder, one that names no project goes to the first of those that share it."""
    is_first = owner is next(other for other in projects if other.memory == owner.memory)
    return [entry for entry in entries if entry["project"] == owner.main or (is_first and life.belongs(entry, owner))]


def states(here: Project) -> dict[int, tuple[bool, str]]:
    """By number: whether the question is closed, and its state in words. For the ledger, which cannot look itself."""
    try:
        entries = [entry for entry in RegistryFile(here).load().entries if life.belongs(entry, here)]
    except HoldoverError:  # whoever lists the questions will say why
        return {}
    return {entry.number: (not entry.is_open, _state(entry)) for entry in sorted(entries, key=lambda e: e.is_open)}


def _state(entry: Entry) -> str:
    if entry.waits_for_user:
        return f"{entry.id} waits for the user"
    said = one_line(entry["dropped"] or entry.chosen(entry["answer"]), 200)
    state = "dropped" if entry["dropped"] else "answered" if entry.is_open else "answered and closed"
    return f"{entry.id} {state}: {said}"


def as_data(entry: Entry, owner: Project) -> dict[str, object]:
    state = (
        "open" if entry.waits_for_user else "answered" if entry.is_open else "dropped" if entry["dropped"] else "closed"
    )
    lists: dict[language.Field, str] = {"option": "options", "note": "notes", "earlier": "earlier"}
    data: dict[str, object] = {"id": entry.id, "state": state}
    data |= {name: entry[name] for name in language.FIELDS[1:] if name not in lists}
    data |= {key: [value for value in entry.values.get(name, []) if value] for name, key in lists.items()}
    return data | {
        "asked": str(entry.asked or entry["asked"]),
        "project": entry["project"] or owner.main,
        "source": entry.source,
        "missing": entry.missing if entry.is_open else [],
        "line": entry.start + 1,
    }


def _seen_from(main: str, memory: str) -> Project:
    return Project({**discovery.find(main).snapshot, "main": main, "memory": memory, "lane": ""})


def _named_in(holder: Project) -> set[str]:
    try:
        return {
            name for name in {entry["project"] for entry in RegistryFile(holder).load().entries} if os.path.isdir(name)
        }
    except HoldoverError:  # whoever lists this registry will say why
        return set()
