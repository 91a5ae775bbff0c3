"""The block: the unanswered questions, in words that need no context."""

import sys
from datetime import date

from holdover.core.project import Project
from holdover.questions import language, life, plans
from holdover.questions.entry import Entry, Registry
from holdover.questions.language import Field
from holdover.text import dates
from holdover.text.display import one_line, size
from holdover.text.markdown import fold

MAX_BLOCK = 9_000
_SHOWN: tuple[Field, ...] = (
    *("context", "option", "recommend", "expect", "done_when", "if_unanswered", "due", "blocks", "plan"),
    *("status", "note", "earlier"),
)
# Each step down: the fields that are kept, and the length of a question and of a field
_DETAIL: tuple[tuple[tuple[Field, ...], int, int], ...] = (
    (_SHOWN, sys.maxsize, sys.maxsize),
    (_SHOWN, 600, 250),
    (("option", "expect", "plan"), 250, 120),
    ((), 120, 0),
    ((), 50, 0),
)


class Block:
    def __init__(self, registry: Registry, project: Project) -> None:
        self._registry, self._project = registry, project
        self.language: str = project.config.language if project.config.language_is_set else registry.language
        own = [entry for entry in registry.open if life.belongs(entry, project)]
        in_lane = [entry for entry in own if project.lane in ("", entry["lane"])]
        self.unproved = [entry for entry in in_lane if not entry.waits_for_user]
        self.entries = _oldest_first([entry for entry in in_lane if entry.waits_for_user])
        waiting = [sum(entry.waits_for_user for entry in entries) for entries in (registry.open, own)]
        self._counts = {
            "unproved": len(self.unproved),
            "other_lanes": waiting[1] - len(self.entries),
            "other_projects": waiting[0] - waiting[1],
        }
        for entry in self.entries:
            if entry["plan"]:
                plans.ensure(project, entry)

    def text(self, limit: int = MAX_BLOCK) -> str:
        return self._fitted(limit)[0]

    def is_in(self, reply: str) -> bool:
        """Whether the reply has each question's id and words. To mention an id is not to put the question."""
        words, run_together = set(fold(reply).split()), fold(reply).replace(" ", "")
        return all(
            (fold(entry.id) in words or fold(entry.id) + fold(entry["question"])[:1] in run_together)
            and fold(one_line(entry["question"], 45)).replace(" ", "")[:-1] in run_together
            for entry in self._fitted(MAX_BLOCK)[1]
        )

    def footnotes(self) -> list[str]:
        notes = [language.phrase(key, self.language, number) for key, number in self._counts.items() if number]
        if strays := self._registry.strays:
            numbers = ", ".join(str(line) for line, _ in strays[:10]) + (", …" if strays[10:] else "")
            notes.append(language.phrase("stray", self.language, self._registry.path, numbers))
        return notes

    def describe(self, entry: Entry, detail: int = 0) -> str:
        names, question_length, field_length = _DETAIL[detail]
        colon = language.phrase("colon", self.language)
        lines = [f"{entry.id} · {_shaped(entry['question'], question_length)}"]
        for name in names:
            if value := ("\n" if name == "note" else " / ").join(filter(None, entry.values.get(name, []))):
                shown = value if name == "plan" else _shaped(value, field_length)  # half a path is no path
                label = (
                    language.phrase("options", self.language)
                    if name == "option"
                    else language.label(name, self.language)
                )
                lines.append(f"  - {label}{colon}{shown}")
        if names and entry["asked"]:
            lines.append(f"  - {language.label('asked', self.language)}{colon}{self._age(entry)}")
        if names and entry.missing:
            missing = ", ".join(language.label(name, self.language) for name in entry.missing)
            lines.append(f"  - {language.phrase('incomplete', self.language, entry.start + 1, missing)}")
        return "\n".join(lines)

    def _fitted(self, limit: int) -> tuple[str, list[Entry]]:
        """Detail goes first, and only then the newest questions."""
        entries = self.entries[: limit // 8]
        for detail in range(len(_DETAIL)) if len(entries) * 12 < limit else ():
            note = language.phrase("shortened", self.language) if detail else ""
            if (text := self._text(entries, detail, note, limit)) is not None:
                return text, entries
        while True:
            entries = entries[: len(entries) * 9 // 10]
            note = language.phrase("cut", self.language, len(self.entries) - len(entries), self._registry.path)
            if (text := self._text(entries, len(_DETAIL) - 1, note, limit if entries else sys.maxsize)) is not None:
                return text, entries

    def _text(self, entries: list[Entry], detail: int, note: str, limit: int) -> str | None:
        lanes: dict[str, list[Entry]] = {}
        for entry in entries:
            lanes.setdefault(entry["lane"], []).append(entry)
        pieces, length = [], 0
        for lane, members in lanes.items():
            if not self._project.lane and any(lanes):
                name = one_line(lane, 60) or language.phrase("main", self.language)
                pieces.append(f"[{language.label('lane', self.language)} {name}]")
            for entry in members:
                pieces.append(self.describe(entry, detail))
                if (length := length + len(pieces[-1])) > limit:
                    return None
        how = language.phrase("how", self.language, self.entries[0].id) if self.entries else ""
        body = ("\n\n" if _DETAIL[detail][0] else "\n").join(pieces)
        foot = "\n".join(filter(None, [note, *self.footnotes(), how]))
        text = "\n\n".join(filter(None, [language.phrase("heading", self.language, len(self.entries)), body, foot]))
        return text if size(text) <= limit else None

    def _age(self, entry: Entry) -> str:
        if not entry.asked:
            doubt = f" ({language.phrase('ambiguous', self.language)})" if dates.readings(entry["asked"]) else ""
            return one_line(entry["asked"], 60) + doubt
        days = (date.today() - entry.asked).days
        key = "years" if days > 730 else "days" if days > 1 else "yesterday" if days == 1 else "today"
        return f"{entry.asked} ({language.phrase(key, self.language, days // 365 if key == 'years' else days)})"


def _oldest_first(entries: list[Entry]) -> list[Entry]:
    return sorted(entries, key=lambda entry: (entry.asked or date.max, entry.number))


def _shaped(text: str, length: int) -> str:
    """Further lines are indented, so that none can pass for another question."""
    return text.replace("\n", "\n    ") if length == sys.maxsize else one_line(text, length)
