"""Runs a claim's check, and writes down the result with the code that it was run on."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from holdover.core import files, runner, secrets, store
from holdover.core.runner import Run
from holdover.core.tree import MAX_BYTES, MAX_FILES, CannotTellError, Tree, differing
from holdover.errors import HoldoverError
from holdover.ledger.code import PRIVATE, Code, Private
from holdover.ledger.items import OpenEntry, parse_past_run
from holdover.ledger.own_commands import OwnCommands
from holdover.ledger.run_record import ASSERTED, RAN, RunRecord
from holdover.ledger.state import LedgerState
from holdover.ledger.wording import ENGLISH
from holdover.ledger.writing import Fields, Writer

_KEPT_IDS = 10  # of a check that goes on failing, commit after commit


@dataclass(frozen=True)
class Statement:
    """What a claim says, with its secrets masked."""

    text: str
    covers: str
    gap: str
    paths: tuple[str, ...] = ()


@dataclass
class Outputs:
    names: list[str] = field(default_factory=list)


_OUTPUTS = store.Table("outputs", Outputs)


def unmasked_key(state: LedgerState, path: str, claim: str, folder: str, command: str) -> list[str]:
    """Two claims may have commands that differ only in a secret, so each keeps its own."""
    return [os.path.relpath(path, state.project.root), claim, folder, command]


class Recorder:
    """For one run of one command, which may be the check of several claims."""

    def __init__(
        self,
        state: LedgerState,
        ledger_path: str,
        folder: str,
    ) -> None:
        """Reads the files now, since an edit during the run is not verified by it."""
        self._state = state
        self._ledger_path = ledger_path
        self._folder = folder
        self._before = Code(
            state.project, ledger_path, Tree(state.project.root, None, saves_index=True)
        )
        self._digests: dict[tuple[str, ...], str] = {}
        self._code = RunRecord(commit=self._before.tree.commit[:10], folder=folder)
        self._tested = self._before
        with suppress(CannotTellError):  # the claim will be shown as unknown, with the cause
            self._code.tree = self._before.fingerprint
            if self._code.commit:
                self._code.has_uncommitted_changes = not self._before.is_committed
        self.after = self._before

    def prepare(self, statement: Statement) -> None:
        """Read the files that a claim names, before the run. Raises HoldoverError."""
        try:
            self._digests[statement.paths] = self._before.digest(statement.paths)
        except CannotTellError as error:
            cause = f"--path cannot be followed: {ENGLISH.cause(error)}."
            limit = f"at most {MAX_FILES:,} files and {MAX_BYTES // 2**20} MB"
            hint = f"name the files that the claim rests on, {limit}"
            raise HoldoverError(cause, hint) from error

    def run(self, argv: Sequence[str], *, show_on: int = 1, timeout: float | None = None) -> Run:
        cwd = os.path.join(self._state.project.root, self._folder)
        run = runner.run(argv, cwd=cwd, show_on=show_on, timeout=timeout)
        self.after = Code(
            self._state.project,
            self._ledger_path,
            Tree(self._state.project.root, None, saves_index=True),
        )
        with suppress(CannotTellError):
            if self._code.tree and self._only_wrote_its_output(run):
                self._code.tree = self.after.fingerprint
                self._tested = self.after
        return run

    def add_run(
        self,
        writer: Writer,
        statement: Statement,
        run: Run,
        *,
        rerun_of: str = "",
    ) -> None:
        """`rerun_of` is the recorded command that `recheck` has run again.

        That settles only the failure of the same command, whereas `verify` may correct a command.
        """
        # Unlike `Ledger.failures`, this takes in the failure of a claim that was retired.
        unresolved = [entry for entry in writer.ledger.open if not entry.is_resolved]
        failures = [entry for entry in unresolved if entry.failed_claim == statement.text]
        if rerun_of:
            failures = [entry for entry in failures if entry.failed_run.command == rerun_of]
        self._keep_command(writer.ledger.path, statement.text, run)
        if run.exit_code:
            self._add_failure(writer, statement, run, failures, rerun_of)
        else:
            self._add_pass(writer, statement, run, failures, rerun_of)

    def add_review(self, writer: Writer, statement: Statement, review: str) -> None:
        record = replace(self._record(statement), folder="")
        verifier = f"review: {secrets.mask(review)} ({ASSERTED} {record.text()})"
        self._keep_files(writer.ledger.path, statement, verifier)
        writer.add_claim(statement.text, {"verifier": verifier, **_scope(statement)})

    def _add_pass(
        self,
        writer: Writer,
        statement: Statement,
        run: Run,
        failures: list[OpenEntry],
        rerun_of: str,
    ) -> None:
        record = replace(self._record(statement), failure_ids=_ids_of(failures))
        verifier = f"{run.command} ({RAN} {record.text()})"
        fields: Fields = {
            "verifier": verifier,
            **_scope(statement),
            "replaces": _swapped(failures, rerun_of or run.command),
        }
        self._keep_files(writer.ledger.path, statement, verifier)
        writer.add_claim(statement.text, fields, clears=failures)

    def _add_failure(
        self,
        writer: Writer,
        statement: Statement,
        run: Run,
        earlier: list[OpenEntry],
        rerun_of: str,
    ) -> None:
        ids = _ids_of(earlier)[-_KEPT_IDS:]
        # Another branch can have seen the earlier failure only if there has been a commit since.
        if not earlier or earlier[0].record.commit != self._code.commit:
            ids += (os.urandom(4).hex(),)
        record = replace(self._record(statement), tree="", failure_ids=ids)
        fields: Fields = {
            "probe": f"{run.command} (exit {run.exit_code})",
            "output": run.tail or "(none)",
            **_scope(statement),
            "replaces": _swapped(earlier, rerun_of or run.command),
            "run": record.text(is_failure=True),
            "deferred": earlier[0]["deferred"] if earlier and rerun_of else "",
        }
        writer.add_failure(statement.text, fields, in_place_of=earlier)

    def _record(self, statement: Statement) -> RunRecord:
        now = datetime.now(UTC)
        return replace(
            self._code,
            day=f"{now:%Y-%m-%d}",
            time=f"{now:%H:%M:%S}",
            tree=self._code.tree if self._before.tree.is_in_git else "",
            paths=statement.paths,
            digest=self._digests[statement.paths],
        )

    def _only_wrote_its_output(self, run: Run) -> bool:
        """Whether all that changed during the run is output, such as a report that is not ignored.

        An untracked file is output if the run created it, or if it changed in the last run too.
        """
        before = self._before.files
        changed = differing(before, self.after.files)
        untracked = [name for name in changed if name in self.after.tree.contents.untracked]
        owner, command = self._state.project.root, files.checksum(f"{self._folder}\n{run.command}")
        changed_last_time = _OUTPUTS.get(owner, command).names
        _OUTPUTS.put(owner, Outputs(untracked), command)
        output = [name for name in untracked if name not in before or name in changed_last_time]
        return output == changed

    # Our own state cannot be written in the Bash sandbox. The claim itself matters more.

    def _keep_command(self, path: str, claim: str, run: Run) -> None:
        commands = OwnCommands(self._state.project)
        with suppress(HoldoverError):
            commands.trust(self._folder, run.command)
            if secrets.MASK in run.command:
                key = unmasked_key(self._state, path, claim, self._folder, run.command)
                commands.keep_unmasked(key, list(run.argv))

    def _keep_files(self, path: str, statement: Statement, verifier: str) -> None:
        if statement.paths:
            self._before.keep(statement.paths)
        elif self._code.tree:
            self._tested.keep(())
            if not self._before.tree.is_in_git:
                PRIVATE.put(store.MACHINE, Private(self._code.tree), verifier)


def _ids_of(failures: list[OpenEntry]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(each for failure in failures for each in failure.failure_ids))


def _swapped(failures: list[OpenEntry], command: str) -> list[str]:
    """A command that failed, and was swapped for another, stays on the record."""
    runs = [run for each in failures for run in (*each.every("replaces"), each["probe"])]
    return [run for run in dict.fromkeys(runs) if parse_past_run(run).command != command]


def _scope(statement: Statement) -> Fields:
    return {"covers": statement.covers, "not": statement.gap}
