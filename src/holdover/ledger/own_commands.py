"""The commands that `verify` ran on this machine, which `recheck` may therefore run again."""

import json
from dataclasses import dataclass
from hashlib import sha256

from holdover.core import store
from holdover.core.project import Project


@dataclass
class Verifier:
    # With its secrets. It is in hex, so that no search shows one. That is no encryption.
    unmasked: str = ""


VERIFIERS = store.Table("verifier", Verifier)


class OwnCommands:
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
