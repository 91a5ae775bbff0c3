"""Works out the project from a folder. A session does so once a turn, and keeps the result as its snapshot."""

import os

from holdover.core import config, config_files
from holdover.core.project import Project, project_store
from holdover.core.store import state_dir
from holdover.host import client, memory, settings, worktree
from holdover.text import paths


def find(start: str, mode: str = "") -> Project:
    """`mode` is one that the user has chosen for a session alone."""
    start = os.path.realpath(start)
    tree, root = worktree.top(start), find_root(start)
    main = worktree.main_tree(tree) if tree else start
    key = f"{paths.safe_name(os.path.basename(root)).split('.')[0]}-{paths.checksum(root)}".lstrip(
        "-"
    )
    host = settings.merged(start, main)
    plans = host.get("plansDirectory")
    plans = (
        os.path.realpath(os.path.join(start, plans))
        if isinstance(plans, str) and "\0" not in plans
        else ""
    )
    has_own = not tree or os.path.exists(
        config.project_file(root)
    )  # a linked worktree shares an uncommitted one
    values, problems = config_files.load(
        root if has_own else main if root == tree else tree, project_store(key)
    )
    if (offered := client.plugin_option("gate")) and offered not in config.MODES:
        problems = [
            *problems,
            f"The plugin's gate option is ignored: it should be one of {', '.join(config.MODES)}.",
        ]
    elif offered and not problems:  # a mistake in the config leaves the gate on
        values = {"gate.mode": offered, **values}
    if mode in config.MODES:
        values = {**values, "gate.mode": mode}
    return Project(
        {
            "format": 1,
            "start": start,
            "root": root,
            "main": main,
            "lane": stated_lane() or (os.path.basename(tree) if tree != main else ""),
            "key": key,
            "memory": memory.folder(main, host.get("autoMemoryDirectory")),
            "plans": plans
            if plans and paths.is_inside(plans, root)
            else os.path.join(client.config_dir(), "plans"),
            "scratchpad": os.path.join(private_temp(), key),
            "config": values,
            "problems": problems,
        }
    )


def find_root(start: str) -> str:
    """The nearest folder that is a work tree or has Claude Code settings of its own."""
    marks = [
        ".git",
        *(
            os.path.join(".claude", n)
            for n in ("settings.json", "settings.local.json", "holdover.toml")
        ),
    ]
    home = os.path.realpath(os.path.expanduser("~"))
    for folder in paths.upward(start):
        if folder == home or os.path.join(folder, ".claude") == client.config_dir():
            break
        if any(os.path.exists(os.path.join(folder, mark)) for mark in marks):
            return folder
    return start


def stated_lane() -> str:
    return os.environ.get("HOLDOVER_LANE", "").strip()


def private_temp() -> str:
    """`tempfile.gettempdir` would load a dozen modules, and write a probe file."""
    stated = [os.environ.get(name, "") for name in ("TMPDIR", "TEMP", "TMP")]
    temp = next((folder for folder in (*stated, "/tmp") if os.path.isdir(folder)), state_dir())
    return os.path.join(
        os.path.realpath(temp), f"holdover-{os.getuid()}" if hasattr(os, "getuid") else "holdover"
    )
