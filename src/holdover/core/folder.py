"""A folder of small facts, for the features that have yet to move to the store."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

from holdover.core import files
from holdover.errors import HoldoverError
from holdover.host import client

T = TypeVar("T")
# In seconds. A holder needs a few milliseconds, so an older lock was left by a killed hook.
_STALE_LOCK_AGE = 0.5


def state_dir() -> str:
    return os.path.join(client.config_dir(), "holdover")


class Store:
    def __init__(self, folder: str) -> None:
        """With "" for a folder, the store is always empty, and what is put in it is lost."""
        self.folder = folder

    def path(self, key: str) -> str:
        return os.path.join(self.folder, key) if self.folder else ""

    def has(self, key: str) -> bool:
        return os.path.lexists(self.path(key))

    def get(self, key: str, default: T) -> T:
        """The default also stands in for a fact that is corrupt, or of another type."""
        try:
            data = files.read_bytes(self.path(key))
            value = default if data is None else json.loads(data)
        except (HoldoverError, ValueError, RecursionError):
            return default
        return value if isinstance(value, type(default)) else default

    def texts(self, key: str) -> list[str]:
        return [item for item in self.get(key, list[object]()) if isinstance(item, str)]

    def record(self, key: str) -> dict[str, object]:
        return self.get(key, dict[str, object]())

    def rows(self, key: str) -> list[object]:
        """The JSON values of a file that has one a line. A line that was cut short is left out."""
        path = self.path(key)
        if not os.path.isfile(path):
            return []
        found = []
        for line in (files.read_bytes(path) or b"").splitlines():
            try:
                found.append(json.loads(line))
            except ValueError:
                continue
        return found

    def keep_newest(self, folder: str, number: int) -> None:
        entries = sorted(os.scandir(self.path(folder)), key=lambda entry: entry.stat().st_mtime)
        for entry in entries[:-number]:
            self.drop(os.path.join(folder, entry.name))

    def put(self, key: str, value: object) -> None:
        if not self.folder or self.get(key, object()) == value:
            return
        if os.path.isdir(self.path(key)):
            self.drop(key)
        files.write_private(self.path(key), json.dumps(value).encode())

    @contextmanager
    def locked(self, key: str) -> Iterator[None]:
        """The lock is a folder, since importing filelock would treble a hook's time."""
        lock = self.path(f"{key}.lock")
        if lock:
            _take_lock(lock)
        try:
            yield
        finally:
            with suppress(OSError):
                os.rmdir(lock)

    def cached(self, key: str, stamp: object, make: Callable[[], str]) -> str:
        """The text that `make` gives, which is called again only when the stamp has changed."""
        entry = self.record(key)
        if entry.get("stamp") != stamp:
            entry = {"stamp": stamp, "text": make()}
            self.put(key, entry)
        return str(entry.get("text", ""))

    def drop(self, key: str) -> bool:
        """Forget a fact, or a folder of them, and say whether it was there."""
        path = self.path(key)
        try:
            if os.path.isdir(path) and not os.path.islink(path):
                from shutil import rmtree  # seldom needed, and slow to load

                rmtree(path)
                return True
            return os.path.lexists(path) and files.remove(path)
        except OSError as error:
            raise files.write_error(path, error) from error

    def claim(self, key: str) -> bool:
        """True for the first caller alone, however many run at once."""
        return not self.has(key) and self.append(key, b".") == 1

    def append(self, key: str, data: bytes) -> int:
        """Add to a file in one write, and return its size right after."""
        if not self.folder:
            return len(data)
        path = self.path(key)
        try:
            files.make_private_folder(os.path.dirname(path))
            handle = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND | files.BINARY, 0o600)
            try:
                os.write(handle, data)
                return os.lseek(handle, 0, os.SEEK_CUR)
            finally:
                os.close(handle)
        except OSError as error:
            raise files.write_error(path, error) from error


def _take_lock(lock: str) -> None:
    """If no lock can be made, go on without: the write will then fail too, and say why."""
    while True:
        try:
            files.make_private_folder(os.path.dirname(lock))
            os.mkdir(lock)
            return
        except FileExistsError:
            if not os.path.isdir(os.path.dirname(lock)):
                return
        except OSError:
            return
        with suppress(FileNotFoundError):
            if abs(time.time() - os.path.getmtime(lock)) > _STALE_LOCK_AGE:
                os.utime(lock)  # it is ours now, and other waiters start over
                return
        time.sleep(0.003)


def stores(kind: str) -> list[Store]:
    """Every store under `sessions` or `projects`."""
    folder = os.path.join(state_dir(), kind)
    if not os.path.isdir(folder):
        return []
    return [Store(os.path.join(folder, name)) for name in sorted(os.listdir(folder))]
