"""Loads and saves a project's registry, with what goes with each save: its ids, and its line in MEMORY.md."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar
from urllib.parse import quote

from holdover.core.project import Project
from holdover.core.store import Store
from holdover.host import memory
from holdover.questions import archive, merge, reader, writer
from holdover.questions.entry import Registry
from holdover.text import conflicts, markdown
from holdover.text.document import Document
from holdover.text.errors import HoldoverError
from holdover.text.phrases import phrase

T = TypeVar("T")


class RegistryFile:
    def __init__(self, project: Project, *, in_hook: bool = False) -> None:
        self.project = project
        self.warnings: list[str] = []
        self._in_hook = in_hook
        self._index = os.path.join(project.memory, memory.INDEX)
        # Not a second store: it only keeps a number from being given again after its entry has gone.
        self._ids, self._ids_name = Store(project.memory), f".{project.config.questions.file.removesuffix('.md')}.ids"

    def load(self) -> Registry:
        registry = self.read(Document.load(self.project.registry))
        if registry.assigned and registry.assigned != self._known_ids()[1]:  # the user is about to see these numbers
            with suppress(HoldoverError):
                return self.edit(lambda registry, writer: registry)
        return registry

    def read(self, document: Document) -> Registry:
        """A registry with a merge conflict reads as `repair` would leave it."""
        if line := conflicts.first_line(document.lines):
            merge.resolve(document := document.with_lines(document.lines), self.read)
        registry = reader.read(document, *self._known_ids())
        registry.conflict = line
        registry.language = registry.language or self.project.config.language
        return registry

    def edit(self, change: Callable[[Registry, writer.Writer], T], *, create: bool = False) -> T:
        def apply(document: Document) -> tuple[Registry, T]:
            if create and document.is_blank:
                document.rewrite(writer.blank_registry(self.project.config.language))
            registry = self.read(document)
            if registry.conflict:
                cause = f"{registry.path} has a merge conflict at line {registry.conflict}, so nothing was written."
                raise HoldoverError(cause, "`holdover repair` resolves it; then try again")
            result = change(registry, writer.Writer(document, registry))
            if len(registry.closed) > archive.KEPT and not self._in_hook:  # a hook has no time for it
                archive.move_oldest(document, self.read(document))
            return registry, result

        if not create and not os.path.exists(self.project.registry):
            return apply(Document(path=self.project.registry))[1]
        return self._update(self.project.registry, apply, lambda saved: self._after_save(saved[0]))[1]

    def note_repair(self) -> None:
        self._after_save(self.read(Document.load(self.project.registry)))

    def count_in_index(self) -> int:
        """How many open questions MEMORY.md says that there are."""
        index = Document.load(self._index)
        counts = (re.search(r"— (\d{1,9}) ", index.lines[at]) for at in _our_lines(index, self.project.registry))
        return next((int(found[1]) for found in counts if found), 0)

    def index_is_right(self, registry: Registry) -> bool:
        """Exactly one line, with the count, in the part that the host loads."""
        return not os.path.exists(registry.path) or not _place_line(Document.load(self._index), registry)

    def mend_index(self, registry: Registry) -> None:
        if not self.index_is_right(registry):
            self._update(self._index, lambda index: _place_line(index, registry))

    def _after_save(self, registry: Registry) -> None:
        """The registry is safe by now, so a failure here is only a warning."""
        try:
            self._ids.put(self._ids_name, {"last": registry.last_number, "lent": registry.assigned})
            self.mend_index(registry)
        except HoldoverError as error:
            self.warnings.append(str(error))
        with suppress(HoldoverError):
            self.project.remember()

    def _known_ids(self) -> tuple[int, dict[str, int]]:
        known = self._ids.get(self._ids_name, dict[str, object]())
        last, assigned = known.get("last"), known.get("lent")
        if isinstance(last, int) and isinstance(assigned, dict):
            return last, {key: number for key, number in assigned.items() if isinstance(number, int)}
        return 0, {}

    def _update(self, path: str, change: Callable[[Document], T], then: Callable[[T], None] = lambda result: None) -> T:
        from holdover.text import update  # filelock is slow to load, and most hooks only read

        return update.update(path, change, update.HOOK_PATIENCE if self._in_hook else update.COMMAND_PATIENCE, then)


def _our_lines(index: Document, registry: str) -> list[int]:
    name = quote(os.path.basename(registry))
    pattern = rf"\s*(?:[-*+] +)?(?:\[[^\]]*\]\((?:\./)?{re.escape(name)}\)|`?{re.escape(name)}`?(?!\S))"
    return [at for at, text in enumerate(index.lines) if name in text and re.match(pattern, text)]


def _place_line(index: Document, registry: Registry) -> bool:
    """Say whether the index had to change."""
    title, opened = (phrase(key, registry.language, len(registry.waiting)) for key in ("title", "count"))
    line = f"- [{title}]({quote(os.path.basename(registry.path))}) — {opened}"
    before = list(index.lines)
    ours = _our_lines(index, registry.path)
    for at in reversed(ours):
        index.splice(at, at + 1, [line] if at == ours[0] else [])
    if ours and ours[0] >= memory.loaded_lines(index.lines):
        index.splice(ours[0], ours[0] + 1, [])
    if line not in index.lines:
        top = markdown.frontmatter_end(index.lines)
        if any(text.startswith("# ") and len(text) < 200 for text in index.lines[top : top + 1]):
            top += 2 if index.lines[top + 1 : top + 2] == [""] else 1
        index.insert(top, [line])
    return index.lines != before
