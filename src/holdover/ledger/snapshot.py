"""The project's files at one moment, and their fingerprints."""

import glob
import hashlib
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Literal

from holdover.core import files, git, git_status
from holdover.core.display import one_line
from holdover.core.git_status import GENERATED
from holdover.core.project import LEDGER_IN_THREAD
from holdover.errors import HoldoverError
from holdover.ledger import tree
from holdover.ledger.file_hashes import FileHashes
from holdover.ledger.state import LedgerState
from holdover.ledger.tree import Listing, Tree

MAX_FILES = 20_000
MAX_BYTES = 256 * 2**20
Cause = Literal[
    "no_fingerprint",
    "outside_git",
    "git_refuses",
    "git_fails",
    "unreadable",
    "too_large",
    "hidden_status",
]


class CannotTellError(Exception):
    """Why it is not known whether a claim holds. `wording` has a sentence for each cause."""

    def __init__(self, cause: Cause, detail: str = "") -> None:
        super().__init__(cause, detail)
        self.cause = cause
        self.detail = detail


class Snapshot:
    """The files are read when they are first asked for. Ledgers are left out throughout, since
    recording a claim changes one.
    """

    def __init__(
        self,
        state: LedgerState,
        ledger_path: str,
        timeout: float | None = git.PATIENCE,
    ) -> None:
        self.state = state
        self._timeout = timeout
        self._root = Path(state.project.root)
        top = git_status.top_of(state.project.root)
        self.is_in_git = bool(top)
        self._top = Path(top or self._root)
        self._ledgers = {os.path.realpath(ledger_path), *state.elsewhere}
        ledger_root = glob.escape(state.project.config.ledger.root)
        self._ledger_pattern = os.path.join(ledger_root, "*", LEDGER_IN_THREAD)
        self._content_hashes = FileHashes(state, "sha256")
        self._listed: dict[str, Listing] = {}
        self._files_seen: dict[Path, int] = {}  # with their sizes, for the limits

    # The whole project

    @property
    def tree(self) -> Tree:
        """Raises CannotTellError."""
        if isinstance(self._tree_or_error, CannotTellError):
            raise self._tree_or_error.with_traceback(None)
        return self._tree_or_error

    @cached_property
    def _tree_or_error(self) -> Tree | CannotTellError:
        try:
            if not self.is_in_git:
                files = self.files_under(["."])
                return Tree(on_disk=files, untracked=set(files))
            found = tree.read(self._top, FileHashes(self.state, "git"), self._timeout)
        except CannotTellError as error:
            return error
        except git.GitError as error:
            if "safe.directory" in str(error):
                return CannotTellError("git_refuses")
            return CannotTellError("git_fails", one_line(str(error), 150))
        self._drop_ledgers(found.on_disk)
        return found

    @cached_property
    def files(self) -> Listing:
        """Raises CannotTellError."""
        files = self.tree.files()
        self._drop_ledgers(files)
        return files

    @cached_property
    def fingerprint(self) -> str:
        """It is worked out again only if what went into it has changed. Raises CannotTellError."""
        project = self.state.project
        elsewhere = [path for path in self._ledgers if not project.is_thread_ledger(path)]
        ledgers = sorted([project.ledger_root, *elsewhere])
        inputs = _hash_listing(self.tree.on_disk, os.fsencode(f"{self.tree.index}{ledgers}"))
        fingerprint = self.state.last_fingerprint(inputs) or fingerprint_of(self.files)
        with suppress(HoldoverError):  # it only saves time
            self.state.keep_last_fingerprint(inputs, fingerprint)
        return fingerprint

    @cached_property
    def format_2_files(self) -> Listing:
        return tree.as_in_format_2(self._top, self.tree, self.files)

    @cached_property
    def format_2_fingerprint(self) -> str:
        return _hash_listing(self.format_2_files, b"")

    @cached_property
    def commit(self) -> str:
        return tree.head(self._top)[:10] if self.is_in_git else ""

    def has_uncommitted_changes(self) -> bool:
        """Raises CannotTellError."""
        committed = tree.committed(self._top, "HEAD")
        self._drop_ledgers(committed)
        return committed != self.files

    # What --path names

    def files_under(self, names: Sequence[str]) -> Listing:
        """By their names from the project's root.

        Raises HoldoverError if one is not there, and CannotTellError if one cannot be read.
        """
        listing: Listing = {}
        for name in names:
            if name not in self._listed:
                self._listed[name] = self._read(self._find_through_links(self._resolve(name)))
            listing.update(self._listed[name])
        return listing

    def digest(self, names: Sequence[str]) -> str:
        return fingerprint_of(self.files_under(names))[:8]

    def older_digest(self, names: Sequence[str], *, with_ignored: bool) -> str:
        """As formats 1 and 2 made it: of contents alone. Format 1 took in what git ignores."""
        totals = []
        for path in map(self._resolve, names):
            found = list(self._walk(path)) if with_ignored else self._find(path)
            files = [file for file in found if not file.is_symlink()]
            files.sort(key=lambda file: (file.parent.parts, file.name))
            total = hashlib.sha256()
            for file, content in zip(files, self._hash(files), strict=True):
                total.update(os.fsencode(file.relative_to(path).as_posix()))
                total.update(bytes.fromhex(content))
            totals.append(total.digest())
        return hashlib.sha256(b"".join(totals)).hexdigest()[:8]

    def _resolve(self, name: str) -> Path:
        path = self.state.project.own_file(name) if files.is_possible(name) else ""
        if not path or not os.path.exists(path):
            cause = f"{name} is not a file or folder inside the project."
            raise HoldoverError(cause, "give --path one that exists, named from the current folder")
        return Path(path)

    def _find_through_links(self, path: Path) -> list[Path]:
        """With the files that its links lead to, as far as they are inside the project."""
        found: dict[Path, None] = {}
        reached = [path]
        for place in reached:  # which grows as links are found
            files = self._find(place)
            found.update(dict.fromkeys(files))
            for link in filter(Path.is_symlink, files):
                target = self.state.project.own_file(str(link))
                is_new = os.path.exists(target) and Path(target) not in reached
                if is_new and not self._is_ledger(Path(target)):
                    reached.append(Path(target))
        return list(found)

    def _find(self, path: Path) -> list[Path]:
        """The files that git sees there. What is named outright counts even if git ignores it."""
        seen: list[str] = []
        if self.is_in_git and path.is_dir():
            prefix = "".join(f"{part}/" for part in path.relative_to(self._top).parts)
            with suppress(CannotTellError):
                seen = [name.removeprefix(prefix) for name in self.tree.names_under(prefix)]
        if not seen:
            return list(self._walk(path))
        files = [path / name for name in seen if GENERATED.isdisjoint(name.split("/"))]
        return [file for file in files if not self._is_ledger(file) and self._admit(file)]

    def _walk(self, path: Path) -> Iterator[Path]:
        if not path.is_dir() and self._admit(path):
            yield path
        for folder, folders, names in os.walk(path):
            folders[:] = set(folders) - GENERATED
            names += [name for name in folders if Path(folder, name).is_symlink()]
            for file in (Path(folder, name) for name in names if name != ".git"):
                if not self._is_ledger(file) and self._admit(file):
                    yield file

    def _admit(self, file: Path) -> bool:
        """Whether it is a file or a link. It counts toward the limits if so."""
        if not (file.is_symlink() or file.is_file()):
            return False
        self._files_seen[file] = file.lstat().st_size
        if len(self._files_seen) > MAX_FILES:
            raise CannotTellError("too_large")
        return True

    def _read(self, found: list[Path]) -> Listing:
        files = [file for file in found if not file.is_symlink()]
        contents = dict(zip(files, self._hash(files), strict=True))
        listing = {}
        for file in found:
            content = contents[file] if file in contents else tree.hash_of_link(file)
            name = file.relative_to(self._root).as_posix()
            listing[name] = f"{tree.mode_of(file.lstat())} {content[:16]}"
        return listing

    def _hash(self, files: list[Path]) -> list[str]:
        if sum(self._files_seen.values()) > MAX_BYTES:
            raise CannotTellError("too_large")
        return self._content_hashes.of([str(file) for file in files], _hash_contents)

    def _drop_ledgers(self, files: Listing) -> None:
        names = {"ledger.md", *(Path(ledger).name for ledger in self._ledgers)}
        endings = (*names, ".lock", ".tmp")
        for name in [name for name in files if name.endswith(endings)]:
            if self._is_ledger(self._top / name):
                del files[name]

    def _is_ledger(self, file: Path) -> bool:
        """Its lock and its draft count too, and so do those of another project in the tree."""
        if file.name.endswith((".md.lock", ".md.tmp")):
            file = file.with_name(file.stem.removeprefix("."))
        project = self.state.project
        if str(file) in self._ledgers or project.is_thread_ledger(str(file)):
            return True
        return file.name == "ledger.md" and file.match(self._ledger_pattern)


def fingerprint_of(files: Listing) -> str:
    """The prefix keeps it apart from a fingerprint of format 2."""
    return _hash_listing(files, b"with modes\0")


def changed_files(before: Listing, after: Listing) -> list[str]:
    return sorted({name for name, _ in before.items() ^ after.items()})


def _hash_listing(files: Listing, prefix: bytes) -> str:
    text = "\0".join(f"{name}\0{files[name]}" for name in sorted(files))
    return hashlib.sha256(prefix + os.fsencode(text)).hexdigest()[:12]


def _hash_contents(files: list[str]) -> list[str]:
    hashes = []
    for file in map(Path, files):
        try:
            with file.open("rb") as content:
                hashes.append(hashlib.file_digest(content, "sha256").hexdigest())
        except OSError as error:
            raise CannotTellError("unreadable", f"{file.name} ({error.strerror})") from error
    return hashes
