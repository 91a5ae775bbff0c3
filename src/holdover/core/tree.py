"""The one listing of a project's files, for its claims and for what a run has changed.

Git keeps it, in an index of our own, so only a file that has changed is read again. Nothing is
written into `.git`. Content is taken as git would commit it, so a clone has the same listing.
"""

import hashlib
import os
import re
import shutil
import stat
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Literal

from holdover.core import files, git, store
from holdover.core.display import one_line
from holdover.errors import HoldoverError

# By each file's name from the top of the tree: its mode, a blank, and the hash of its content
Listing = dict[str, str]
Cause = Literal[
    "git_refuses",
    "git_fails",
    "unreadable",
    "too_large",
    "no_fingerprint",
    "outside_git",
    "hidden_status",
]

# Folders that tools fill. They are never the work, even where git is not told to ignore them.
GENERATED = frozenset(
    ".git __pycache__ node_modules .venv .mypy_cache .pytest_cache .ruff_cache .hypothesis".split()
)
# The most that is read without git
MAX_FILES = 20_000
MAX_BYTES = 256 * 2**20

_PLAIN = "100644"
_EXECUTABLE = "100755"
_LINK = "120000"
_SUBMODULE = "160000"
# Whatever the repository's config says, our index is a plain one that looks at every file.
_OWN_SETTINGS = """core.splitIndex=false core.sparseCheckout=false index.sparse=false
    core.untrackedCache=false core.ignoreStat=false core.checkStat=default core.trustctime=true
    core.safecrlf=false""".split()
if os.name == "posix":
    _OWN_SETTINGS.append("core.fileMode=true")


class CannotTellError(Exception):
    """Why the files are not known."""

    def __init__(self, cause: Cause, detail: str = "") -> None:
        super().__init__(cause, detail)
        self.cause = cause
        self.detail = detail


@dataclass
class Snapshot:
    """A listing that is small enough to store: a commit, and what differs from it."""

    commit: str = ""
    changes: Listing = field(default_factory=dict)  # "" for a file that is gone


@dataclass
class Contents:
    files: Listing = field(default_factory=dict)
    untracked: set[str] = field(default_factory=set)
    inner_repositories: list[str] = field(default_factory=list)
    # Under core.fileMode = false, the entries as the disk has them
    with_ignored_modes: Listing = field(default_factory=dict)


class Tree:
    """The files as they are when they are first asked for, which may raise CannotTellError."""

    def __init__(
        self, root: str, timeout: float | None = git.PATIENCE, *, saves_index: bool = False
    ) -> None:
        self.root = root
        self._saves_index = saves_index  # a view writes nothing
        self._timeout = timeout

    @cached_property
    def is_in_git(self) -> bool:
        """A project in a folder that git ignores is not."""
        top = git.top(self.root)
        if top in ("", self.root):
            return bool(top)
        return git.output(top, "check-ignore", "--quiet", "--", self.root) is None

    @cached_property
    def top(self) -> str:
        return git.top(self.root) if self.is_in_git else self.root

    @cached_property
    def commit(self) -> str:
        return git.head(self.top) if self.is_in_git else ""

    @property
    def contents(self) -> Contents:
        if isinstance(self._contents_or_error, CannotTellError):
            raise self._contents_or_error.with_traceback(None)
        return self._contents_or_error

    @cached_property
    def snapshot(self) -> Snapshot:
        now = self.contents.files
        names = differing(committed(self.top, self.commit), now)
        return Snapshot(self.commit, {name: now.get(name, "") for name in names})

    def changed_since(self, before: Snapshot) -> list[str]:
        if before.commit and before.commit == self.commit:
            return differing(before.changes, self.snapshot.changes)
        then = committed(self.top, before.commit) | before.changes
        present = {name: entry for name, entry in then.items() if entry}
        return differing(present, self.contents.files)

    def written_after(self, moment: float) -> list[str]:
        """The files that are newer than that, and uncommitted or committed since."""
        names = set(self.snapshot.changes)
        if self.commit:
            options = ("--name-only", "-z", "--format=", "--max-count=200")
            names.update(git.text(self.top, "log", f"--since=@{moment:.0f}", *options).split("\0"))
        times = {}
        for name in names & self.contents.files.keys():
            with suppress(OSError):
                times[name] = os.lstat(os.path.join(self.top, name)).st_mtime
        newer = [name for name, written in times.items() if written > moment]
        return sorted(newer, key=lambda name: (-times[name], name))

    @cached_property
    def _contents_or_error(self) -> Contents | CannotTellError:
        try:
            if self.is_in_git:
                return _ask_git(_Index(self.top, self._timeout), self._saves_index)
            listing = read_from_disk(self.root, walk(Path(self.root)))
            return Contents(listing, untracked=set(listing))
        except CannotTellError as error:
            return error
        except (git.GitError, OSError) as error:
            if "safe.directory" in str(error):
                return CannotTellError("git_refuses")
            return CannotTellError("git_fails", one_line(str(error), 150))


