"""The block: all that the user should see of a project's questions, as one text."""

import shlex
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from pathlib import Path

from holdover.core import dates, files, store
from holdover.core.config import REGISTRY
from holdover.core.display import one_line, size
from holdover.core.markdown import fold
from holdover.core.project import Project
from holdover.errors import HoldoverError
from holdover.questions import seen
from holdover.questions.entry import Entry
from holdover.questions.language import BODY_FIELDS, Field, has_question_mark, label, translate
from holdover.questions.projects import belongs, former_homes, open_entries_in
from holdover.questions.reading import Registry, waiting
from holdover.questions.registry import (
    archived_with_keys,
    count_in_memory,
    sync_copies,
    unknown_copies,
)

# One question, in words that need no context. The dialog, the inbox and `show` use them too.


UNLIMITED = sys.maxsize
_FOR_THE_USER: tuple[Field, ...] = (
    "other_version", "context", "note", "status", "option", "recommend", "expect",
    "if_unanswered", "due", "plan", "earlier",
)  # fmt: skip
_STATE_PHRASES = {
    "open": "is_waiting",
    "answered": "is_answered",
    "closed": "is_proved",
    "dropped": "is_withdrawn",
}


@dataclass(frozen=True)
class Detail:
    """How much of a question is shown."""

    fields: tuple[Field, ...]
    question_length: int
    field_length: int


FULL = Detail(_FOR_THE_USER, UNLIMITED, UNLIMITED)
SHORTENED = Detail(_FOR_THE_USER, 600, 250)
FROM_MOST_TO_LEAST = (
    FULL,
    SHORTENED,
    Detail(("option", "expect", "plan"), 250, 120),
    Detail((), 120, 0),
    Detail((), 50, 0),
)


def describe(
    entry: Entry,
    language: str,
    detail: Detail = FULL,
    *,
    twins: list[Entry] | None = None,
    with_options: bool = True,
) -> str:
    title = f"{entry.id} · {_shaped(entry['question'], detail.question_length)}"
    if not detail.fields:
        return title
    if remarks := _remarks(entry, twins or [], language):
        title += f" ({'; '.join(remarks)})"
    lines = _field_lines(entry, language, detail, with_options=with_options)
    if entry.missing:
        missing = ", ".join(label(name, language) for name in entry.missing)
        lines.append(f"- {translate('incomplete', language, line=entry.start + 1, fields=missing)}")
    return "\n  ".join([title, *lines])


def in_full(entry: Entry, language: str) -> str:
    """With every field, and what has become of it."""
    entry = entry.with_asides_as_notes().with_values({"answer": [entry.answer], "key": [entry.key]})
    lines = [f"{entry.id} · {_shaped(entry['question'], UNLIMITED)}"]
    lines.append(translate(_STATE_PHRASES[entry.state], language))
    for name in BODY_FIELDS:
        if name == "option":
            lines += [_shaped(line, UNLIMITED) for line in option_lines(entry, language)]
        elif name != "replaces" and not (name == "recommend" and entry.recommended):
            values = (_shaped(value, UNLIMITED) for value in entry.all_of(name))
            lines += [labelled(name, value, language) for value in values]
    return "\n  ".join(lines)


def option_lines(entry: Entry, language: str) -> list[str]:
    lines = [f"{number}. {option}" for number, option in enumerate(entry.options, 1)]
    if pick := entry.recommended:
        advice = translate("recommended", language)
        if pick.reason:
            advice += translate("colon", language) + pick.reason
        lines[pick.index] += f" ({advice})"
    return lines


def labelled(name: Field, value: str, language: str) -> str:
    return f"{label(name, language)}{translate('colon', language)}{value}"


