"""Works out the project from a folder. A session does so once a turn, and keeps a snapshot."""

import os

from holdover.core import config, config_files, files, git
from holdover.core.project import Project, project_store
from holdover.core.store import state_dir
from holdover.host import client, memory, settings

_MARKS_OF_A_ROOT = (
    ".git",
    os.path.join(".claude", "settings.json"),
    os.path.join(".claude", "settings.local.json"),
    os.path.join(".claude", "holdover.toml"),
)


def find(start: str, mode: str = "") -> Project:
    """`mode` is one that the user has chosen for a session alone."""
    start = os.path.realpath(start)
    root = find_root(start)
    tree = git.top(start)
    main = git.main_tree(tree) if tree else start
    key = _key(root)
    host_settings = settings.merged(start, main)
    values, problems = _load_config(_config_folder(root, tree, main), key, mode)
    return Project(
        {
            "format": 1,
            "start": start,
            "root": root,
            "main": main,
            "lane": stated_lane() or _lane_of(tree, main),
            "key": key,
            "memory": memory.folder(main, host_settings.get("autoMemoryDirectory")),
            "plans": _plans_folder(host_settings.get("plansDirectory"), start, root),
            "scratchpad": os.path.join(private_temp(), key),
            "config": values,
            "problems": problems,
        }
    )


def find_root(start: str) -> str:
    """The nearest folder that is a work tree or has Claude Code settings of its own."""
    home = os.path.realpath(os.path.expanduser("~"))
    for folder in files.upward(start):
        if folder == home or os.path.join(folder, ".claude") == client.config_dir():
            break
        if any(os.path.exists(os.path.join(folder, mark)) for mark in _MARKS_OF_A_ROOT):
            return folder
    return start


def stated_lane() -> str:
    return os.environ.get("HOLDOVER_LANE", "").strip()


def private_temp() -> str:
    """`tempfile.gettempdir` would load a dozen modules, and write a probe file."""
    stated = [os.environ.get(name, "") for name in ("TMPDIR", "TEMP", "TMP")]
    temp = next(filter(os.path.isdir, [*stated, "/tmp"]), state_dir())
    name = f"holdover-{os.getuid()}" if hasattr(os, "getuid") else "holdover"
    return os.path.join(os.path.realpath(temp), name)


def _key(root: str) -> str:
    name, _, _ = files.safe_name(os.path.basename(root)).partition(".")
    return f"{name}-{files.checksum(root)}".lstrip("-")


def _lane_of(tree: str, main: str) -> str:
    return "" if tree == main else os.path.basename(tree)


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


def _load_config(folder: str, key: str, mode: str) -> tuple[dict[str, object], list[str]]:
    """The session's own mode wins over the files', and theirs over the plugin's option."""
    values, problems = config_files.load(folder, project_store(key))
    plugins_mode = client.plugin_option("gate")
    if plugins_mode and plugins_mode not in config.MODES:
        modes = ", ".join(config.MODES)
        problems = [*problems, f"The plugin's gate option is ignored: it should be one of {modes}."]
    if plugins_mode and not problems:  # a mistake in the config leaves the gate on
        values = {"gate.mode": plugins_mode, **values}
    if mode in config.MODES:
        values = {**values, "gate.mode": mode}
    return values, problems
