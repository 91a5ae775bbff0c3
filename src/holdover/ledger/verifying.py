"""Runs a verifier, and notes what it was run on. `verify` and `recheck` share this."""

import os
import shlex
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime

from holdover.core import runner
from holdover.core.runner import Run
from holdover.ledger.freshness import Snapshot
from holdover.ledger.reader import ASSERTED, RAN, Claim
from holdover.ledger.state import LedgerState
from holdover.text import secrets
from holdover.text.errors import HoldoverError


class Verification:
    def __init__(
        self, state: LedgerState, ledger_path: str, watched: Sequence[Sequence[str]], folder: str = ""
    ) -> None:
        """Reads the files now, since an edit during the run was not verified. `folder` is from the root."""
        self._state, self._path, self._folder = state, ledger_path, folder
        self._files = Snapshot(state, ledger_path)
        self._watched = {tuple(names): (self._files.digest(names), self._files.files_under(names)) for names in watched}
        self._commit, self._tree = self._files.commit, self._files.fingerprint
        self.run: Run | None = None

    def execute(self, argv: Sequence[str], *, cwd: str | None = None, show_on: int = 1) -> Run:
        self.run = runner.run(argv, cwd=cwd, show_on=show_on)
        if self._tree and (after := Snapshot(self._state, self._path)).differs_only_in_new_files(self._files):
            self._files, self._tree = after, after.fingerprint
        return self.run

    def verifier(self, names: Sequence[str], review: str = "") -> str:
        """The claim's `verifier` field. What it says is also kept privately, for `recheck` and for naming changes."""
        digest, listing = self._watched[tuple(names)]
        with suppress(HoldoverError):  # as in the Bash sandbox; the claim itself matters more
            self._state.keep_listing(*((digest, listing) if names else (self._tree, self._files.tree_files)))
            if self.run:
                self._state.trust(self._folder, self.run.command)
        facts = {"commit": self._commit, "tree": self._tree, "in": self._folder if self.run else ""}
        facts["files"] = f"{shlex.join(names)} @{digest}" if names else ""
        mark = f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S} UTC" + "".join(f"; {k} {v}" for k, v in facts.items() if v)
        return f"{self.run.command} ({RAN} {mark})" if self.run else f"review: {review} ({ASSERTED} {mark})"


def words_of(claim: Claim) -> list[str]:
    """Its command, with each masked variable's value taken from the environment."""
    try:
        words = shlex.split(claim.command)
    except ValueError as error:
        raise HoldoverError(f"its command cannot be read ({error})") from error
    for at, word in enumerate(words):
        if word.endswith(f"={secrets.MASK}") and (name := word.partition("=")[0]) in os.environ:
            words[at] = f"{name}={os.environ[name]}"
        elif secrets.MASK in word:
            raise HoldoverError("a secret in its command was masked; set that variable, or verify it again")
    if not words or "\0" in claim.command:
        raise HoldoverError("its command cannot be read")
    return words
