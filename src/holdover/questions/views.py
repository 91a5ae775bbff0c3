"""Read-only views of the registries, for the commands and for the ledger's links."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from holdover.core import project as projects
from holdover.core.project import Project
from holdover.errors import HoldoverError
from holdover.host.memory import projects_folder
from holdover.questions import archive
from holdover.questions.entry import Entry
from holdover.questions.language import FIELDS, Field
from holdover.questions.ownership import belongs
from holdover.questions.registry import Registry
from holdover.questions.registry_file import RegistryFile

_LISTS: dict[Field, str] = {
    "option": "options",
    "note": "notes",
    "earlier": "earlier",
    "other_version": "other_versions",
}


def known_projects(here: Project) -> list[Project]:
    """Each project that has a registry, as its main work tree sees it."""
    places = sorted(
        {(here.memory, here.main), *((each.memory, each.main) for each in projects.places())}
    )
    folders = {memory for memory, _ in places}
    folders.update(map(str, Path(projects_folder()).glob("*/memory")))
    found = []
    for folder in sorted(filter(os.path.isdir, folders)):
        mains = [main for memory, main in places if memory == folder and os.path.isdir(main)]
        found += [owner for owner in _owners(folder, mains) if os.path.exists(owner.registry)]
    return found


def _owners(memory: str, mains: list[str]) -> list[Project]:
    """The projects that use a memory folder, with those that only its entries tell of."""
    owners = [_seen_from(main, memory) for main in mains]
    fallback = owners[0] if owners else _seen_from(memory, memory)
    for entry in _entries(fallback):
        if not any(belongs(entry, owner) for owner in owners):
            owners.append(_seen_from(entry["project"] or memory, memory))
    return owners or [fallback]


def project_named(name: str, here: Project) -> Project:
    folder = os.path.realpath(os.path.expanduser(name))
    if os.path.isdir(folder):
        return projects.find(projects.find_root(folder))
    found = [each for each in known_projects(here) if Path(each.main).name == name]
    if len(found) != 1:
        cause = f'{len(found) or "No"} projects with questions are called "{name}".'
        raise HoldoverError(cause, "give its path")
    return found[0]


def each_entry_once(projects: list[Project], owner: Project, entries: list[Entry]) -> list[Entry]:
    """The owner's entries. If several projects could own one, the one that it names does."""
    sharing = [other for other in projects if other.registry == owner.registry]

    def first_owner(entry: Entry) -> Project | None:
        owners = [other for other in sharing if belongs(entry, other)]
        return min(owners, key=lambda other: other.main != entry["project"], default=None)

    return [entry for entry in entries if first_owner(entry) is owner]


def settled(registry: Registry) -> list[Entry]:
    """All that have been answered or dropped, the archived ones first."""
    keys = {entry.key for entry in registry.entries}
    archived = [entry for entry in archive.entries(registry.path) if entry.key not in keys]
    return archived + [entry for entry in registry.entries if not entry.waits_for_user]


def linkable(here: Project, keys: set[str]) -> list[Entry]:
    """The project's questions, open ones first, and the archived ones that have these keys."""
    entries = [entry for entry in _entries(here) if entry.key in keys or belongs(entry, here)]
    entries.sort(key=lambda entry: not entry.is_open)
    for key in keys - {entry.key for entry in entries}:
        with suppress(HoldoverError):
            entries += filter(None, [archive.find_key(here.registry, key)])
    return entries


def as_data(entry: Entry, owner: Project) -> dict[str, object]:
    data: dict[str, object] = {"id": entry.id, "state": entry.state}
    for name in FIELDS:
        if name in _LISTS:
            data[_LISTS[name]] = entry.with_asides_as_notes().all_of(name)
        elif name not in ("id", "replaces"):
            data[name] = entry[name]
    return data | {
        "key": entry.key,
        "asked": str(entry.asked or entry["asked"]),
        "project": entry["project"] or owner.main,
        "source": entry.source,
        "missing": entry.missing if entry.is_open else [],
        "line": entry.start + 1,
    }


def _seen_from(main: str, memory: str) -> Project:
    return replace(projects.find(main), main=main, memory=memory, lane="")


def _entries(owner: Project) -> list[Entry]:
    try:
        return RegistryFile(owner).load().entries
    except HoldoverError:  # whoever lists this registry will say why
        return []
