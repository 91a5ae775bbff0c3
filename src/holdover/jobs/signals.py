"""Tells someone who is away of new questions, finished tasks and long waits, each once.

All that leaves the machine is worded here, masked and cut to size. A signal counts as sent only
after it was, so what fails, or is cut short by a kill, is sent by a later call.
"""

import os
import re
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

from holdover.core import config, files, secrets, store
from holdover.core.display import plain
from holdover.core.event import Event
from holdover.core.messages import Wording
from holdover.core.project import Project
from holdover.errors import HoldoverError
from holdover.jobs import job as jobs
from holdover.jobs import machine, phone, services, tasks
from holdover.jobs.job import Job
from holdover.jobs.phone import Offer
from holdover.jobs.services import Message, NoReplyError, SignalError
from holdover.ledger import locating
from holdover.questions.entry import Entry
from holdover.questions.projects import belongs
from holdover.questions.reading import waiting
from holdover.questions.registry import RegistryFile

_PAUSE_AFTER_FAILURE = 300  # seconds, so that a dead service slows few turns
_TIME_TO_SEND = 10.0  # seconds, after which the rest is left to a later call
_WAIT_FOR_LOCK = 15.0
_DAY_OF_ENDING = re.compile(r"\W*\w+\W+(\d{4}-\d\d-\d\d)")  # as in "Done (2026-01-31): …"
# In bytes. Together they stay well under the 4,096 that ntfy takes.
_ROOM_FOR_PARAGRAPH = 750
_ROOM_FOR_OPTIONS = 900
_ROOM_FOR_DETAIL = 200
_ROOM_FOR_NAME = 80
_ROOM_FOR_LABEL = 40
_LISTED_OPTIONS = 9


@dataclass(frozen=True)
class Signal:
    kind: str  # question, task or wait
    name: str
    version: str = ""
    twins: tuple[tuple[str, str], ...] = ()  # other names and versions of the same news
    question: Entry | None = None
    ledger: str = ""
    job: Job | None = None

    def is_due(self, destination: str) -> bool:
        known_as = [(self.name, self.version), *self.twins]
        return not any(store.has_seen(destination, "signal", *each) for each in known_as)


def on_stop(event: Event) -> None:
    project = event.project
    if not _has_just_failed(event, "collecting", ""):
        phone.collect(project)
        if phone.trouble(project):
            _note_failed(event, "collecting", "")
    stamps = files.stamp(project.registry) + files.stamp(event.session.ledger)
    if not _has_just_failed(event, "sending", stamps) and not announce(project):
        _note_failed(event, "sending", stamps)


def _has_just_failed(event: Event, step: str, stamps: str) -> bool:
    when = store.when_seen(event.session.id, "failure", step)
    is_recent = time.time() - when < _PAUSE_AFTER_FAILURE
    return is_recent and store.has_seen(event.session.id, "failure", step, stamps)


def _note_failed(event: Event, step: str, stamps: str) -> None:
    store.forget_seen(event.session.id, "failure", step)
    store.note_seen(event.session.id, "failure", step, stamps)


def announce(project: Project) -> bool:
    """Say whether nothing is left to send."""
    destinations = project.settings.destinations
    if not destinations:
        return True
    phone.withdraw_settled(project)
    ledgers = _changed_ledgers(project)
    language, questions = _questions(project)
    signals = [*questions, *_tasks_done(project, ledgers), *_long_waits(project)]
    is_due = any(signal.is_due(each) for signal in signals for each in destinations)
    if is_due and not _send_all(Composer(project, language), signals):
        return False
    for path, stamp in ledgers.items():
        store.note_seen(project.root, "signalled ledger", path, stamp)
    return True


# What there is to tell. A file that cannot be read is for `doctor` to report.


def _questions(project: Project) -> tuple[str, list[Signal]]:
    """Those of every lane, and the language of their registry."""
    try:
        registry = RegistryFile(project, in_hook=True).load()
    except HoldoverError:
        return "", []

    def known_as(entry: Entry) -> tuple[str, str]:
        return phone.signal_name(project.registry, entry.key), entry.version

    own = waiting([entry for entry in registry.open if belongs(entry, project)])
    return registry.language, [
        Signal("question", *known_as(entry), tuple(map(known_as, twins)), question=entry)
        for entry, twins in own.items()
    ]


