"""Records the taps on a phone's buttons as the user's answers.

Reading a topic takes nothing from it, so any number of projects and machines can share one.
"""

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from holdover.core import discovery
from holdover.core.project import Project, remembered
from holdover.questions import actions
from holdover.questions.entry import Entry
from holdover.questions.ownership import belongs
from holdover.questions.store import RegistryFile
from holdover.signals import locks, offers
from holdover.signals.errors import SignalError
from holdover.signals.ntfy import Taps, Topic
from holdover.signals.offers import RECOMMENDATION, Offer
from holdover.signals.state import SignalState, note_failure, note_success
from holdover.text.errors import HoldoverError

# In seconds
_FIRST_PAUSE = 1
_LONGEST_PAUSE = 60
_BETWEEN_ROUNDS = 600


@dataclass(frozen=True)
class Recorded:
    project: Project
    entry: Entry


@dataclass(frozen=True)
class Connection:
    failure: str = ""  # empty when it is open


def collect(project: Project) -> list[Entry]:
    """The questions that this call has answered. A failure is noted for `doctor`, not raised."""
    return _take(project, None)


def listen(project: Project) -> Iterator[Recorded | Connection]:
    """Collect for every project on this machine, for ever. Yields what the user should be told."""
    topic = Topic(project.config.notify)
    pause = _FIRST_PAUSE
    told = None
    while True:
        next_round = 0.0
        try:
            for token in topic.listen():
                if told != Connection():
                    told = Connection()
                    yield told
                    note_success(topic.url, "collecting")
                if time.time() >= next_round:  # for the taps that came while nobody listened
                    if next_round:
                        pause = _FIRST_PAUSE  # the connection has lasted
                    next_round = time.time() + _BETWEEN_ROUNDS
                    yield from _take_everywhere(project, None)
                if token:
                    yield from _take_everywhere(project, Taps([token]))
        except SignalError as error:
            note_failure(topic.url, "collecting", str(error))
            if told != Connection(str(error)):
                told = Connection(str(error))
                yield told
        time.sleep(pause)
        pause = min(2 * pause, _LONGEST_PAUSE)


def _take_everywhere(here: Project, taps: Taps | None) -> Iterator[Recorded]:
    folders = {here.main, *(main for _, main in remembered())}
    for folder in sorted(folders):
        if Path(folder).is_dir():
            project = discovery.find(folder)
            yield from (Recorded(project, entry) for entry in _take(project, taps))


def _take(project: Project, taps: Taps | None) -> list[Entry]:
    """Without `taps`, they are fetched."""
    url = project.config.notify.ntfy
    state = SignalState(project)
    if not url or not any(offer.tokens for offer in offers.stored(state)):
        return []
    collector = _Collector(project)
    try:
        with locks.for_destination(state, url):
            collector.take(taps)
    except (SignalError, HoldoverError) as error:
        with suppress(HoldoverError):
            cause = error.cause if isinstance(error, HoldoverError) else str(error)
            note_failure(url, "collecting", cause.rstrip("."))
    except OSError:
        pass  # the lock cannot be had, and the taps stay on the server for the next call
    return collector.recorded


class _Collector:
    def __init__(self, project: Project) -> None:
        self.recorded: list[Entry] = []
        self._project = project
        self._topic = Topic(project.config.notify)
        self._state = SignalState(project)
        self._file = RegistryFile(project)

    def take(self, taps: Taps | None) -> None:
        standing = self._standing()
        if taps:
            self._record(taps.tokens, standing)
        elif any(offer.tokens for offer in standing.values()):
            self._fetch_and_record()

    def _fetch_and_record(self) -> None:
        """The place in the topic moves on last, so a tap that cannot be recorded is read again."""
        moment = time.time()
        taps = self._topic.taps(after=self._state.last_read)
        self._record(taps.tokens, self._standing())
        if taps.is_complete:
            self._note_check(moment)
        self._state.note_read(taps.last_id)
        note_success(self._topic.url, "collecting")

    def _standing(self) -> dict[Entry, Offer]:
        standing = offers.standing(self._state, self._file.load(), self._topic.url)
        offers.keep(self._state, standing)
        return standing

    def _record(self, tokens: list[str], standing: dict[Entry, Offer]) -> None:
        """Of several taps on one question, the first counts."""
        for token in tokens:
            entry = next((entry for entry in standing if token in standing[entry].tokens), None)
            if entry:
                answer = _answer(entry, standing[entry].tokens[token])
                answered = actions.answer(self._file, entry, answer, "terminal", "given on a phone")
                if belongs(answered, self._project):  # two projects may share a registry
                    self.recorded.append(answered)
                standing = self._standing()

    def _note_check(self, moment: float) -> None:
        standing = self._standing()
        with_buttons = [offer for offer in standing.values() if offer.tokens]
        for offer in with_buttons:
            offer.note_check(moment)
        offers.keep(self._state, standing)
        if any(offer.is_due for offer in with_buttons):
            self._state.make_questions_due()


def _answer(entry: Entry, number: int) -> str:
    return "recommended" if number == RECOMMENDATION else entry.options[number - 1]
