"""Sends what a destination has not had yet. Each function returns whether nothing is left to send.

A signal counts as sent only after it was, so a process that is killed loses none. A registry or
ledger that cannot be read is for `doctor` to report.
"""

import re
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta

from holdover.core import config as config_files
from holdover.core import files
from holdover.core.project import Project
from holdover.errors import HoldoverError
from holdover.ledger import locating
from holdover.ledger.parsing import Ledger
from holdover.questions.entry import Entry
from holdover.questions.language import Field
from holdover.questions.projects import belongs
from holdover.questions.reading import Registry, waiting
from holdover.questions.registry import RegistryFile
from holdover.signals import locks, offers, services
from holdover.signals.composing import Composer, Signal
from holdover.signals.failures import NoReplyError, SignalError
from holdover.signals.ntfy import Message, Topic
from holdover.signals.state import SignalState, note_failure, note_success

_TIME_FOR_QUESTIONS = 10.0  # seconds, after which the rest is left to a later call
_DAY_OF_ENDING = re.compile(r"\W*\w+\W+(\d{4}-\d\d-\d\d)")  # as in "Done (2026-01-31): …"


def questions(project: Project) -> bool:
    return _to_each_destination(project, _Sender.questions_to_url, _Sender.questions_to_phone)


def tasks(project: Project, ledgers: list[str]) -> bool:
    signals = [_task_signal(project, path) for path in ledgers]
    return _send_all(project, [signal for signal in signals if signal])


def stoppage(project: Project, name: str, cause: str) -> bool:
    return _send_all(project, [Composer(project).gave_up(name, cause)])


def _task_signal(project: Project, path: str) -> Signal | None:
    state = SignalState(project)
    if not project.own_file(path):
        return None
    try:
        ledger = locating.load(path)
    except HoldoverError:
        return None
    if not ledger.ending:
        state.note_unfinished(path)
    if ledger.ending != "done" or not _is_news(ledger, state):
        return None
    task = locating.name_of(project, path)
    # The name has no lane in it, so that the merge of a finished lane is no news.
    name = f"done:{project.main}:{task}:{ledger.next}"
    return Composer(project).task_done(name, task, ledger.goal)


def _is_news(ledger: Ledger, state: SignalState) -> bool:
    """The file's own time says nothing, since every checkout renews it."""
    if day := _DAY_OF_ENDING.match(ledger.next):
        return day[1] >= (date.today() - timedelta(days=1)).isoformat()
    return state.was_seen_unfinished(ledger.path)


def _send_all(project: Project, signals: list[Signal]) -> bool:
    state = SignalState(project)
    if all(state.was_sent_everywhere(signal.name) for signal in signals):
        return True
    return _to_each_destination(
        project,
        lambda sender: sender.signals_to_url(signals),
        lambda sender: sender.signals_to_phone(signals),
    )


def _to_each_destination(
    project: Project,
    to_url: Callable[["_Sender"], None],
    to_phone: Callable[["_Sender"], None],
) -> bool:
    """All at once, so that a dead one delays no other. Returns whether all went well."""
    notify = config_files.notify()

    def attempt(url: str) -> bool:
        return _Sender(project, url).attempt(to_phone if url == notify.ntfy else to_url)

    with ThreadPoolExecutor(len(notify.destinations)) as pool:
        results = list(pool.map(attempt, notify.destinations))
    return all(results)


class _Sender:
    """For one project and one destination."""

    def __init__(self, project: Project, url: str) -> None:
        self._project = project
        self._url = url
        self._state = SignalState(project)

    def attempt(self, work: Callable[["_Sender"], None]) -> bool:
        try:
            with locks.for_destination(self._state, self._url):
                try:
                    work(self)
                except SignalError as error:
                    note_failure(self._url, "sending", str(error))
                    return False
        except (HoldoverError, OSError):  # our own files, or the lock
            return False
        return True

    def questions_to_url(self) -> None:
        registry = self._registry()
        new = [
            _question_name(entry)
            for entry, twins in self._waiting(registry).items()
            if not any(map(self._was_signalled, [entry, *twins]))
        ]
        if new:
            composer = Composer(self._project, registry.language)
            self._send_bare(composer.count_of_questions(len(new)), new)

    def questions_to_phone(self) -> None:
        deadline = time.monotonic() + _TIME_FOR_QUESTIONS
        registry = self._registry()
        standing = offers.standing(self._state, registry, self._url)
        for entry, twins in self._waiting(registry).items():
            if standing.keys().isdisjoint([entry, *twins]):
                standing[entry] = offers.make(entry, self._url)
        offers.keep(self._state, standing)  # first, since a tap may come before the server's reply
        composer = Composer(self._project, registry.language)
        for entry, offer in standing.items():
            if offer.is_due and belongs(entry, self._project):
                if time.monotonic() > deadline:
                    raise SignalError("the server is too slow for so many questions")
                self._publish(composer.question(entry, offer), _question_name(entry))
                offer.note_sent()
                offers.keep(self._state, standing)

    def signals_to_url(self, signals: list[Signal]) -> None:
        for signal in self._unsent(signals):
            self._send_bare(signal.bare, [signal.name])

    def signals_to_phone(self, signals: list[Signal]) -> None:
        for signal in self._unsent(signals):
            self._publish(signal.full, signal.name)

    def _unsent(self, signals: list[Signal]) -> list[Signal]:
        return [signal for signal in signals if not self._state.was_sent(self._url, signal.name)]

    def _registry(self) -> Registry:
        return RegistryFile(self._project, in_hook=True).load()

    def _waiting(self, registry: Registry) -> dict[Entry, list[Entry]]:
        return waiting([entry for entry in registry.open if belongs(entry, self._project)])

    def _was_signalled(self, entry: Entry) -> bool:
        name_in_release_0_2 = f"{_fingerprint(entry)}:{entry['asked']}"
        names = (_question_name(entry), name_in_release_0_2)
        return any(self._state.was_sent(self._url, name) for name in names)

    def _send_bare(self, text: str, names: list[str]) -> None:
        """A service that gave no reply may have delivered it, so it gets only one more try."""
        try:
            services.send(self._url, text)
        except NoReplyError:
            for name in names:
                if self._state.had_no_reply(self._url, name):
                    self._state.note_sent(self._url, name)
                else:
                    self._state.note_no_reply(self._url, name)
            raise
        self._note_sent(names)

    def _publish(self, message: Message, name: str) -> None:
        """After a try that got no reply, the topic shows whether the message has arrived."""
        topic = Topic(config_files.notify())
        try:
            if not (self._state.had_no_reply(self._url, name) and topic.holds(message)):
                topic.publish(message)
        except NoReplyError:
            self._state.note_no_reply(self._url, name)
            raise
        self._note_sent([name])

    def _note_sent(self, names: list[str]) -> None:
        for name in names:
            self._state.note_sent(self._url, name)
        note_success(self._url, "sending")


def _question_name(entry: Entry) -> str:
    """The same under a new number, and another once the question is reworded or reopened."""
    _, _, wording = _fingerprint(entry).partition(":")
    return f"{entry.key}:{wording}"


def _fingerprint(entry: Entry) -> str:
    names: tuple[Field, ...] = ("question", "expect", "option", "earlier")
    headline = [entry.values.get(name, []) for name in names]
    headline += [[version] for version in entry.all_of("other_version")]
    return f"{entry.number}{entry.suffix}:{files.checksum(repr(headline))}"
