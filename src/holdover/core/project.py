"""A project: where its things are, and its config."""

from __future__ import annotations

import os

from holdover.core import config
from holdover.core.store import Store, state_dir, stores
from holdover.host import client, memory, settings, worktree
from holdover.text import files, paths
from holdover.text.errors import HoldoverError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

REGISTRY = "user-question-registry.md"
LEDGER_IN_THREAD = os.path.join("artifacts", "specs", "ledger.md")
_PLACES = ("start", "root", "main", "lane", "key", "memory", "plans", "scratchpad")


class Project:
    start: str  # where Claude Code was started
    root: str
    main: str  # the main work tree
    lane: str  # empty for the coordinator
    key: str  # names the project among our own folders
    memory: str
    plans: str  # where plan mode writes
    scratchpad: str

    def __init__(self, snapshot: dict[str, Any]) -> None:
        """From plain data, so that a session can keep it and a hook need not work it out again."""
        self.snapshot = snapshot
        for place in _PLACES:
            setattr(self, place, os.fspath(snapshot[place]))
        self.config = config.Config(snapshot["config"])
        self.problems: list[str] = snapshot["problems"]
        self.store = _store(self.key)
        self.registry = os.path.join(self.memory, REGISTRY)
        self.ledger_root = os.path.join(self.root, self.config.ledger.root)

    def own_file(self, path: str) -> str:
        """The resolved path, or "" if it leads out of the project, as a link in a cloned repository may."""
        real = os.path.realpath(os.path.join(self.root, path))
        return real if paths.is_inside(real, self.root) else ""

    def is_thread_ledger(self, real: str) -> bool:
        if not real.endswith(os.sep + LEDGER_IN_THREAD):
            return False
        return os.path.dirname(real[: -len(LEDGER_IN_THREAD) - 1]) == self.own_file(self.ledger_root)

    def open_scratchpad(self) -> str:
        """Create the scratchpad if need be. The temp folder is shared, so make sure that ours is ours."""
        private = os.path.dirname(self.scratchpad)
        try:
            files.make_private_folder(private)
            info = os.lstat(private)
            foreign = hasattr(os, "getuid") and (info.st_uid != os.getuid() or info.st_mode & 0o077)
            if foreign or os.path.realpath(self.scratchpad) != self.scratchpad:
                raise HoldoverError(f"{private} is not private, so there is no scratchpad.", "remove it, or set TMPDIR")
            files.make_private_folder(self.scratchpad)
        except OSError as error:
            raise files.write_error(self.scratchpad, error) from error
        return self.scratchpad

    def is_in_scratchpad(self, real: str) -> bool:
        """And nowhere else, as a hard link would be."""
        is_inside = paths.is_inside(real, self.scratchpad) and self.open_scratchpad()
        return bool(is_inside) and (not os.path.isfile(real) or os.stat(real).st_nlink == 1)

    def remember(self) -> None:
        """Make the project known to `--all-projects`, which cannot work a path out from a slug."""
        self.store.put("place", {"root": self.root, "main": self.main, "memory": self.memory})


def find(start: str) -> Project:
    start = os.path.realpath(start)
    tree, root = worktree.top(start), find_root(start)
    main = worktree.main_tree(tree) if tree else start
    key = f"{paths.safe_name(os.path.basename(root)).split('.')[0]}-{paths.checksum(root)}".lstrip("-")
    host = settings.merged(start, main)
    plans = host.get("plansDirectory")
    plans = os.path.realpath(os.path.join(start, plans)) if isinstance(plans, str) and "\0" not in plans else ""
    has_own = not tree or os.path.exists(config.project_file(root))  # a linked worktree shares an uncommitted one
    loaded, problems = config.load(root if has_own else main if root == tree else tree, _store(key))
    return Project(
        {
            "format": 1,
            "start": start,
            "root": root,
            "main": main,
            "lane": stated_lane() or (os.path.basename(tree) if tree != main else ""),
            "key": key,
            "memory": memory.folder(main, host.get("autoMemoryDirectory")),
            "plans": plans if plans and paths.is_inside(plans, root) else os.path.join(client.config_dir(), "plans"),
            "scratchpad": os.path.join(private_temp(), key),
            "config": loaded.values,
            "problems": problems,
        }
    )


def find_root(start: str) -> str:
    """The nearest folder that is a work tree or has Claude Code settings of its own."""
    marks = [".git", *(os.path.join(".claude", n) for n in ("settings.json", "settings.local.json", "holdover.toml"))]
    home = os.path.realpath(os.path.expanduser("~"))
    for folder in paths.upward(start):
        if folder == home or os.path.join(folder, ".claude") == client.config_dir():
            break
        if any(os.path.exists(os.path.join(folder, mark)) for mark in marks):
            return folder
    return start


def restore(session: Store) -> Project | None:
    """The project as it was at the start of the session's turn."""
    try:
        return Project(session.get("project", {}))
    except (KeyError, TypeError, AttributeError):
        return None


def remembered() -> list[tuple[str, str]]:
    """The memory folder and main work tree of each project in which Holdover has run."""
    places = (store.get("place", dict[str, object]()) for store in stores("projects"))
    return [(str(place["memory"]), str(place["main"])) for place in places if place.keys() >= {"memory", "main"}]


def stated_lane() -> str:
    return os.environ.get("HOLDOVER_LANE", "").strip()


def private_temp() -> str:
    """`tempfile.gettempdir` would load a dozen modules, and write a probe file."""
    stated = [os.environ.get(name, "") for name in ("TMPDIR", "TEMP", "TMP")]
    temp = next((folder for folder in (*stated, "/tmp") if os.path.isdir(folder)), state_dir())
    return os.path.join(os.path.realpath(temp), f"holdover-{os.getuid()}" if hasattr(os, "getuid") else "holdover")


def _store(key: str) -> Store:
    return Store(os.path.join(state_dir(), "projects", key))
