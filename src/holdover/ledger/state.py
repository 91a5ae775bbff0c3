"""What this machine keeps of ledgers: which one is in use, and which commands are its own."""

import json
import time
from dataclasses import dataclass
from hashlib import sha256

from holdover.core import session, store
from holdover.core.project import PLACES, Project
from holdover.core.session import Session


@dataclass
class Verifier:
    # With its secrets. It is in hex, so that no search shows one. That is no encryption.
    unmasked: str = ""


VERIFIERS = store.Table("verifier", Verifier)


class LedgerState:
    """Which ledger a session or a terminal works in."""

    def __init__(self, current: Session, project: Project) -> None:
        self.session = current
        self.project = project

    @property
    def binding(self) -> str:
        """Its path, even if that file is gone. All of a project's terminals share one."""
        return self.session.ledger if self.session.id else PLACES.get(self.project.root).ledger

    @property
    def elsewhere(self) -> list[str]:
        """The ledgers outside the ledger root that have been bound."""
        return PLACES.get(self.project.root).other_ledgers

    def bind(self, path: str) -> None:
        self.project.remember()
        with PLACES.changing(self.project.root) as place:
            if not self.session.id:
                place.ledger = path
            elif self.session.ledger != path:
                self.session.update(ledger=path, last_hook=time.time())
                store.note_calls(self.session.id, store.Calls(), quiet=None)
            if not self.project.is_thread_ledger(path) and path not in place.other_ledgers:
                place.other_ledgers.append(path)
        if trouble := store.trouble():
            raise trouble

    def unbind(self, path: str) -> None:
        """A ledger outside the ledger root is forgotten for the whole project."""
        with PLACES.changing(self.project.root) as place:
            is_elsewhere = path in place.other_ledgers
            others = session.in_folder(self.project.root) if is_elsewhere else []
            for each in [self.session, *others]:
                if each.ledger == path:
                    each.update(ledger="")
            if place.ledger == path and (is_elsewhere or not self.session.id):
                place.ledger = ""
            if is_elsewhere:
                place.other_ledgers.remove(path)


class OwnCommands:
    """Those that `verify` ran on this machine, which `recheck` may therefore run again."""

    def __init__(self, project: Project) -> None:
        self._project = project

    def trust(self, folder: str, command: str) -> None:
        VERIFIERS.put(store.MACHINE, Verifier(), self._key(folder, command))

    def is_trusted(self, folder: str, command: str) -> bool:
        return bool(VERIFIERS.find(store.MACHINE, self._key(folder, command)))

    def keep_unmasked(self, names: list[str], argv: list[str]) -> None:
        """`names` tell which claim it checks."""
        VERIFIERS.put(store.MACHINE, Verifier(json.dumps(argv).encode().hex()), self._key(*names))

    def unmasked(self, names: list[str]) -> list[str]:
        kept = VERIFIERS.get(store.MACHINE, self._key(*names)).unmasked
        return list(json.loads(bytes.fromhex(kept) or b"[]"))

    def _key(self, *names: str) -> str:
        """A strong hash, since a ledger could be made to match a checksum."""
        return sha256(json.dumps([self._project.main, *names]).encode()).hexdigest()
