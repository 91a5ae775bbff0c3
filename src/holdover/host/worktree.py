"""Git's work trees, read from its files: git may be absent, and a hook has no time to run it."""

import os

from holdover.text import files, paths
from holdover.text.errors import HoldoverError


def top(folder: str) -> str:
    """The work tree that holds the folder, or "" outside git."""
    for parent in paths.upward(folder):
        if os.path.exists(os.path.join(parent, ".git")):
            return parent
    return ""


def main_tree(tree: str) -> str:
    """The main work tree of a linked one. Any other tree, a submodule too, is its own."""
    git_dir = _follow(tree, ".git", "gitdir:")
    if not git_dir:
        return tree
    common_dir = _follow(git_dir, "commondir")
    # Git links both ways. Without this check, a downloaded folder could claim a project's memory.
    links_back = _follow(git_dir, "gitdir") == os.path.join(tree, ".git")
    if not common_dir or not links_back:
        return tree
    is_bare = os.path.basename(common_dir) != ".git"
    return common_dir if is_bare else os.path.dirname(common_dir)


def linked_trees(main: str) -> list[str]:
    folder = os.path.join(main, ".git", "worktrees")
    if not os.path.isdir(folder):
        return []
    links = [_follow(os.path.join(folder, name), "gitdir") for name in sorted(os.listdir(folder))]
    return [os.path.dirname(link) for link in links if link]


def _follow(folder: str, name: str, prefix: str = "") -> str:
    """The path that one of git's pointer files holds, resolved. "" if there is no such file."""
    try:
        target = files.read_text(os.path.join(folder, name), 8192).removeprefix(prefix).strip()
    except HoldoverError:
        return ""
    if not target:
        return ""
    return os.path.realpath(os.path.join(folder, target))
