"""How `repair` changes a file: it says so, and keeps a copy first."""

import os
import time
from collections.abc import Callable

from holdover.core.store import state_dir
from holdover.text import files, paths
from holdover.text.document import Document
from holdover.text.update import update


class Mender:
    def __init__(self, say: Callable[[str], None], *, dry_run: bool) -> None:
        self._say, self.dry_run = say, dry_run
        self._folder = os.path.join(state_dir(), "repairs", f"{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}")
        self.has_mended = False
        self.left: list[str] = []  # what only a person can mend

    def announce(self, action: str, *changed: str) -> bool:
        """`action` reads as in "resolve the conflict". Copies the files, and says whether to go on with it."""
        self.has_mended = True
        self._say(f"{'Would' if self.dry_run else 'Repair:'} {action}.")
        for path in () if self.dry_run else changed:
            copy = os.path.join(self._folder, f"{paths.checksum(path)}-{os.path.basename(path)}")
            if not os.path.exists(copy) and (data := files.read_bytes(path, files.MAX_RESCUED)) is not None:
                files.write_private(copy, data)
                self._say(f"  The old {os.path.basename(path)} is kept as {copy}")
        return not self.dry_run

    def change(self, path: str, action: str, change: Callable[[Document], object]) -> None:
        if self.announce(action, path):
            update(path, change, limit=files.MAX_RESCUED)

    def leave(self, problem: str) -> None:
        self.left.append(problem)
