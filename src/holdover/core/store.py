"""A private folder of small facts, one JSON file each.

A fact is replaced whole and never merged, so parallel hooks need no lock, and a killed one leaves none behind.
"""

from __future__ import annotations

import os

from holdover.host import client
from holdover.text import fastjson, files
from holdover.text.errors import HoldoverError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    T = TypeVar("T")


def state_dir() -> str:
    return os.path.join(client.config_dir(), "holdover")


class Store:
    def __init__(self, folder: str) -> None:
        self.folder = folder  # with none, the store is nobody's: it holds nothing and keeps nothing

    def path(self, key: str) -> str:
        return self.folder and os.path.join(self.folder, key)

    def has(self, key: str) -> bool:
        return os.path.lexists(self.path(key))

    def get(self, key: str, default: T) -> T:
        """The default also stands in for a fact that is corrupt, or of another type."""
        try:
            data = files.read_bytes(self.path(key))
            value = default if data is None else fastjson.loads(data.decode())
        except (HoldoverError, ValueError):
            return default
        return value if isinstance(value, type(default)) else default

    def put(self, key: str, value: object) -> None:
        if self.folder and self.get(key, object()) != value:
            if os.path.isdir(self.path(key)):
                self.drop(key)
            files.write_private(self.path(key), fastjson.dumps(value).encode())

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


def stores(kind: str) -> list[Store]:
    """Every store under `sessions` or `projects`."""
    folder = os.path.join(state_dir(), kind)
    names = sorted(os.listdir(folder)) if os.path.isdir(folder) else []
    return [Store(os.path.join(folder, name)) for name in names]
