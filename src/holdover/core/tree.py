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
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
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
    changes: Listing = field(default_factory=dict)  # since the commit; "" for a file that is gone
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

    @property
    def snapshot(self) -> Snapshot:
        return Snapshot(self.commit, self.contents.changes)

    @cached_property
    def files(self) -> Listing:
        """In a large tree this costs more than all else, so a snapshot is used where it will do."""
        return _listing_of(self.top, self.snapshot)

    def changed_since(self, before: Snapshot) -> list[str]:
        if before.commit and before.commit == self.commit:
            return differing(before.changes, self.contents.changes)
        return differing(_listing_of(self.top, before), self.files)

    def written_after(self, moment: float) -> list[str]:
        """The files that are newer than that, and uncommitted or committed since."""
        names = {name for name, entry in self.contents.changes.items() if entry}
        if self.commit:
            options = ("--name-only", "-z", "--format=", "--max-count=200")
            logged = git.text(self.top, "log", f"--since=@{moment:.0f}", *options).split("\0")
            names.update(name for name in logged if name and name in self.files)
        times = {}
        for name in names:
            with suppress(OSError):
                times[name] = os.lstat(os.path.join(self.top, name)).st_mtime
        newer = [name for name, written in times.items() if written > moment]
        return sorted(newer, key=lambda name: (-times[name], name))

    @cached_property
    def _contents_or_error(self) -> Contents | CannotTellError:
        try:
            if self.is_in_git:
                return _ask_git(_Index(self.top, self._timeout), self.commit, self._saves_index)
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
    try:
        listed = git.run(top, "ls-tree", "-r", "-z", "--end-of-options", commit) if commit else b""
    except git.GitError as error:
        raise CannotTellError("git_fails", one_line(str(error), 150)) from error
    return _with_submodules(top, re.findall(r"(\d+) \w+ (\w+)\t([^\0]*)", os.fsdecode(listed)))


def _with_submodules(top: str, rows: Iterable[Sequence[str]]) -> Listing:
    """Each row is a mode, a hash and a name. A submodule that is checked out gives its files."""
    listing: Listing = {}
    for mode, content, name in rows:
        if mode == _SUBMODULE and _is_repository(f"{top}/{name}"):
            with suppress(CannotTellError):  # that commit was never fetched, so all of it differs
                listing |= under(name, committed(f"{top}/{name}", content))
        else:
            listing[name] = f"{mode} {content}"
    return listing


def _listing_of(top: str, snapshot: Snapshot) -> Listing:
    listing = committed(top, snapshot.commit) | snapshot.changes
    return {name: entry for name, entry in listing.items() if entry}


def under(folder: str, listing: Listing) -> Listing:
    return {f"{folder}/{name}": entry for name, entry in listing.items()}


# With git


def _ask_git(theirs: "_Index", commit: str, saves_index: bool) -> Contents:
    top = theirs.top
    others = theirs.names("ls-files", "--others", "--exclude-standard")
    untracked = {name.rstrip("/") for name in others if GENERATED.isdisjoint(name.split("/"))}
    names = untracked.union(theirs.names("ls-files"))
    ignores_modes = git.text(top, "config", "--type=bool", "core.fileMode") == "false"
    with _own_index(theirs, names, saves_index) as ours:
        if commit and not ignores_modes:
            then, now = ours.both_sides_of_changes(commit)
        else:
            then, now = committed(top, commit), ours.listing()
    found = Contents(untracked=untracked)
    if ignores_modes:
        found.with_ignored_modes = _take_modes_from(theirs.listing(), now)
    for name in ours.left_out:
        if os.path.isdir(f"{top}/{name}"):
            now |= _files_in_folder(found, theirs, name, saves_index)
    found.changes = {name: now.get(name, "") for name in differing(then, now)}
    return found


