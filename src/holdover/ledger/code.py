"""The code that a claim rests on: its fingerprint, and which files have changed since."""

import glob
import hashlib
import os
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path

from holdover.core import files, git, store, tree
from holdover.core.project import LEDGER_IN_THREAD, PLACES, Project
from holdover.core.tree import GENERATED, CannotTellError, Listing, Snapshot, Tree
from holdover.errors import HoldoverError

_KEPT_LISTINGS = 30


@dataclass
class Kept:
    """The files behind a fingerprint, so that those that change later can be named."""

    fingerprint: str = ""
    snapshot: Snapshot = field(default_factory=Snapshot)
    time: float = 0.0


@dataclass
class Private:
    """The fingerprint of a run outside git, where nothing says which files another machine has."""

    fingerprint: str = ""


KEPT = store.Table("listing", Kept)
PRIVATE = store.Table("fingerprint", Private)  # by the run, as the ledger words it


class Code:
    """The project's files at one moment. Ledgers are left out, since recording a claim changes one.

    Whatever needs the files may raise CannotTellError.
    """

    def __init__(self, project: Project, ledger_path: str, listed: Tree | None = None) -> None:
        self._project = project
        self.tree = listed or Tree(project.root)
        self._ledgers = {files.resolve(ledger_path), *PLACES.get(project.root).other_ledgers}
        self._changes: dict[str, list[str] | None] = {}
        self._under: dict[str, Listing] = {}

    def private_fingerprint(self, verifier: str) -> str:
        return PRIVATE.get(store.MACHINE, verifier).fingerprint if self._has_private else ""

    @cached_property
    def _has_private(self) -> bool:
        """Most machines have none, and a ledger may have thousands of claims."""
        return bool(PRIVATE.of(store.MACHINE))

    # The whole project

    @cached_property
    def files(self) -> Listing:
        listing = dict(self.tree.files)
        endings = ("ledger.md", ".lock", ".tmp", *map(os.path.basename, self._ledgers))
        for name in [name for name in listing if name.endswith(endings)]:
            if self._is_ledger(Path(self.tree.top, name)):
                del listing[name]
        return listing

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint_of(self.files)

    @property
    def is_committed(self) -> bool:
        return not self.without_ledgers(list(self.tree.snapshot.changes))

    def changes_since(self, fingerprint: str) -> list[str] | None:
        """None if nothing has changed, and an empty list if the files cannot be named."""
        if fingerprint not in self._changes:
            self._changes[fingerprint] = self._compare(fingerprint)
        return self._changes[fingerprint]

    def _compare(self, fingerprint: str) -> list[str] | None:
        kept = KEPT.find(self._project.root, fingerprint)
        commit = kept.snapshot.commit if kept else ""
        is_on_this_commit = commit and commit == self.tree.commit
        if kept and is_on_this_commit and not self.tree.contents.with_ignored_modes:
            return self.without_ledgers(self.tree.changed_since(kept.snapshot)) or None
        if fingerprint in (self.fingerprint, self._with_modes_on_disk, self._without_set_up):
            return None
        if not commit and fingerprint == self._in_format_2:
            return None
        with suppress(CannotTellError):  # git may have pruned its commit
            return self.without_ledgers(self.tree.changed_since(kept.snapshot)) if kept else []
        return []

    def without_ledgers(self, names: list[str]) -> list[str]:
        return [name for name in names if not self._is_ledger(Path(self.tree.top, name))]

    def keep(self, paths: Sequence[str]) -> None:
        """For a claim on those paths, or with none on the whole project."""
        if paths:
            kept = Kept(self.digest(paths), Snapshot("", self._listing(paths)), time.time())
        else:
            kept = Kept(self.fingerprint, self.tree.snapshot, time.time())
        root = self._project.root
        KEPT.put(root, kept, kept.fingerprint)
        for old in sorted(KEPT.of(root), key=lambda each: each.time)[:-_KEPT_LISTINGS]:
            KEPT.drop(root, old.fingerprint)

    @cached_property
    def _with_modes_on_disk(self) -> str:
        """Format 3 took them from there, whatever git was told."""
        ignored = self.tree.contents.with_ignored_modes
        if not ignored:
            return self.fingerprint
        return fingerprint_of(
            {name: ignored.get(name, entry) for name, entry in self.files.items()}
        )

    @cached_property
    def _without_set_up(self) -> str:
        """A worktree or a clone lacks what `install --local` leaves untracked."""
        ours = {name for name in self.tree.contents.untracked if ".claude" in name.split("/")}
        if not ours:
            return self.fingerprint
        return fingerprint_of({name: self.files[name] for name in self.files.keys() - ours})

    @cached_property
    def _in_format_2(self) -> str:
        """It had no modes, and a submodule's commit alone. A change to either is left in."""
        top = self.tree.top
        committed = tree.committed(top, self.tree.commit)
        listing = {}
        for name, entry in self.files.items():
            mode, _, content = entry.partition(" ")
            listing[name] = content if committed.get(name, mode).startswith(mode) else entry
        for folder in self.tree.contents.inner_repositories:
            listing[folder] = git.head(f"{top}/{folder}")
            inner = tree.under(folder, tree.committed(f"{top}/{folder}", listing[folder]))
            for name, _ in inner.items() & self.files.items():
                del listing[name]
        return hash_listing(listing, b"")

    # What --path names. A path that is not there raises HoldoverError.

    def digest(self, paths: Sequence[str]) -> str:
        return fingerprint_of(self._listing(paths))[:8]

    def changes_under(self, paths: Sequence[str], digest: str, *, is_format_1: bool) -> list[str]:
        with suppress(HoldoverError):
            if digest == self.digest(paths):
                return []
            if kept := KEPT.find(self._project.root, digest):
                return tree.differing(kept.snapshot.changes, self._listing(paths))
            for with_ignored in {False, is_format_1}:
                if digest == self._older_digest(paths, with_ignored=with_ignored):
                    return []
        return list(paths)

    def _listing(self, paths: Sequence[str]) -> Listing:
        listing: Listing = {}
        for name in paths:
            if name not in self._under:
                found = self._find_through_links(self._resolve(name))
                self._under[name] = tree.read_from_disk(self._project.root, found)
            listing |= self._under[name]
        return listing

    def _older_digest(self, paths: Sequence[str], *, with_ignored: bool) -> str:
        """As formats 1 and 2 made it: of contents alone. Format 1 took in what git ignores."""
        totals = []
        for path in map(self._resolve, paths):
            found = self._walk(path) if with_ignored else self._find(path)
            regular = [file for file in found if file.is_file() and not file.is_symlink()]
            total = hashlib.sha256()
            for file in sorted(regular, key=lambda file: (file.parent.parts, file.name)):
                total.update(os.fsencode(file.relative_to(path).as_posix()))
                total.update(bytes.fromhex(tree.hash_of(file)))
            totals.append(total.digest())
        return hashlib.sha256(b"".join(totals)).hexdigest()[:8]

    def _resolve(self, name: str) -> Path:
        path = self._project.own_file(name) if files.is_possible(name) else ""
        if not path or not os.path.exists(path):
            cause = f"{name} is not a file or folder inside the project."
            raise HoldoverError(cause, "give --path one that exists, named from the current folder")
        return Path(path)

    def _find_through_links(self, path: Path) -> list[Path]:
        """With the files that its links lead to, as far as they are inside the project."""
        found = []
        reached = [path]
        for place in reached:  # which grows as links are found
            in_place = self._find(place)
            found += in_place
            for link in filter(Path.is_symlink, in_place):
                target = self._project.own_file(str(link))
                is_new = os.path.exists(target) and Path(target) not in reached
                if is_new and not self._is_ledger(Path(target)):
                    reached.append(Path(target))
        return found

    def _find(self, path: Path) -> list[Path]:
        """The files that git sees there. What is named outright counts even if git ignores it."""
        names = []
        if self.tree.is_in_git and path.is_dir():
            prefix = "".join(f"{part}/" for part in path.relative_to(self.tree.top).parts)
            with suppress(CannotTellError):
                names = [
                    name.removeprefix(prefix) for name in self.files if name.startswith(prefix)
                ]
        if not names:
            return self._walk(path)
        return [path / name for name in names if GENERATED.isdisjoint(name.split("/"))]

    def _walk(self, path: Path) -> list[Path]:
        found = islice(tree.walk(path), 2 * tree.MAX_FILES)
        return [file for file in found if file == path or not self._is_ledger(file)]

    def _is_ledger(self, file: Path) -> bool:
        """Its lock and its draft count too, and so do those of another project in the tree."""
        if file.name.endswith((".md.lock", ".md.tmp")):
            file = file.with_name(file.stem.removeprefix("."))
        if str(file) in self._ledgers or self._project.is_thread_ledger(str(file)):
            return True
        pattern = os.path.join(glob.escape(self._project.config.ledger.root), "*", LEDGER_IN_THREAD)
        return file.name == "ledger.md" and file.match(pattern)


def fingerprint_of(listing: Listing) -> str:
    """The prefix keeps it apart from a fingerprint of format 2."""
    return hash_listing(listing, b"with modes\0")


def hash_listing(listing: Listing, prefix: bytes) -> str:
    text = "\0".join(f"{name}\0{listing[name]}" for name in sorted(listing))
    return hashlib.sha256(prefix + os.fsencode(text)).hexdigest()[:12]
