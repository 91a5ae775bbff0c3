"""What can be done to a question: file it, answer it, close it with proof, or drop it."""

from collections.abc import Callable
from contextlib import suppress
from datetime import date

from holdover.core import markdown, repository, secrets
from holdover.core.markdown import squeeze
from holdover.core.project import Project
from holdover.errors import HoldoverError
from holdover.questions import archive, identity, plans
from holdover.questions.entry import Entry, Source, Values
from holdover.questions.language import Field
from holdover.questions.ownership import belongs
from holdover.questions.picks import remark_on_recommendation, spell_out
from holdover.questions.registry import Draft, Registry
from holdover.questions.registry_file import RegistryFile
from holdover.questions.wording import translate

_CIRCUMSTANCES: tuple[Field, ...] = ("context", "done_when", "option")
_NEEDS: dict[Field, str] = {
    "expect": "--expect (what the user must provide or decide)",
    "done_when": "--done-when (how we will know that the answer has been acted on)",
}


def find(registry: Registry, question_id: str, project: Project) -> Entry:
    """The project's question with that id, be it open, closed or archived."""
    language = project.config.language
    entry = registry.find(question_id) or archive.find_id(registry.path, question_id)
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
    """The entry, and whether it is new. A true repeat of a settled question changes nothing."""
    origin: Values = {
        "asked": [_today()],
        "lane": [lane],
        "project": [file.project.main],
        "repository": [repository.identify(file.project)],
    }

    def change(draft: Draft) -> tuple[Entry, bool]:
        same = _same_question(draft.registry, values, lane, file.project)
        entry = same.reworded(values) if same else Entry(values | origin, key=identity.new_key())
        _check_complete(entry)
        if same and not same.waits_for_user:
            return same, False
        return draft.put(entry), same is None

    entry, is_new = file.edit(change)
    plans.keep_copy(file.project, entry)
    return entry, is_new


def put_again(file: RegistryFile, question_id: str, values: Values) -> Entry:
    """Reword a question, and reopen it if it has been answered or closed."""

    def change(draft: Draft) -> Entry:
        entry = find(draft.registry, question_id, file.project)
        entry = entry.reopened(draft.registry.language).reworded(values)
        if "question" in values:
            _check_complete(entry)
        return draft.put(entry)

    repository.identify(file.project)
    entry = file.edit(change)
    plans.keep_copy(file.project, entry)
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
        if source == "phone" and not entry.has_same_content_as(shown):
            raise HoldoverError(translate("has_changed", file.project.config.language, id=shown.id))
        if source == "relayed" and entry.source not in ("", "relayed"):
            return _confirmed(entry, text, file.project)
        via = _via(source, where, draft.registry.language)
        return _record_answer(draft, entry, text, via, file.project)

    return file.edit(change)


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


def _current(draft: Draft, shown: Entry, project: Project) -> Entry:
    """The entry as it is now. Its id may have passed to another question since it was read."""
    language = project.config.language
    entry = next((entry for entry in draft.registry.entries if entry.key == shown.key), None)
    entry = entry or archive.find_key(draft.registry.path, shown.key)
    if not entry or entry.question_and_options != shown.question_and_options:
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


def _same_question(registry: Registry, values: Values, lane: str, project: Project) -> Entry | None:
    """The lane's waiting question in these words, or else a settled one that this repeats."""
    words = squeeze(values["question"][0])
    archived = []
    with suppress(HoldoverError):  # better to ask twice than to lose the question
        archived = archive.worded_like(registry.path, words)
    latest = {entry.key: entry for entry in archived + registry.entries}.values()
    alike = [e for e in latest if squeeze(e["question"]) == words and belongs(e, project)]
    waiting = [entry for entry in alike if entry.waits_for_user and entry["lane"] == lane]
    settled = [entry for entry in reversed(alike) if not entry.waits_for_user]
    repeats = [entry for entry in settled if _has_circumstances(entry, values)]
    repeats.sort(key=lambda entry: (entry["lane"] != lane, not entry.is_open))
    return next(iter(waiting + repeats), None)


def _has_circumstances(entry: Entry, values: Values) -> bool:
    given = (name for name in _CIRCUMSTANCES if name in values)
    return all([*map(squeeze, values[n])] == [*map(squeeze, entry.all_of(n))] for n in given)


def _check_complete(entry: Entry) -> None:
    if lacking := [need for name, need in _NEEDS.items() if not entry[name]]:
        raise HoldoverError(f"A question needs {' and '.join(lacking)}.", "add that, and ask again")


def _via(source: Source, where: str, language: str) -> str:
    how = f"{translate(source, language)} ({where})" if where else translate(source, language)
    return f"{how}, {_today()}"


def _today() -> str:
    return date.today().isoformat()
