"""A claim that rests on files goes stale when they change."""

import hashlib
import os
from collections.abc import Iterator, Sequence

from holdover.core.project import Project
from holdover.ledger.reader import Claim, Ledger
from holdover.text import paths
from holdover.text.errors import HoldoverError

MAX_FILES, MAX_BYTES = 20_000, 256 * 2**20
_GENERATED = frozenset(".git __pycache__ node_modules .venv .mypy_cache .pytest_cache .ruff_cache .hypothesis".split())


class Hasher:
    """Reads each file once, and no more in all than the limits allow."""

    def __init__(self, project: Project, ledger_path: str) -> None:
        self._project = project
        ledger = os.path.realpath(ledger_path)
        self._own = {ledger, paths.lock_file(ledger), paths.draft_file(ledger)}
        self._known: dict[str, bytes] = {}
        self._files = self._bytes = 0

    def digest(self, names: Sequence[str]) -> str:
        return hashlib.sha256(b"".join(map(self._of_path, names))).hexdigest()[:8]

    def _of_path(self, name: str) -> bytes:
        if name not in self._known:
            path = self._project.own_file(name) if paths.is_possible(name) else ""
            if not path or not os.path.exists(path):
                raise HoldoverError(f"{name} is not a file or folder inside the project.", "check --path")
            total = hashlib.sha256()
            for file in self._walk(path):
                total.update(os.fsencode(os.path.relpath(file, path)) + self._of_file(file))
            self._known[name] = total.digest()
        return self._known[name]

    def _walk(self, path: str) -> Iterator[str]:
        if os.path.isfile(path):
            yield path
        for folder, folders, names in os.walk(path):
            folders[:] = sorted(set(folders) - _GENERATED)
            files = (os.path.join(folder, name) for name in sorted(names))
            yield from (f for f in files if f not in self._own and os.path.isfile(f) and not os.path.islink(f))

    def _of_file(self, path: str) -> bytes:
        try:
            self._files, self._bytes = self._files + 1, self._bytes + os.path.getsize(path)
            if self._files > MAX_FILES or self._bytes > MAX_BYTES:
                limit = f"{MAX_FILES:,} files or {MAX_BYTES // 2**20} MB"
                raise HoldoverError(f"--path covers more than {limit}.", "name the files that the claim rests on")
            with open(path, "rb") as file:
                return hashlib.file_digest(file, "sha256").digest()
        except OSError as error:
            raise HoldoverError(f"Cannot read {path}: {error.strerror}.", "check --path") from error


def current_claims(ledger: Ledger) -> list[Claim]:
    """Verified is append-only, so a claim that was verified again has several lines. The last one counts."""
    return list({claim.text: claim for claim in ledger.claims}.values())


def stale_claims(ledger: Ledger, project: Project) -> list[Claim]:
    if not any("; files " in claim.raw for claim in ledger.claims):
        return []
    hasher = Hasher(project, ledger.path)
    return [claim for claim in current_claims(ledger) if _is_stale(claim, hasher)]


def _is_stale(claim: Claim, hasher: Hasher) -> bool:
    names, digest = claim.watched
    try:
        return bool(names) and hasher.digest(names) != digest
    except HoldoverError:  # what cannot be read again cannot be vouched for
        return True