def _changed_ledgers(project: Project) -> dict[str, str]:
    """The stamp of each. A night's task is not done until its check has been run."""
    signalled = store.seen(project.root, "signalled ledger")
    unchecked = [job.night.ledger for job in jobs.in_use(project) if job.status.state != "done"]
    stamps = {
        path: files.stamp(path) for path in locating.all_paths(project) if path not in unchecked
    }
    return {path: stamp for path, stamp in stamps.items() if stamp != signalled.get(path)}


def _tasks_done(project: Project, ledgers: dict[str, str]) -> Iterator[Signal]:
    """A file's own time says nothing, since every checkout renews it."""
    yesterday = (date.today() - timedelta(days=1)).isoformat()
    for ledger in filter(None, map(tasks.read, ledgers)):
        if not ledger.ending:
            store.note_seen(project.root, "unfinished ledger", ledger.path)
        day = _DAY_OF_ENDING.match(ledger.next)
        was_unfinished = store.has_seen(project.root, "unfinished ledger", ledger.path)
        if ledger.ending == "done" and (day[1] >= yesterday if day else was_unfinished):
            name = name_of_ending(project.main, locating.name_of(project, ledger.path), ledger.next)
            yield Signal("task", files.checksum(name), ledger=ledger.path)


def name_of_ending(main: str, task: str, ending: str) -> str:
    """It has no lane in it, so that the merge of a finished lane is no news."""
    return f"done:{main}:{task}:{ending}"


def _long_waits(project: Project) -> Iterator[Signal]:
    """And a job that needs the user, but could not file its question."""
    now = time.time()
    for job in jobs.in_use(project):
        status = job.status
        if (job.root, job.lane) != (project.root, project.lane):
            continue
        if machine.question(status, now):
            if job.cannot_ask:
                yield Signal("wait", job.id, str(status.since), job=job)
        elif status.obstacle.until:
            if status.obstacle.until - status.obstacle_since > machine.LONG_WAIT:
                # The jobs of a lane meet the day's cap as one.
                when = (
                    status.obstacle.until if status.obstacle.key == "cap" else status.obstacle_since
                )
                yield Signal("wait", files.checksum(f"{job.root}\n{job.lane}"), str(when), job=job)
        elif status.state == "waiting" and status.cause.until - status.since > machine.LONG_WAIT:
            yield Signal("wait", job.id, str(status.since), job=job)


# Sending


def _send_all(composer: "Composer", signals: list[Signal]) -> bool:
    """One process sends at a time, so that nothing goes out twice."""
    from filelock import FileLock

    notify = config.notify()
    lock = store.folder("locks", "signals")
    failures = []
    try:
        files.make_private_folder(os.path.dirname(lock))
        with FileLock(lock, timeout=_WAIT_FOR_LOCK, mode=0o600):
            for url in notify.destinations:
                due = [signal for signal in signals if signal.is_due(files.checksum(url))]
                send = _to_phone if url == notify.ntfy else _to_url
                failures.append(_attempt(send, composer, url, due) if due else "")
    except OSError:  # the lock cannot be had
        return False
    return not any(failures)


def _attempt(send: "Send", composer: "Composer", url: str, due: list[Signal]) -> str:
    failure = ""
    try:
        send(composer, url, due)
    except SignalError as error:
        failure = str(error)
    phone.note_failure(url, "sending", failure)
    return failure


def _to_phone(composer: "Composer", url: str, due: list[Signal]) -> None:
    """After a try that got no reply, the topic shows whether the message has arrived."""
    deadline = time.monotonic() + _TIME_TO_SEND
    topic = phone.topic()
    destination = files.checksum(url)
    for signal in due:
        if time.monotonic() > deadline:
            raise SignalError("the server is too slow for so many messages")
        offer = phone.offer(composer.project, signal.question, url) if signal.question else None
        message = composer.message(signal, offer)
        had_no_reply = store.has_seen(destination, "no reply", signal.name, signal.version)
        try:
            if not (had_no_reply and topic.holds(message)):
                topic.publish(message)
        except NoReplyError:
            store.note_seen(destination, "no reply", signal.name, signal.version)
            raise
        _note_sent(destination, signal)
        if offer and phone.OFFERS.find(offer.registry, offer.key):
            offer.sent_at = time.time()
            offer.save()