def _field_lines(entry: Entry, language: str, detail: Detail, *, with_options: bool) -> list[str]:
    entry = entry.with_asides_as_notes()
    lines = []
    said = {fold(entry["question"]), ""}
    for name in _fields_to_show(entry, detail):
        value = "\n".join(entry.all_of(name))
        if name == "option":
            listed = option_lines(entry, language) if with_options else []
            lines += [_shaped(line, detail.field_length) for line in listed]
        elif fold(value) not in said:
            said.add(fold(value))
            text = value if name == "plan" else _shaped(value, detail.field_length)  # a whole path
            lines.append(text if name in ("context", "note") else labelled(name, text, language))
    return lines


def _fields_to_show(entry: Entry, detail: Detail) -> list[Field]:
    """Less those that the options say already, and with any other that asks something."""
    names = list(detail.fields)
    if entry.recommended and "recommend" in names:
        names.remove("recommend")
    if entry.options and "expect" in names:
        names.remove("expect")
    if detail is FULL:
        others = (name for name in BODY_FIELDS if name not in detail.fields)
        names += [name for name in others if any(map(has_question_mark, entry.all_of(name)))]
    return names


def _remarks(entry: Entry, twins: list[Entry], language: str) -> list[str]:
    remarks = []
    if entry.is_overdue:
        remarks.append(translate("overdue", language))
    if entry.claims_to_be_settled:
        remarks.append(translate("claims_settled", language))
    if twins:
        names = (f"{twin.id}, {lane_name(twin['lane'], language)}" for twin in twins[:5])
        remarks.append(translate("also", language, twins="; ".join(names)))
    if entry["asked"] and entry.asked != date.today():
        remarks.append(_age(entry, language))
    return remarks


def lane_name(lane: str, language: str) -> str:
    return one_line(lane, 60) or translate("main", language)


