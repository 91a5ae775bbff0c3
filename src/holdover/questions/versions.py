"""Joins two versions of one question.

There is no common ancestor to compare them with. But each version lists the wordings and the
answers that it has replaced, which tells a stale version from one that disagrees.
"""

from collections import Counter

from holdover.core.markdown import squeeze
from holdover.questions.entry import OUTCOME, WORDING, Entry, Values
from holdover.questions.language import Field, label
from holdover.questions.wording import begins_with, translate

# An answer that was given without seeing these may be no answer to the question.
_DECISIVE: tuple[Field, ...] = ("question", "other_version", "context", "option", "done_when")
_LISTS: tuple[Field, ...] = ("option", "other_version")
_ORIGIN: tuple[Field, ...] = ("asked", "lane", "project", "repository", "key")


def joined(ours: Entry, theirs: Entry, language: str) -> Entry:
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
    first, second = sorted((ours, theirs), key=lambda e: (-len(e.options), e.wording_checksum))
    values: Values = {name: first.all_of(name) or second.all_of(name) for name in WORDING}
    values["option"] = _both(first.options, second.options)
    others = _both(first.all_of("other_version"), second.all_of("other_version"))
    for name in WORDING:
        if name not in _LISTS and first.contradicts(second, name):
            lead = f"{label(name, language)}{translate('colon', language)}"
            others = _both(others, [lead + "\n".join(second.all_of(name))])
    return values | {"other_version": others}


def _has_replaced_wording(newer: Entry, older: Entry) -> bool:
    history = [*older["replaces"].split(), older.wording_checksum]
    return Counter(history) <= Counter(newer["replaces"].split())


def _replaced_wordings(entry: Entry, versions: list[Entry]) -> list[str]:
    replaced: list[str] = []
    for version in versions:
        history = version["replaces"].split()
        if version.wording_checksum != entry.wording_checksum:
            history.append(version.wording_checksum)
        replaced = _both(replaced, history)
    return [" ".join(replaced)] if replaced else []


def _agreeing_versions(entry: Entry, ours: Entry, theirs: Entry, language: str) -> list[Entry]:
    """Those whose answer or withdrawal holds for `entry`. With none, it waits for the user."""
    current = [
        version
        for version, other in ((ours, theirs), (theirs, ours))
        if not _has_replaced_decisions(other, version, language)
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


def _has_replaced_decisions(newer: Entry, older: Entry, language: str) -> bool:
    history = older.all_of("earlier") + older.decisions(language)
    return Counter(history) <= Counter(newer.all_of("earlier"))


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
