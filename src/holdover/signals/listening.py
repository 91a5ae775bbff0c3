"""Waits for taps, for every project on this machine, and reconnects for ever."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from holdover.core import config as config_files
from holdover.core import project as projects
from holdover.core.project import Project
from holdover.questions.entry import Entry
from holdover.signals import taps
from holdover.signals.failures import SignalError
from holdover.signals.ntfy import Topic
from holdover.signals.state import note_failure, note_success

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


def listen(project: Project) -> Iterator[Recorded | Connection]:
    """Yields each answer, and each change in the connection."""
    pause = _FIRST_PAUSE
    last_connection = None
    while True:
        started = time.monotonic()
        for news in _one_connection(project):
            if news != last_connection:
                yield news
            if isinstance(news, Connection):
                last_connection = news
        if time.monotonic() - started > _LONGEST_PAUSE:
            pause = _FIRST_PAUSE
        time.sleep(pause)
        pause = min(2 * pause, _LONGEST_PAUSE)


def _one_connection(here: Project) -> Iterator[Recorded | Connection]:
    topic = Topic(config_files.notify())
    next_round = 0.0
    try:
        for token in topic.listen():
            yield Connection()
            if time.time() >= next_round:  # for the taps that came while nobody listened
                next_round = time.time() + _BETWEEN_ROUNDS
                note_success(topic.url, "collecting")
                for project in _projects(here):
                    yield from (Recorded(project, entry) for entry in taps.collect(project))
            if token:
                for project in _projects(here):
                    yield from (Recorded(project, entry) for entry in taps.take(project, token))
    except SignalError as error:
        note_failure(topic.url, "collecting", str(error))
        yield Connection(str(error))


def _projects(here: Project) -> list[Project]:
    folders = sorted(
        {here.main, *(f for each in projects.places() for f in (each.main, each.root))}
    )
    found = [projects.find(folder) for folder in folders if Path(folder).is_dir()]
    return list({(project.registry, project.main): project for project in found}.values())
