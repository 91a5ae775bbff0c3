"""A project: where its things are, and its config."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, TypedDict

from holdover.core import files
from holdover.core.config import Config
from holdover.core.session import Session
from holdover.core.store import Store, state_dir, stores
from holdover.errors import HoldoverError

if TYPE_CHECKING:  # building the class would slow every hook

    class Snapshot(TypedDict):
        format: int
        start: str  # where Claude Code was started
        root: str
        main: str  # the main work tree
        lane: str  # the name of a linked worktree, or HOLDOVER_LANE; empty in the main work tree
        key: str  # names the project among our own folders
        memory: str
        plans: str  # where plan mode writes
        scratchpad: str
        config: dict[str, object]
        problems: list[str]  # what is wrong with the config


LEDGER_IN_THREAD = os.path.join("artifacts", "specs", "ledger.md")


class Project:
    def __init__(self, snapshot: Snapshot) -> None:
        """A snapshot is plain data, so a session can keep it and its hooks need not redo the work.

        A corrupt one raises KeyError, TypeError or AttributeError.
        """
        self.snapshot = snapshot
        self.start = _text(snapshot["start"])
        self.root = _text(snapshot["root"])
        self.main = _text(snapshot["main"])
        self.lane = _text(snapshot["lane"])
        self.memory = _text(snapshot["memory"])
        self.plans = _text(snapshot["plans"])
        self.scratchpad = _text(snapshot["scratchpad"])
        self.config = Config(snapshot["config"])
        self.problems = snapshot["problems"]
        self.store = project_store(snapshot["key"])
        self.registry = os.path.join(self.memory, self.config.questions.file)
        self.ledger_root = os.path.join(self.root, self.config.ledger.root)

    def own_file(self, path: str) -> str:
        """The resolved path, or "" if it leads out of the project, as a link in a clone may."""
        real = os.path.realpath(os.path.join(self.root, path))
        return real if files.is_inside(real, self.root) else ""

    def is_thread_ledger(self, real: str) -> bool:
        """Whether this resolved path is the ledger of a folder right under the ledger root."""
        thread = real.removesuffix(os.sep + LEDGER_IN_THREAD)
        return thread != real and os.path.dirname(thread) == self.own_file(self.ledger_root)

    def open_scratchpad(self) -> str:
        """Create the scratchpad if need be, and check that nobody else can reach it."""
        parent = os.path.dirname(self.scratchpad)  # in the temp folder, which all users share
        try:
            files.make_private_folder(parent)
            if not _is_private(parent) or os.path.realpath(self.scratchpad) != self.scratchpad:
                cause = f"{parent} is not private, so there is no scratchpad."
                raise HoldoverError(cause, "remove it, or set TMPDIR")
            files.make_private_folder(self.scratchpad)
        except OSError as error:
            raise files.write_error(self.scratchpad, error) from error
        return self.scratchpad

    def is_in_scratchpad(self, real: str) -> bool:
        """A hard link does not count, since the same file also lies somewhere else."""
        if not files.is_inside(real, self.scratchpad):
            return False
        self.open_scratchpad()
        return not os.path.isfile(real) or os.stat(real).st_nlink == 1

    def remember(self) -> None:
        """Make the project known to `--all-projects`, which cannot work a path out from a slug."""
        self.store.put("place", {"root": self.root, "main": self.main, "memory": self.memory})

    def note_hook(self, event: str) -> None:
        """Keep the time at which a hook last ran here, for `doctor`."""
        try:
            os.utime(self.store.path(f"fired-{event}"))
        except OSError:
            self.store.claim(f"fired-{event}")
            self.remember()

    def last_ran(self, event: str) -> float | None:
        path = self.store.path(f"fired-{event}")
        return os.path.getmtime(path) if os.path.exists(path) else None


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{value!r} is not a text")
    return value


def _is_private(folder: str) -> bool:
    info = os.lstat(folder)
    if not hasattr(os, "getuid"):  # Windows gives each user a temp folder of their own
        return True
    return info.st_uid == os.getuid() and not info.st_mode & 0o077


def restore(session: Session) -> Project | None:
    """The project as it was at the start of the session's turn."""
    try:
        return Project(session.snapshot)  # type: ignore[arg-type]  # a corrupt one fails here
    except (KeyError, TypeError, AttributeError):
        return None


def remembered() -> list[tuple[str, str]]:
    """The memory folder and main work tree of each project in which Holdover has run."""
    return [place for _, place in places()]


def remembered_trees(main: str) -> list[str]:
    """The project's other folders in which Holdover has run, such as worktrees since removed."""
    of_project = [store for store, (_, its_main) in places() if its_main == main]
    roots = [str(store.record("place").get("root")) for store in of_project]
    return [root for root in roots if root != main]


def places() -> list[tuple[Store, tuple[str, str]]]:
    """What `remembered` gives, each with the store that it comes from."""
    found = []
    for store in stores("projects"):
        place = store.record("place")
        if "memory" in place and "main" in place:
            found.append((store, (str(place["memory"]), str(place["main"]))))
    return found


def project_store(key: str) -> Store:
    return Store(os.path.join(state_dir(), "projects", key))
