"""What can be done to a question: file it, answer it, close it with proof, or drop it."""

import os
from collections.abc import Callable
from contextlib import suppress
from datetime import date
from pathlib import Path

from holdover.core import files, markdown, repository, secrets, store
from holdover.core.markdown import squeeze
from holdover.core.project import Project
from holdover.core.session import Session
from holdover.errors import HoldoverError
from holdover.questions import answers, seen
from holdover.questions.entry import (
    KEY_LENGTH,
    Entry,
    Source,
    Values,
    remark_on_recommendation,
    spell_out,
)
from holdover.questions.language import Field, translate
from holdover.questions.projects import belongs
from holdover.questions.reading import Registry
from holdover.questions.registry import (
    RegistryFile,
    archived_like,
    archived_versions,
    archived_with_keys,
    keep_plan,
)
from holdover.questions.writing import Draft

_CIRCUMSTANCES: tuple[Field, ...] = ("context", "done_when")
_NEEDS: dict[Field, str] = {
    "expect": "--expect (what the user must provide or decide)",
    "done_when": "--done-when (how we will know that the answer has been acted on)",
}


def find(registry: Registry, question_id: str, project: Project) -> Entry:
    """The project's question with that id, be it open, closed or archived."""
    language = project.config.language
    entry = registry.find(question_id)
    if not entry:
        older = reversed(archived_versions(registry.path))
        entry = next((each for each in older if each.id == question_id), None)
    if not entry:
        raise HoldoverError(
            translate("no_such", language, id=question_id), translate("see_list", language)
        )
    if question_id in registry.ambiguous:
        cause = translate("ambiguous_id", language, id=question_id)
        raise HoldoverError(cause, translate("run_repair", language))
    if not belongs(entry, project):
        cause = translate("belongs_to", language, id=question_id, project=entry["project"])
        raise HoldoverError(cause, translate("answer_there", language))
    return entry


