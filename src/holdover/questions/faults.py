"""The reasons why an open question may not be shown, each with its cure."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from holdover.core.config import Questions
from holdover.core.project import Project
from holdover.questions import copies, memory_line, moves
from holdover.questions.registry import Registry
from holdover.text.display import one_line
from holdover.text.phrases import phrase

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
        *_strays(registry, language, in_brief=in_brief),
        *_left_behind(project, language),
        *_other_files(registry, language),
        *_deleted(registry, language),
    ]


def _unmerged(registry: Registry, language: str) -> Iterator[Fault]:
    repair = phrase("run_repair", language)
    if registry.conflict:
        yield Fault(phrase("conflict", language, registry.path, registry.conflict), repair)
    for path in copies.by_sync_tools(registry.path):
        yield Fault(phrase("conflict_copy", language, path), repair)
    for question_id in sorted(registry.ambiguous):
        yield Fault(phrase("ambiguous_id", language, question_id), repair)


def _strays(registry: Registry, language: str, *, in_brief: bool) -> Iterator[Fault]:
    listed = registry.strays[:_STRAYS_IN_BRIEF] if in_brief else registry.strays
    has_no_place = "open" not in registry.destinations and not registry.entries
    for stray in listed:
        where = (registry.path, stray.line, one_line(stray.text, 120 if in_brief else 1_000))
        if has_no_place and stray is listed[0]:
            text = phrase("no_open_section", language, *where)
            yield Fault(text, phrase("add_heading", language))
        else:
            yield Fault(phrase("stray", language, *where), phrase("make_entry", language))
    if more := len(registry.strays) - len(listed):
        yield Fault(phrase("more_strays", language, more), phrase("see_all", language))


def _left_behind(project: Project, language: str) -> Iterator[Fault]:
    for home in moves.former_homes(project):
        count = len(home.open_entries(project))
        if not count:
            continue
        text = phrase("left_behind", language, home.owner.main, count, home.registry)
        if home.is_sure:
            yield Fault(text, phrase("run_repair", language))
        else:
            yield Fault(text, phrase("repair_from", language, shlex.quote(home.owner.main)))


def _other_files(registry: Registry, language: str) -> Iterator[Fault]:
    for path in copies.of_unknown_origin(registry):
        cure = phrase("merge_it", language, shlex.quote(path))
        yield Fault(phrase("other_file", language, path), cure)
    for name in (Questions.file, _UPSTREAM_NAME):
        other = Path(registry.path).with_name(name)
        if other == Path(registry.path) or not other.is_file():
            continue
        if name == _UPSTREAM_NAME or copies.open_entries_in(str(other)):
            yield Fault(phrase("other_file", language, other), phrase("name_it", language, name))


def _deleted(registry: Registry, language: str) -> Iterator[Fault]:
    if registry.destinations or registry.entries:
        return
    if count := memory_line.stated_count(registry.path):
        text = phrase("deleted", language, registry.path, count)
        yield Fault(text, phrase("restore_it", language))
