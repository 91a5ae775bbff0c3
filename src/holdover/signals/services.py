"""Sends a bare signal to one of `notify.urls`, through Apprise."""

import shlex
import subprocess
import sys
from collections.abc import Sequence
from importlib.util import find_spec

from holdover.signals.failures import PATIENCE, NoReplyError, SignalError

NO_APPRISE = "Apprise is not installed"
INSTALL_APPRISE = (
    "install Holdover with its `notify` extra, or: "
    f"{shlex.quote(sys.executable)} -m pip install apprise"
)

_START_UP_PATIENCE = 45.0  # seconds. Apprise loads over a hundred plugins
_UNKNOWN_URL = 3
_NO_REPLY = 4
# Apprise runs in a process of its own, which can end whatever it waits for. The clock starts once
# it has loaded. The URL comes on stdin, and so stays out of `ps`.
_SEND = f"""\
import apprise, os, sys, threading
url, _, body = sys.stdin.buffer.read().decode().partition("\\n")
service = apprise.Apprise()
if not service.add(url):
    os._exit({_UNKNOWN_URL})
clock = threading.Timer({PATIENCE}, os._exit, [{_NO_REPLY}])
clock.daemon = True
clock.start()
os._exit(0 if service.notify(body, "Holdover", body_format="text") else 1)
"""


def send(url: str, body: str) -> None:
    if not is_available():
        raise SignalError(NO_APPRISE)
    try:
        done = subprocess.run(
            [sys.executable, "-EP", "-c", _SEND],
            input=f"{url}\n{body}".encode("utf-8", "replace"),
            capture_output=True,
            timeout=_START_UP_PATIENCE + PATIENCE,
        )
    except subprocess.TimeoutExpired:
        raise SignalError(f"Apprise did not start within {_START_UP_PATIENCE:.0f} s") from None
    if done.returncode == _NO_REPLY:
        raise NoReplyError
    if done.returncode == _UNKNOWN_URL:
        raise SignalError("Apprise does not know this URL")
    if done.returncode:
        raise SignalError("the service could not be reached, or refused it")


def is_available() -> bool:
    return bool(find_spec("apprise"))


def names(urls: Sequence[str]) -> dict[str, str]:
    """A name for each URL that gives nothing away: a token can stand in any part of one."""
    return {url: f"URL {number} ({_scheme(url)}://…)" for number, url in enumerate(urls, 1)}


def _scheme(url: str) -> str:
    scheme, separator, _ = url.partition("://")
    return scheme[:12] if separator else ""
