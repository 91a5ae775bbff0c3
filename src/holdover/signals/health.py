"""Whether the signals get through: what last went wrong, and a test of each step."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from holdover.core import config as config_files
from holdover.core.config_schema import Notify
from holdover.core.project import Project
from holdover.signals import ntfy, services
from holdover.signals.composing import Composer
from holdover.signals.failures import RefusedError, SignalError
from holdover.signals.ntfy import Message, Topic
from holdover.signals.state import Step, failure, note_failure, note_success

_PHONE = "notify.ntfy"  # the topic is as good as a password, so it is never shown
_TEST_AGAIN = "mend it, then `holdover notify --test`"
_FAILED: dict[Step, str] = {
    "sending": "the last message failed",
    "tapping": "the buttons do not work",
    "collecting": "taps could not be collected",
}
_NO_ANONYMOUS_WRITE = (
    "a button has no credentials, and the server refuses it; there, run "
    "`ntfy access everyone TOPIC-answers write-only`"
)
_PAUSES_BEFORE_READING = (0.0, 0.5, 1.5)  # seconds. A server may store its messages in batches


@dataclass(frozen=True)
class Check:
    name: str
    text: str = ""
    cure: str = ""  # empty if all is well


def last_known(notify: Notify) -> Iterator[Check]:
    """Without the network."""
    for url, name in services.names(notify.urls).items():
        if services.is_available():
            yield from _noted_failures(url, name)
        else:
            yield Check(name, services.NO_APPRISE, services.INSTALL_APPRISE)
    if notify.ntfy:
        yield from _noted_failures(notify.ntfy, _PHONE)


def test(project: Project) -> Iterator[Check]:
    notify = config_files.notify()
    text = Composer(project).say("test")
    for url, name in services.names(notify.urls).items():
        if services.is_available():
            yield _try(url, name, "sending", partial(services.send, url, text), "sent")
        else:
            yield Check(name, services.NO_APPRISE, services.INSTALL_APPRISE)
    if notify.ntfy:
        yield from _round_trip(Topic(notify), text)


def _noted_failures(url: str, name: str) -> list[Check]:
    causes = {step: failure(url, step) for step in _FAILED}
    failed = [f"{_FAILED[step]}: {cause}" for step, cause in causes.items() if cause]
    return [Check(name, text, _TEST_AGAIN) for text in failed] or [Check(name)]


def _round_trip(topic: Topic, text: str) -> Iterator[Check]:
    token = ntfy.new_token()
    steps: list[tuple[Step, Callable[[], None], str]] = [
        ("sending", lambda: topic.publish(Message("Holdover", text)), "sent"),
        ("tapping", lambda: _tap(topic, token), "the server takes a button's tap"),
        ("collecting", lambda: _read_back(topic, token), "the tap came back"),
    ]
    for step, action, success in steps:
        check = _try(topic.url, _PHONE, step, action, success)
        yield check
        if check.cure:
            return


def _tap(topic: Topic, token: str) -> None:
    try:
        topic.tap(token)
    except RefusedError:
        raise SignalError(_NO_ANONYMOUS_WRITE) from None


def _read_back(topic: Topic, token: str) -> None:
    for pause in _PAUSES_BEFORE_READING:
        time.sleep(pause)
        if token in topic.taps().tokens:
            return
    raise SignalError("the server does not keep messages; give it a cache-duration")


def _try(url: str, name: str, step: Step, action: Callable[[], None], success: str) -> Check:
    try:
        action()
    except SignalError as error:
        note_failure(url, step, str(error))
        return Check(name, f"{_FAILED[step]}: {error}", _TEST_AGAIN)
    note_success(url, step)
    return Check(name, success)
