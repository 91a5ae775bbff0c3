"""The block: all that the user should see of a project's questions, as one text."""

from datetime import date, timedelta
from functools import cached_property

from holdover.core import dates, files
from holdover.core.display import one_line, size
from holdover.core.markdown import fold
from holdover.core.project import Project
from holdover.questions import describe
from holdover.questions.describe import Detail
from holdover.questions.entry import Entry
from holdover.questions.faults import Fault, find_faults
from holdover.questions.language import label
from holdover.questions.ownership import belongs
from holdover.questions.registry import Registry, waiting
from holdover.questions.state import RegistryState
from holdover.questions.wording import translate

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

        return [entry for entry in self._in_lane if entry.settlement and is_recent(entry)]

    def add_unreported(self) -> None:
        state = RegistryState(self._project.registry)
        recent = self.on_agents_word(date.today() - _RECENT)
        unreported = [entry for entry in recent if not state.is_reported(entry.settlement)]
        self.settled = unreported[:_MAX_SETTLED]

    def fold_seen(self, fingerprints: set[str]) -> None:
        """Only count these questions, which the user has seen."""
        self._seen = [entry for entry in self.entries if entry.fingerprint in fingerprints]
        self.entries = [entry for entry in self.entries if entry.fingerprint not in fingerprints]

    @cached_property
    def faults(self) -> list[Fault]:
        return find_faults(self._registry, self._project, self.language, in_brief=self._in_brief)

    @property
    def fingerprints(self) -> set[str]:
        """Of all that the user should see once: the questions, and why there may be others."""
        of_faults = {files.checksum(fault.text) for fault in self.faults}
        return {entry.fingerprint for entry in self.entries} | of_faults

    @property
    def choices(self) -> dict[str, str]:
        """What a reply to each of its ids would mean."""
        shown = [each for entry in self.entries for each in (entry, *self.twins[entry])]
        return {entry.id: entry.choice_checksum for entry in shown}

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
        for detail in describe.FROM_MOST_TO_LEAST if entries == self.entries else ():
            note = "" if detail is describe.FULL else translate("shortened", self.language)
            body = self._body(entries, detail, limit)
            if body is not None and size(text := self._framed(body, note)) <= limit:
                return text, entries
        while True:
            entries = entries[: len(entries) * 9 // 10]
            left_out = len(self.entries) - len(entries)
            note = translate("cut", self.language, number=left_out, path=self._registry.path)
            body = self._body(entries, describe.FROM_MOST_TO_LEAST[-1], limit)
            if body is not None and (
                size(text := self._framed(body, note)) <= limit or not entries
            ):
                return text, entries

    def _at_most(self, limit: int) -> list[Entry]:
        """The first questions, as many as would fit with the least detail and nothing else."""
        room = limit
        for number, entry in enumerate(self.entries):
            room -= len(self._describe(entry, describe.FROM_MOST_TO_LEAST[-1]))
            if room < 0:
                return self.entries[:number]
        return self.entries

    def _describe(self, entry: Entry, detail: Detail) -> str:
        return describe.question(entry, self.language, detail, twins=self.twins[entry])

    def _body(self, entries: list[Entry], detail: Detail, limit: int) -> str | None:
        """The questions, lane by lane. None as soon as they are too long."""
        lanes: dict[str, list[Entry]] = {}
        for entry in entries:
            lanes.setdefault(entry["lane"], []).append(entry)
        pieces = []
        room = limit
        for lane, members in lanes.items():
            if not self._project.lane and any(lanes):
                name = describe.lane_name(lane, self.language)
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


def _letters(text: str) -> str:
    return fold(text).replace(" ", "")
