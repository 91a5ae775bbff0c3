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
_MAX_TRIES = 5
_MAX_WAITS = 20


def update(
    path: str,
    change: Callable[[Document], T],
    patience: float = COMMAND_PATIENCE,
    then: Callable[[T], None] = lambda result: None,
    *,
    limit: int = files.MAX_FILE,
    is_read_back: bool = True,
) -> T:
    """Apply `change` under the file's lock, save in one step, and call `then` before letting go.

    An editor takes no lock. If the file was changed meanwhile, `change` runs again on the new text.
    A file that we will read back is never written past the limits for reading. `repair` raises
    `limit` to open one that is past them.
    """
    target = os.path.realpath(path)  # a symlink stays one
    try:
        with _locked(target, patience):
            for _ in range(_MAX_TRIES):
                before = files.read_bytes(target, limit)
                document = Document.from_bytes(before, path)
                document.max_lines *= limit // files.MAX_FILE
                result = change(document)
                after = document.to_bytes()
                if is_read_back and after != before:
                    _check_limits(path, len(after), len(document.lines))
                is_unchanged = after == (before or b"")
                if is_unchanged or _save(target, before, after):
                    then(result)
                    return result
    except OSError as error:
        raise files.write_error(path, error) from error
    cause = f"{path} keeps changing, so nothing was written."
    raise HoldoverError(cause, "stop what writes to it, then try again")


def _check_limits(path: str, size: int, lines: int) -> None:
    if size > files.MAX_FILE or lines > files.MAX_LINES:
        limits = f"{files.MAX_FILE:,} bytes or {files.MAX_LINES:,} lines"
        cause = f"{path} would pass the limit of {limits}, and is as it was."
        raise HoldoverError(cause, files.TOO_LARGE)


@contextmanager
def _locked(target: str, patience: float) -> Iterator[None]:
    path = paths.lock_file(target)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    lock = FileLock(path)
    _acquire(lock, target, patience)
    try:
        yield
    finally:
        # Leave no litter in the user's project. A waiter that gets the unlinked file starts over.
        with suppress(OSError):
            os.unlink(path)
        lock.release()


def _acquire(lock: BaseFileLock, target: str, patience: float) -> None:
    """Wait as long as others keep writing. Give up once the file stands still for `patience` s."""
    for _ in range(_MAX_WAITS):
        stamp = paths.stamp(target)
        with suppress(Timeout):
            lock.acquire(timeout=patience, poll_interval=0.02)
            return
        if stamp == paths.stamp(target):
            break
    cause = f"Another process holds the lock on {target}, so nothing was written."
    raise HoldoverError(cause, "try again; the lock goes with the process that holds it")


def _save(target: str, before: bytes | None, after: bytes) -> bool:
    """Replace the file in one step. False, and nothing is saved, if it no longer holds `before`."""
    old = os.stat(target) if before is not None else None
    if old and not old.st_mode & 0o222:
        cause = f"{target} is read-only, and is as it was."
        raise HoldoverError(cause, "make it writable, then try again")
    draft = paths.draft_file(target)  # always the same name, so killed writers leave one at most
    try:
        _write_draft(draft, after, old)
        if files.read_bytes(target, files.MAX_RESCUED) != before:
            return False
        files.replace(draft, target)
    finally:
        files.remove(draft)
    _sync_folder(os.path.dirname(target))
    return True


def _write_draft(draft: str, data: bytes, old: os.stat_result | None) -> None:
    """It gets the owner and the mode of the file that it is to replace, if there is one."""
    if old is None:
        files.write_new(draft, data, 0o666, sync=True)
        return
    files.write_new(draft, data, 0o600, sync=True)
    if hasattr(os, "chown"):
        with suppress(PermissionError):
            os.chown(draft, old.st_uid, old.st_gid)
    os.chmod(draft, stat.S_IMODE(old.st_mode))


def _sync_folder(folder: str) -> None:
    with suppress(OSError):  # Windows, and some network disks, cannot
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)
