"""What a claim was true of: the files that it names, or else the whole work tree. It is in doubt once they change."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from holdover.host import worktree
from holdover.ledger import tree
from holdover.ledger.reader import Claim, Ledger
from holdover.ledger.state import LedgerState
from holdover.text import paths
from holdover.text.errors import HoldoverError

MAX_FILES, MAX_BYTES = 20_000, 256 * 2**20


@dataclass(frozen=True)
class Doubt:
    claim: Claim
    kind: Literal["stale", "unchecked"]  # its own files have changed, or some code has
    files: list[str]

    def __str__(self) -> str:
        names = ", ".join(self.files[:5]) + f" and {len(self.files) - 5} more" * (len(self.files) > 5)
        what = "STALE, its files have changed" if self.kind == "stale" else "not rechecked since the code changed"
        return f"{what}: {names}" if names else what


class Snapshot:
    """The project's files at one moment. Each is read once, and no more in all than the limits allow."""

    def __init__(self, state: LedgerState, ledger_path: str) -> None:
        self._state, self._project = state, state.project
        self._top = worktree.top(self._project.root)
        self._ledgers = {os.path.realpath(ledger_path), *state.elsewhere}
        self._known: dict[str, bytes] = {}
        self._files = self._bytes = 0

    @cached_property
    def _tree(self) -> tree.Tree | None:
        return tree.read(self._top) if self._top else None

    @cached_property
    def commit(self) -> str:
        return tree.commit(self._top) if self._top else ""

    @cached_property
    def tree_files(self) -> dict[str, str]:
        """Less the ledgers, since recording a claim changes one."""
        files = self._tree.files if self._tree else {}
        return {name: blob for name, blob in files.items() if ".md" not in name or not self._is_ledger(self._top, name)}

    @cached_property
    def fingerprint(self) -> str:
        """Empty outside git."""
        listing = "\0".join(f"{name}\0{blob}" for name, blob in sorted(self.tree_files.items()))
        return hashlib.sha256(os.fsencode(listing)).hexdigest()[:12] if self._tree else ""

    def differs_only_in_new_files(self, other: "Snapshot") -> bool:
        """As when a verifier leaves a report behind that git does not ignore."""
        return bool(self._tree and self._tree.untracked.issuperset(_changed(other.tree_files, self.tree_files)))

    def digest(self, names: Sequence[str], *, with_ignored: bool = False) -> str:
        """`with_ignored` is how format 1 counted."""
        totals = []
        for name in names:
            path, total = self._resolve(name), hashlib.sha256()
            for file in self._walk(path, with_ignored=with_ignored):
                total.update(os.fsencode(os.path.relpath(file, path).replace(os.sep, "/")) + self._of_file(file))
            totals.append(total.digest())
        return hashlib.sha256(b"".join(totals)).hexdigest()[:8]

    def files_under(self, names: Sequence[str]) -> dict[str, str]:
        found = (file for name in names for file in self._walk(self._resolve(name), with_ignored=False))
        return {os.path.relpath(file, self._project.root): self._of_file(file).hex()[:12] for file in found}

    def _resolve(self, name: str) -> str:
        path = self._project.own_file(name) if paths.is_possible(name) else ""
        if not path or not os.path.exists(path):
            raise HoldoverError(f"{name} is not a file or folder inside the project.", "check --path")
        return path

    def _is_ledger(self, folder: str, name: str) -> bool:
        """Its lock and its draft too."""
        folder, name = os.path.split(os.path.normpath(os.path.join(folder, name)))
        path = os.path.join(folder, name[1:].rpartition(".")[0] if name.endswith((".md.lock", ".md.tmp")) else name)
        return path in self._ledgers or self._project.is_thread_ledger(path)

    def _walk(self, path: str, *, with_ignored: bool) -> Iterator[str]:
        """What is named outright counts even if git ignores it."""
        if os.path.isfile(path):
            yield path
            return
        seen = (os.path.normpath(os.path.join(self._top, name)) for name in ({} if with_ignored else self.tree_files))
        visible = {place for file in seen if paths.is_inside(file, path) for place in paths.upward(file)}
        for folder, folders, names in os.walk(path):
            # Within a submodule, git has told us of nothing.
            is_known = bool(visible) and (folder == path or not os.path.exists(os.path.join(folder, ".git")))
            kept = {name for name in (*folders, *names) if not is_known or os.path.join(folder, name) in visible}
            visible.update(os.path.join(folder, name) for name in kept if visible and not is_known)
            folders[:] = sorted(kept.intersection(folders) - tree.GENERATED)
            for name in sorted(kept.intersection(names)):
                file = os.path.join(folder, name)
                if os.path.isfile(file) and not os.path.islink(file) and not self._is_ledger(folder, name):
                    yield file

    def _of_file(self, path: str) -> bytes:
        try:
            if path not in self._known:
                self._files, self._bytes = self._files + 1, self._bytes + os.path.getsize(path)
                if self._files > MAX_FILES or self._bytes > MAX_BYTES:
                    limit = f"{MAX_FILES:,} files or {MAX_BYTES // 2**20} MB"
                    raise HoldoverError(f"--path covers more than {limit}.", "name the files that the claim rests on")
                with open(path, "rb") as file:
                    self._known[path] = hashlib.file_digest(file, "sha256").digest()
            return self._known[path]
        except OSError as error:
            raise HoldoverError(f"Cannot read {path}: {error.strerror}.", "check --path") from error


def doubts(ledger: Ledger, state: LedgerState) -> list[Doubt]:
    if not any("; files " in claim.raw or "; tree " in claim.raw for claim in ledger.claims):
        return []
    now = Snapshot(state, ledger.path)
    known: dict[tuple[object, ...], list[str] | None] = {}
    found = []
    for claim in ledger.standing:
        if (key := (claim.watched, claim.recorded("tree"))) not in known:
            known[key] = _changes(claim, now, state)
        if (files := known[key]) is not None:
            found.append(Doubt(claim, "stale" if claim.watched[0] else "unchecked", files))
    return found


def _changes(claim: Claim, now: Snapshot, state: LedgerState) -> list[str] | None:
    """None if there are none. Which files have changed is known only on the machine that made the claim."""
    names, digest = claim.watched
    if not names:
        then = claim.recorded("tree")
        is_same = not then or now.fingerprint in ("", then)
        return None if is_same else _changed(state.listing(then) or now.tree_files, now.tree_files)
    try:
        if now.digest(names) == digest or (
            not claim.recorded("time") and now.digest(names, with_ignored=True) == digest
        ):
            return None
        return (state.listing(digest) and _changed(state.listing(digest), now.files_under(names))) or list(names)
    except HoldoverError:  # what cannot be read again cannot be vouched for
        return list(names)


def _changed(before: dict[str, str], after: dict[str, str]) -> list[str]:
    return sorted({name for name, _ in before.items() ^ after.items()})
