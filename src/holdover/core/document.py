"""A user's text file as lines, and the one way to change it safely."""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple, TypeVar

from holdover.core import files
from holdover.errors import HoldoverError

_LINE_END = re.compile(r"(\r\n|\r|\n)")
_NEARLY = 0.95


class Splice(NamedTuple):
    """`lines` are to take the place of lines[start:stop]."""

    start: int
    stop: int
    lines: list[str]


class Document:
    def __init__(
        self, text: str = "", path: str = "", mark: bytes = b"", encoding: str = "utf-8"
    ) -> None:
        self.path = path
        self.max_lines = files.MAX_LINES  # that may be parsed; `repair` lifts it
        self._byte_order_mark = mark
        self._encoding = encoding

        pieces = _LINE_END.split(text)
        self.lines: list[str] = pieces[::2]
        self._ends: list[str] = pieces[1::2]  # one for each line
        self._usual_end = self._ends[0] if self._ends else "\n"
        self._lacks_last_end = bool(self.lines[-1])
        if self._lacks_last_end:
            self._ends.append(self._usual_end)
        else:
            self.lines.pop()

    @classmethod
    def from_bytes(cls, data: bytes | None, path: str) -> Document:
        text, mark, encoding = files.decode(data or b"", path)
        return cls(text, path, mark, encoding)

    @classmethod
    def load(cls, path: str, limit: int = files.MAX_FILE) -> Document:
        """A larger limit on its bytes lifts that on its lines too."""
        document = cls.from_bytes(files.read_bytes(path, limit), path)
        document.max_lines *= limit // files.MAX_FILE
        return document

    def with_lines(self, lines: list[str]) -> Document:
        """Another text for the same file."""
        document = Document("".join(f"{line}\n" for line in lines), self.path)
        document.max_lines = self.max_lines
        return document

    @property
    def is_nearly_full(self) -> bool:
        if len(self.lines) > _NEARLY * files.MAX_LINES:
            return True
        return len(self.to_bytes()) > _NEARLY * files.MAX_FILE

    @property
    def is_blank(self) -> bool:
        return not any(line.strip() for line in self.lines)

    def splice(self, start: int, stop: int, lines: list[str]) -> None:
        """Put `lines` in the place of lines[start:stop]."""
        kept = self._ends[start:stop][: len(lines)]
        self.lines[start:stop] = lines
        self._ends[start:stop] = kept + [self._usual_end] * (len(lines) - len(kept))

    def apply(self, splices: list[Splice]) -> None:
        """Each splice counts the lines as they are now. Those at one place keep their order."""
        in_order = sorted(splices, key=lambda splice: (splice.start, splice.stop))
        for splice in reversed(in_order):
            self.splice(*splice)

    def insert(self, at: int, lines: list[str]) -> None:
        self.splice(at, at, lines)

    def delete(self, numbers: set[int]) -> None:
        kept = [at for at in range(len(self.lines)) if at not in numbers]
        self.lines[:] = [self.lines[at] for at in kept]
        self._ends = [self._ends[at] for at in kept]

    def rewrite(self, text: str) -> None:
        self.splice(0, len(self.lines), Document(text).lines)

    def text(self) -> str:
        return "".join(line + "\n" for line in self.lines)

    def to_bytes(self) -> bytes:
        ends = self._ends
        if ends and self._lacks_last_end:
            ends = [*ends[:-1], ""]
        text = "".join(line + end for line, end in zip(self.lines, ends, strict=True))
        return self._byte_order_mark + text.encode(self._encoding)


# The read-modify-write of a file that other processes, and people, also write.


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
    mode: int = 0o666,
) -> T:
    """Apply `change` under the file's lock, save in one step, and call `then` before letting go.

    An editor takes no lock. If the file was changed meanwhile, `change` runs again on the new text.
    A file that we will read back is never written past the limits for reading. `repair` raises
    `limit` to open one that is past them. `mode` is for a file that is new.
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
                if is_unchanged or _save(target, before, after, mode):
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
    """Wait as long as others keep writing. Give up once the file stands still for `patience` s."""
    from filelock import FileLock, Timeout

    path = files.lock_file(target)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    lock = FileLock(path)
    for _ in range(_MAX_WAITS):
        stamp = files.stamp(target)
        with suppress(Timeout):
            lock.acquire(timeout=patience, poll_interval=0.02)
        if lock.is_locked or stamp == files.stamp(target):
            break
    if not lock.is_locked:
        cause = f"Another process holds the lock on {target}, so nothing was written."
        raise HoldoverError(cause, "try again; the lock goes with the process that holds it")
    try:
        yield
    finally:
        # Leave no litter in the user's project. A waiter that gets the unlinked file starts over.
        with suppress(OSError):
            os.unlink(path)
        lock.release()


def _save(target: str, before: bytes | None, after: bytes, mode: int) -> bool:
    """Replace the file in one step. False, and nothing is saved, if it no longer holds `before`."""
    old = os.stat(target) if before is not None else None
    if old and not old.st_mode & 0o222:
        cause = f"{target} is read-only, and is as it was."
        raise HoldoverError(cause, "make it writable, then try again")
    draft = files.draft_file(target)  # always the same name, so killed writers leave one at most
    try:
        _write_draft(draft, after, old, mode)
        if files.read_bytes(target, files.MAX_RESCUED) != before:
            return False
        files.replace(draft, target)
    finally:
        files.remove(draft)
    _sync_folder(os.path.dirname(target))
    return True


def _write_draft(draft: str, data: bytes, old: os.stat_result | None, mode: int) -> None:
    """It gets the owner and the mode of the file that it is to replace, if there is one."""
    if old is None:
        files.write_new(draft, data, mode, sync=True)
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
