"""Remembers the hashes of files, so that one that has not changed is not read again."""

import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from holdover.core.files import stamp as stamp_of
from holdover.errors import HoldoverError
from holdover.ledger.state import LedgerState

HashFiles = Callable[[list[str]], list[str]]
_SECOND = 10**9


class FileHashes:
    def __init__(self, state: LedgerState, kind: str) -> None:
        """`kind` names the hash function, since each has a memory of its own."""
        self._state = state
        self._kind = kind
        self._known: dict[str, str] | None = None  # by path: the file's stamp, a blank, its hash

    def of(self, files: list[str], hash_files: HashFiles) -> list[str]:
        """The hash of each file. `hash_files` is given only those that are new or have changed."""
        if not files:
            return []
        if self._known is None:
            self._known = self._state.file_hashes(self._kind)
        stamps = {file: stamp_of(file) for file in files}
        hashes = {}
        for file, stamp in stamps.items():
            known_stamp, _, known_hash = self._known.get(file, "").partition(" ")
            if known_hash and known_stamp == stamp:
                hashes[file] = known_hash
        if unknown := [file for file in stamps if file not in hashes]:
            settled = [file for file in unknown if _has_settled(file)]
            hashes.update(zip(unknown, hash_files(unknown), strict=True))
            self._remember({file: f"{stamps[file]} {hashes[file]}" for file in settled})
        return [hashes[file] for file in files]

    def _remember(self, new: dict[str, str]) -> None:
        if not new:
            return
        known = (self._known or {}).items()
        self._known = {file: fact for file, fact in known if Path(file).exists()} | new
        with suppress(HoldoverError):  # it only saves time
            self._state.keep_file_hashes(self._kind, self._known)


def _has_settled(file: str) -> bool:
    """A file written just now could change again within the same tick of the disk's clock."""
    try:
        changed = Path(file).stat().st_ctime_ns
    except OSError:
        return False
    counts_whole_seconds = changed % _SECOND == 0
    tick = 2 * _SECOND if counts_whole_seconds else _SECOND // 20
    return time.time_ns() - changed > tick
