"""Loads and saves a project's registry, and keeps its numbers and its line in MEMORY.md in step."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from holdover.core import conflicts, files
from holdover.core.document import Document
from holdover.core.folder import Store
from holdover.core.project import Project
from holdover.errors import HoldoverError
from holdover.questions import archive, copies, memory_line, merge, plans, reader, writer
from holdover.questions.registry import Draft, Registry

T = TypeVar("T")


class RegistryFile:
    def __init__(self, project: Project, *, in_hook: bool = False) -> None:
        self.project = project
        self.warnings: list[str] = []
        self._in_hook = in_hook
        # This file holds no question. It keeps a number from being given twice.
        self._numbers = Store(project.memory)
        self._numbers_name = f".{project.config.questions.file.removesuffix('.md')}.ids"

    def load(self) -> Registry:
        """Writes nothing."""
        return self._read_beside_copies(Document.load(self.project.registry))

    def prepare_to_show(self) -> Registry:
        """The user will answer by number and read plans, so save lent numbers and restore plans."""
        registry = self.load()
        if registry.assigned and registry.assigned != self._known_numbers()[1]:
            with suppress(HoldoverError):
                self._update(self.project.registry, self.read, self._after_save)
        plans.restore(self.project, registry)
        return registry

    def read(self, document: Document) -> Registry:
        """A registry with a merge conflict reads as `repair` would leave it."""
        conflict = conflicts.first_line(document.lines)
        if conflict:
            document = document.with_lines(document.lines)
            merge.resolve_conflict(document, self.read)
        registry = reader.read(document, *self._known_numbers())
        registry.conflict = conflict
        registry.language = registry.language or self.project.config.language
        return registry

    def edit(self, change: Callable[[Draft], T]) -> T:
        """Save what `change` puts in the draft. It may be called more than once."""
        if Document.load(self.project.registry).is_blank:  # create the file only if need be
            draft = Draft(self.load())
            result = change(draft)
            if not draft.changed:
                return result
        result, _ = self._update(
            self.project.registry,
            lambda document: self._apply(change, document),
            lambda saved: self._after_save(saved[1]),
        )
        return result

    def note_repair(self) -> None:
        self._after_save(self.read(Document.load(self.project.registry, files.MAX_RESCUED)))

    def mend_memory_line(self, registry: Registry) -> None:
        if not memory_line.is_right(registry):
            path = memory_line.path_beside(registry.path)
            self._update(path, lambda index: memory_line.put_right(index, registry))

    def _apply(self, change: Callable[[Draft], T], document: Document) -> tuple[T, Registry]:
        if document.is_blank:
            document.rewrite(writer.blank_registry(self.project.config.language))
        draft = Draft(self._read_beside_copies(document))
        if line := draft.registry.conflict:
            raise HoldoverError(
                f"{document.path} has a merge conflict at line {line}, so nothing was written.",
                "`holdover repair` resolves it; then try again",
            )
        result = change(draft)
        document.apply(writer.splices(document.lines, draft))
        registry = draft.result()
        if len(registry.closed) > archive.KEPT and not self._in_hook:  # a hook has no time for it
            archive.move_oldest(document, self.read(document))
        return result, registry

    def _read_beside_copies(self, document: Document) -> Registry:
        registry = self.read(document)
        registry.ambiguous |= copies.contested_ids(registry)
        return registry

    def _after_save(self, registry: Registry) -> None:
        """The registry is safe by now, so a failure here is only a warning."""
        try:
            numbers = {"last": registry.last_number, "lent": registry.assigned}
            self._numbers.put(self._numbers_name, numbers)
            self.mend_memory_line(registry)
        except HoldoverError as error:
            self.warnings.append(str(error))
        with suppress(HoldoverError):
            self.project.remember()

    def _known_numbers(self) -> tuple[int, dict[str, int]]:
        """The last number that was given, and those of the entries that have no id."""
        stored = self._numbers.record(self._numbers_name)
        last = stored.get("last")
        assigned = stored.get("lent")
        if not (isinstance(last, int) and isinstance(assigned, dict)):  # sync tools skip dotfiles
            return archive.last_number(self.project.registry), {}
        return last, {name: number for name, number in assigned.items() if isinstance(number, int)}

    def _update(
        self,
        path: str,
        change: Callable[[Document], T],
        then: Callable[[T], None] = lambda result: None,
    ) -> T:
        from holdover.core import document

        patience = document.HOOK_PATIENCE if self._in_hook else document.COMMAND_PATIENCE
        return document.update(path, change, patience, then)