def _age(entry: Entry, language: str) -> str:
    if not entry.asked:
        written = one_line(entry["asked"], 60)
        is_ambiguous = bool(dates.readings(entry["asked"]))
        return f"{written} ({translate('ambiguous', language)})" if is_ambiguous else written
    days = (date.today() - entry.asked).days
    if days > 730:
        age = translate("years", language, number=days // 365)
    elif days > 1:
        age = translate("days", language, number=days)
    else:
        age = translate("yesterday" if days == 1 else "today", language)
    return f"{entry.asked}, {age}"


def _shaped(text: str, length: int) -> str:
    """Further lines are indented, so that none can pass for another question."""
    return text.replace("\n", "\n    ") if length == UNLIMITED else one_line(text, length)


# Why an open question may not be shown, each with its cure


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
    for path in sync_copies(registry.path):
        yield Fault(translate("conflict_copy", language, path=path), repair)
    for question_id in sorted(registry.ambiguous):
        yield Fault(translate("ambiguous_id", language, id=question_id), repair)


def _stale(registry: Registry, language: str) -> Iterator[Fault]:
    """An older copy has taken the place of the registry that archived these."""
    by_key = {entry.key: entry for entry in registry.open}
    try:
        archived = archived_with_keys(registry.path, set(by_key))
    except HoldoverError as error:
        yield Fault(error.cause, error.hint)
        return
    closed = []
    for old in archived:
        ours = by_key[old.key]
        is_reworded = old.wording != ours.wording and old.wording in ours["replaces"]
        if not (is_reworded or ours.has_replaced_decisions_of(old, registry.language)):
            closed.append(ours.id)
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
    for home in former_homes(project):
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
    for path in unknown_copies(registry):
        cure = translate("merge_it", language, path=shlex.quote(path))
        yield Fault(translate("other_file", language, path=path), cure)
    for name in (REGISTRY, _UPSTREAM_NAME):
        other = Path(registry.path).with_name(name)
        if other == Path(registry.path) or not other.is_file():
            continue
        if name == _UPSTREAM_NAME or open_entries_in(str(other)):
            yield Fault(
                translate("other_file", language, path=other),
                translate("name_it", language, name=name),
            )


def _deleted(registry: Registry, language: str) -> Iterator[Fault]:
    if registry.destinations or registry.entries:
        return
    if count := count_in_memory(registry.path):
        text = translate("deleted", language, path=registry.path, number=count)
        yield Fault(text, translate("restore_it", language))


# The block


MAX_BLOCK = 9_000
_MAX_SETTLED = 8
_MAX_SEEN_IDS = 20
_RECENT = timedelta(days=30)


class QuestionBlock:
    """Making one writes nothing. With `in_brief`, it only counts most of the unreadable lines."""

    def __init__(self, registry: Registry, project: Project, *, in_brief: bool = True) -> None:
        self._registry = registry
        self._project = project
        self._in_brief = in_brief
        config = project.config
        self.language: str = (
            config.language if project.settings.sets_language else registry.language
        )
        self._in_project = [entry for entry in registry.entries if belongs(entry, project)]
        self._in_lane = [entry for entry in self._in_project if project.lane in ("", entry["lane"])]
        self.twins = waiting(self._in_lane)
        self.entries = list(self.twins)  # those that wait: overdue first, then the oldest
        self.unproved = [entry for entry in self._in_lane if entry.state == "answered"]
        self.settled: list[Entry] = []  # on the agent's word; filled by `add_unreported`
        self._seen: list[Entry] = []

    def on_agents_word(self, since: date) -> list[Entry]:
        """What was settled on the agent's word alone, since that day or on an unknown one."""

        def is_recent(entry: Entry) -> bool:
            days = dates.readings(entry["closed"] or entry["via"][-12:])
            return max(days, default=since) >= since

        return [entry for entry in self._in_lane if entry.agents_word and is_recent(entry)]

    def add_unreported(self) -> None:
        reported = store.seen(self._project.registry, seen.REPORTED).items()
        recent = self.on_agents_word(date.today() - _RECENT)
        self.settled = [each for each in recent if _report(each) not in reported][:_MAX_SETTLED]

    def fold_seen(self, unseen: set[str]) -> None:
        """Only count the other questions, which the user has seen."""
        self._seen = [entry for entry in self.entries if entry.key not in unseen]
        self.entries = [entry for entry in self.entries if entry.key in unseen]

    @cached_property
    def faults(self) -> list[Fault]:
        return find_faults(self._registry, self._project, self.language, in_brief=self._in_brief)

    @property
    def subjects(self) -> dict[str, str]:
        """With its version, all that the user should see once: the questions, and the faults."""
        of_faults = {files.checksum(fault.text): "" for fault in self.faults}
        return {entry.key: f"{entry.id} {entry.version}" for entry in self.entries} | of_faults

    def note_choices(self, session_id: str) -> None:
        """A reply to one of these ids is for the question as it is now."""
        with store.transaction():
            for entry in self.entries:
                for each in (entry, *self.twins[entry]):
                    store.note_seen(session_id, seen.CHOICES, each.id, each.as_choice.version)

    def warnings(self) -> list[str]:
        return list(map(str, self.faults))

    def footnotes(self) -> list[str]:
        notes = []
        if self._project.lane and (count := len(waiting(self._in_project)) - len(self.twins)):
            notes.append(translate("other_lanes", self.language, number=count))
        foreign = set(self._registry.entries) - set(self._in_project)
        if count := sum(entry.waits_for_user for entry in foreign):
            notes.append(translate("other_projects", self.language, number=count))
        return notes + self.warnings()

    def text(self, limit: int = MAX_BLOCK) -> str:
        return self._fit(limit)[0]

    def is_in(self, reply: str) -> bool:
        """Whether the agent's reply puts each question. To mention its id is not enough."""
        words = fold(reply).split()
        letters = "".join(words)

        def is_put(entry: Entry) -> bool:
            start = _letters(one_line(entry["question"], 45))[:-1]
            has_id = fold(entry.id) in words or _letters(entry.id) + start[:1] in letters
            return has_id and start in letters

        if not self.entries and any(_letters(fault.cure) not in letters for fault in self.faults):
            return False
        return all(map(is_put, self._fit(MAX_BLOCK)[1] + self.settled))

    def _fit(self, limit: int) -> tuple[str, list[Entry]]:
        """The text, and the questions in it. Detail goes first, and only then the newest ones."""
        entries = self._at_most(limit)
        for detail in FROM_MOST_TO_LEAST if entries == self.entries else ():
            note = "" if detail is FULL else translate("shortened", self.language)
            body = self._body(entries, detail, limit)
            if body is not None and size(text := self._framed(body, note)) <= limit:
                return text, entries
        while True:
            entries = entries[: len(entries) * 9 // 10]
            left_out = len(self.entries) - len(entries)
            note = translate("cut", self.language, number=left_out, path=self._registry.path)
            body = self._body(entries, FROM_MOST_TO_LEAST[-1], limit)
            if body is not None and (
                size(text := self._framed(body, note)) <= limit or not entries
            ):
                return text, entries

    def _at_most(self, limit: int) -> list[Entry]:
        """The first questions, as many as would fit with the least detail and nothing else."""
        room = limit
        for number, entry in enumerate(self.entries):
            room -= len(self._describe(entry, FROM_MOST_TO_LEAST[-1]))
            if room < 0:
                return self.entries[:number]
        return self.entries

    def _describe(self, entry: Entry, detail: Detail) -> str:
        return describe(entry, self.language, detail, twins=self.twins[entry])

    def _body(self, entries: list[Entry], detail: Detail, limit: int) -> str | None:
        """The questions, lane by lane. None as soon as they are too long."""
        lanes: dict[str, list[Entry]] = {}
        for entry in entries:
            lanes.setdefault(entry["lane"], []).append(entry)
        pieces = []
        room = limit
        for lane, members in lanes.items():
            if not self._project.lane and any(lanes):
                name = lane_name(lane, self.language)
                pieces.append(f"[{label('lane', self.language)} {name}]")
            for entry in members:
                pieces.append(self._describe(entry, detail))
                room -= len(pieces[-1])
                if room < 0:
                    return None
        return ("\n\n" if detail.fields else "\n").join(pieces)

    def _framed(self, body: str, note: str) -> str:
        heading = how_to_answer = ""
        if self.entries:
            heading = translate("heading", self.language, number=len(self.twins))
            how_to_answer = translate("how", self.language, id=self.entries[0].id)
        foot = "\n".join(filter(None, [note, self._seen_text(), *self.footnotes(), how_to_answer]))
        return "\n\n".join(filter(None, [heading, body, foot, self._settled_text()]))

    def _seen_text(self) -> str:
        if not self._seen:
            return ""
        ids = [entry.id for entry in self._seen[:_MAX_SEEN_IDS]]
        if len(self._seen) > _MAX_SEEN_IDS:
            ids.append("…")
        return translate("earlier_ones", self.language, number=len(self._seen), ids=", ".join(ids))

    def _settled_text(self) -> str:
        if not self.settled:
            return ""
        lines = [translate("agents_word", self.language)]
        for entry in self.settled:
            lines.append(one_line(entry.summary, 350))
            if entry["proof"]:
                lines.append(f"  {one_line(entry['proof'], 150)}")
        return "\n".join([*lines, translate("reopen", self.language, id=self.settled[0].id)])


def note_reported(registry: str, entry: Entry) -> None:
    """The user knows what was settled on the agent's word, so no block repeats it."""
    store.note_seen(registry, seen.REPORTED, *_report(entry))


def acknowledge(registry: str, entry: Entry) -> None:
    """Only for the user. It holds for this answer and proof, and not for a later one."""
    store.note_seen(registry, "acknowledged", *_report(entry))
    note_reported(registry, entry)


def is_acknowledged(registry: str, entry: Entry) -> bool:
    return store.has_seen(registry, "acknowledged", *_report(entry))


def _report(entry: Entry) -> tuple[str, str]:
    return entry.key, f"{entry.agents_word} {entry.version}"


def _letters(text: str) -> str:
    return fold(text).replace(" ", "")
