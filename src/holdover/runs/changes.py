"""Which files have changed since a moment, by whatever means, and whether committed or not.

A baseline is the commit that was checked out, and a mark of each file that differed from it.
Outside git it has a mark of every file.
"""

import os
import stat
import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from holdover.core import git, git_status
from holdover.core.git_status import GENERATED
from holdover.host import client

Baseline = dict[str, Any]  # empty if none could be taken
_MOST_FILES = 5_000
_MOST_READ = 200  # the other files are known by their size and time alone
_LARGEST_READ = 2**18
_PATIENCE = 5.0  # seconds


class _UnknownError(Exception):
    """There are too many files to look at."""


def top_of(root: str) -> str:
    """The folder from which the files are named."""
    return git_status.top_of(root) or root


def baseline(root: str) -> Baseline:
    top = top_of(root)
    try:
        commit, names = _survey(top)
    except (git.GitError, _UnknownError):
        return {}
    return {"commit": commit, "marks": _marks(top, names)}


def since(before: Baseline, root: str) -> list[str] | None:
    """None if that cannot be told."""
    top = top_of(root)
    old_marks = before.get("marks")
    if not isinstance(old_marks, dict) or not Path(root).is_dir():
        return None
    try:
        commit, names = _survey(top)
        committed = _between(top, str(before.get("commit", "")), commit)
    except (git.GitError, _UnknownError):
        return None
    new_marks = _marks(top, old_marks)
    same = {name for name, mark in old_marks.items() if _is_same(str(mark), new_marks[name])}
    return sorted({*names, *committed, *old_marks} - same)


def written_after(moment: float, root: str) -> list[str] | None:
    """For a tree with too many files for a baseline. It misses those that were deleted."""
    top = top_of(root)
    deadline = time.monotonic() + _PATIENCE
    found = []
    try:
        for name in _all_files(top):
            if time.monotonic() > deadline:
                return None
            with suppress(OSError):
                if Path(top, name).lstat().st_mtime >= moment:
                    found.append(name)
    except git.GitError:
        return None
    return sorted(found)


def _all_files(top: str) -> Iterable[str]:
    if not _is_repository(top):
        return walk(top)
    names = _rows(top, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    return [name for name in names if _is_own_file(name, top)]


def walk(folder: str) -> Iterator[str]:
    """The names of its files, without those that tools generate."""
    return git_status.walk(folder, GENERATED | _claude_state_in(folder))


def _survey(top: str) -> tuple[str, list[str]]:
    if _is_repository(top):
        commit, names = _ask_git(top)
    else:
        commit = ""
        names = list(islice(walk(top), _MOST_FILES + 1))
    if len(names) > _MOST_FILES:
        raise _UnknownError
    return commit, names


def _ask_git(top: str) -> tuple[str, list[str]]:
    """The commit, and the files that differ from it."""
    status = git_status.read(top, _PATIENCE)
    untracked = [name.rstrip("/") for name in status.untracked if _is_own_file(name, top)]
    return status.commit, status.uncommitted + untracked


def _is_repository(folder: str | Path) -> bool:
    return os.path.exists(os.path.join(folder, ".git"))


def _is_own_file(name: str, top: str) -> bool:
    """Git lists a folder only if it is another repository. A lane's work tree is other work."""
    path = str(Path(top, name))
    if name.endswith("/") and git.main_tree(path) != path:
        return False
    if not GENERATED.isdisjoint(name.split("/")):
        return False
    return name.partition("/")[0] not in _claude_state_in(top)


def _claude_state_in(top: str) -> set[str]:
    """What Claude Code and we write at each run, if `top` is the home folder."""
    config = client.config_dir()
    name = os.path.basename(config)
    return {name, f"{name}.json"} if os.path.dirname(config) == top else set()


def _between(top: str, old: str, new: str) -> list[str]:
    if old == new or not new:
        return []
    if not old:
        return _rows(top, "ls-tree", "-r", "-z", "--name-only", new)
    return _rows(top, "diff-tree", "-r", "-z", "--name-only", "--end-of-options", old, new)


def _rows(top: str, *arguments: str) -> list[str]:
    return os.fsdecode(git.run(top, *arguments, timeout=_PATIENCE)).split("\0")[:-1]


def _marks(top: str, names: Iterable[str]) -> dict[str, str]:
    return {name: _mark(Path(top, name), may_read=at < _MOST_READ) for at, name in enumerate(names)}


def _mark(path: Path, *, may_read: bool) -> str:
    """Its size and time, then after a blank its checksum, if it was read."""
    try:
        info = path.lstat()
        stamp = f"{info.st_mode}:{info.st_size}:{info.st_mtime_ns}"
        if may_read and stat.S_ISREG(info.st_mode) and info.st_size <= _LARGEST_READ:
            return f"{stamp} {info.st_mode}:{zlib.crc32(path.read_bytes())}"
        if may_read and stat.S_ISDIR(info.st_mode) and _is_repository(path):
            return _mark_of_repository(path)
    except OSError:
        return ""
    return stamp


def _mark_of_repository(path: Path) -> str:
    """A submodule, or a clone within the tree, counts as one file."""
    inner = baseline(str(path))
    contents = {name: mark.split(" ")[-1] for name, mark in inner.get("marks", {}).items()}
    return str(zlib.crc32(ascii([inner.get("commit"), sorted(contents.items())]).encode()))


def _is_same(old: str, new: str) -> bool:
    """A file that was written again with the same content has not changed."""
    old_checksum = old.partition(" ")[2]
    return old == new or (bool(old_checksum) and old_checksum == new.partition(" ")[2])
