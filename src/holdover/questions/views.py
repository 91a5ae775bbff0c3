"""Views of the registries. They store nothing."""

import glob
import os

from holdover.core import discovery, project
from holdover.core.project import Project
from holdover.host.memory import projects_folder
from holdover.questions import language, sight
from holdover.questions.entry import Entry
from holdover.questions.store import RegistryFile
from holdover.text.display import one_line
from holdover.text.errors import HoldoverError


def known_projects(here: Project) -> list[Project]:
    """Each project that has a registry, as its coordinator sees it."""
    places = {(here.memory, here.main), *project.remembered()}
    folders = {memory for memory, _ in places}
    folders.update(glob.glob(os.path.join(glob.escape(projects_folder()), "*", "memory")))
    found = []
    for folder in sorted(filter(os.path.isdir, folders)):
        owners = [
            _seen_from(main, folder) for memory, main in sorted(places) if memory == folder and os.path.isdir(main)
        ]
        for entry in _entries((owners or [_seen_from(folder, folder)])[0]):  # each has an owner, here or elsewhere
            if not any(sight.belongs(entry, owner) for owner in owners):
                owners.append(_seen_from(entry["project"] or folder, folder))
        found += [owner for owner in owners or [_seen_from(folder, folder)] if os.path.exists(owner.registry)]
    return found


def project_named(name: str, here: Project) -> Project:
    if os.path.isdir(folder := os.path.realpath(os.path.expanduser(name))):
        return discovery.find(discovery.find_root(folder))
    found = [each for each in known_projects(here) if os.path.basename(each.main) == name]
    if len(found) != 1:
        raise HoldoverError(f'{len(found) or "No"} projects with questions are called "{name}".', "give its path")
    return found[0]


def each_entry_once(projects: list[Project], owner: Project, entries: list[Entry]) -> list[Entry]:
    """The owner's entries. One that several projects could own goes to the one that it names, or else the first."""
    sharing = [other for other in projects if other.registry == owner.registry]

    def first_owner(entry: Entry) -> Project | None:
        owners = [other for other in sharing if sight.belongs(entry, other)]
        return min(owners, key=lambda other: other.main != entry["project"], default=None)

    return [entry for entry in entries if first_owner(entry) is owner]


def states(here: Project) -> dict[int, tuple[bool, str]]:
    """By number: whether the question is closed, and its state in words. For the ledger, which cannot look itself."""
    entries = [entry for entry in _entries(here) if sight.belongs(entry, here)]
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


def _entries(holder: Project) -> list[Entry]:
    try:
        return RegistryFile(holder).load().entries
    except HoldoverError:  # whoever lists this registry will say why
        return []
