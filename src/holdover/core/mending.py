"""How `repair` changes a file: it keeps a copy first, and says what it did."""

import os
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from holdover.core import files
from holdover.core.folder import state_dir


class Mender:
    def __init__(self, say: Callable[[str], None], *, dry_run: bool) -> None:
        self._say = say
        self.dry_run = dry_run
        self._folder = Path(
            state_dir(),
            "repairs",
            f"{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}",
        )
        self.has_mended = False
        self.left: list[str] = []  # what only a person can mend

    def repair(
        self,
        changed: Sequence[str],
        work: Callable[[], Sequence[str] | None],
        *,
        would: str,
        did: str,
    ) -> None:
        """Copy the files that `work` changes, do it, and then say so, with any details it returns.

        `would` reads as in "resolve the conflict", and `did` as in "Resolved the conflict".
        """
        self.has_mended = True
        if self.dry_run:
            self._say(f"Would {would}.")
            return
        copies = self._keep_copies(changed)
        details = work() or ()
        self._say(f"{did}.")
        for line in (*details, *copies):
            self._say(f"  {line}")

    def leave(self, problem: str) -> None:
        self.left.append(problem)

    def _keep_copies(self, changed: Sequence[str]) -> list[str]:
        """Returns a sentence for each new copy."""
        sentences = []
        for path in changed:
            name = Path(path).name
            copy = self._folder / f"{files.checksum(path)}-{name}"
            data = None if copy.exists() else files.read_bytes(path, files.MAX_RESCUED)
            if data is not None:
                files.write_private(str(copy), data)
                sentences.append(f"Kept the old {name} as {copy}")
        return sentences