def _to_url(composer: "Composer", url: str, due: list[Signal]) -> None:
    """Questions go out as one count. A service that gave no reply gets only one more try."""
    destination = files.checksum(url)
    questions = [signal for signal in due if signal.question]
    batches = [questions, *([signal] for signal in due if not signal.question)]
    for batch in filter(None, batches):
        try:
            services.send_to_url(url, composer.bare(batch))
        except NoReplyError:
            for signal in batch:
                if not store.note_seen(destination, "no reply", signal.name, signal.version):
                    _note_sent(destination, signal)
            raise
        for signal in batch:
            _note_sent(destination, signal)


def _note_sent(destination: str, signal: Signal) -> None:
    store.note_seen(destination, "signal", signal.name, signal.version)
    store.forget_seen(destination, "no reply", signal.name)


# Wording


class Composer:
    def __init__(self, project: Project, registry_language: str = "") -> None:
        is_chosen = project.settings.sets_language or not registry_language
        self.say = Wording("phone", project.config.language if is_chosen else registry_language)
        self.project = project
        notify = config.notify()
        own_secrets = filter(None, [notify.ntfy_token, *notify.urls])
        self._secrets = (*own_secrets, *secrets.values_around([]))

    def bare(self, batch: list[Signal]) -> str:
        """For `notify.urls`: only the project, and the kind of news."""
        if batch[0].question:
            place = self._place("")
            return self.say.count(
                "questions", len(batch), project=place, registry=self.project.registry
            )
        return self.say(f"bare_{batch[0].kind}", project=self._place(self.project.lane))

    def message(self, signal: Signal, offer: Offer | None) -> Message:
        if signal.question and offer:
            return self._question(signal.question, offer)
        place = self._place(self.project.lane)
        if signal.job:
            title = self.say("wait_title", project=place)
            paragraphs = [jobs.state_in_words(signal.job, self.say.language)]
        else:
            name = self._fit(locating.name_of(self.project, signal.ledger), _ROOM_FOR_NAME)
            title = self.say("task_title", project=place, task=name)
            paragraphs = self._ending(signal.ledger)
        fitted = [self._fit(each, _ROOM_FOR_PARAGRAPH) for each in paragraphs if each]
        return Message(title, "\n\n".join([*fitted, self.say("see_digest")]))

    def _ending(self, path: str) -> list[str]:
        ledger = tasks.read(path)
        if not ledger:
            return []
        nights = [job.night for job in jobs.in_use(self.project) if job.night.ledger == path]
        checks = [night.check_in_words(self.say.language) for night in nights]
        return [ledger.goal, *checks, tasks.verdict(self.project, ledger, self.say.language)]

    def _question(self, entry: Entry, offer: Offer) -> Message:
        paragraphs = [
            self._fit(entry["question"], _ROOM_FOR_PARAGRAPH),
            self._fit(" ".join(entry.all_of("context")), _ROOM_FOR_PARAGRAPH),
            self._options(entry, offer),
            self._details(entry),
        ]
        if not offer.tokens:
            paragraphs.append(self.say("no_buttons"))
        elif len(offer.tokens) != len(entry.options):
            paragraphs.append(self.say("other_answers"))
        if offer.may_have_lost_tap:
            paragraphs.append(self.say("sent_again", hours=phone.RETENTION_HOURS))
        buttons = {token: self._label(entry, number) for token, number in offer.tokens.items()}
        title = f"{self._place(entry['lane'])} · {entry.id}"
        return Message(title, "\n\n".join(filter(None, paragraphs)), buttons, offer.sequence)

    def _place(self, lane: str) -> str:
        name = self._fit(Path(self.project.main).name, _ROOM_FOR_NAME)
        lane = lane.removeprefix(f"{name}-")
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
        details = {
            "expected": "" if entry.options else entry["expect"],
            "recommended": entry["recommend"],
            "if_unanswered": entry["if_unanswered"],
        }
        fitted = {key: self._fit(text, _ROOM_FOR_DETAIL) for key, text in details.items() if text}
        return "\n".join(self.say(key, text=text) for key, text in fitted.items())

    def _label(self, entry: Entry, number: int) -> str:
        if number == phone.RECOMMENDATION:
            return self.say("accept")
        return f"{number}. {self._fit(entry.options[number - 1], _ROOM_FOR_LABEL)}"

    def _fit(self, text: str, room: int) -> str:
        """Masked first, since a secret that is cut short may no longer look like one."""
        text = plain(" ".join(secrets.mask(text, self._secrets).split()))
        if len(text.encode()) <= room:
            return text
        return text.encode()[: room - len("…".encode())].decode(errors="ignore").rstrip() + "…"


Send = Callable[[Composer, str, list[Signal]], None]
