"""A project: where its things are, and its config."""

from __future__ import annotations

import os

from holdover.core.config import Config
from holdover.core.session import Session
from holdover.core.store import Store, state_dir, stores
from holdover.text import files, paths
from holdover.text.errors import HoldoverError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypedDict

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
        """From plain data, so that a session can keep it and a hook need not work it out again."""
        self.snapshot = snapshot
        self.start, self.root, self.main = map(
            os.fspath, (snapshot["start"], snapshot["root"], snapshot["main"])
        )
        self.memory, self.plans = os.fspath(snapshot["memory"]), os.fspath(snapshot["plans"])
        self.lane, self.scratchpad = os.fspath(snapshot["lane"]), os.fspath(snapshot["scratchpad"])
        self.config, self.problems = Config(snapshot["config"]), snapshot["problems"]
        self.store = project_store(snapshot["key"])
        self.registry = os.path.join(self.memory, self.config.questions.file)
        self.ledger_root = os.path.join(self.root, self.config.ledger.root)

    def own_file(self, path: str) -> str:
        """The resolved path, or "" if it leads out of the project, as a link in a cloned repository may."""
        real = os.path.realpath(os.path.join(self.root, path))
        return real if paths.is_inside(real, self.root) else ""

    def is_thread_ledger(self, real: str) -> bool:
        if not real.endswith(os.sep + LEDGER_IN_THREAD):
            return False
        return os.path.dirname(real[: -len(LEDGER_IN_THREAD) - 1]) == self.own_file(
            self.ledger_root
        )

    def open_scratchpad(self) -> str:
        """Create the scratchpad if need be. The temp folder is shared, so make sure that ours is ours."""
        private = os.path.dirname(self.scratchpad)
        try:
            files.make_private_folder(private)
            info = os.lstat(private)
            foreign = hasattr(os, "getuid") and (info.st_uid != os.getuid() or info.st_mode & 0o077)
            if foreign or os.path.realpath(self.scratchpad) != self.scratchpad:
                raise HoldoverError(
                    f"{private} is not private, so there is no scratchpad.",
                    "remove it, or set TMPDIR",
                )
            files.make_private_folder(self.scratchpad)
        except OSError as error:
            raise files.write_error(self.scratchpad, error) from error
        return self.scratchpad

    def is_in_scratchpad(self, real: str) -> bool:
        """A hard link does not count, since the same file also lies somewhere else."""
        is_inside = paths.is_inside(real, self.scratchpad) and self.open_scratchpad()
        return bool(is_inside) and (not os.path.isfile(real) or os.stat(real).st_nlink == 1)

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
    roots = (
        str(store.record("place").get("root")) for store, place in places() if place[1] == main
    )
    return [root for root in roots if root != main]


def places() -> list[tuple[Store, tuple[str, str]]]:
    """The same, each with the store that it comes from."""
    known = ((store, store.record("place")) for store in stores("projects"))
    return [
        (store, (str(at["memory"]), str(at["main"])))
        for store, at in known
        if at.keys() >= {"memory", "main"}
    ]


def project_store(key: str) -> Store:
    return Store(os.path.join(state_dir(), "projects", key))
