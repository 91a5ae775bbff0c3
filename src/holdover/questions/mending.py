"""What `repair` does for the registry."""

import os
from functools import partial

from holdover.core import repository
from holdover.core.mending import Mender
from holdover.core.project import Project
from holdover.host import memory
from holdover.questions import archive, merge, plans, reader, sight, writer
from holdover.questions.entry import number_of
from holdover.questions.store import RegistryFile
from holdover.text import conflicts, files
from holdover.text.document import Document
from holdover.text.errors import HoldoverError
from holdover.text.update import update


def mend(project: Project, mender: Mender, old_folder: str = "") -> None:
    repository.identify(project)
    file, path = RegistryFile(project), project.registry
    document = Document.load(path, files.MAX_RESCUED)
    if conflicts.first_line(document.lines):
        mender.change(
            path, f"resolve the conflict in {path}, keeping both sides", partial(merge.resolve, read=file.read)
        )
    elif len(file.read(document).closed) > archive.KEPT:
        action = f"move all but the last {archive.KEPT} closed questions of {path} to an archive beside it"
        mender.change(path, action, lambda text: archive.move_oldest(text, file.read(text)))
    old = [other for other, (_, is_sure) in sight.left_behind(project).items() if is_sure]
    for other in dict.fromkeys([*sight.conflict_copies(project), *old, *_registry_of(old_folder, project)]):
        if mender.announce(f"merge {other} into {path}", path, other):
            _take_in(file, other)
    if ambiguous := file.read(Document.load(path, files.MAX_RESCUED)).ambiguous:
        ids = ", ".join(f"Q{number}" for number in sorted(ambiguous))
        mender.change(path, f"give a new id to the second question that is called {ids}", partial(_renumber, file=file))
    if not mender.dry_run:
        if mender.has_mended and os.path.exists(path):
            file.note_repair()
        for fault in sight.faults(file.load(), project, project.config.language):
            mender.leave(str(fault))


def _registry_of(folder: str, project: Project) -> list[str]:
    if not folder:
        return []
    main = os.path.abspath(os.path.expanduser(folder))
    places = [memory for memory, known in repository.of_each_place() if known == main] or [memory.folder(main)]
    path = os.path.join(places[0], project.config.questions.file)
    if not os.path.isfile(path) or path == project.registry:
        raise HoldoverError(
            f"{main} left no registry behind.", "`holdover questions --all-projects` shows those that exist"
        )
    return [path]


def _take_in(file: RegistryFile, other: str) -> None:
    """The other file goes last, so a kill can only leave a question in both, and a second run mends that."""
    project, theirs = file.project, Document.load(other, files.MAX_RESCUED)

    def join(document: Document) -> None:
        if document.is_blank:
            document.rewrite(theirs.text())
        else:
            merge.resolve(theirs, file.read)
            merge.take_in(document, file.read(theirs), file.read)

    update(project.registry, join)
    if (folder := os.path.dirname(other)) != project.memory:
        for source in archive.paths_of(other):
            archive.append(project.registry, Document.load(source).lines)
        numbers = {merge.identity(entry): entry.id for entry in file.load().entries}
        for entry in reader.read(theirs).entries:
            plans.bring_copy(folder, entry.id, project, numbers.get(merge.identity(entry), entry.id))
    files.remove(other)


def _renumber(document: Document, file: RegistryFile) -> None:
    """To the number that the block has shown for it. From the bottom up, since a change may shift lines."""
    registry = file.read(document)
    for entry in reversed(registry.open):
        if entry.has_assigned_number and number_of(entry.written_id) in registry.ambiguous:
            writer.Writer(document, registry).change(entry, {}, is_open=not entry.is_misplaced)