def differing(before: Listing, after: Listing) -> list[str]:
    return sorted({name for name, _ in before.items() ^ after.items()})


@cache
def committed(top: str, commit: str) -> Listing:
    """The listing of a clean checkout of that commit."""
    listed = git.output(top, "ls-tree", "-r", "-z", "--end-of-options", commit) if commit else b""
    listing: Listing = {}
    for mode, content, name in re.findall(r"(\d+) \w+ (\w+)\t([^\0]*)", os.fsdecode(listed or b"")):
        if mode == _SUBMODULE and _is_repository(f"{top}/{name}"):
            listing |= under(name, committed(f"{top}/{name}", content))
        else:
            listing[name] = f"{mode} {content}"
    return listing


def under(folder: str, listing: Listing) -> Listing:
    return {f"{folder}/{name}": entry for name, entry in listing.items()}


# With git


def _ask_git(theirs: "_Index", saves_index: bool) -> Contents:
    top = theirs.top
    rows = theirs.names("ls-files", "-t", "--cached", "--others", "--exclude-standard")
    tracked = {row[2:] for row in rows if not row.startswith("?")}
    others = (row[2:].rstrip("/") for row in rows if row.startswith("?"))
    untracked = {name for name in others if GENERATED.isdisjoint(name.split("/"))}
    found = Contents(_list_in_own_index(theirs, tracked | untracked, saves_index), untracked)
    if git.text(top, "config", "--type=bool", "core.fileMode") == "false":
        _take_modes_from(theirs.listing(), found)
    for name in (tracked | untracked) - found.files.keys():
        if os.path.isdir(f"{top}/{name}"):
            _add_folder(found, theirs, name, saves_index)
    return found


def _list_in_own_index(theirs: "_Index", names: set[str], saves_index: bool) -> Listing:
    """The work is done on a copy, so that neither a second process nor a sandbox is in the way."""
    kept = store.folder("trees", files.checksum(theirs.top))
    with tempfile.TemporaryDirectory() as folder:
        ours = _Index(theirs.top, theirs.timeout, os.path.join(folder, "index"))
        try:
            shutil.copy2(kept, ours.file)
            listing = ours.update(names)
        except (OSError, git.GitError):  # there is none yet, or it is damaged
            ours.start_afresh()
            listing = ours.update(names)
        if ours.has_changed and saves_index:
            with suppress(HoldoverError, OSError):  # it only saves time
                written = os.stat(ours.file).st_mtime_ns  # git doubts a file that is no older
                files.write_private(kept, Path(ours.file).read_bytes())
                os.utime(kept, ns=(written, written))
    return listing


@dataclass
class _Index:
    top: str
    timeout: float | None
    file: str = ""  # empty for the repository's own
    has_changed: bool = False

    def start_afresh(self) -> None:
        """The repository's hashes spare reading the whole tree. Its marks would hide changes."""
        files.remove(self.file)
        source = git.text(self.top, "rev-parse", "--git-path", "index")
        with suppress(FileNotFoundError, IsADirectoryError):
            shutil.copy2(os.path.join(self.top, source), self.file)
            self.has_changed = True
        rows = self.names("ls-files", "-v")
        marked = {row[2:] for row in rows if not row.startswith("H")}
        self._apply(["--force-remove"], marked)

    def update(self, names: set[str]) -> Listing:
        """Make it hold just those of them that are files or links, as they are now."""
        listing = self.listing()
        changed = self.names("diff-files", "--name-only", "--ignore-submodules=all")
        folders = {name for name, entry in listing.items() if entry.startswith(_SUBMODULE)}
        doubtful = (names - listing.keys()) | (names & {*changed, *folders})
        present = {name for name in doubtful if _is_file(self.top, name)}
        gone = (listing.keys() - names) | (listing.keys() & (doubtful - present))
        self._apply(["--force-remove"], gone)
        self._apply(["--info-only", "--add", "--remove", "--replace"], present)
        return self.listing() if gone or present else listing

    def listing(self, *names: str) -> Listing:
        rows = self._run("--literal-pathspecs", "ls-files", "-z", "--stage", "--", *names)
        return {name: entry for entry, name in re.findall(r"(\d+ \w+) \d\t([^\0]*)", rows)}

    def names(self, command: str, *options: str) -> list[str]:
        return self._run(command, "-z", *options).split("\0")[:-1]

    def _apply(self, options: list[str], names: set[str]) -> None:
        if names:
            listed = "".join(f"{name}\0" for name in sorted(names))
            self._run("update-index", *options, "-z", "--stdin", stdin=listed)
            self.has_changed = True

    def _run(self, *arguments: str, stdin: str = "") -> str:
        settings = [word for each in _OWN_SETTINGS for word in ("-c", each)] if self.file else []
        output = git.run(
            self.top,
            "--work-tree=.",
            *settings,
            *arguments,
            stdin=os.fsencode(stdin),
            timeout=self.timeout,
            index=self.file,
        )
        return os.fsdecode(output)


