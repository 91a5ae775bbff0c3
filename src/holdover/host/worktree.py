"""Git's work trees, read from its files: git may be absent, and a hook has no time for a subprocess."""

import os

from holdover.text import files, paths
from holdover.text.errors import HoldoverError


def top(folder: str) -> str:
    """The work tree that holds the folder, or "" outside git."""
    return next((at for at in paths.upward(folder) if os.path.exists(os.path.join(at, ".git"))), "")


def main_tree(tree: str) -> str:
    """The main work tree of a linked one. Any other tree, a submodule too, is its own."""
    private = _follow(tree, ".git", "gitdir:")
    common = private and _follow(private, "commondir")
    # Git links both ways. Without the way back, a downloaded folder could claim another project's memory.
    if not common or _follow(private, "gitdir") != os.path.join(tree, ".git"):
        return tree
    return os.path.dirname(common) if os.path.basename(common) == ".git" else common


def linked_trees(main: str) -> list[str]:
    folder = os.path.join(main, ".git", "worktrees")
    names = sorted(os.listdir(folder)) if os.path.isdir(folder) else []
    return [
        os.path.dirname(link)
        for name in names
        if (link := _follow(os.path.join(folder, name), "gitdir"))
    ]


def _follow(folder: str, name: str, prefix: str = "") -> str:
    try:
        target = files.read_text(os.path.join(folder, name), 8192).removeprefix(prefix).strip()
    except HoldoverError:
        return ""
    return target and os.path.realpath(os.path.join(folder, target))