@contextmanager
def _own_index(theirs: "_Index", names: set[str], saves_index: bool) -> Iterator["_Index"]:
    """The work is done on a copy, so that neither a second process nor a sandbox is in the way."""
    kept = store.folder("trees", files.checksum(theirs.top))
    with tempfile.TemporaryDirectory() as folder:
        ours = _Index(theirs.top, theirs.timeout, os.path.join(folder, "index"))
        try:
            shutil.copy2(kept, ours.file)
            ours.update(names)
        except (OSError, git.GitError):  # there is none yet, or it is damaged
            ours.start_afresh()
            ours.update(names)
        if ours.has_changed and saves_index:
            with suppress(HoldoverError, OSError):  # it only saves time
                written = os.stat(ours.file).st_mtime_ns  # git doubts a file that is no older
                files.write_private(kept, Path(ours.file).read_bytes())
                os.utime(kept, ns=(written, written))
        yield ours


@dataclass
class _Index:
    top: str
    timeout: float | None
    file: str = ""  # empty for the repository's own
    has_changed: bool = False
    left_out: set[str] = field(default_factory=set)  # by `update`: folders, and what is not there

    def start_afresh(self) -> None:
        """The repository's hashes spare reading the whole tree. Its marks would hide changes."""
        files.remove(self.file)
        source = git.text(self.top, "rev-parse", "--git-path", "index")
        with suppress(FileNotFoundError, IsADirectoryError):
            shutil.copy2(os.path.join(self.top, source), self.file)
            self.has_changed = True
        rows = self.names("ls-files", "-v", "--stage")
        marked = [row for row in rows if not row.startswith("H") or row[2:].startswith(_SUBMODULE)]
        self._apply(["--force-remove"], {row.partition("\t")[2] for row in marked})

    def update(self, names: set[str]) -> None:
        """Make it hold just those of them that are files or links, as they are now."""
        known = set(self.names("ls-files"))
        changed = self.names("diff-files", "--name-only")
        doubtful = (names - known) | names.intersection(changed)
        present = {name for name in doubtful if _is_file(self.top, name)}
        self.left_out = doubtful - present
        self._apply(["--force-remove"], (known - names) | (known & self.left_out))
        self._apply(["--info-only", "--add", "--remove", "--replace"], present)

    def both_sides_of_changes(self, commit: str) -> tuple[Listing, Listing]:
        """The commit's listing and its own, less the files on which they agree."""
        rows = self._run("diff-index", "-z", "--cached", "--ignore-submodules=none", commit, "--")
        changes = re.findall(r":(\d+) (\d+) (\w+) (\w+) (\w)\0([^\0]*)", rows)
        then, now = [], {}
        for old_mode, mode, old_content, content, kind, name in changes:
            if kind != "A":
                then.append((old_mode, old_content, name))
            if kind != "D":
                now[name] = f"{mode} {content}"
        return _with_submodules(self.top, then), now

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


def _take_modes_from(in_git: Listing, listing: Listing) -> Listing:
    """On some mounts every file has its x bit, and git is told to keep the modes that it knows.

    Returns the entries that it has replaced.
    """
    replaced = {}
    for name, entry in listing.items():
        mode, _, content = entry.partition(" ")
        meant = _EXECUTABLE if in_git.get(name, "").startswith(_EXECUTABLE) else _PLAIN
        if mode not in (meant, _LINK):
            replaced[name] = entry
            listing[name] = f"{meant} {content}"
    return replaced


def _files_in_folder(found: Contents, theirs: _Index, name: str, saves_index: bool) -> Listing:
    """Git lists a folder only if it is a submodule, or another repository."""
    path = f"{theirs.top}/{name}"
    if not _is_repository(path):
        entry = theirs.listing(name).get(name, "")
        if not entry.startswith(_SUBMODULE):
            return {}
        # It is not checked out, and git lists no file in it.
        return {name: entry} | read_from_disk(theirs.top, walk(Path(path)))
    if git.main_tree(path) != path:  # a linked worktree in here is other work
        return {}
    commit = git.head(path)
    inner = _ask_git(_Index(path, theirs.timeout), commit, saves_index)
    found.inner_repositories.append(name)
    found.with_ignored_modes |= under(name, inner.with_ignored_modes)
    found.untracked.update(f"{name}/{each}" for each in inner.untracked)
    return under(name, _listing_of(path, Snapshot(commit, inner.changes)))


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
