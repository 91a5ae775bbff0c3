"""A project: where its things are, its config, and what is remembered of it."""

import os
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from holdover.core import config, files, git, store
from holdover.core.config import Settings
from holdover.errors import HoldoverError
from holdover.host import client, memory, settings

if TYPE_CHECKING:
    from holdover.core.config_schema import Config

LEDGER_IN_THREAD = os.path.join("artifacts", "specs", "ledger.md")
_MARKS_OF_A_ROOT = (
    ".git",
    os.path.join(".claude", "settings.json"),
    os.path.join(".claude", "settings.local.json"),
    os.path.join(".claude", "holdover.toml"),
)


@dataclass
class Place:
    """A folder in which Holdover has run. No path can be worked out from a memory folder's name."""

    root: str = ""
    main: str = ""
    memory: str = ""
    ledger: str = ""  # the one that its terminals use
    other_ledgers: list[str] = field(default_factory=list)  # bound, and outside the ledger root


PLACES = store.Table("place", Place)


@dataclass(frozen=True)
class Project:
    start: str  # where Claude Code was started
    root: str
    main: str  # the main work tree
    lane: str  # the name of a linked worktree, or HOLDOVER_LANE; empty in the main work tree
    memory: str
    plans: str  # where plan mode writes
    scratchpad: str
    settings: Settings

    @cached_property
    def config(self) -> "Config":
        return self.settings.as_config()

    @property
    def registry(self) -> str:
        return os.path.join(self.memory, self.config.questions.file)

    @property
    def ledger_root(self) -> str:
        return os.path.join(self.root, self.config.ledger.root)

    def own_file(self, path: str) -> str:
        """The resolved path, or "" if it leads out of the project, as a link in a clone may."""
        real = files.resolve(os.path.join(self.root, path))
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
        with PLACES.changing(self.root) as place:
            place.root = self.root
            place.main = self.main
            place.memory = self.memory


def find(start: str, mode: str = "") -> Project:
    """`mode` is one that the user has chosen for a session alone."""
    start = files.resolve(start)
    root = find_root(start)
    tree = git.top(start)
    main = git.main_tree(tree) if tree else start
    host_settings = settings.merged(start, main)
    name, _, _ = files.safe_name(os.path.basename(root)).partition(".")
    return Project(
        start=start,
        root=root,
        main=main,
        lane=client.stated_lane() or ("" if tree == main else os.path.basename(tree)),
        memory=memory.folder(main, host_settings.get("autoMemoryDirectory")),
        plans=_plans_folder(host_settings.get("plansDirectory"), start, root),
        scratchpad=os.path.join(private_temp(), f"{name}-{files.checksum(root)}".lstrip("-")),
        settings=config.load(_config_folder(root, tree, main), mode),
    )


def find_root(start: str) -> str:
    """The nearest folder that is a work tree or has Claude Code settings of its own."""
    home = files.resolve(os.path.expanduser("~"))
    for folder in files.upward(start):
        if folder == home or os.path.join(folder, ".claude") == client.config_dir():
            break
        if any(os.path.exists(os.path.join(folder, mark)) for mark in _MARKS_OF_A_ROOT):
            return folder
    return start


def private_temp() -> str:
    """`tempfile.gettempdir` would load a dozen modules, and write a probe file."""
    stated = [os.environ.get(name, "") for name in ("TMPDIR", "TEMP", "TMP")]
    temp = next(filter(os.path.isdir, [*stated, "/tmp"]), "") or store.folder()
    name = f"holdover-{os.getuid()}" if hasattr(os, "getuid") else "holdover"
    return os.path.join(os.path.realpath(temp), name)


def current_folder() -> str:
    try:
        return files.resolve(os.getcwd())
    except FileNotFoundError as error:
        hint = "cd to the project, or to any folder"
        raise HoldoverError("The current folder has been deleted.", hint) from error


def places() -> list[Place]:
    return [place for place in PLACES.all() if place.main]


def _plans_folder(setting: object, start: str, root: str) -> str:
    if isinstance(setting, str) and "\0" not in setting:
        folder = os.path.realpath(os.path.join(start, setting))
        if files.is_inside(folder, root):
            return folder
    return os.path.join(client.config_dir(), "plans")


def _config_folder(root: str, tree: str, main: str) -> str:
    """A subfolder with no config uses its work tree's, and a linked worktree the main tree's."""
    if not tree or os.path.exists(config.project_file(root)):
        return root
    return main if root == tree else tree


def _is_private(folder: str) -> bool:
    info = os.lstat(folder)
    if not hasattr(os, "getuid"):  # Windows gives each user a temp folder of their own
        return True
    return info.st_uid == os.getuid() and not info.st_mode & 0o077
