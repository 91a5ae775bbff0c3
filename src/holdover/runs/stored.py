"""Keeps a dataclass in the private store that all the lanes of a project share."""

import os
from dataclasses import asdict, fields
from typing import Any, TypeVar

from holdover.core import files
from holdover.core.folder import Store, state_dir
from holdover.core.project import Project

T = TypeVar("T", bound=Any)


def store_of(project: Project) -> Store:
    return Store(os.path.join(state_dir(), "runs", files.checksum(project.main)))


def keys_in(store: Store, folder: str) -> list[str]:
    """In the order of their names. A draft or a lock has a dot in its name."""
    path = store.path(folder)
    names = sorted(os.listdir(path)) if os.path.isdir(path) else []
    return [os.path.join(folder, name) for name in names if "." not in name]


def load(store: Store, key: str, kind: type[T]) -> T:
    """A field that is missing, or is of another type than its default, gets that default."""
    data = store.record(key)
    blank = kind()
    values = {}
    for name in (field.name for field in fields(blank)):
        if isinstance(data.get(name), type(getattr(blank, name))):
            values[name] = data[name]
    loaded: T = kind(**values)
    return loaded


def save(store: Store, key: str, value: Any) -> None:
    store.put(key, asdict(value))
