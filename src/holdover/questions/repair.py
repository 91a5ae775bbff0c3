"""What `holdover repair` does for the registry. Nothing else merges."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

from holdover.core import files, repository
from holdover.core.display import one_line
from holdover.core.document import Document, update
from holdover.core.markdown import squeeze
from holdover.core.merge import Mender, Policy, by_key, conflict_line, sides
from holdover.core.project import Project
from holdover.questions.block import find_faults
from holdover.questions.entry import OUTCOME, WORDING, Entry, Values, split_id
from holdover.questions.language import Field, begins_with, label, translate
from holdover.questions.outline import is_placeholder, without_bullet
from holdover.questions.projects import FormerHome, former_homes, named_by_user
from holdover.questions.reading import Registry, Stray
from holdover.questions.registry import (
    KEPT,
    PRIVATE,
    RegistryFile,
    archive_oldest,
    archived_versions,
    bring_plan,
    count_in_memory,
    memory_index,
    read_archive,
    remove_memory_line,
    sync_copies,
)
from holdover.questions.writing import Draft, blank_registry, splices

Work = Callable[[], list[str]]
Merged = list[tuple[Entry, Entry]]  # each of their entries that changed ours, and what it became


def mend(project: Project, mender: Mender, old_folder: str = "") -> None:
    repository.identify(project)
    homes = [home for home in former_homes(project) if home.is_sure]
    homes += [named_by_user(old_folder, project)] if old_folder else []
    file = RegistryFile(project)
    path = project.registry

    def repair(work: Work, would: str, did: str, what: str, *others: str) -> None:
        mender.repair([path, *others], work, would=f"{would} {what}", did=f"{did} {what}")

    if conflict_line(_load(path).lines):
        what = f"the conflict in {path}, keeping both sides"
        repair(partial(_resolve_conflict, file), "resolve", "Resolved", what)
    if sum(entry.is_under_answered for entry in _read(file, path).closed) > KEPT:
        what = f"all but the last {KEPT} closed questions of {path}"
        repair(partial(_save, file, lambda document: []), "archive", "Archived", what)
    for copy in sync_copies(path):
        repair(partial(_merge_copy, file, copy), "merge", "Merged", f"{copy} into {path}", copy)
    for home in dict.fromkeys(homes):
        if any(home.holds(entry, project) for entry in _read(file, home.registry).entries):
            what = f"over the questions of {home.owner.main}, from {home.registry}"
            repair(partial(_bring_over, file, home), "take", "Took", what, home.registry)
    if _lags_behind_archive(file):
        work = partial(_save, file, partial(_take_in, file, theirs=[], strays=[]))
        repair(work, "bring", "Brought", f"{path} up to date with its archive")
    if duplicates := _duplicates(_read(file, path)):
        what = "; ".join(_renumbering(entry.written_id, entry) for entry in duplicates)
        repair(partial(_put, file, _duplicates), "renumber", "Renumbered", what)
    if not mender.dry_run:
        _finish(file, mender)


def _finish(file: RegistryFile, mender: Mender) -> None:
    project = file.project
    if mender.has_mended and Path(project.registry).exists():
        file.after_save(_read(file, project.registry))
    for fault in find_faults(file.load(), project, project.config.language):
        mender.leave(str(fault))


def _lags_behind_archive(file: RegistryFile) -> bool:
    """A sync tool may have put a stale registry in the place of the one that archived them."""
    document = _load(file.project.registry)
    _resolve(file, document)
    return not document.is_blank and bool(_take_in(file, document, [], []))


def _resolve_conflict(file: RegistryFile) -> list[str]:
    _, theirs = sides(_load(file.project.registry))
    return _save(file, partial(_resolve, file)) + _notes_left_out(file, theirs)


def _merge_copy(file: RegistryFile, path: str) -> list[str]:
    """The copy goes last, so a kill can only leave a question in both files."""
    if ".archive-" in Path(path).name:
        details = _save(file, partial(_take_in, file, theirs=read_archive(path), strays=[]))
    else:
        details = _merge_file(file, path, lambda entry: True)
    files.remove(path)
    return details


def _bring_over(file: RegistryFile, home: FormerHome) -> list[str]:
    """What another project has in the same file stays there."""
    project = file.project
    is_ours = partial(home.holds, project=project)
    adopted = partial(_adopted, project, home)
    if home.registry == project.registry:
        return _put(file, adopted)
    theirs = _read(file, home.registry).entries
    details = _merge_file(file, home.registry, is_ours)
    for entry in filter(is_ours, theirs):
        bring_plan(home.registry, project.registry, entry)
    _put(file, adopted)

    def delete_ours(document: Document) -> None:
        _resolve(file, document)
        gone = filter(is_ours, file.read(document).entries)
        document.delete({at for entry in gone for at in range(entry.start, entry.stop)})

    if not all(map(is_ours, theirs)):
        update(home.registry, delete_ours)
        return details
    files.remove(home.registry)
    if count_in_memory(home.registry):  # or it would be missed after a move back
        update(memory_index(home.registry), partial(remove_memory_line, registry=home.registry))
    return details


def _adopted(project: Project, home: FormerHome, registry: Registry) -> list[Entry]:
    """Its entries would be hidden here if the root commit has changed, as an amend does."""
    root = repository.remembered_root(project)
    old_roots = {home.owner.root_commit} - {"", root}
    return [
        entry.with_values({"project": [project.main], "repository": [root]})
        for entry in registry.entries
        if entry["project"] == home.owner.main or entry["repository"] in old_roots
    ]


def _duplicates(registry: Registry) -> list[Entry]:
    """The open entries whose written id an earlier entry has too, under the number shown."""
    ambiguous = set(map(split_id, registry.ambiguous))
    lent = (entry for entry in registry.open if entry.has_assigned_number)
    return [entry for entry in lent if split_id(entry.written_id) in ambiguous]


def _merge_file(file: RegistryFile, path: str, is_wanted: Callable[[Entry], bool]) -> list[str]:
    other = _load(path)
    registry = _read(file, path)
    theirs = list(filter(is_wanted, archived_versions(path) + registry.entries))

    def take_in(document: Document) -> Merged:
        if document.is_blank and all(map(is_wanted, registry.entries)):
            document.rewrite(other.text())
            _resolve(file, document)
        elif document.is_blank:
            document.rewrite(blank_registry(registry.language))
        return _take_in(file, document, theirs, registry.strays)

    return _save(file, take_in) + _notes_left_out(file, other)


def _notes_left_out(file: RegistryFile, other: Document) -> list[str]:
    """A merge takes in questions. The user is told of any other text that it has not."""
    ours = squeeze(" ".join(_load(file.project.registry).lines))
    _resolve(file, other)
    taken = {at for entry in file.read(other).entries for at in range(entry.start, entry.stop)}
    rest = (line for at, line in enumerate(other.lines) if at not in taken)
    notes = [x for x in rest if squeeze(without_bullet(x)) not in ours and not is_placeholder(x)]
    if not notes:
        return []
    excerpt = one_line(" / ".join(notes), 200)
    return [f'Text outside its questions is only in the copy kept below: "{excerpt}"']


def _load(path: str) -> Document:
    return Document.load(path, files.MAX_RESCUED)


def _read(file: RegistryFile, path: str) -> Registry:
    """As it is once any conflict in it is resolved."""
    document = _load(path)
    _resolve(file, document)
    return file.read(document)


def _put(file: RegistryFile, changed: Callable[[Registry], list[Entry]]) -> list[str]:
    def change(document: Document) -> Merged:
        draft = Draft(file.read(document))
        for entry in changed(draft.registry):
            draft.put(entry)
        document.apply(splices(document.lines, draft))
        return []

    return _save(file, change)


def _save(file: RegistryFile, change: Callable[[Document], Merged]) -> list[str]:
    """Make the change, and archive what is due. Returns what the user will find different."""

    def change_and_trim(document: Document) -> Merged:
        merged = change(document)
        archive_oldest(document, file.read(document))
        return merged

    details = []
    path = file.project.registry
    for theirs, entry in update(path, change_and_trim, limit=files.MAX_RESCUED, mode=PRIVATE):
        if entry.is_open and theirs.written_id and theirs.id != entry.id:
            details.append(f"Renumbered {_renumbering(theirs.id, entry)}.")
        if entry.waits_for_user and entry["earlier"]:
            details.append(f"{entry.id} waits for you again, with what was said before.")
    return details


def _renumbering(old_id: str, entry: Entry) -> str:
    return f'"{one_line(entry["question"], 60)}" from {old_id} to {entry.id}'


# The registry's policy for the merge by key


def _resolve(file: RegistryFile, document: Document) -> Merged:
    if not conflict_line(document.lines):
        return []
    ours, theirs = sides(document)
    document.rewrite(ours.text())
    other = file.read(theirs)
    return _take_in(file, document, other.entries, other.strays)


def _take_in(
    file: RegistryFile, document: Document, theirs: list[Entry], strays: list[Stray]
) -> Merged:
    """Nothing of either side is lost, and what our archive has closed stays closed.

    It needs no base: a copy has none, and each entry lists what it has replaced.
    """
    registry = file.read(document)
    archived = archived_versions(document.path)
    ours = {entry.key: entry for entry in archived + registry.entries}
    draft = Draft(registry, ours.values())
    draft.last_number = max([draft.last_number, *(entry.number for entry in theirs)])
    our_keys = _keys_by_words(list(ours.values()), theirs)
    policy: Policy[Entry] = Policy(
        key=lambda entry: our_keys.get(entry.key, entry.key),
        is_same=Entry.has_same_content_as,
        join=partial(_joined, language=registry.language),
    )
    others: dict[object, Entry] = {}
    for other in archived + theirs:  # an archive may have several versions of one question
        older = others.get(policy.key(other))
        others[policy.key(other)] = policy.join(other, older) if older else other
    merged = []
    for own, their, joined in by_key(ours.values(), others.values(), [], policy):
        if their and joined:
            merged.append((their, draft.put(joined if own else _newcomer(their))))
    document.apply(splices(document.lines, draft))

    text = squeeze(" ".join(document.lines))
    if missing := [stray.text for stray in strays if squeeze(stray.text) not in text]:
        opened = file.read(document).destinations.get("open")
        lines = [line for stray in missing for line in ("", stray)]
        document.insert(opened.line if opened else len(document.lines), [*lines, ""])
    return merged


def _newcomer(entry: Entry) -> Entry:
    """A number that was only lent to it in the other file means nothing here."""
    number = 0 if entry.has_assigned_number else entry.number
    return Entry(entry.values, entry.is_open, entry.key, number, entry.suffix, entry.asides)


def _keys_by_words(ours: list[Entry], theirs: list[Entry]) -> dict[str, str]:
    """Our key for each of their entries that is one of ours under another key.

    That happens where the key is not yet written down, and an earlier release has renumbered the
    entry or filled in one of its fields.
    """
    our_keys = {entry.key for entry in ours}
    their_keys = {entry.key for entry in theirs}
    unmatched: dict[tuple[str, ...], list[Entry]] = {}
    for entry in ours:
        if entry.key not in their_keys:
            unmatched.setdefault(_occasion(entry), []).append(entry)
    keys = {}
    for other in (entry for entry in theirs if entry.key not in our_keys):
        alike = unmatched.get(_occasion(other), [])
        if match := next((entry for entry in alike if _may_be_one(entry, other)), None):
            alike.remove(match)
            keys[other.key] = match.key
    return keys


def _occasion(entry: Entry) -> tuple[str, ...]:
    return squeeze(entry["question"]), entry["asked"], entry["lane"]


def _may_be_one(ours: Entry, theirs: Entry) -> bool:
    if ours["key"] and theirs["key"]:
        return False
    return not (ours.contradicts(theirs, "context") or ours.contradicts(theirs, "done_when"))


# Two versions of one question. Each lists the wordings and the answers that it has replaced, which
# tells a stale version from one that disagrees.


# An answer that was given without seeing these may be no answer to the question.
_DECISIVE: tuple[Field, ...] = ("question", "other_version", "context", "option", "done_when")
_LISTS: tuple[Field, ...] = ("option", "other_version")
_ORIGIN: tuple[Field, ...] = ("asked", "lane", "project", "repository", "key")


def _joined(ours: Entry, theirs: Entry, language: str) -> Entry:
    """Our entry, with all that theirs adds. Where they disagree, it is put again with both."""
    if ours.has_same_content_as(theirs):
        return ours
    values: Values = {name: ours.all_of(name) or theirs.all_of(name) for name in _ORIGIN}
    values["note"] = _both(ours.all_of("note"), theirs.all_of("note"))
    entry = ours.with_values(values | _wording(ours, theirs, language))
    entry = entry.with_values({"replaces": _replaced_wordings(entry, [ours, theirs])})

    entry = entry.with_values({name: [] for name in OUTCOME}, is_open=True)
    if agreeing := _agreeing_versions(entry, ours, theirs, language):
        entry = _with_outcome_of(agreeing, entry)
    return entry.with_values({"earlier": _earlier_decisions(entry, [ours, theirs], language)})


def _wording(ours: Entry, theirs: Entry, language: str) -> Values:
    for newer, older in ((ours, theirs), (theirs, ours)):
        if _has_replaced_wording(newer, older):
            return {name: newer.all_of(name) for name in WORDING}
    # The order must not depend on whose is ours, or two machines would merge to different results.
    first, second = sorted((ours, theirs), key=lambda e: (-len(e.options), e.wording))
    values: Values = {name: first.all_of(name) or second.all_of(name) for name in WORDING}
    values["option"] = _both(first.options, second.options)
    others = _both(first.all_of("other_version"), second.all_of("other_version"))
    for name in WORDING:
        if name not in _LISTS and first.contradicts(second, name):
            lead = f"{label(name, language)}{translate('colon', language)}"
            others = _both(others, [lead + "\n".join(second.all_of(name))])
    return values | {"other_version": others}


def _has_replaced_wording(newer: Entry, older: Entry) -> bool:
    history = [*older["replaces"].split(), older.wording]
    return Counter(history) <= Counter(newer["replaces"].split())


def _replaced_wordings(entry: Entry, versions: list[Entry]) -> list[str]:
    replaced: list[str] = []
    for version in versions:
        history = version["replaces"].split()
        if version.wording != entry.wording:
            history.append(version.wording)
        replaced = _both(replaced, history)
    return [" ".join(replaced)] if replaced else []


def _agreeing_versions(entry: Entry, ours: Entry, theirs: Entry, language: str) -> list[Entry]:
    """Those whose answer or withdrawal holds for `entry`. With none, it waits for the user."""
    current = [
        version
        for version, other in ((ours, theirs), (theirs, ours))
        if not other.has_replaced_decisions_of(version, language)
    ]
    answers = {squeeze(version.answer) for version in current}
    if len(answers) > 1 or any(version.waits_for_user for version in current):
        return []
    return [version for version in current if _asks_the_same(version, entry)]


def _with_outcome_of(versions: list[Entry], entry: Entry) -> Entry:
    """That of the one which has got furthest. An answer that both sides gave has both sources."""
    furthest = max(versions, key=_progress)
    outcome: Values = {name: furthest.all_of(name) for name in OUTCOME}
    sources = {via for version in versions for via in version.all_of("via")}
    outcome["via"] = sorted(sources, key=lambda via: (not begins_with(via, "relayed"), via))
    return entry.with_values(outcome, is_open=furthest.is_open)


def _asks_the_same(version: Entry, entry: Entry) -> bool:
    return all(set(_squeezed(version, name)) == set(_squeezed(entry, name)) for name in _DECISIVE)


def _progress(version: Entry) -> tuple[bool, str, str, str]:
    """The texts only break a tie, in the same way on every machine."""
    return not version.is_open, version["proof"], version["dropped"], version["answer"]


def _earlier_decisions(entry: Entry, versions: list[Entry], language: str) -> list[str]:
    kept = entry.decisions(language)
    earlier: list[str] = []
    for version in versions:
        set_aside = [said for said in version.decisions(language) if said not in kept]
        earlier = _both(earlier, version.all_of("earlier") + set_aside)
    return earlier


def _squeezed(entry: Entry, name: Field) -> list[str]:
    return [squeeze(value) for value in entry.all_of(name)]


def _both(ours: list[str], theirs: list[str]) -> list[str]:
    """Ours, and then what theirs has besides."""
    return ours + list((Counter(theirs) - Counter(ours)).elements())
