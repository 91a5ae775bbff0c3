"""Fetches the taps on a phone's buttons, and has them recorded as the user's answers.

Reading a topic takes nothing from it, so any number of projects and machines can share one.
This module is light, since every idle tick of `run` calls it: it imports `ntfy` only while a
button is outstanding, and `answering` only when there is news.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from holdover.core import config as config_files
from holdover.core.project import Project
from holdover.errors import HoldoverError
from holdover.signals.failures import SignalError
from holdover.signals.state import RETENTION, SignalState, failure, note_failure, note_success

if TYPE_CHECKING:
    from holdover.questions.entry import Entry


def collect(project: Project) -> list["Entry"]:
    """The questions that this call has answered. A failure is noted for `doctor`, not raised."""
    recorded: list[Entry] = []
    with _noting_failure(project):
        if _has_outstanding_buttons(project):
            for entry in _fetch_and_record(project):
                recorded.append(entry)
    return recorded


def take(project: Project, token: str) -> list["Entry"]:
    """The same, for one tap that has been read already."""
    with _noting_failure(project):
        return list(_record(project, [token]))
    return []


def peek(project: Project) -> list["Entry"]:
    """The questions that `collect` would answer. This writes nothing, and raises SignalError."""
    state = SignalState(project)
    if not (config_files.notify().ntfy and state.tokens):
        return []
    from holdover.signals import answering
    from holdover.signals.ntfy import Topic

    taps = Topic(config_files.notify()).taps(after=state.last_read)
    return answering.tapped(project, taps.tokens)


def trouble(project: Project) -> str:
    """Why the last `collect` may have missed a tap, or ""."""
    url = config_files.notify().ntfy
    return failure(url, "collecting") if url and SignalState(project).tokens else ""


def _has_outstanding_buttons(project: Project) -> bool:
    state = SignalState(project)
    if not (config_files.notify().ntfy and state.tokens):
        return False
    if not state.offers_are_current():
        from holdover.signals import answering

        answering.void_stale_offers(project)
    return bool(state.tokens)


def _fetch_and_record(project: Project) -> Iterator["Entry"]:
    """Our place in the topic moves on last, so a tap that cannot be recorded is read again."""
    from holdover.signals.ntfy import Topic

    state = SignalState(project)
    now = time.time()
    taps = Topic(config_files.notify()).taps(after=state.last_read)
    yield from _record(project, taps.tokens)
    if taps.is_complete:
        if now - state.checked_at > RETENTION:
            from holdover.signals import answering

            answering.note_gap(project, now)
        state.note_check(now)
    state.note_read(taps.last_id)
    note_success(config_files.notify().ntfy, "collecting")


def _record(project: Project, tokens: list[str]) -> Iterator["Entry"]:
    if not SignalState(project).tokens.isdisjoint(tokens):
        from holdover.signals import answering

        yield from answering.record(project, tokens)


@contextmanager
def _noting_failure(project: Project) -> Iterator[None]:
    try:
        yield
    except SignalError as error:
        _note(project, str(error))
    except HoldoverError as error:
        _note(project, error.cause.rstrip("."))
    except OSError:
        pass  # the lock cannot be had, and the taps stay on the server for the next call


def _note(project: Project, cause: str) -> None:
    with suppress(HoldoverError):  # in the Bash sandbox, our state is read-only
        note_failure(config_files.notify().ntfy, "collecting", cause)
