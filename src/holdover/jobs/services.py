"""The two ways out of this machine: an ntfy topic, and any of Apprise's URLs.

The words of an error are always our own, since a server's may hold a secret.
"""

import json
import re
import secrets
import shlex
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from holdover import __version__

if TYPE_CHECKING:
    import httpx

PATIENCE = 4.0  # seconds that a service has to reply
MAX_BUTTONS = 3
NO_APPRISE = "Apprise is not installed"
INSTALL_APPRISE = (
    "install Holdover with its `notify` extra, or: "
    f"{shlex.quote(sys.executable)} -m pip install apprise"
)

_TOKEN = re.compile(r"holdover-[0-9a-f]{32}")
_MESSAGE_ID = re.compile(r"[A-Za-z0-9]{1,64}")
_LONGEST_SILENCE = 100.0  # seconds. A server shows that it is alive every 45
_NOT_NTFY = "the reply is not that of an ntfy server"


class SignalError(Exception):
    """The service could not be reached, or refused."""


class RefusedError(SignalError):
    """The server's access control does not allow the request."""


class NoReplyError(SignalError):
    """The service did not reply in time, so the message may have arrived or not."""

    def __init__(self) -> None:
        super().__init__(f"no answer within {PATIENCE:.0f} s")


# ntfy


@dataclass(frozen=True)
class Message:
    title: str
    text: str
    buttons: dict[str, str] = field(default_factory=dict)  # each token, with its label
    sequence: str = ""  # by which it can be withdrawn


@dataclass
class Taps:
    """All that we keep of the answers topic, to which anyone may write."""

    tokens: list[str] = field(default_factory=list)  # the oldest first
    last_id: str = ""
    is_complete: bool = True


def new_token() -> str:
    return f"holdover-{secrets.token_hex(16)}"


@dataclass(frozen=True)
class Topic:
    """Messages go to the user's topic, and each button posts its token to TOPIC-answers."""

    url: str
    access_token: str = field(repr=False)

    def publish(self, message: Message) -> None:
        server, _, name = self.url.rpartition("/")
        button = {"action": "http", "url": f"{self.url}-answers", "clear": True}
        body = {
            "topic": name,
            "title": message.title,
            "message": message.text,
            "actions": [
                button | {"label": label, "body": token} for token, label in message.buttons.items()
            ],
        }
        if message.sequence:
            body["sequence_id"] = message.sequence
        self._send("POST", f"{server}/", json.dumps(body, ensure_ascii=False))

    def withdraw(self, sequence: str) -> None:
        self._send("DELETE", f"{self.url}/{sequence}")

    def tap(self, token: str) -> None:
        """Do as a button does, which has no credentials."""
        Topic(self.url, "")._send("POST", f"{self.url}-answers", token)

    def holds(self, message: Message) -> bool:
        """Whether the message has arrived. False if the server does not let us look."""
        try:
            return any(
                (event.get("title"), event.get("message")) == (message.title, message.text)
                and all(token in str(event.get("actions")) for token in message.buttons)
                for event in self._events("GET", f"{self.url}/json?poll=1")
            )
        except RefusedError:
            return False

    def taps(self, after: str = "") -> Taps:
        """Those after the message with that id. Of too many, as many as can be read in time."""
        found = Taps(last_id=after)
        url = f"{self.url}-answers/json?poll=1&since={after or 'all'}"
        try:
            for event in self._events("GET", url):
                found.tokens += filter(None, [_token_in(event)])
                if _MESSAGE_ID.fullmatch(str(event["id"])):
                    found.last_id = str(event["id"])
        except NoReplyError:
            if found.last_id == after:
                raise
            found.is_complete = False
        return found

    def listen(self) -> Iterator[str]:
        """Each token as it comes, and "" for any other sign of life. Ends with a SignalError."""
        with self._reply("GET", f"{self.url}-answers/json", "", _LONGEST_SILENCE) as reply:
            for line in reply.iter_lines():
                yield _token_in(_event_in(line))
        raise SignalError("the server has closed the connection")

    def _send(self, method: str, url: str, body: str = "") -> None:
        if not list(self._events(method, url, body)):
            raise SignalError(_NOT_NTFY)

    def _events(self, method: str, url: str, body: str = "") -> Iterator[dict[str, Any]]:
        """A socket's timeout does not bound a reply that trickles in."""
        deadline = time.monotonic() + PATIENCE
        rest = b""
        with self._reply(method, url, body, PATIENCE) as reply:
            for chunk in reply.iter_bytes():
                *lines, rest = (rest + chunk).split(b"\n")
                yield from filter(None, map(_event_in, lines))
                if time.monotonic() > deadline:
                    raise NoReplyError
        yield from filter(None, [_event_in(rest)])

    @contextmanager
    def _reply(
        self, method: str, url: str, body: str, patience: float
    ) -> Iterator["httpx.Response"]:
        """No redirect is followed: it would take the access token to another address."""
        import httpx

        headers = {"User-Agent": f"holdover/{__version__}"}
        if self.access_token:
            headers["Authorization"] = f"Bearer {self.access_token}"
        content = body.encode("utf-8", "replace")
        has_tls = url.startswith("https:")  # certificates are slow to load
        try:
            with httpx.stream(
                method, url, content=content, headers=headers, timeout=patience, verify=has_tls
            ) as reply:
                _check(reply)
                yield reply
        except (httpx.ReadTimeout, httpx.WriteTimeout):
            raise NoReplyError from None
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            if "CERTIFICATE_VERIFY_FAILED" in str(error):
                cause = "the server's certificate is not trusted; SSL_CERT_FILE can name its issuer"
                raise SignalError(cause) from None
            raise SignalError("the server cannot be reached") from None
        except (httpx.HTTPError, httpx.InvalidURL, OSError, ValueError):
            raise SignalError("the connection to the server failed") from None


def _check(reply: "httpx.Response") -> None:
    match status := reply.status_code:
        case 401:
            raise RefusedError("the server does not accept notify.ntfy_token (HTTP 401)")
        case 403:
            raise RefusedError("the server's access control forbids it (HTTP 403)")
        case 429:
            raise SignalError("the server's rate limit is reached (HTTP 429)")
    if reply.is_redirect:
        raise SignalError(f"the server redirects (HTTP {status}); give its final address")
    if not reply.is_success:
        raise SignalError(f"the server replied with HTTP {status}")
    if "json" not in reply.headers.get("content-type", ""):  # such as a hotel's login page
        raise SignalError(_NOT_NTFY)


def _event_in(line: bytes | str) -> dict[str, Any]:
    try:
        event = json.loads(line)
    except (ValueError, RecursionError):
        return {}
    return event if isinstance(event, dict) and "id" in event else {}


def _token_in(event: dict[str, Any]) -> str:
    text = str(event.get("message"))
    return text if _TOKEN.fullmatch(text) else ""


# Apprise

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


def has_apprise() -> bool:
    return bool(find_spec("apprise"))


def send_to_url(url: str, body: str) -> None:
    if not has_apprise():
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
