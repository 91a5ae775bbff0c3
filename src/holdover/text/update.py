"""The read-modify-write of a file that other processes, and people, also write."""

import os
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

from filelock import BaseFileLock, FileLock, Timeout

from holdover.text import files, paths
from holdover.text.document import Document
from holdover.text.errors import HoldoverError

T = TypeVar("T")
COMMAND_PATIENCE = 30.0
HOOK_PATIENCE = 0.4  # a hook must have decided within a second


def update(
    path: str,
    change: Callable[[Document], T],
    patience: float = COMMAND_PATIENCE,
    then: Callable[[T], None] = lambda result: None,
    *,
    limit: int = files.MAX_FILE,
    is_read_back: bool = True,
) -> T:
    """Apply `change` under the file's lock, save the result in one step, and call `then` before letting go.

    An editor takes no lock. If the file was changed meanwhile, `change` runs again on the new text. A file that we
    will read back is never written past the limits for reading. `repair` raises `limit` to open one that is past them.
    """
    target = os.path.realpath(path)  # a symlink stays one
    try:
        with _locked(target, patience):
            for _ in range(5):
                before = files.read_bytes(target, limit)
                document = Document.from_bytes(before, path)
                document.max_lines *= limit // files.MAX_FILE
                result = change(document)
                after = document.to_bytes()
                if (
                    is_read_back
                    and after != before
                    and (len(after) > files.MAX_FILE or len(document.lines) > files.MAX_LINES)
                ):
                    limits = f"{files.MAX_FILE:,} bytes or {files.MAX_LINES:,} lines"
                    raise HoldoverError(
                        f"{path} would pass the limit of {limits}, and is as it was.",
                        files.TOO_LARGE,
                    )
                if after == (before or b"") or _save(target, before, after):
                    then(result)
                    return result
    except OSError as error:
        raise files.write_error(path, error) from error
    raise HoldoverError(
        f"{path} keeps changing, so nothing was written.", "stop what writes to it, then try again"
    )


@contextmanager
def _locked(target: str, patience: float) -> Iterator[None]:
    path = paths.lock_file(target)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    lock = FileLock(path)
    _acquire(lock, target, patience)
    try:
        yield
    finally:
        # Leave no litter in the user's project. A waiter that gets the unlinked file notices, and starts over.
        with suppress(OSError):
            os.unlink(path)
        lock.release()


def _acquire(lock: BaseFileLock, target: str, patience: float) -> None:
    """A queue that moves is worth waiting in. Give up once the file has stood still for `patience` seconds."""
    for _ in range(20):
        stamp = paths.stamp(target)
        with suppress(Timeout):
            lock.acquire(timeout=patience, poll_interval=0.02)
            return
        if stamp == paths.stamp(target):
            break
    hint = "try again; the lock goes with the process that holds it"
    raise HoldoverError(
        f"Another process holds the lock on {target}, so nothing was written.", hint
    )


def _save(target: str, before: bytes | None, after: bytes) -> bool:
    old = os.stat(target) if before is not None else None
    if old and not old.st_mode & 0o222:
        raise HoldoverError(
            f"{target} is read-only, and is as it was.", "make it writable, then try again"
        )
    draft = paths.draft_file(
        target
    )  # one name under the lock, so that killed writers leave no heap
    try:
        files.write_new(draft, after, 0o600 if old else 0o666, sync=True)
        if old:
            if hasattr(os, "chown"):
                with suppress(PermissionError):
                    os.chown(draft, old.st_uid, old.st_gid)
            os.chmod(draft, stat.S_IMODE(old.st_mode))
        if files.read_bytes(target, files.MAX_RESCUED) != before:
            return False
        files.replace(draft, target)
    finally:
        files.remove(draft)
    with suppress(OSError):  # Windows, and some network disks, cannot sync a folder
        folder = os.open(os.path.dirname(target), os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
    return True
