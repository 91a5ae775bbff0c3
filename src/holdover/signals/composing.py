"""Words each signal. All that leaves the machine is put together here, masked and cut to size."""

from dataclasses import dataclass
from pathlib import Path

from holdover.core import secrets
from holdover.core.config import notify
from holdover.core.display import plain
from holdover.core.messages import Wording
from holdover.core.project import Project
from holdover.questions.entry import Entry
from holdover.signals.ntfy import Message
from holdover.signals.offers import RECOMMENDATION, Offer
from holdover.signals.state import RETENTION_HOURS

# In bytes. Together they stay well under the 4,096 that ntfy takes.
_ROOM_FOR_QUESTION = 750
_ROOM_FOR_CONTEXT = 750
_ROOM_FOR_OPTIONS = 900
_ROOM_FOR_DETAIL = 200
_ROOM_FOR_NAME = 80
_ROOM_FOR_LABEL = 40
_LISTED_OPTIONS = 9


@dataclass(frozen=True)
class Signal:
    name: str  # by which it is sent once
    bare: str  # for `notify.urls`
    full: Message  # for `notify.ntfy`


class Composer:
    def __init__(self, project: Project, registry_language: str = "") -> None:
        config = project.config
        language = registry_language or config.language
        if project.settings.sets_language:
            language = config.language
        self.say = Wording("phone", language)
        self._project = project
        own_secrets = filter(None, [notify().ntfy_token, *notify().urls])
        self._secrets = (*own_secrets, *secrets.values_around([]))

    def count_of_questions(self, number: int) -> str:
        registry = self._project.registry
        return self.say.count("questions", number, project=self._place(""), registry=registry)

    def question(self, entry: Entry, offer: Offer) -> Message:
        paragraphs = [
            self._fit(entry["question"], _ROOM_FOR_QUESTION),
            self._fit(" ".join(entry.all_of("context")), _ROOM_FOR_CONTEXT),
            self._options(entry, offer),
            self._details(entry),
            self._how_to_answer(entry, offer),
        ]
        if offer.may_have_lost_tap:
            paragraphs.append(self.say("sent_again", hours=RETENTION_HOURS))
        buttons = {token: self._label(entry, number) for token, number in offer.tokens.items()}
        title = f"{self._place(entry['lane'])} · {entry.id}"
        return Message(title, "\n\n".join(filter(None, paragraphs)), buttons)

    def task_done(self, name: str, task: str, goal: str) -> Signal:
        place = self._place(self._project.lane)
        title = self.say("task_done_title", project=place, task=self._fit(task, _ROOM_FOR_NAME))
        return Signal(name, self.say("task_done", project=place), self._report(title, goal))

    def gave_up(self, name: str, cause: str) -> Signal:
        place = self._place(self._project.lane)
        title = self.say("gave_up_title", project=place)
        return Signal(name, self.say("gave_up", project=place), self._report(title, cause))

    def _report(self, title: str, text: str) -> Message:
        paragraphs = [self._fit(text, _ROOM_FOR_CONTEXT), self.say("see_digest")]
        return Message(title, "\n\n".join(filter(None, paragraphs)))

    def _place(self, lane: str) -> str:
        name = self._fit(Path(self._project.main).name, _ROOM_FOR_NAME)
        return f"{name} [{self._fit(lane, _ROOM_FOR_NAME)}]" if lane else name

    def _options(self, entry: Entry, offer: Offer) -> str:
        listed = {
            number: option
            for number, option in enumerate(entry.options, 1)
            if number <= _LISTED_OPTIONS or number in offer.tokens.values()
        }
        lines = [
            f"{number}. {self._fit(option, _ROOM_FOR_OPTIONS // len(listed))}"
            for number, option in listed.items()
        ]
        if len(listed) < len(entry.options):
            lines.append("…")
        return "\n".join(lines)

    def _details(self, entry: Entry) -> str:
        lines = []
        if entry["expect"] and not entry.options:
            expected = self._fit(entry["expect"], _ROOM_FOR_DETAIL)
            lines.append(self.say("expected", expected=expected))
        if entry["recommend"]:
            recommendation = self._fit(entry["recommend"], _ROOM_FOR_DETAIL)
            lines.append(self.say("recommended", recommendation=recommendation))
        if entry["if_unanswered"]:
            consequence = self._fit(entry["if_unanswered"], _ROOM_FOR_DETAIL)
            lines.append(self.say("if_unanswered", consequence=consequence))
        return "\n".join(lines)

    def _how_to_answer(self, entry: Entry, offer: Offer) -> str:
        if not offer.tokens:
            return self.say("no_buttons")
        if len(offer.tokens) != len(entry.options):
            return self.say("other_answers")
        return ""

    def _label(self, entry: Entry, number: int) -> str:
        if number == RECOMMENDATION:
            return self.say("accept")
        return f"{number}. {self._fit(entry.options[number - 1], _ROOM_FOR_LABEL)}"

    def _fit(self, text: str, room: int) -> str:
        """Masked first, since a secret that is cut short may no longer look like one."""
        text = plain(" ".join(secrets.mask(text, self._secrets).split()))
        if len(text.encode()) <= room:
            return text
        return text.encode()[: room - len("…".encode())].decode(errors="ignore").rstrip() + "…"
