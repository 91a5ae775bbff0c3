"""What has been sent where, and what went wrong. The Stop hook loads this module."""

import os
import time
from typing import Literal

from holdover.core import config as config_files
from holdover.core import files
from holdover.core.folder import Store, state_dir
from holdover.core.project import LEDGER_IN_THREAD, Project
from holdover.core.session import Session
from holdover.ledger.state import LedgerState

Step = Literal["sending", "tapping", "collecting"]

RETENTION_HOURS = 12  # how long an ntfy server keeps a message, by default
RETENTION = RETENTION_HOURS * 3600
_PAUSE_BETWEEN_TRIES = 300  # seconds


class SignalState:
    """What all the sessions and lanes of a registry share, on this machine."""

    def __init__(self, project: Project) -> None:
        self._project = project
        folder = os.path.join(state_dir(), "registries", files.checksum(project.registry))
        self._store = Store(folder)

    # Each signal, by the URL of its destination and its own name

    def was_sent(self, url: str, signal: str) -> bool:
        return self._store.has(_mark("signalled", url + signal))

    def was_sent_everywhere(self, signal: str) -> bool:
        return all(self.was_sent(url, signal) for url in config_files.notify().destinations)

    def note_sent(self, url: str, signal: str) -> None:
        self._store.claim(_mark("signalled", url + signal))
        self._store.drop(_mark("no-reply", url + signal))

    def had_no_reply(self, url: str, signal: str) -> bool:
        return self._store.has(_mark("no-reply", url + signal))

    def note_no_reply(self, url: str, signal: str) -> None:
        self._store.claim(_mark("no-reply", url + signal))

    def lock_file(self, url: str) -> str:
        return self._store.path(_mark("signal-locks", url))

    # What need not be read again

    def questions_stamp(self) -> str:
        """Changes with the registry or the destinations. Empty if there is no registry."""
        notify = config_files.notify()
        stamp = files.stamp(self._project.registry)
        destinations = files.checksum(repr([self._project.main, notify.ntfy, *notify.urls]))
        return stamp and f"{stamp}:{destinations}"

    def has_sent_questions(self, stamp: str) -> bool:
        return stamp in ("", self._store.get("questions-signalled", ""))

    def note_questions_sent(self, stamp: str) -> None:
        self._store.put("questions-signalled", stamp)

    def make_questions_due(self) -> None:
        self._store.drop("questions-signalled")

    def changed_ledgers(self) -> dict[str, str]:
        """The stamp of each ledger that has changed since it was last dealt with."""
        root = self._project.own_file(self._project.ledger_root)
        ids = os.listdir(root) if os.path.isdir(root) else []
        ledgers = [os.sep.join([root, ledger_id, LEDGER_IN_THREAD]) for ledger_id in ids]
        ledgers += LedgerState(Session(""), self._project).elsewhere
        signalled = self._project.store.record("ledgers-signalled")
        stamps = {path: files.stamp(path) for path in ledgers}
        return {
            path: stamp for path, stamp in stamps.items() if stamp not in ("", signalled.get(path))
        }

    def note_ledgers(self, stamps: dict[str, str]) -> None:
        signalled = self._project.store.record("ledgers-signalled")
        self._project.store.put("ledgers-signalled", signalled | stamps)

    def was_seen_unfinished(self, ledger: str) -> bool:
        return self._project.store.has(_mark("seen-unfinished", ledger))

    def note_unfinished(self, ledger: str) -> None:
        self._project.store.claim(_mark("seen-unfinished", ledger))

    # The phone

    @property
    def offers(self) -> list[object]:
        return self._store.get("phone-offers", list[object]())

    def keep_offers(self, offers: list[dict[str, object]]) -> None:
        self._store.put("phone-offers", offers)

    @property
    def tokens(self) -> set[str]:
        """Of the buttons that are outstanding."""
        found: set[str] = set()
        for offer in self.offers:
            match offer:
                case {"tokens": dict(tokens)}:
                    found.update(tokens)
        return found

    def offers_are_current(self) -> bool:
        """Whether they have been compared with the registry as it is now."""
        stamp = self.questions_stamp()
        return bool(stamp) and stamp == self._store.get("phone-offers-stamp", "")

    def note_offers_current(self, stamp: str) -> None:
        self._store.put("phone-offers-stamp", stamp)

    @property
    def checked_at(self) -> float:
        """When the answers topic was last read to its end."""
        return self._store.get("phone-checked-at", 0.0)

    def note_check(self, moment: float) -> None:
        self._store.put("phone-checked-at", moment)

    @property
    def last_read(self) -> str:
        """The id of the last message on the answers topic that has been dealt with."""
        return self._store.get("phone-last-read", "")

    def note_read(self, message_id: str) -> None:
        self._store.put("phone-last-read", message_id)


def claim_try(session: Session, stamps: str) -> bool:
    """A session retries a signal only every few minutes, so a dead service slows few turns."""
    checksum = files.checksum(stamps)
    match session.facts.record("signals-tried"):
        case {"stamps": tried, "at": float(at)} if tried == checksum:
            if abs(time.time() - at) < _PAUSE_BETWEEN_TRIES:
                return False
    session.facts.put("signals-tried", {"stamps": checksum, "at": time.time()})
    return True


def failure(url: str, step: Step) -> str:
    """Why that step last failed, in any project. Empty if it has worked since."""
    return _destinations().get(_mark(step, url), "")


def note_failure(url: str, step: Step, cause: str) -> None:
    _destinations().put(_mark(step, url), cause)


def note_success(url: str, step: Step) -> None:
    _destinations().drop(_mark(step, url))


def _destinations() -> Store:
    return Store(os.path.join(state_dir(), "signal-failures"))


def _mark(kind: str, name: str) -> str:
    return os.path.join(kind, files.checksum(name))