def file_question(file: RegistryFile, values: Values, lane: str) -> tuple[Entry, bool]:
    """The entry, and whether it is new. A repeat of one that is being acted on changes nothing."""
    origin: Values = {
        "asked": [_today()],
        "lane": [lane],
        "project": [file.project.main],
        "repository": [repository.identify(file.project)],
    }

    def change(draft: Draft) -> tuple[Entry, bool]:
        new = Entry(values | origin, key=os.urandom(KEY_LENGTH // 2).hex())
        repeated = _repeated_by(new, draft.registry, file.project)
        if same := _one_to_update(new, repeated):
            return draft.put(_complete(same.reworded(values))), False
        for entry in repeated:
            if entry.state == "answered" and not new.contradicts(entry, "option"):
                return entry, False
        if decided := [each for each in repeated if each["answer"] or each["dropped"]]:
            last = max(decided, key=lambda each: each.number)
            new = new.with_values({"earlier": last.decisions(draft.registry.language)})
        return draft.put(_complete(new)), True

    entry, is_new = file.edit(change)
    keep_plan(file.project, entry)
    return entry, is_new


def _repeated_by(new: Entry, registry: Registry, project: Project) -> list[Entry]:
    """The questions in the same words, whose context and criterion are the same or left out."""
    words = squeeze(new["question"])
    older = []
    with suppress(HoldoverError):  # an archive that cannot be read must not lose the question
        older = archived_like(registry.path, words)
    return [
        entry
        for entry in {each.key: each for each in older + registry.entries}.values()
        if squeeze(entry["question"]) == words
        and belongs(entry, project)
        and not any(new.contradicts(entry, name) for name in _CIRCUMSTANCES)
    ]


def _one_to_update(new: Entry, repeated: list[Entry]) -> Entry | None:
    alike = [each for each in repeated if each.waits_for_user and each["lane"] == new["lane"]]
    exact = [e for e in alike if all(bool(e[name]) == bool(new[name]) for name in _CIRCUMSTANCES)]
    if len(alike) > 1 and not exact:
        cause = f"{', '.join(each.id for each in alike)} are open, and all in these words."
        raise HoldoverError(cause, "say which with --id, or give --context and --done-when")
    return next(iter(exact + alike), None)


def put_again(file: RegistryFile, question_id: str, values: Values) -> Entry:
    """Reword a question, and reopen it if it has been answered or closed."""

    def change(draft: Draft) -> Entry:
        entry = find(draft.registry, question_id, file.project)
        entry = entry.reopened(draft.registry.language).reworded(values)
        return draft.put(_complete(entry) if "question" in values else entry)

    repository.identify(file.project)
    entry = file.edit(change)
    keep_plan(file.project, entry)
    return entry


def record_key(file: RegistryFile, question_id: str) -> Entry:
    """The question, with its key written down, so that a link to it outlives any later edit."""

    def change(draft: Draft) -> Entry:
        entry = find(draft.registry, question_id, file.project)
        return entry if entry["key"] else draft.put(entry)

    entry = find(file.load(), question_id, file.project)
    return entry if entry["key"] else file.edit(change)


def answer_each(
    file: RegistryFile,
    answers: dict[str, str],
    source: Source,
    check: Callable[[Entry], None],
) -> dict[str, Entry | HoldoverError]:
    """Record each answer that can be. By id: the entry, or why nothing was recorded.

    `check` raises if the answer may not be meant for that entry.
    """

    def change(draft: Draft) -> dict[str, Entry | HoldoverError]:
        via = _via(source, "", draft.registry.language)
        results: dict[str, Entry | HoldoverError] = {}
        for question_id, text in answers.items():
            try:
                entry = _still_open(find(draft.registry, question_id, file.project), file.project)
                check(entry)
                results[question_id] = _record_answer(draft, entry, text, via, file.project)
            except HoldoverError as error:
                results[question_id] = error
        return results

    return file.edit(change)


def answer(file: RegistryFile, shown: Entry, text: str, source: Source, where: str = "") -> Entry:
    def change(draft: Draft) -> Entry:
        entry = _still_open(_current(draft, shown, file.project), file.project)
        if source == "relayed" and entry.source not in ("", "relayed"):
            return _confirmed(entry, text, file.project)
        via = _via(source, where, draft.registry.language)
        return _record_answer(draft, entry, text, via, file.project)

    return file.edit(change)


def relay(file: RegistryFile, session: Session, shown: Entry, text: str, where: str) -> Entry:
    """The agent's word, unless the user has just typed these very words."""
    if seen.was_typed(session.id, shown.version, text):
        entry = answer(file, shown, text, "chat")
        store.note_seen(session.id, seen.TO_ECHO, entry.key)
    else:
        entry = answer(file, shown, text, "relayed", where)
    answers.note_told(session, answers.take(file.project, session, entry, is_answered_here=True))
    return entry


def answer_from_phone(project: Project, key: str, version: str, text: str) -> Entry | None:
    """Nothing is recorded unless the question still waits, in the version that was sent."""

    def change(draft: Draft) -> Entry | None:
        for entry in draft.registry.open:
            if (entry.key, entry.version) == (key, version) and entry.waits_for_user:
                via = _via("phone", "", draft.registry.language)
                return _record_answer(draft, entry, text, via, project)
        return None

    return RegistryFile(project).edit(change)


def check_closable(entry: Entry, project: Project) -> Entry:
    if not _still_open(entry, project)["answer"]:
        cause = f"{entry.id} has no answer yet, so it stays open."
        raise HoldoverError(cause, "only the user can answer it, or drop it")
    return entry


def close(file: RegistryFile, shown: Entry, *, evidence: str = "", command: str = "") -> Entry:
    """With the command that has just exited 0, or with evidence, which is marked as asserted."""

    def change(draft: Draft) -> Entry:
        entry = check_closable(_current(draft, shown, file.project), file.project)
        asserted = translate("asserted", draft.registry.language)
        proof = f"exit 0: {command}" if command else f"{asserted}: {evidence}"
        values: Values = {"proof": [secrets.mask(proof)], "closed": [_today()]}
        return draft.put(entry.with_values(values, is_open=False))

    return file.edit(change)


def drop(file: RegistryFile, shown: Entry, reason: str) -> Entry:
    def change(draft: Draft) -> Entry:
        entry = _still_open(_current(draft, shown, file.project), file.project)
        values: Values = {"dropped": [reason], "closed": [_today()]}
        return draft.put(entry.with_values(values, is_open=False))

    return file.edit(change)


def ask_as_holdover(project: Project, values: Values) -> Entry:
    """For a job of the project's lane that needs its user. The job itself takes the answer."""
    entry, _ = file_question(RegistryFile(project), values, project.lane)
    answers.DUTIES.put(project.registry, answers.Duty(is_a_stall=True), entry.key)
    return entry


def close_as_holdover(project: Project, key: str, why: str) -> None:
    """One of our own questions, answered or not. One that is closed already stays as it is."""

    def change(draft: Draft) -> None:
        values: Values = {"proof": [f"Holdover: {why}"], "closed": [_today()]}
        for entry in draft.registry.open:
            if entry.key == key:
                draft.put(entry.with_values(values, is_open=False))

    RegistryFile(project).edit(change)


def _current(draft: Draft, shown: Entry, project: Project) -> Entry:
    """The entry as it is now. Its id may have passed to another question since it was read."""
    language = project.config.language
    entry = next((entry for entry in draft.registry.entries if entry.key == shown.key), None)
    entry = entry or next(iter(archived_with_keys(draft.registry.path, {shown.key})), None)
    if not entry or entry.as_choice.version != shown.as_choice.version:
        raise HoldoverError(
            translate("has_changed", language, id=shown.id), translate("see_list", language)
        )
    return entry


def _still_open(entry: Entry, project: Project) -> Entry:
    language = project.config.language
    if not entry.is_open:
        cause = translate("is_closed", language, id=entry.id)
        raise HoldoverError(cause, translate("reopens", language, id=entry.id))
    return entry


def _record_answer(draft: Draft, entry: Entry, text: str, via: str, project: Project) -> Entry:
    """Its twins in other lanes get it too, unless they have an answer of their own."""
    text = _meaning(entry, text, project.config.language)
    language = draft.registry.language
    for twin in draft.registry.open:
        follows = (twin["answer"], twin["via"]) in (("", ""), (entry["answer"], entry["via"]))
        is_free = follows and twin.key not in draft.changed
        if is_free and twin.is_twin_of(entry) and belongs(twin, project):
            draft.put(_answered(twin, text, via, language))
    return draft.put(_answered(entry, text, via, language))


def _answered(entry: Entry, text: str, via: str, language: str) -> Entry:
    if entry.answer != text:
        entry = entry.reopened(language)
    other_sources = [other for other in entry.all_of("via") if other != via]
    return entry.with_values({"answer": [text], "via": [*other_sources, via]})


def _confirmed(entry: Entry, text: str, project: Project) -> Entry:
    """The agent may repeat the user's own answer, but not replace it."""
    if _meaning(entry, text, project.config.language) != entry.answer:
        cause = f"The user has answered {entry.id} already: {entry.answer}"
        raise HoldoverError(cause, "that answer stands; only the user can change it")
    return entry


def _meaning(entry: Entry, text: str, language: str) -> str:
    """The answer in full, with the option or the recommendation that it picks spelled out."""
    text = markdown.required(text, f"The answer to {entry.id}", "put it after the colon")
    remark = remark_on_recommendation(text)
    if remark is None or squeeze(text) in map(squeeze, entry.options):
        return spell_out(entry.options, text)
    if entry["recommend"]:
        return spell_out(entry.options, entry["recommend"]) + remark.rstrip(".!")
    raise HoldoverError(
        translate("no_advice", language, id=entry.id), translate("own_words", language)
    )


def _complete(entry: Entry) -> Entry:
    if lacking := [need for name, need in _NEEDS.items() if not entry[name]]:
        raise HoldoverError(f"A question needs {' and '.join(lacking)}.", "add that, and ask again")
    return entry


def _via(source: Source, where: str, language: str) -> str:
    how = f"{translate(source, language)} ({where})" if where else translate(source, language)
    return f"{how}, {_today()}"


def _today() -> str:
    return date.today().isoformat()


def plan_in_scratchpad(project: Project, file: str) -> str:
    source = Path(file).resolve()
    content = files.read_bytes(str(source))
    if content is None:
        hint = f"write it first, in {project.scratchpad}"
        raise HoldoverError(f"There is no plan at {file}.", hint)
    if files.is_inside(str(source), project.open_scratchpad()):
        return str(source)
    path = Path(project.scratchpad, f"{source.stem}-{files.checksum(str(source))}{source.suffix}")
    files.write_private(str(path), content)
    return str(path)
