"""What `repair` does for the registry."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from holdover.core import conflicts, files, repository
from holdover.core.display import one_line
from holdover.core.document import Document, update
from holdover.core.markdown import squeeze
from holdover.core.mending import Mender
from holdover.core.project import Project
from holdover.questions import (
    archive,
    copies,
    ids,
    memory_line,
    merge,
    moves,
    plans,
    syntax,
    writer,
)
from holdover.questions.entry import Entry, Values
from holdover.questions.faults import find_faults
from holdover.questions.merge import Merged
from holdover.questions.moves import FormerHome
from holdover.questions.registry import Draft
from holdover.questions.registry_file import RegistryFile


def mend(project: Project, mender: Mender, old_folder: str = "") -> None:
    repository.identify(project)
    homes = [home for home in moves.former_homes(project) if home.is_sure]
    if old_folder and (named := moves.named_by_user(old_folder, project)) not in homes:
        homes.append(named)

    repair = _Repair(project, mender)
    repair.resolve_conflict()
    repair.archive_oldest()
    for path in copies.by_sync_tools(project.registry):
        repair.merge_copy(path)
    for home in homes:
        repair.bring_over(home)
    repair.catch_up_with_archive()
    repair.renumber_duplicates()
    if not mender.dry_run:
        repair.finish()


class _Repair:
    def __init__(self, project: Project, mender: Mender) -> None:
        self._project = project
        self._mender = mender
        self._file = RegistryFile(project)
        self._path = project.registry

    def resolve_conflict(self) -> None:
        if not conflicts.first_line(_load(self._path).lines):
            return
        what = f"the conflict in {self._path}, keeping both sides"
        work = self._resolve_conflict
        self._mender.repair([self._path], work, would=f"resolve {what}", did=f"Resolved {what}")

    def archive_oldest(self) -> None:
        closed = self._file.read(_load(self._path)).closed
        if sum(entry.is_under_answered for entry in closed) <= archive.KEPT:
            return
        what = f"all but the last {archive.KEPT} closed questions of {self._path}"
        work = partial(update, self._path, self._trim, limit=files.MAX_RESCUED)
        self._mender.repair([self._path], work, would=f"archive {what}", did=f"Archived {what}")

    def merge_copy(self, path: str) -> None:
        what = f"{path} into {self._path}"
        work = partial(self._merge_copy, path)
        self._mender.repair([self._path, path], work, would=f"merge {what}", did=f"Merged {what}")

    def bring_over(self, home: FormerHome) -> None:
        theirs = self._file.read(_load(home.registry)).entries
        if not any(home.holds(entry, self._project) for entry in theirs):
            return
        what = f"over the questions of {home.owner.main}, from {home.registry}"
        work = partial(self._bring_over, home, theirs)
        changed = [self._path, home.registry]
        self._mender.repair(changed, work, would=f"take {what}", did=f"Took {what}")

    def catch_up_with_archive(self) -> None:
        """A sync tool may have put a stale registry in the place of the one that archived them."""
        catch_up = partial(merge.take_in, read=self._file.read, theirs=[], strays=[])
        document = _load(self._path)
        if document.is_blank or conflicts.first_line(document.lines) or not catch_up(document):
            return
        what = f"{self._path} up to date with its archive"
        work = partial(self._merge, catch_up)
        self._mender.repair([self._path], work, would=f"bring {what}", did=f"Brought {what}")

    def renumber_duplicates(self) -> None:
        """Each gets the number that the block has shown for it."""
        duplicates = _duplicates(Draft(self._file.read(_load(self._path))))
        if not duplicates:
            return
        what = "; ".join(_renumbering(entry.written_id, entry) for entry in duplicates)
        work = partial(update, self._path, self._renumber, limit=files.MAX_RESCUED)
        self._mender.repair([self._path], work, would=f"renumber {what}", did=f"Renumbered {what}")

    def finish(self) -> None:
        if self._mender.has_mended and Path(self._path).exists():
            self._file.note_repair()
        language = self._project.config.language
        for fault in find_faults(self._file.load(), self._project, language):
            self._mender.leave(str(fault))

    def _resolve_conflict(self) -> list[str]:
        before = _load(self._path)
        theirs = before.with_lines(conflicts.sides(before.lines)[1])
        details = self._merge(partial(merge.resolve_conflict, read=self._file.read))
        return details + self._notes_left_out(theirs)

    def _notes_left_out(self, other: Document) -> list[str]:
        """A merge takes in questions. The user is told of any other text that it has not."""
        ours = squeeze(" ".join(_load(self._path).lines))
        entries = self._file.read(other).entries
        taken = {at for entry in entries for at in range(entry.start, entry.stop)}
        notes = [
            line
            for at, line in enumerate(other.lines)
            if at not in taken
            and squeeze(syntax.without_bullet(line)) not in ours
            and not syntax.is_placeholder(line)
        ]
        if not notes:
            return []
        excerpt = one_line(" / ".join(notes), 200)
        return [f'Text outside its questions is only in the copy kept below: "{excerpt}"']

    def _merge_copy(self, path: str) -> list[str]:
        """The copy goes last, so a kill can only leave a question in both files."""
        if ".archive-" in Path(path).name:
            theirs = archive.read(path)
            details = self._merge(lambda ours: merge.take_in(ours, self._file.read, theirs, []))
        else:
            details = self._take_in(path, lambda entry: True)
        files.remove(path)
        return details

    def _bring_over(self, home: FormerHome, theirs: list[Entry]) -> list[str]:
        """What another project has in the same file stays there."""
        adopt = partial(update, self._path, partial(self._adopt, home=home))
        if home.registry == self._path:
            adopt()
            return []
        own = [entry for entry in theirs if home.holds(entry, self._project)]
        details = self._take_in(home.registry, lambda entry: home.holds(entry, self._project))
        for entry in own:
            plans.bring_copy(home.registry, self._path, entry)
        adopt()
        if len(own) == len(theirs):
            files.remove(home.registry)
            if memory_line.stated_count(home.registry):  # or it would be missed after a move back
                index = memory_line.path_beside(home.registry)
                update(index, partial(memory_line.remove, registry=home.registry))
        else:
            update(home.registry, lambda document: self._delete(document, home))
        return details

    def _renumber(self, document: Document) -> None:
        draft = Draft(self._file.read(document))
        for entry in _duplicates(draft):
            draft.put(entry)
        document.apply(writer.splices(document.lines, draft))

    def _take_in(self, path: str, is_wanted: Callable[[Entry], bool]) -> list[str]:
        other = _load(path)
        registry = self._file.read(other)
        theirs = list(filter(is_wanted, archive.versions(path) + registry.entries))
        is_whole = all(map(is_wanted, registry.entries))

        def take_in(document: Document) -> Merged:
            if document.is_blank and is_whole:
                document.rewrite(other.text())
                merge.resolve_conflict(document, self._file.read)
            elif document.is_blank:
                document.rewrite(writer.blank_registry(registry.language))
            return merge.take_in(document, self._file.read, theirs, registry.strays)

        return self._merge(take_in) + self._notes_left_out(other)

    def _merge(self, change: Callable[[Document], Merged]) -> list[str]:
        """Make the change. Returns what the user will now find different."""

        def merge_and_trim(document: Document) -> Merged:
            merged = change(document)
            self._trim(document)
            return merged

        merged = update(self._path, merge_and_trim, limit=files.MAX_RESCUED)
        details = []
        for theirs, entry in merged.items():
            if entry.is_open and theirs.written_id and theirs.id != entry.id:
                details.append(f"Renumbered {_renumbering(theirs.id, entry)}.")
            if entry.waits_for_user and entry["earlier"]:
                details.append(f"{entry.id} waits for you again, with what was said before.")
        return details

    def _trim(self, document: Document) -> None:
        archive.move_oldest(document, self._file.read(document))

    def _adopt(self, document: Document, home: FormerHome) -> None:
        """Its entries would be hidden here if the root commit has changed, as an amend does."""
        draft = Draft(self._file.read(document))
        origin: Values = {"project": [self._project.main]}
        origin["repository"] = [repository.remembered_root(self._project)]
        for entry in draft.registry.entries:
            if entry["project"] == home.owner.main or self._has_only_old_root(entry, home):
                draft.put(entry.with_values(origin))
        document.apply(writer.splices(document.lines, draft))

    def _has_only_old_root(self, entry: Entry, home: FormerHome) -> bool:
        old_root = home.owner.root_commit
        return bool(old_root) and entry["repository"] == old_root != repository.remembered_root(
            self._project
        )

    def _delete(self, document: Document, home: FormerHome) -> None:
        merge.resolve_conflict(document, self._file.read)
        gone = [e for e in self._file.read(document).entries if home.holds(e, self._project)]
        document.delete({at for entry in gone for at in range(entry.start, entry.stop)})


def _load(path: str) -> Document:
    return Document.load(path, files.MAX_RESCUED)


def _duplicates(draft: Draft) -> list[Entry]:
    """The open entries whose written id an earlier entry has too."""
    ambiguous = set(map(ids.split, draft.registry.ambiguous))
    lent = (entry for entry in draft.registry.open if entry.has_assigned_number)
    return [entry for entry in lent if ids.split(entry.written_id) in ambiguous]


def _renumbering(old_id: str, entry: Entry) -> str:
    return f'"{one_line(entry["question"], 60)}" from {old_id} to {entry.id}'
