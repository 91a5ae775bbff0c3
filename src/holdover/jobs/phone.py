"""The buttons on the phone: what each stands for, and turning a tap into the user's answer.

Whoever collects does so for all projects. Reading a topic takes nothing from it, so any number of
machines can share one.
"""

import os
import queue
import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal

from holdover.core import config, files, store
from holdover.core import project as projects
from holdover.core.project import Project
from holdover.errors import HoldoverError
from holdover.jobs import services
from holdover.jobs.services import SignalError, Topic
from holdover.questions import actions
from holdover.questions.entry import Entry
from holdover.questions.registry import RegistryFile

Step = Literal["sending", "tapping", "collecting"]

RETENTION_HOURS = 12  # how long an ntfy server keeps a message, by default
RECOMMENDATION = 0  # stands for an option's number, where a question has only a recommendation
_LONGEST_PAUSE = 60  # seconds before a listener connects again
_BETWEEN_ROUNDS = 600  # seconds after which it looks for taps that it could not record


@dataclass
class Offer:
    """A question that is on the phone. It lasts while that waits unchanged, and has no text."""

    root: str = ""
    main: str = ""
    registry: str = ""
    key: str = ""
    version: str = ""
    topic: str = ""  # the checksum of its URL
    tokens: dict[str, int] = field(default_factory=dict)  # each button's, with its option's number
    sequence: str = ""
    sent_at: float = 0.0
    may_have_lost_tap: bool = False

    @property
    def project(self) -> Project:
        return projects.find(self.root if os.path.isdir(self.root) else self.main)

    def save(self) -> None:
        OFFERS.put(self.registry, self, self.key)


@dataclass
class Reading:
    """How far the answers topic has been read."""

    last_id: str = ""
    time: float = 0.0  # when it was last read to its end


@dataclass(frozen=True)
class Recorded:
    project: Project
    entry: Entry


OFFERS = store.Table("offer", Offer)  # a registry's, by the question's key
READINGS = store.Table("reading", Reading)  # a topic's, by its checksum


def topic() -> Topic:
    notify = config.notify()
    return Topic(notify.ntfy, notify.ntfy_token)


def offer(project: Project, entry: Entry, url: str) -> Offer:
    """It is saved before it is sent, since a tap may come before the server's reply."""
    made = OFFERS.find(project.registry, entry.key)
    if made and (made.version, made.topic) == (entry.version, files.checksum(url)):
        return made
    numbers = list(range(1, len(entry.options) + 1))
    if pick := entry.recommended:
        numbers.insert(0, numbers.pop(pick.index))
    if not numbers and entry["recommend"]:
        numbers = [RECOMMENDATION]
    made = Offer(project.root, project.main, project.registry, entry.key, entry.version)
    made.topic = files.checksum(url)
    made.tokens = {services.new_token(): number for number in numbers[: services.MAX_BUTTONS]}
    made.sequence = secrets.token_hex(8)
    made.save()
    return made


def withdraw_settled(project: Project) -> None:
    """Void the buttons of each question that was answered, changed or deleted, in all projects."""
    for registry in {each.registry for each in _offers(project)}:
        stamp = files.stamp(registry)
        if store.has_seen(registry, "offers", "checked", stamp):
            continue
        with suppress(HoldoverError):  # `doctor` says why it cannot be read
            offers = OFFERS.of(registry)
            standing = _standing(offers)
            for each in offers:
                if each.key not in standing:
                    _withdraw(each)
            store.note_seen(registry, "offers", "checked", stamp)


def _withdraw(made: Offer) -> None:
    OFFERS.drop(made.registry, made.key)
    store.forget_seen(made.topic, "signal", signal_name(made.registry, made.key))
    if made.sequence and made.sent_at:
        with suppress(SignalError):  # its buttons do nothing either way
            topic().withdraw(made.sequence)


def signal_name(registry: str, key: str) -> str:
    return f"{files.checksum(registry)}:{key}"


def _offers(project: Project) -> list[Offer]:
    """Of all projects. `project` only tells which topic is the user's."""
    return [each for each in OFFERS.all() if each.topic in project.settings.destinations]


def _standing(offers: list[Offer]) -> dict[str, Entry]:
    """By key, the questions of one registry that still wait as they were sent."""
    versions = {each.key: each.version for each in offers}
    entries = RegistryFile(offers[0].project).load().waiting if offers else []
    return {entry.key: entry for entry in entries if versions.get(entry.key) == entry.version}


# Taps


