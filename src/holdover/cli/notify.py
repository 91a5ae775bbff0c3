"""notify: tests the signals for someone who is away, or waits for answers from their phone."""

import gc
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import click

from holdover.cli import output
from holdover.cli.workspace import Workspace
from holdover.core import config, files, store
from holdover.core.display import one_line
from holdover.core.messages import Wording
from holdover.core.project import Project
from holdover.errors import HoldoverError
from holdover.jobs import phone, services
from holdover.jobs.phone import Step
from holdover.jobs.services import Message, RefusedError, SignalError, Topic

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


@click.command()
@click.option("--test", is_flag=True, help="Send a test message, and try a button's way back.")
@click.option("--listen", is_flag=True, help="Record answers from your phone as they come.")
def notify(test: bool, listen: bool) -> None:
    """Test the signals, or wait for answers from your phone."""
    if not (test or listen):
        raise click.UsageError("Give --test or --listen.")
    project = Workspace().project
    for problem in project.settings.problems:
        output.warn(problem)
    if test:
        _test(project)
    if listen:
        _listen(project)


def last_known() -> Iterator[Check]:
    """For `doctor`, without the network."""
    for url, name in _destinations().items():
        causes = store.seen(files.checksum(url), "failure")
        failed = [f"{_FAILED[step]}: {causes[step]}" for step in _FAILED if step in causes]
        if name != _PHONE and not services.has_apprise():
            yield Check(name, services.NO_APPRISE, services.INSTALL_APPRISE)
        else:
            yield from [Check(name, text, _TEST_AGAIN) for text in failed] or [Check(name)]


def _destinations() -> dict[str, str]:
    """A name for each that gives nothing away: a token can stand in any part of a URL."""
    settings = config.notify()
    names = {}
    for number, url in enumerate(settings.urls, 1):
        scheme, separator, _ = url.partition("://")
        names[url] = f"URL {number} ({scheme[:12] if separator else ''}://…)"
    return names | ({settings.ntfy: _PHONE} if settings.ntfy else {})


def _test(project: Project) -> None:
    if not project.settings.destinations:
        keys = 'notify.ntfy = "https://HOST/TOPIC" or notify.urls = ["…"]'
        raise HoldoverError("There is nowhere to send it.", f"put {keys} in {config.user_file()}")
    cures: list[str] = []
    for check in _try_each(Wording("phone", project.config.language)("test")):
        output.say(f"{check.name}: {check.text}.", "red" if check.cure else "green")
        cures += filter(None, [check.cure])
    for cure in dict.fromkeys(cures):
        output.say(f"hint: {cure}")
    if cures:
        sys.exit(1)


def _try_each(text: str) -> Iterator[Check]:
    for url, name in _destinations().items():
        if name == _PHONE:
            yield from _round_trip(phone.topic(), text)
        elif services.has_apprise():
            yield _try(url, name, "sending", partial(services.send_to_url, url, text), "sent")
        else:
            yield Check(name, services.NO_APPRISE, services.INSTALL_APPRISE)


def _round_trip(topic: Topic, text: str) -> Iterator[Check]:
    token = services.new_token()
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
        phone.note_failure(url, step, str(error))
        return Check(name, f"{_FAILED[step]}: {error}", _TEST_AGAIN)
    phone.note_failure(url, step, "")
    return Check(name, success)


def _listen(project: Project) -> None:
    if not config.notify().ntfy:
        hint = f'put notify.ntfy = "https://HOST/TOPIC" in {config.user_file()}'
        raise HoldoverError("There is no topic to listen to.", hint)
    say = Wording("phone", project.config.language)
    listener = phone.Listener(project)
    gc.enable()
    with suppress(KeyboardInterrupt):
        while True:
            for news in listener.wait(3):
                if isinstance(news, phone.Recorded):
                    output.say(_describe(news, say), "green")
                elif news.failure:
                    output.say(say("reconnecting", cause=news.failure), "yellow", error=True)
                else:
                    output.say(say("listening"))
            phone.withdraw_settled(project)


def _describe(recorded: phone.Recorded, say: Wording) -> str:
    entry = recorded.entry
    return say(
        "recorded",
        project=Path(recorded.project.main).name,
        id=entry.id,
        question=one_line(entry["question"], 100),
        answer=one_line(entry.answer, 100),
    )