def _is_file(top: str, name: str) -> bool:
    """Git takes none that lies behind a link."""
    path = os.path.join(top, name)
    is_there = os.path.islink(path) or os.path.isfile(path)
    folder = os.path.normpath(os.path.dirname(path))
    return is_there and os.path.realpath(folder) == folder


def _take_modes_from(in_git: Listing, found: Contents) -> None:
    """On some mounts every file has its x bit, and git is told to keep the modes that it knows."""
    for name, entry in found.files.items():
        mode, _, content = entry.partition(" ")
        meant = _EXECUTABLE if in_git.get(name, "").startswith(_EXECUTABLE) else _PLAIN
        if mode not in (meant, _LINK):
            found.with_ignored_modes[name] = entry
            found.files[name] = f"{meant} {content}"


def _add_folder(found: Contents, theirs: _Index, name: str, saves_index: bool) -> None:
    """Git lists a folder only if it is a submodule, or another repository."""
    path = f"{theirs.top}/{name}"
    if not _is_repository(path):
        entry = theirs.listing(name).get(name, "")
        if entry.startswith(_SUBMODULE):  # it is not checked out, and git lists no file in it
            found.files |= {name: entry} | read_from_disk(theirs.top, walk(Path(path)))
    elif git.main_tree(path) == path:  # a linked worktree in here is other work
        inner = _ask_git(_Index(path, theirs.timeout), saves_index)
        found.inner_repositories.append(name)
        found.files |= under(name, inner.files)
        found.with_ignored_modes |= under(name, inner.with_ignored_modes)
        found.untracked.update(f"{name}/{each}" for each in inner.untracked)


def _is_repository(folder: str) -> bool:
    return os.path.exists(f"{folder}/.git")


# Without git


def walk(path: Path) -> Iterator[Path]:
    """The files and links at or under that path, less what tools generate."""
    if not path.is_dir():
        yield path
    for folder, folders, names in os.walk(path):
        folders[:] = sorted(set(folders) - GENERATED)
        names += [name for name in folders if Path(folder, name).is_symlink()]
        yield from (Path(folder, name) for name in sorted(names) if name != ".git")


def read_from_disk(root: str, paths: Iterable[Path]) -> Listing:
    """By the bytes on disk, and by their names from that root."""
    found = {}
    for path in paths:
        if path.is_symlink() or path.is_file():
            found[path] = path.lstat()
        if len(found) > MAX_FILES:
            raise CannotTellError("too_large")
    if sum(info.st_size for info in found.values()) > MAX_BYTES:
        raise CannotTellError("too_large")
    return {path.relative_to(root).as_posix(): _entry(path, info) for path, info in found.items()}


def _entry(path: Path, info: os.stat_result) -> str:
    if stat.S_ISLNK(info.st_mode):
        target = os.fsencode(os.readlink(path))
        content = hashlib.sha1(b"blob %d\0%b" % (len(target), target)).hexdigest()
        return f"{_LINK} {content[:16]}"
    mode = _EXECUTABLE if os.name == "posix" and info.st_mode & stat.S_IXUSR else _PLAIN
    return f"{mode} {hash_of(path)[:16]}"


def hash_of(path: Path) -> str:
    try:
        with path.open("rb") as content:
            return hashlib.file_digest(content, "sha256").hexdigest()
    except OSError as error:
        raise CannotTellError("unreadable", f"{path.name} ({error.strerror})") from error
