"""Talks to an ntfy server: publishes to the user's topic, and reads the taps from TOPIC-answers."""

import json
import queue
import re
import secrets
import ssl
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from http import HTTPStatus
from http.client import HTTPException, HTTPResponse
from typing import Any, TypeVar
from urllib import request
from urllib.error import HTTPError, URLError

from holdover import __version__
from holdover.core.config_schema import Notify
from holdover.signals.failures import PATIENCE, NoReplyError, RefusedError, SignalError

T = TypeVar("T")

MAX_BUTTONS = 3

_TOKEN = re.compile(r"holdover-[0-9a-f]{32}")
_MESSAGE_ID = re.compile(r"[A-Za-z0-9]{1,64}")
_MAX_LINE = 65_536  # bytes
_LONGEST_SILENCE = 100.0  # seconds. A server shows that it is alive every 45
_NOT_NTFY = "the reply is not that of an ntfy server"


@dataclass(frozen=True)
class Message:
    title: str
    text: str
    buttons: dict[str, str] = field(default_factory=dict)  # each token, with its label


@dataclass
class Taps:
    """All that we keep of the answers topic, to which anyone may write."""

    tokens: list[str] = field(default_factory=list)  # the oldest first
    last_id: str = ""
    is_complete: bool = False


def new_token() -> str:
    return f"holdover-{secrets.token_hex(16)}"


class Topic:
    def __init__(self, notify: Notify) -> None:
        self.url = notify.ntfy
        self._answers_url = f"{self.url}-answers"
        self._access_token = notify.ntfy_token

    def publish(self, message: Message) -> None:
        server, _, name = self.url.rpartition("/")
        actions = [
            {
                "action": "http",
                "label": label,
                "url": self._answers_url,
                "body": token,
                "clear": True,
            }
            for token, label in message.buttons.items()
        ]
        body = {"topic": name, "title": message.title, "message": message.text, "actions": actions}
        _post(f"{server}/", json.dumps(body, ensure_ascii=False), self._access_token)

    def holds(self, message: Message) -> bool:
        """Whether the message has arrived. False if the server does not let us look."""

        def is_same(event: dict[str, Any]) -> bool:
            has_tokens = all(token in str(event.get("actions")) for token in message.buttons)
            has_title = event.get("title") == message.title
            return has_tokens and has_title and event.get("message") == message.text

        events = _events(f"{self.url}/json?poll=1", self._access_token)
        try:
            return _in_time(lambda: any(map(is_same, events)))
        except RefusedError:
            return False

    def tap(self, token: str) -> None:
        """Do as a button does, which has no credentials."""
        _post(self._answers_url, token, access_token="")

    def taps(self, after: str = "") -> Taps:
        """Those after the message with that id. Of too many, as many as can be read in time."""
        since = after if _MESSAGE_ID.fullmatch(after) else "all"
        url = f"{self._answers_url}/json?poll=1&since={since}"
        found = Taps(last_id=after)

        def read() -> None:
            for event in _events(url, self._access_token):
                if token := _token_in(event):
                    found.tokens.append(token)
                if _MESSAGE_ID.fullmatch(str(event["id"])):
                    found.last_id = str(event["id"])
            found.is_complete = True

        try:
            _in_time(read)
        except NoReplyError:
            if found.last_id == after:
                raise
        # The reading may go on, so take the id first: no token before it is then missing.
        return Taps(is_complete=found.is_complete, last_id=found.last_id, tokens=list(found.tokens))

    def listen(self) -> Iterator[str]:
        """Each token as it comes, and "" for any other sign of life. Ends with a SignalError."""
        for event in _events(f"{self._answers_url}/json", self._access_token, _LONGEST_SILENCE):
            yield _token_in(event)
        raise SignalError("the server has closed the connection")


def _token_in(event: dict[str, Any]) -> str:
    text = str(event.get("message"))
    return text if _TOKEN.fullmatch(text) else ""


def _post(url: str, body: str, access_token: str) -> None:
    def post() -> None:
        with _opened(url, body.encode("utf-8", "replace"), access_token, PATIENCE) as reply:
            if not _event_in(reply.readline(_MAX_LINE)):
                raise SignalError(_NOT_NTFY)

    _in_time(post)


def _events(url: str, access_token: str, patience: float = PATIENCE) -> Iterator[dict[str, Any]]:
    with _opened(url, None, access_token, patience) as reply:
        while line := reply.readline(_MAX_LINE):
            if event := _event_in(line):
                yield event


def _event_in(line: bytes) -> dict[str, Any] | None:
    try:
        event = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return event if isinstance(event, dict) and "id" in event else None


class _NoRedirects(request.HTTPRedirectHandler):
    """A redirect would take the access token to another address."""

    def redirect_request(self, *_: object, **__: object) -> None:
        return None


@contextmanager
def _opened(
    url: str,
    body: bytes | None,
    access_token: str,
    patience: float,
) -> Iterator[HTTPResponse]:
    headers = {"User-Agent": f"holdover/{__version__}", "Content-Type": "text/plain"}
    if access_token:
        headers["Authorization"] = f"Bearer {access_token}"
    opener = request.build_opener(_NoRedirects)
    try:
        with opener.open(request.Request(url, body, headers), timeout=patience) as reply:
            if "json" not in reply.headers.get_content_type():  # such as a hotel's login page
                raise SignalError(_NOT_NTFY)
            yield reply
    except HTTPError as error:
        error.close()
        raise _error_for_status(error.code) from None
    except URLError as error:
        if isinstance(error.reason, ssl.SSLCertVerificationError):
            raise SignalError("the server's certificate cannot be verified") from None
        raise SignalError("the server cannot be reached") from None
    except TimeoutError:
        raise NoReplyError from None
    except (OSError, HTTPException, ValueError):
        raise SignalError("the connection to the server failed") from None


def _error_for_status(status: int) -> SignalError:
    if status == HTTPStatus.UNAUTHORIZED:
        return RefusedError("the server does not accept notify.ntfy_token (HTTP 401)")
    if status == HTTPStatus.FORBIDDEN:
        return RefusedError("the server's access control forbids it (HTTP 403)")
    if status == HTTPStatus.TOO_MANY_REQUESTS:
        return SignalError("the server's rate limit is reached (HTTP 429)")
    if HTTPStatus.MULTIPLE_CHOICES <= status < HTTPStatus.BAD_REQUEST:
        return SignalError(f"the server redirects (HTTP {status}); give its final address")
    return SignalError(f"the server replied with HTTP {status}")


def _in_time(work: Callable[[], T]) -> T:
    """A socket's timeout bounds neither a name lookup nor a reply that trickles in."""
    results: queue.SimpleQueue[T | SignalError] = queue.SimpleQueue()

    def attempt() -> None:
        try:
            results.put(work())
        except SignalError as error:
            results.put(error)

    threading.Thread(target=attempt, daemon=True).start()
    try:
        result = results.get(timeout=PATIENCE)
    except queue.Empty:
        raise NoReplyError from None
    if isinstance(result, SignalError):
        raise result
    return result
