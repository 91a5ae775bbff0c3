"""The block: the unanswered questions, in words that need no context."""

import sys
from datetime import date, timedelta
from functools import cached_property

from holdover.core.project import Project
from holdover.questions import language, plans, sight
from holdover.questions.entry import Entry, Registry, waiting
from holdover.questions.language import Field
from holdover.questions.state import RegistryState
from holdover.text import dates, paths
from holdover.text.display import one_line, size
from holdover.text.markdown import fold
from holdover.text.phrases import phrase

MAX_BLOCK = 9_000
_SHOWN: tuple[Field, ...] = (
    *("context", "note", "status", "option", "recommend", "expect", "if_unanswered", "due", "plan", "earlier"),
)
# Each step down: the fields that are kept, and the length of a question and of a field
_DETAIL: tuple[tuple[tuple[Field, ...], int, int], ...] = (
    (_SHOWN, sys.maxsize, sys.maxsize),
    (_SHOWN, 600, 250),
    (("option", "expect", "plan"), 250, 120),
    ((), 120, 0),
    ((), 50, 0),
)
_MAX_SETTLED, _RECENT_DAYS = 8, 30


class Block:
    def __init__(self, registry: Registry, project: Project) -> None:
        self._registry, self._project = registry, project
        self.language: str = project.config.language if project.config.language_is_set else registry.language
        own = [entry for entry in registry.entries if sight.belongs(entry, project)]
        self._in_lane = [entry for entry in own if project.lane in ("", entry["lane"])]
        self.unproved = [entry for entry in self._in_lane if entry.is_open and entry["answer"]]
        self._twins = waiting(self._in_lane)
        self.entries = list(self._twins)  # overdue first, then the oldest
        self.settled: list[Entry] = []
        self._seen: list[Entry] = []
        in_project = len(waiting(own)) if project.lane else len(self.entries)
        self._counts = {
            "other_lanes": in_project - len(self.entries),
            "other_projects": sum(e.waits_for_user and not sight.belongs(e, project) for e in registry.open),
        }
        for entry in self.entries:
            if entry["plan"]:
                plans.ensure(project, entry)

    def on_agents_word(self, since: date) -> list[Entry]:
        """What was settled on the agent's word alone, since that day or at a time that it does not say."""
        entries = (entry for entry in self._in_lane if entry.settlement)
        return [e for e in entries if max(dates.readings(e["closed"] or e["via"][-12:]), default=since) >= since]

    def add_unreported(self) -> None:
        state = RegistryState(self._project.registry)
        lately = self.on_agents_word(date.today() - timedelta(_RECENT_DAYS))
        self.settled = [e for e in lately if not state.is_reported(e.settlement)][:_MAX_SETTLED]

    def only_count(self, fingerprints: set[str]) -> None:
        """The user has seen these."""
        self._seen = [entry for entry in self.entries if entry.fingerprint in fingerprints]
        self.entries = [entry for entry in self.entries if entry.fingerprint not in fingerprints]

    def text(self, limit: int = MAX_BLOCK) -> str:
        return self._fitted(limit)[0]

    def is_in(self, reply: str) -> bool:
        """Whether the reply has each question's id and words. To mention an id is not to put the question."""
        words, run_together = set(fold(reply).split()), fold(reply).replace(" ", "")
        has_warnings = self.entries or all(fold(fault.cure).replace(" ", "") in run_together for fault in self.faults)
        return bool(has_warnings) and all(
            (fold(entry.id) in words or fold(entry.id) + fold(entry["question"])[:1] in run_together)
            and fold(one_line(entry["question"], 45)).replace(" ", "")[:-1] in run_together
            for entry in self._fitted(MAX_BLOCK)[1] + self.settled
        )

    def footnotes(self) -> list[str]:
        counts = [phrase(key, self.language, number) for key, number in self._counts.items() if number]
        return counts + self.warnings()

    def warnings(self) -> list[str]:
        return [str(fault).strip() for fault in self.faults]

    @cached_property
    def faults(self) -> list[sight.Fault]:
        return sight.faults(self._registry, self._project, self.language)

    @property
    def fingerprints(self) -> set[str]:
        """Of all that the user should see once: the questions, and why there may be others."""
        return {entry.fingerprint for entry in self.entries} | {paths.checksum(fault.text) for fault in self.faults}

    def describe(self, entry: Entry, detail: int = 0, *, without: tuple[Field, ...] = ()) -> str:
        names, question_length, length = _DETAIL[detail]
        remarks = "; ".join(self._remarks(entry)) if names else ""
        lines = [f"{entry.id} · {_shaped(entry['question'], question_length)}{f' ({remarks})' if remarks else ''}"]
        said = {fold(entry["question"]), ""}
        for name in (name for name in names if name not in without):
            value = "\n".join(filter(None, entry.values.get(name, [])))
            if name == "option":
                lines += [f"  {_shaped(line, length)}" for line in self.options(entry)]
            elif (name == "recommend" and entry.recommended) or (name == "expect" and entry.options):
                continue  # the options say it
            elif fold(value) not in said:
                said.add(fold(value))
                label = "" if name in ("context", "note") else language.label(name, self.language) + self._colon
                lines.append(f"  {label}{value if name == 'plan' else _shaped(value, length)}")  # half a path is none
        if names and entry.missing:
            missing = ", ".join(language.label(name, self.language) for name in entry.missing)
            lines.append(f"  - {phrase('incomplete', self.language, entry.start + 1, missing)}")
        return "\n".join(lines)

    def options(self, entry: Entry) -> list[str]:
        lines = [f"{number}. {option}" for number, option in enumerate(entry.options, 1)]
        if at := entry.recommended:
            advice, option = entry["recommend"], entry.options[at - 1]
            name = next(
                n for n in (option, option.partition(":")[0], str(at)) if advice.casefold().startswith(n.casefold())
            )
            reason = advice[len(name) :].strip(" ,;:.-()，：（）—–")
            lines[at - 1] += f" ({phrase('recommended', self.language)}{reason and self._colon}{reason})"
        return lines

    @property
    def _colon(self) -> str:
        return phrase("colon", self.language)

    def _remarks(self, entry: Entry) -> list[str]:
        remarks = [phrase("overdue", self.language)] if entry.is_overdue else []
        if twins := self._twins.get(entry):
            names = (f"{twin.id}, {one_line(twin['lane'], 60) or phrase('main', self.language)}" for twin in twins[:5])
            remarks.append(phrase("also", self.language, "; ".join(names)))
        return [*remarks, self._age(entry)] if entry["asked"] and entry.asked != date.today() else remarks

    def _settled_text(self) -> str:
        lines = [
            one_line(entry.outcome, 350) + (f"\n  {one_line(entry['proof'], 150)}" if entry["proof"] else "")
            for entry in self.settled
        ]
        heading = phrase("agents_word", self.language)
        return "\n".join([heading, *lines, phrase("reopen", self.language, self.settled[0].id)]) if lines else ""

    def _fitted(self, limit: int) -> tuple[str, list[Entry]]:
        """Detail goes first, and only then the newest questions."""
        entries = self.entries[: limit // 8]
        for detail in range(len(_DETAIL)) if len(entries) * 12 < limit else ():
            note = phrase("shortened", self.language) if detail else ""
            if (text := self._text(entries, detail, note, limit)) is not None:
                return text, entries
        while True:
            entries = entries[: len(entries) * 9 // 10]
            note = phrase("cut", self.language, len(self.entries) - len(entries), self._registry.path)
            if (text := self._text(entries, len(_DETAIL) - 1, note, limit if entries else sys.maxsize)) is not None:
                return text, entries

    def _text(self, entries: list[Entry], detail: int, note: str, limit: int) -> str | None:
        lanes: dict[str, list[Entry]] = {}
        for entry in entries:
            lanes.setdefault(entry["lane"], []).append(entry)
        pieces, length = [], 0
        for lane, members in lanes.items():
            if not self._project.lane and any(lanes):
                name = one_line(lane, 60) or phrase("main", self.language)
                pieces.append(f"[{language.label('lane', self.language)} {name}]")
            for entry in members:
                pieces.append(self.describe(entry, detail))
                if (length := length + len(pieces[-1])) > limit:
                    return None
        how = phrase("how", self.language, self.entries[0].id) if self.entries else ""
        body = ("\n\n" if _DETAIL[detail][0] else "\n").join(pieces)
        ids = ", ".join(entry.id for entry in self._seen[:20]) + ", …" * bool(self._seen[20:])
        seen = phrase("earlier_ones", self.language, f"{len(self._seen)} ({ids})") if self._seen else ""
        foot = "\n".join(filter(None, [note, seen, *self.footnotes(), how]))
        total = len(self.entries) + len(self._seen)
        heading = phrase("heading", self.language, total) if self.entries else ""
        text = "\n\n".join(filter(None, [heading, body, foot, self._settled_text()]))
        return text if size(text) <= limit else None

    def _age(self, entry: Entry) -> str:
        if not entry.asked:
            doubt = f" ({phrase('ambiguous', self.language)})" if dates.readings(entry["asked"]) else ""
            return one_line(entry["asked"], 60) + doubt
        days = (date.today() - entry.asked).days
        key = "years" if days > 730 else "days" if days > 1 else "yesterday" if days == 1 else "today"
        return f"{entry.asked}, {phrase(key, self.language, days // 365 if key == 'years' else days)}"


def _shaped(text: str, length: int) -> str:
    """Further lines are indented, so that none can pass for another question."""
    return text.replace("\n", "\n    ") if length == sys.maxsize else one_line(text, length)
