"""The reasons why an open question may not be shown, each with its cure."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from holdover.core.config import REGISTRY
from holdover.core.display import one_line
from holdover.core.project import Project
from holdover.errors import HoldoverError
from holdover.questions import archive, copies, memory_line, moves, versions
from holdover.questions.registry import Registry
from holdover.questions.wording import translate

_UPSTREAM_NAME = "open-questions-ledger.md"
_STRAYS_IN_BRIEF = 3


@dataclass(frozen=True)
class Fault:
    text: str
    cure: str

    def __str__(self) -> str:
        return f"{self.text} {self.cure}".strip()


def find_faults(
    registry: Registry,
    project: Project,
    language: str,
    *,
    in_brief: bool = True,
) -> list[Fault]:
    return [
        *_unmerged(registry, language),
        *_stale(registry, language),
        *_strays(registry, language, in_brief=in_brief),
        *_left_behind(project, language),
        *_other_files(registry, language),
        *_deleted(registry, language),
    ]


def _unmerged(registry: Registry, language: str) -> Iterator[Fault]:
    repair = translate("run_repair", language)
    if registry.conflict:
        yield Fault(
            translate("conflict", language, path=registry.path, line=registry.conflict), repair
        )
    for path in copies.by_sync_tools(registry.path):
        yield Fault(translate("conflict_copy", language, path=path), repair)
    for question_id in sorted(registry.ambiguous):
        yield Fault(translate("ambiguous_id", language, id=question_id), repair)


def _stale(registry: Registry, language: str) -> Iterator[Fault]:
    """An older copy has taken the place of the registry that archived these."""
    by_key = {entry.key: entry for entry in registry.open}
    try:
        archived = archive.with_keys(registry.path, set(by_key))
    except HoldoverError as error:
        yield Fault(error.cause, error.hint)
        return
    closed = [
        by_key[entry.key].id
        for entry in archived
        if not versions.joined(by_key[entry.key], entry, registry.language).is_open
    ]
    if closed:
        text = translate("stale", language, path=registry.path, ids=one_line(", ".join(closed), 80))
        yield Fault(text, translate("run_repair", language))


def _strays(registry: Registry, language: str, *, in_brief: bool) -> Iterator[Fault]:
    listed = registry.strays[:_STRAYS_IN_BRIEF] if in_brief else registry.strays
    has_no_place = "open" not in registry.destinations and not registry.entries
    for stray in listed:
        excerpt = one_line(stray.text, 120 if in_brief else 1_000)
        where = {"path": registry.path, "line": stray.line, "text": excerpt}
        if has_no_place and stray is listed[0]:
            text = translate("no_open_section", language, **where)
            yield Fault(text, translate("add_heading", language))
        else:
            yield Fault(translate("stray", language, **where), translate("make_entry", language))
    if more := len(registry.strays) - len(listed):
        yield Fault(translate("more_strays", language, number=more), translate("see_all", language))


def _left_behind(project: Project, language: str) -> Iterator[Fault]:
    for home in moves.former_homes(project):
        count = len(home.open_entries(project))
        if not count:
            continue
        text = translate(
            "left_behind", language, folder=home.owner.main, number=count, path=home.registry
        )
        if home.is_sure:
            yield Fault(text, translate("run_repair", language))
        else:
            yield Fault(
                text, translate("repair_from", language, folder=shlex.quote(home.owner.main))
            )


def _other_files(registry: Registry, language: str) -> Iterator[Fault]:
    for path in copies.of_unknown_origin(registry):
        cure = translate("merge_it", language, path=shlex.quote(path))
        yield Fault(translate("other_file", language, path=path), cure)
    for name in (REGISTRY, _UPSTREAM_NAME):
        other = Path(registry.path).with_name(name)
        if other == Path(registry.path) or not other.is_file():
            continue
        if name == _UPSTREAM_NAME or copies.open_entries_in(str(other)):
            yield Fault(
                translate("other_file", language, path=other),
                translate("name_it", language, name=name),
            )


def _deleted(registry: Registry, language: str) -> Iterator[Fault]:
    if registry.destinations or registry.entries:
        return
    if count := memory_line.stated_count(registry.path):
        text = translate("deleted", language, path=registry.path, number=count)
        yield Fault(text, translate("restore_it", language))
