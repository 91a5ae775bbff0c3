"""Joins two versions of a registry: the sides of a conflict, a sync tool's copy, or one that was left behind."""

from collections.abc import Callable

from holdover.questions.entry import Entry, Registry, Values, squeezed
from holdover.questions.writer import Writer
from holdover.text import conflicts
from holdover.text.document import Document

Read = Callable[[Document], Registry]


def resolve(document: Document, read: Read) -> None:
    if conflicts.first_line(document.lines):
        ours, theirs = conflicts.sides(document.lines)
        document.rewrite(document.with_lines(ours).text())
        take_in(document, read(document.with_lines(theirs)), read)


def take_in(document: Document, other: Registry, read: Read) -> None:
    """Nothing of either is lost. An entry whose id is taken gets a new one."""
    registry = read(document)
    known = {identity(entry): entry for entry in registry.entries}
    for entry in other.entries:
        own = known.get(identity(entry))
        if own and not _news(own, entry):
            continue
        registry.last_number = max(registry.last_number, other.last_number)
        writer = Writer(document, registry)
        if own:
            is_disputed = bool(own["answer"] and entry["answer"]) and own["answer"] != entry["answer"]
            is_open = is_disputed or (own.is_open and entry.is_open)
            writer.change(own, _news(own, entry), is_open=is_open)
        else:
            is_free = not entry.has_assigned_number and all(e.number != entry.number for e in registry.entries)
            writer.add(dict(entry.values), number=entry.number if is_free else 0, is_open=entry.is_open)
        registry = read(document)
        known = {identity(entry): entry for entry in registry.entries}
    if strays := [text for _, text in other.strays if text not in {own for _, own in registry.strays}]:
        document.insert(
            registry.parts["open"].stop if "open" in registry.parts else len(document.lines), ["", *strays, ""]
        )


def identity(entry: Entry) -> tuple[str, ...]:
    return squeezed(entry["question"]), entry["asked"], entry["lane"]


def _news(own: Entry, other: Entry) -> Values:
    """What the other version adds. Of two different answers we pick neither: the question is put again, with both."""
    earlier = list(dict.fromkeys(own.values.get("earlier", []) + other.values.get("earlier", [])))
    if any(said.startswith(other["answer"]) for said in own.values.get("earlier", []) if other["answer"]):
        return {}  # it has been answered anew, or reopened, since
    is_superseded = any(said.startswith(own["answer"]) for said in other.values.get("earlier", []) if own["answer"])
    if is_superseded:
        return {"answer": other.values.get("answer", []), "via": other.values.get("via", []), "earlier": earlier}
    if own["answer"] and other["answer"] and own["answer"] != other["answer"]:
        both = [f"{entry['answer']} ({entry['via']})" if entry["via"] else entry["answer"] for entry in (own, other)]
        return {"earlier": earlier + both, "answer": [], "via": [], "proof": [], "closed": []}
    return {name: values for name, values in other.values.items() if any(values) and not own[name]}
