"""Git's conflict markers, the one three-way merge, and how `repair` changes a file.

Whoever reads a file needs only `conflict_line` and `without_markers`. The rest is for `repair`.
"""

from __future__ import annotations

import os
import re
import time
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

from holdover.core import files, git, store
from holdover.errors import HoldoverError

if TYPE_CHECKING:
    from holdover.core.document import Document

T = TypeVar("T")

_MARKER = r"([<|=>])\1{6}(?: .*|\s*)"
# (the side that we are in, a marker's sign) -> the side that begins. "" is outside any conflict.
_NEXT_SIDE = {
    ("", "<"): "ours",
    ("ours", "|"): "base",
    ("ours", "="): "theirs",
    ("base", "="): "theirs",
    ("theirs", ">"): "",
}


def conflict_line(lines: list[str]) -> int:
    """The number of the line at which the first conflict begins, or 0.

    A conflict of which one marker was deleted still counts.
    """
    for number, line in enumerate(lines, 1):
        if line.startswith(("<<<<<<<", ">>>>>>>")) and re.fullmatch(_MARKER, line):
            return number
    return 0


def without_markers(lines: list[str]) -> list[str]:
    """Both sides, each line in its place. The markers, and the base between them, are blank."""
    return ["" if side in ("marker", "base") else line for side, line in _by_side(lines)]


def sides(document: Document) -> tuple[Document, Document]:
    """The whole of a conflicted file, as ours and as theirs."""
    return _version(document, "ours"), _version(document, "theirs")


def base(document: Document) -> Document:
    """What both sides began with. It is empty if that is unknown."""
    if any(side == "marker" and line.startswith("|") for side, line in _by_side(document.lines)):
        return _version(document, "base")
    return document.with_lines(_base_in_git(document))


def _version(document: Document, wanted: str) -> Document:
    lines = [line for side, line in _by_side(document.lines) if side in ("", wanted)]
    return document.with_lines(lines)


def _by_side(lines: list[str]) -> Iterator[tuple[str, str]]:
    side = ""
    for line in lines:
        marker = re.fullmatch(_MARKER, line)
        sign = marker[1] if marker else ""
        is_marker = (side, sign) in _NEXT_SIDE or sign in ("<", ">")
        side = _NEXT_SIDE.get((side, sign), side)
        yield "marker" if is_marker else side, line


def _base_in_git(document: Document) -> list[str]:
    """It is stage 1 of the index, which git still remembers after a hasty `git add`."""
    folder, name = os.path.split(document.path)
    listing = ("--literal-pathspecs", "ls-files")
    stages = git.output(folder, *listing, "--unmerged", "--", name)
    stages = stages or git.output(folder, *listing, "--resolve-undo", "--", name)
    base = re.match(rb"\d+ (\w+) 1\t", stages or b"")
    if not base:
        return []
    try:
        data = git.output(folder, "cat-file", "blob", base[1].decode())
        return document.from_bytes(data, document.path).lines
    except HoldoverError:  # it could not be read then
        return []


class Policy(NamedTuple, Generic[T]):
    """How one kind of item is merged."""

    key: Callable[[T], Hashable]  # the same for all versions of one item
    is_same: Callable[[T, T], bool]
    join: Callable[[T, T], T]  # ours and theirs, where both have changed or the base is unknown
    is_removable: bool = False  # whether it goes when one side has removed it


class Change(NamedTuple, Generic[T]):
    """`merged` is to take the place of `ours`. With no `ours` it is added; if None, ours goes."""

    ours: T | None
    theirs: T | None
    merged: T | None


def by_key(
    ours: Iterable[T], theirs: Iterable[T], base: Iterable[T], policy: Policy[T]
) -> list[Change[T]]:
    """What must change on our side to take in what theirs has changed since the base.

    With an empty base, all that either side has is kept. An item that one side removed and the
    other changed is kept too. Additions come in their side's order.
    """
    own, other, before = (_keyed(items, policy) for items in (ours, theirs, base))

    def is_untouched(key: Hashable, item: T) -> bool:
        return key in before and policy.is_same(item, before[key])

    changes: list[Change[T]] = []
    for key, item in own.items():
        if key not in other and policy.is_removable and is_untouched(key, item):
            changes.append(Change(item, None, None))
    for key, item in other.items():
        if key not in own:
            if not (policy.is_removable and is_untouched(key, item)):
                changes.append(Change(None, item, item))
        elif not (policy.is_same(own[key], item) or is_untouched(key, item)):
            merged = item if is_untouched(key, own[key]) else policy.join(own[key], item)
            if not policy.is_same(own[key], merged):
                changes.append(Change(own[key], item, merged))
    return changes


def _keyed(items: Iterable[T], policy: Policy[T]) -> dict[Hashable, T]:
    """Items of one side that share a key are told apart by their order."""
    seen: Counter[Hashable] = Counter()
    keyed: dict[Hashable, T] = {}
    for item in items:
        key = policy.key(item)
        keyed[key, seen[key]] = item
        seen[key] += 1
    return keyed


class Mender:
    """Keeps a copy of each file before it is changed, and says what was done."""

    def __init__(self, say: Callable[[str], None], *, dry_run: bool) -> None:
        self._say = say
        self.dry_run = dry_run
        name = f"{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}"
        self._folder = Path(store.folder("repairs", name))
        self.has_mended = False
        self.left: list[str] = []  # what only a person can mend

    def repair(
        self,
        changed: Sequence[str],
        work: Callable[[], Sequence[str] | None],
        *,
        would: str,
        did: str,
    ) -> None:
        """Copy the files that `work` changes, do it, and then say so, with any details it returns.

        `would` reads as in "resolve the conflict", and `did` as in "Resolved the conflict".
        """
        self.has_mended = True
        if self.dry_run:
            self._say(f"Would {would}.")
            return
        copies = self._keep_copies(changed)
        details = work() or ()
        self._say(f"{did}.")
        for line in (*details, *copies):
            self._say(f"  {line}")

    def leave(self, problem: str) -> None:
        self.left.append(problem)

    def _keep_copies(self, changed: Sequence[str]) -> list[str]:
        """Returns a sentence for each new copy."""
        sentences = []
        for path in changed:
            name = Path(path).name
            copy = self._folder / f"{files.checksum(path)}-{name}"
            data = None if copy.exists() else files.read_bytes(path, files.MAX_RESCUED)
            if data is not None:
                files.write_private(str(copy), data)
                sentences.append(f"Kept the old {name} as {copy}")
        return sentences
