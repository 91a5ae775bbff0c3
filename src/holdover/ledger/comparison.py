"""Tells whether the files on which a claim was made have changed since."""

from contextlib import suppress

from holdover.errors import HoldoverError
from holdover.ledger.items import Claim
from holdover.ledger.snapshot import CannotTellError, Snapshot, changed_files


class Comparison:
    """Compares the files on which claims were made with those of a snapshot."""

    def __init__(self, now: Snapshot) -> None:
        self._now = now
        self._state = now.state
        self._by_paths: dict[tuple[object, ...], list[str] | None] = {}
        self._by_tree: dict[str, list[str] | None] = {}

    def changes_since(self, claim: Claim, ledger_path: str) -> list[str] | None:
        """None if nothing has changed, and an empty list if the files cannot be named.

        Raises CannotTellError.
        """
        record = claim.record
        if record.paths:
            key = (record.paths, record.digest)
            if key not in self._by_paths:
                self._by_paths[key] = self._changes_in_paths(claim)
            return self._by_paths[key]
        if not record.time:
            raise CannotTellError("no_fingerprint")
        if self._now.is_in_git:
            return self._changes_in_tree(record.tree)
        if record.tree:
            raise CannotTellError("outside_git")
        then = self._state.private_fingerprint(ledger_path, claim.text, claim["verifier"])
        return self._changes_in_tree(then)

    def remember(self) -> None:
        """Comparing two large trees takes long, and the next start would compare the same."""
        if self._by_tree:
            with suppress(HoldoverError):
                self._state.keep_comparisons(self._now.fingerprint, self._by_tree)

    def _changes_in_tree(self, then: str) -> list[str] | None:
        if then == self._now.fingerprint:
            return None
        if not then:
            raise CannotTellError("no_fingerprint")
        if not self._by_tree:
            self._by_tree = self._state.comparisons(self._now.fingerprint)
        if then not in self._by_tree:
            self._by_tree[then] = self._compare_trees(then)
        return self._by_tree[then]

    def _compare_trees(self, then: str) -> list[str] | None:
        if then == self._now.format_2_fingerprint:
            return None
        before = self._state.listing(then)
        if not before:
            return []
        after = self._now.files if _has_modes(before) else self._now.format_2_files
        return changed_files(before, after)

    def _changes_in_paths(self, claim: Claim) -> list[str] | None:
        names = claim.record.paths
        try:
            if self._paths_are_unchanged(claim):
                return None
            before = self._state.listing(claim.record.digest)
            if before and _has_modes(before):
                return changed_files(before, self._now.files_under(names))
        except HoldoverError:  # one of them is gone
            pass
        return list(names)

    def _paths_are_unchanged(self, claim: Claim) -> bool:
        record = claim.record
        if record.digest == self._now.digest(record.paths):
            return True
        is_format_1 = not record.time
        if is_format_1 and record.digest == self._now.older_digest(record.paths, with_ignored=True):
            return True
        return record.digest == self._now.older_digest(record.paths, with_ignored=False)


def _has_modes(listing: dict[str, str]) -> bool:
    """A listing that format 2 kept has none."""
    return " " in next(iter(listing.values()))
