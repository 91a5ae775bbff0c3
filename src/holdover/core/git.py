"""Runs git, and reads its work trees."""

import os

from holdover.core import files
from holdover.errors import HoldoverError

PATIENCE = 20.0  # seconds
# Git sets these for its own hooks. They would lead us to the wrong repository in a submodule.
_LOCATION_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
_UNFINISHED = "MERGE_HEAD rebase-merge rebase-apply CHERRY_PICK_HEAD REVERT_HEAD BISECT_LOG".split()


class GitError(Exception):
    """Git is missing, failed or took too long. The message is git's own, where it gave one."""


def run(
    folder: str,
    *arguments: str,
    stdin: bytes = b"",
    timeout: float | None = PATIENCE,
    index: str = "",
) -> bytes:
    """Git's output. It runs none of the repository's hooks, nor its file monitor."""
    import subprocess  # every hook loads this module, and few run git

    settings = ["-c", "core.fsmonitor=false", "-c", f"core.hooksPath={os.devnull}"]
    command = ["git", "--no-optional-locks", *settings, "-C", folder, *arguments]
    env = {name: value for name, value in os.environ.items() if name not in _LOCATION_VARIABLES}
    if index:
        env["GIT_INDEX_FILE"] = index
    try:
        done = subprocess.run(command, input=stdin, capture_output=True, timeout=timeout, env=env)
    except OSError as error:
        raise GitError(f"it cannot be started: {error.strerror}") from error
    except subprocess.TimeoutExpired as error:
        raise GitError(f"it took more than {timeout:g} s") from error
    if done.returncode:
        raise GitError(done.stderr.decode("utf-8", "replace").strip() or f"exit {done.returncode}")
    return done.stdout


def text(folder: str, *arguments: str) -> str:
    """Git's output as text, or "" if it fails."""
    return os.fsdecode(output(folder, *arguments) or b"").strip()


def head(folder: str) -> str:
    """The commit that is checked out, or "" if there is none."""
    return text(folder, "rev-parse", "--verify", "--quiet", "HEAD")


def branch(folder: str) -> str:
    """The one that is checked out; "HEAD" if none is, and outside git."""
    return (top(folder) and text(folder, "symbolic-ref", "--short", "--quiet", "HEAD")) or "HEAD"


def is_in_mid_merge(folder: str) -> bool:
    """Or in the middle of a rebase, a cherry-pick or the like."""
    git_dir = top(folder) and text(folder, "rev-parse", "--absolute-git-dir")
    return bool(git_dir) and any(os.path.exists(f"{git_dir}/{name}") for name in _UNFINISHED)


def output(folder: str, *arguments: str, stdin: bytes = b"") -> bytes | None:
    """Like `run`, but gives None in place of an error."""
    try:
        return run(folder, *arguments, stdin=stdin)
    except GitError:
        return None


# Git's work trees, read from its files: git may be absent, and a hook has no time to run it.


def top(folder: str) -> str:
    """The work tree that holds the folder, or "" outside git."""
    for parent in files.upward(folder):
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
    return files.resolve(os.path.join(folder, target))
