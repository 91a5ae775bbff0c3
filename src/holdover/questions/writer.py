"""Works out the splices that save a draft.

No splice touches a line but the entry's own, the blank lines around it, and the "(none)" of the
section that it comes into.
"""

from collections.abc import Iterator

from holdover.core.document import Splice
from holdover.core.markdown import BULLET
from holdover.questions import entry_lines, rows
from holdover.questions.entry import Entry
from holdover.questions.language import State, heading
from holdover.questions.registry import Destination, Draft, Registry
from holdover.questions.style import Style
from holdover.questions.wording import translate

_STATES: tuple[State, ...] = ("open", "answered")


def blank_registry(language: str) -> str:
    import frontmatter  # it loads YAML, which is slow, and only the first question needs it

    title = translate("title", language)
    headings = [f"## {heading(state, language)}" for state in _STATES]
    post = frontmatter.Post("\n\n".join([f"# {title}", translate("intro", language), *headings]))
    post["name"] = "user-question-registry"
    post["description"] = title
    post["metadata"] = {"type": "project"}
    return f"{frontmatter.dumps(post, sort_keys=False)}\n"


def splices(lines: list[str], draft: Draft) -> list[Splice]:
    """`lines` are those from which the draft's registry was read."""
    writer = _Writer(lines, draft.registry)
    staying = list(filter(writer.stays, draft.changed.values()))
    arriving = [entry for entry in draft.changed.values() if not writer.stays(entry)]
    return [
        *map(writer.revision, staying),
        *writer.removals(arriving),
        *writer.arrivals("open", [entry for entry in arriving if entry.is_open]),
        *writer.arrivals("answered", [entry for entry in arriving if not entry.is_open]),
    ]


class _Writer:
    def __init__(self, lines: list[str], registry: Registry) -> None:
        self._lines = lines
        self._registry = registry
        self._style = Style.of(registry)
        self._originals = {entry.key: entry for entry in registry.entries}

    def stays(self, entry: Entry) -> bool:
        """Whether the file has it already, and in the right section."""
        original = self._originals.get(entry.key)
        return original is not None and entry.is_open != original.is_under_answered

    def revision(self, entry: Entry) -> Splice:
        original = self._originals[entry.key]
        return Splice(original.start, original.stop, self._revised(original, entry))

    def removals(self, entries: list[Entry]) -> Iterator[Splice]:
        """A topic that loses its last entry says so, or its heading would pass for a question."""
        leaving = [self._originals[entry.key] for entry in entries if entry.key in self._originals]
        filled_topics = {entry.topic for entry in set(self._registry.entries) - set(leaving)}
        for entry in leaving:
            if entry.topic is None or entry.topic in filled_topics or entry.table:
                yield self._removal(range(entry.start, entry.stop))
            else:
                filled_topics.add(entry.topic)
                yield Splice(entry.start, entry.stop, [translate("none", self._style.language)])

    def arrivals(self, state: State, entries: list[Entry]) -> Iterator[Splice]:
        if not entries:
            return
        destination = self._registry.destinations.get(state)
        added = []
        if not destination:
            destination = self._new_section()
            added += ["", f"{'#' * destination.level} {heading(state, self._style.language)}"]
        for entry in entries:
            original = self._originals.get(entry.key)
            if destination.table and (not original or original.table):
                row = rows.moved(self._lines, original, entry, destination.table, self._style)
                yield Splice(destination.table.stop, destination.table.stop, [row])
            else:
                added += ["", *self._moved(original, entry, destination)]
        yield from map(self._removal, destination.placeholders)
        if added:
            yield Splice(destination.line, destination.line, self._spaced(added, destination))

    def _new_section(self) -> Destination:
        """At the end of the file, on a level at which no entry above can take it for its own."""
        opened = self._registry.destinations.get("open")
        level = min(opened.level, 2) if opened else 2
        return Destination(level, len(self._lines), level + 1)

    def _revised(self, original: Entry, entry: Entry) -> list[str]:
        if original.table:
            return [rows.revised(self._lines, original, entry, original.table, self._style)]
        return entry_lines.revised(self._lines, original, entry, self._style)

    def _moved(self, original: Entry | None, entry: Entry, destination: Destination) -> list[str]:
        """An entry keeps its form where it can, and a new one takes that of its neighbour."""
        neighbour = destination.neighbour
        if original and not original.table:
            return self._revised(original, entry)
        if original and original.table and not neighbour:
            header = self._lines[original.table.header : original.table.header + 2]
            return header + self._revised(original, entry)
        if neighbour and (original or neighbour.form == "item"):
            return entry_lines.as_item(entry, self._lines[neighbour.start], self._style)
        return entry_lines.as_heading(entry, destination.entry_level, self._style)

    def _spaced(self, added: list[str], destination: Destination) -> list[str]:
        """`added` begins with a blank line, which a bullet that joins a list does without."""
        last = destination.neighbour
        ends_in_list = last is not None and last.form == "item" and last.stop == destination.line
        if self._is_blank(destination.line - 1) or (ends_in_list and BULLET.match(added[1])):
            added = added[1:]
        return added if self._is_blank(destination.line) else [*added, ""]

    def _removal(self, span: range) -> Splice:
        """With the blank line before it, if that would leave two."""
        if span.start and self._is_blank(span.start - 1) and self._is_blank(span.stop):
            return Splice(span.start - 1, span.stop, [])
        return Splice(span.start, span.stop, [])

    def _is_blank(self, at: int) -> bool:
        return not (0 <= at < len(self._lines) and self._lines[at].strip())
