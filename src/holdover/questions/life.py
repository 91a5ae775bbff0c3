"""An entry's life: asked, answered, then proved and closed; or dropped by the user."""

from datetime import date

from holdover.core import repository
from holdover.core.project import Project
from holdover.questions import language, plans
from holdover.questions.entry import Entry, Registry, Source, Values, squeezed
from holdover.questions.sight import belongs
from holdover.questions.store import RegistryFile
from holdover.questions.writer import Writer
from holdover.text import inline, secrets
from holdover.text.errors import HoldoverError
from holdover.text.phrases import phrase

_ACCEPTS = ("recommended", "recommendation", "recommandé", "recommandée", "recommandation", "建議", "建议")
_CIRCUMSTANCES: tuple[language.Field, ...] = ("context", "done_when", "option")
_NEEDS: dict[language.Field, str] = {
    "expect": "--expect (what the user must provide or decide)",
    "done_when": "--done-when (how we will know that the answer has been acted on)",
}


def ask(file: RegistryFile, values: Values, lane: str, number: int = 0) -> tuple[Entry, bool]:
    """The entry, and whether it is new. `values` holds only the fields that were given."""

    def change(registry: Registry, writer: Writer) -> tuple[Entry, bool]:
        entry = _own(registry, number, file.project) if number else _same(registry, values, lane, file.project)
        lacking = [need for name, need in _NEEDS.items() if not values.get(name) and not (entry and entry[name])]
        if lacking and "question" in values:  # to reopen a question needs nothing
            raise HoldoverError(f"A question needs {' and '.join(lacking)}.", "add that, and ask again")
        if entry is None:
            origin: Values = {"asked": [_today()], "lane": [lane] if lane else [], "project": [file.project.main]}
            origin["repository"] = [root] if root else []
            return writer.add(values | origin), True
        if number:
            cleared: Values = {"answer": [], "via": [], "proof": [], "dropped": [], "closed": []}
            writer.change(entry, values | cleared | {"earlier": _with_last_answer(entry)})
        elif entry.waits_for_user:
            writer.change(entry, values)
        return entry, False

    root = repository.identify(file.project)
    is_complete = all(values.get(name) for name in _NEEDS)
    entry, is_new = file.edit(change, create=is_complete and not number)
    if values.get("plan"):
        plans.keep_copy(file.project, entry)
    return entry, is_new


def answer(
    file: RegistryFile, answers: dict[int, str], source: Source, where: str = ""
) -> dict[int, Entry | HoldoverError]:
    """Record each answer that can be, and return its entry or why not. Its twins in other lanes get it too."""

    def change(registry: Registry, writer: Writer) -> dict[int, Entry | HoldoverError]:
        results: dict[int, Entry | HoldoverError] = {}
        texts: dict[Entry, str] = {}
        for number, text in answers.items():
            try:
                results[number] = entry = _still_open(registry, number, file.project)
                text = inline.required(text, f"The answer to {entry.id}", "put it after the colon")
                texts[entry] = _meant(entry, text, file.project.config.language)
                if source == "relayed" and entry.source not in ("", "relayed") and texts.pop(entry) != entry["answer"]:
                    cause = f"The user has answered {entry.id} already: {entry['answer']}"
                    raise HoldoverError(cause, "that answer stands; only the user can change it")
            except HoldoverError as error:
                results[number] = error
        for entry, text in list(texts.items()):
            for twin in registry.open:
                follows = (twin["answer"], twin["via"]) in (("", ""), (entry["answer"], entry["via"]))
                if follows and twin.is_twin_of(entry) and belongs(twin, file.project):
                    texts.setdefault(twin, text)
        via = f"{phrase(source, registry.language)}{f' ({where})' if where else ''}, {_today()}"
        for entry in sorted(texts, key=lambda entry: -entry.start):
            earlier = entry.values.get("earlier", []) if entry["answer"] == texts[entry] else _with_last_answer(entry)
            writer.change(entry, {"answer": [texts[entry]], "via": [via], "earlier": earlier})
        return results

    return file.edit(change)


def _meant(entry: Entry, text: str, spoken: str) -> str:
    if squeezed(text).rstrip(".!") not in _ACCEPTS or squeezed(text) in entry.wording[1:]:
        return entry.chosen(text)
    if not entry["recommend"]:
        raise HoldoverError(phrase("no_advice", spoken, entry.id), phrase("own_words", spoken))
    return entry.chosen(entry["recommend"])


def closable(registry: Registry, number: int, project: Project) -> Entry:
    entry = _still_open(registry, number, project)
    if not entry["answer"]:
        raise HoldoverError(
            f"{entry.id} has no answer yet, so it stays open.", "only the user can answer it, or drop it"
        )
    return entry


def close(file: RegistryFile, number: int, *, evidence: str = "", command: str = "") -> Entry:
    """With the command that has just exited 0, or with evidence, which is marked as asserted."""

    def change(registry: Registry, writer: Writer) -> Entry:
        entry = closable(registry, number, file.project)
        proof = f"exit 0: {command}" if command else f"{phrase('asserted', registry.language)}: {evidence}"
        writer.change(entry, {"proof": [secrets.mask(proof)], "closed": [_today()]}, is_open=False)
        return entry

    return file.edit(change)


def drop(file: RegistryFile, number: int, reason: str) -> Entry:
    def change(registry: Registry, writer: Writer) -> Entry:
        entry = _still_open(registry, number, file.project)
        writer.change(entry, {"dropped": [reason], "closed": [_today()]}, is_open=False)
        return entry

    return file.edit(change)


def _same(registry: Registry, values: Values, lane: str, project: Project) -> Entry | None:
    """The lane's open question in these words, or a settled one of any lane of which this is a true repeat."""
    wording = squeezed(values["question"][0])
    same = [e for e in registry.entries if squeezed(e["question"]) == wording and belongs(e, project)]
    waiting = [entry for entry in same if entry.waits_for_user and entry["lane"] == lane]
    given = [name for name in _CIRCUMSTANCES if name in values]
    repeats = [
        entry
        for entry in reversed(same)
        if not entry.waits_for_user
        and all([*map(squeezed, values[name])] == [*map(squeezed, entry.values.get(name, []))] for name in given)
    ]
    return next(iter(waiting + sorted(repeats, key=lambda entry: (entry["lane"] != lane, not entry.is_open))), None)


def _own(registry: Registry, number: int, project: Project) -> Entry:
    entry = registry.get(number, spoken := project.config.language)
    if not belongs(entry, project):
        raise HoldoverError(phrase("belongs_to", spoken, entry.id, entry["project"]), phrase("answer_there", spoken))
    return entry


def _still_open(registry: Registry, number: int, project: Project) -> Entry:
    entry = _own(registry, number, project)
    if not entry.is_open:
        raise HoldoverError(*(phrase(key, project.config.language, entry.id) for key in ("is_closed", "reopens")))
    return entry


def _with_last_answer(entry: Entry) -> list[str]:
    """What the user once said is never overwritten."""
    said = f"{entry['answer']} ({entry['via']})" if entry["via"] else entry["answer"] or entry["dropped"]
    return [*entry.values.get("earlier", []), *([said] if said else [])]


def _today() -> str:
    return date.today().isoformat()