def collect(project: Project) -> list[Recorded]:
    """The answers that this call has recorded. A failure is noted for `doctor`, not raised.

    Our place in the topic moves on last, so a tap that cannot be recorded is read again.
    """
    withdraw_settled(project)
    if not any(each.tokens for each in _offers(project)):
        return []
    url = topic().url
    reading = READINGS.get(files.checksum(url))
    now = time.time()
    recorded: list[Recorded] = []
    try:
        taps = topic().taps(after=reading.last_id)
    except SignalError as error:
        note_failure(url, "collecting", str(error))
        return []
    failure = ""
    for token in taps.tokens:
        try:
            recorded += _record(project, token)
        except HoldoverError as error:
            failure = error.cause.rstrip(".")
    note_failure(url, "collecting", failure)
    if not failure:
        if taps.is_complete and now - reading.time > RETENTION_HOURS * 3_600:
            _note_gap(project, now)
        READINGS.put(
            files.checksum(url), Reading(taps.last_id, now if taps.is_complete else reading.time)
        )
    return recorded


def peek(project: Project) -> list[Entry]:
    """The project's questions as `collect` would leave them. This writes nothing, and may raise."""
    offers = [each for each in _offers(project) if each.registry == project.registry]
    standing = _standing([each for each in offers if each.tokens])
    if not standing:
        return []
    taps = topic().taps(after=READINGS.get(offers[0].topic).last_id)
    tapped = {}
    for token in reversed(taps.tokens):
        for made in offers:
            if token in made.tokens and (entry := standing.get(made.key)):
                tapped[entry.key] = entry.with_values(
                    {"answer": [_answer(entry, made.tokens[token])]}
                )
    return list(tapped.values())


def trouble(project: Project) -> str:
    """Why the last `collect` may have missed a tap, or ""."""
    topics = [each.topic for each in _offers(project) if each.tokens]
    return store.seen(topics[0], "failure").get("collecting", "") if topics else ""


def _record(project: Project, token: str) -> list[Recorded]:
    """Of several taps on one question, the first counts."""
    made = next((each for each in _offers(project) if token in each.tokens), None)
    entry = made and _standing([made]).get(made.key)
    if not (made and entry):
        return []
    owner = made.project
    answered = actions.answer_from_phone(
        owner, made.key, made.version, _answer(entry, made.tokens[token])
    )
    _withdraw(made)
    return [Recorded(owner, answered)] if answered else []


def _answer(entry: Entry, number: int) -> str:
    return "recommended" if number == RECOMMENDATION else entry.options[number - 1]


def _note_gap(project: Project, now: float) -> None:
    """Nobody has collected for longer than the server keeps a tap, so each is sent once more."""
    for made in _offers(project):
        is_old = 0 < made.sent_at < now - RETENTION_HOURS * 3_600
        if made.tokens and is_old and not made.may_have_lost_tap:
            made.may_have_lost_tap = True
            made.save()
            store.forget_seen(made.topic, "signal", signal_name(made.registry, made.key))


def note_failure(url: str, step: Step, cause: str) -> None:
    """With no cause, the step has worked."""
    if cause:
        store.note_seen(files.checksum(url), "failure", step, cause)
    else:
        store.forget_seen(files.checksum(url), "failure", step)


# Waiting for taps


@dataclass(frozen=True)
class Connection:
    failure: str = ""  # empty when it is open


class Listener:
    """Holds a connection open, and connects again for ever. Its thread never touches the store."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._topic = topic()
        self._heard: queue.SimpleQueue[str | Connection] = queue.SimpleQueue()
        self._connection: Connection | None = None
        self._next_round = 0.0
        if self._topic.url:
            threading.Thread(target=self._listen, daemon=True).start()

    def wait(self, seconds: float) -> Iterator[Recorded | Connection]:
        """Until something is heard. Yields each answer, and each change in the connection."""
        try:
            heard = self._heard.get(timeout=seconds)
        except queue.Empty:
            return
        connection = heard if isinstance(heard, Connection) else Connection()
        if connection != self._connection:
            self._connection = connection
            self._next_round = 0.0
            note_failure(self._topic.url, "collecting", connection.failure)
            yield connection
        if isinstance(heard, Connection):
            return
        if time.time() >= self._next_round:  # for the taps that came while nobody listened
            self._next_round = time.time() + _BETWEEN_ROUNDS
            yield from collect(self._project)
        with suppress(HoldoverError):  # the next round tries again, and notes why it fails
            yield from _record(self._project, heard)

    def _listen(self) -> None:
        pause = 1
        while True:
            started = time.monotonic()
            try:
                for token in self._topic.listen():
                    self._heard.put(token)
            except SignalError as error:
                self._heard.put(Connection(str(error)))
            if time.monotonic() - started > _LONGEST_PAUSE:
                pause = 1
            time.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE)
