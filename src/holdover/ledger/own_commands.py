"""The commands that `verify` ran on this machine, which `recheck` may therefore run again."""

import json
from hashlib import sha256
from pathlib import Path

from holdover.core.project import Project
from holdover.core.store import Store, state_dir


class OwnCommands:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._store = Store(str(Path(state_dir(), "verifiers")))

    def trust(self, folder: str, command: str) -> None:
        self._store.claim(self._key(folder, command))

    def is_trusted(self, folder: str, command: str) -> bool:
        return self._store.has(self._key(folder, command))

    def keep_unmasked(self, names: list[str], argv: list[str]) -> None:
        """Keep a command with its secrets, for `recheck`. `names` tell which claim it checks.

        It is in hex, so that no search or glance shows a secret. That is no encryption.
        """
        self._store.put(self._key(*names), json.dumps(argv).encode().hex())

    def unmasked(self, names: list[str]) -> list[str]:
        try:
            kept = bytes.fromhex(self._store.get(self._key(*names), ""))
            return [str(word) for word in json.loads(kept)]
        except (ValueError, TypeError):
            return []

    def _key(self, *names: str) -> str:
        """A strong hash, since a ledger could be made to match a checksum."""
        return sha256(json.dumps([self._project.main, *names]).encode()).hexdigest()
