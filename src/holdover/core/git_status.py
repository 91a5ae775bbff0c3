"""What differs between a work tree, its index and its commit."""

import os
from collections.abc import Iterator, Set
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path

from holdover.core import git

# Folders that tools fill. They are never the work, even where git is not told to ignore them.
GENERATED = frozenset(
    ".git __pycache__ node_modules .venv .mypy_cache .pytest_cache .ruff_cache .hypothesis".split()
)
# Whatever git's config says, these files are the tree, and one that has lost its x bit has changed.
_SETTINGS = ["--work-tree=."]
if os.name == "posix":
    _SETTINGS += ["-c", "core.fileMode=true"]
_OPTIONS = (
    "--porcelain=v2 -z --branch --no-ahead-behind --no-renames "
    "--untracked-files=all --ignore-submodules=none"
)
_NO_MODE = "000000"


@dataclass
class Status:
    commit: str = ""  # empty before the first one
    uncommitted: list[str] = field(default_factory=list)  # tracked files, staged or not
    # Those that are not on disk as in the index, each with its mode there, if it has one.
    unstaged: dict[str, str] = field(default_factory=dict)
    untracked: list[str] = field(default_factory=list)  # another repository ends with a slash


_already_read: ContextVar[dict[str, Status]] = ContextVar("already_read")


def top_of(root: str) -> str:
    """The work tree that sees the project's files. Empty outside git, or if it ignores them all."""
    top = git.top(root)
    if top in ("", root):
        return top
    is_ignored = git.output(top, "check-ignore", "--quiet", "--", root) is not None
    return "" if is_ignored else top


@contextmanager
def read_once() -> Iterator[None]:
    """For steps that change no file. In a large tree, each call of git takes a while."""
    token = _already_read.set({})
    try:
        yield
    finally:
        _already_read.reset(token)


def read(top: str, timeout: float | None) -> Status:
    """Raises GitError."""
    known = _already_read.get({})
    if top not in known:
        output = git.run(top, *_SETTINGS, "status", *_OPTIONS.split(), timeout=timeout)
        known[top] = _parse(os.fsdecode(output).split("\0"))
    return known[top]


def index(top: str, timeout: float | None) -> str:
    """The rows of `git ls-files --stage -v`, each ended by a NUL. Raises GitError."""
    return os.fsdecode(git.run(top, *_SETTINGS, "ls-files", "-z", "--stage", "-v", timeout=timeout))


def walk(folder: str, skipped: Set[str] = GENERATED) -> Iterator[str]:
    """The names of the files in a folder of which git knows nothing."""
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(set(folders) - skipped)
        inner = Path(parent).relative_to(folder)
        yield from ((inner / name).as_posix() for name in sorted(set(files) - skipped))


def _parse(rows: list[str]) -> Status:
    status = Status()
    for row in rows:
        if row.startswith("# branch.oid ") and not row.endswith("(initial)"):
            status.commit = row.split()[-1]
        elif row.startswith("? ") and GENERATED.isdisjoint(row[2:].split("/")):
            status.untracked.append(row[2:])
        elif row.startswith("1 "):
            _note_tracked(status, row.split(" ", 8))
        elif row.startswith("u "):  # in a conflict
            _note_tracked(status, row.split(" ", 10))
    return status


def _note_tracked(status: Status, cells: list[str]) -> None:
    _, changes, _, _, mode_in_index, *_, name = cells
    status.uncommitted.append(name)
    if not changes.endswith("."):
        status.unstaged[name] = "" if mode_in_index == _NO_MODE else mode_in_index
