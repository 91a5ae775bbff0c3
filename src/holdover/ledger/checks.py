"""`verify` and `recheck`: runs a claim's command, and records the result and the code."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Literal

from holdover.core import files, git, runner, scripts, secrets, store
from holdover.core.messages import Wording
from holdover.core.project import Project
from holdover.core.runner import Run
from holdover.core.tree import GENERATED, MAX_BYTES, MAX_FILES, CannotTellError, Tree, differing
from holdover.errors import HoldoverError
from holdover.ledger import locating, standing, writing
from holdover.ledger.code import PRIVATE, Code, Private
from holdover.ledger.items import ASSERTED, RAN, Claim, OpenEntry, PastRun, RunRecord, command_words
from holdover.ledger.parsing import Ledger
from holdover.ledger.standing import ClaimState
from holdover.ledger.state import OwnCommands
from holdover.ledger.writing import Command, Fields, Masked, Writer

_KEPT_IDS = 10  # of a check that fails again and again


@dataclass(frozen=True)
class Statement:
    """What a claim says."""

    text: str
    covers: str
    gap: str
    paths: tuple[str, ...] = ()  # from the project's root


@dataclass(frozen=True)
class Check:
    command: str  # as the ledger has it
    folder: str
    unmasked: tuple[str, ...]  # its words, if it has a secret and was recorded on this machine


Subjects = dict[str, list[Statement]]  # the claims that rest on a check, by their ledger's path


@dataclass(frozen=True)
class Recorded:
    claim: ClaimState
    run: Run | None = None  # None for a review
    others: Sequence[str] = ()  # the claims with the same check, whose result it has overturned


@dataclass
class Result:
    command: str
    folder: str
    claims: list[str]
    result: Literal["passed", "failed", "not run"] = "not run"
    exit_code: int | None = None
    reason: str = ""  # why it did not run, or its result was not recorded

    @property
    def is_good(self) -> bool:
        return self.result == "passed" and not self.reason


@dataclass
class Outputs:
    names: list[str] = field(default_factory=list)


_OUTPUTS = store.Table("outputs", Outputs)


def verify(
    project: Project,
    path: str,
    statement: Statement,
    argv: Sequence[str],
    *,
    folder: str = "",
    show_on: int | None = 1,
    timeout: float | None = None,
    may_be_ended: bool = False,
) -> Recorded:
    """Run the command in that folder of the project, and record it for each claim that has it."""
    ledger = locating.load(path)
    writing.require_writable(ledger, may_be_ended=may_be_ended)
    statement = replace(statement, text=writing.name_of_claim(ledger, statement.text))
    _require_this_checkout(project, argv)
    argv = scripts.strict_form(argv)
    command = runner.as_recorded(argv)
    check = Check(command, folder, tuple(argv) if secrets.MASK in command else ())
    known = plan(project, [ledger]).get(check, {}).get(path, [])
    recorder = _Recorder(project, path, folder)
    recorder.prepare(statement)
    others = []
    for other in known:
        with suppress(HoldoverError):  # its files are gone, so it does not hold in any case
            recorder.prepare(other)
            others += [other] if other.text != statement.text else []
    # A new command that cannot be started is a typo. One that a claim rests on has failed.
    run = recorder.run(argv, show_on, timeout, is_known=bool(known))

    def record(writer: Writer) -> Recorded:
        failing = writer.ledger.failures
        overturned = [each.text for each in others if (each.text in failing) != bool(run.exit_code)]
        recorder.add_run(writer, run, command, others, verified=statement)
        state = standing.claim_state(writer.ledger, statement.text, recorder.after)
        return Recorded(state, run, overturned)

    return writing.change(project, path, record, may_be_ended=may_be_ended)


def review(project: Project, path: str, statement: Statement, what_was_read: str) -> Recorded:
    recorder = _Recorder(project, path, "")
    recorder.prepare(statement)

    def record(writer: Writer) -> Recorded:
        name = writing.name_of_claim(writer.ledger, statement.text)
        facts = recorder.record(statement).text()
        verifier = Masked(f"review: {secrets.mask(what_was_read)} ({ASSERTED} {facts})")
        recorder.keep_files(statement, verifier)
        writer.add_claim(name, {"verifier": verifier, **_scope(statement)})
        return Recorded(standing.claim_state(writer.ledger, name, recorder.after))

    return writing.change(project, path, record)


def plan(project: Project, ledgers: list[Ledger]) -> dict[Check, Subjects]:
    """Each distinct command once, with the claims that rest on it."""
    checks: dict[Check, Subjects] = {}
    for ledger in ledgers:
        writing.require_writable(ledger, may_be_ended=True)
        for command, folder, statement in _last_commands(ledger):
            key = _secret_key(project, ledger.path, statement, folder, command)
            unmasked = OwnCommands(project).unmasked(key) if secrets.MASK in command else []
            subjects = checks.setdefault(Check(command, folder, tuple(unmasked)), {})
            subjects.setdefault(ledger.path, []).append(statement)
    return checks


def recheck(
    project: Project,
    check: Check,
    subjects: Subjects,
    *,
    may_run_foreign: Callable[[], bool] = lambda: False,
    records: bool = True,
    show_on: int | None = 1,
    timeout: float | None = None,
) -> Result:
    """A ledger may come from anyone, so a command that was recorded elsewhere needs leave."""
    statements = [statement for each in subjects.values() for statement in each]
    result = Result(check.command, check.folder, [statement.text for statement in statements])
    try:
        if not check.command:
            raise HoldoverError("its failure names no command; verify the claim again")
        if not (OwnCommands(project).is_trusted(check.folder, check.command) or may_run_foreign()):
            cause = "your own `verify` did not record it on this machine"
            raise HoldoverError(f"{cause}; read it, then pass --trust")
        if not (cwd := project.own_file(check.folder)):
            raise HoldoverError(f"{check.folder} is not a folder inside the project")
        argv = check.unmasked or _words_from_environment(check.command)
        _require_this_checkout(project, argv)
        if records:
            recorder = _Recorder(project, next(iter(subjects)), check.folder)
            for statement in statements:
                recorder.prepare(statement)
            run = recorder.run(argv, show_on, timeout, is_known=True)
        else:
            run = _run(argv, cwd, show_on, timeout, is_known=True)
        result.result = "failed" if run.exit_code else "passed"
        result.exit_code = run.exit_code
        result.reason = "" if run.has_started else run.tail
        for path in subjects if records else ():
            add = partial(recorder.add_run, run=run, command=check.command, known=subjects[path])
            writing.change(project, path, add, may_be_ended=True)
    except scripts.RefusedError as error:
        result.reason = f"{error.cause} Put it in a script file, and verify the claim with that."
    except HoldoverError as error:
        result.reason = error.cause
    return result


def checkouts_named(project: Project, argv: Sequence[str]) -> Iterator[str]:
    """The clones and worktrees of the project whose code the command names by a full path.

    What git ignores there, such as a virtual environment, is no code.
    """
    for word in [*argv, *(part for script in argv for part in command_words(script))]:
        path = os.path.expanduser(word.rpartition("=")[2].rstrip(";"))
        if not (os.path.isabs(path) and files.is_possible(path)):
            continue
        path = files.resolve(path)
        top = git.top(path)
        if not top or GENERATED.intersection(Path(path).relative_to(top).parts):
            continue
        if git.output(top, "check-ignore", "--quiet", "--", path) is None:
            root_commit = git.text(top, "rev-list", "--max-parents=0", "--first-parent", "HEAD")
            if git.output(project.root, "cat-file", "-e", root_commit) is not None:
                yield top


def _require_this_checkout(project: Project, argv: Sequence[str]) -> None:
    for top in checkouts_named(project, argv):
        if top != git.top(project.root):
            cause = f"The command would test another checkout, {top}. Give it relative paths."
            raise HoldoverError(cause, "verify the claim again")


def from_root(project: Project, path: str) -> str:
    return Path(os.path.relpath(os.path.realpath(path), project.root)).as_posix()


class _Recorder:
    """For one run of one command, which may be the check of several claims."""

    def __init__(self, project: Project, ledger_path: str, folder: str) -> None:
        """Reads the files now, since an edit during the run is not verified by it."""
        self._project = project
        self._ledger_path = ledger_path
        self._folder = folder
        self._before = self._tested = self.after = self._read_code()
        self._digests: dict[tuple[str, ...], str] = {}
        self._failure_id = os.urandom(4).hex()
        self._facts = RunRecord(commit=self._before.tree.commit[:10], folder=folder)
        with suppress(CannotTellError):  # the claim will be shown as unknown, with the cause
            self._facts.tree = self._before.fingerprint
            if self._facts.commit:
                self._facts.has_uncommitted_changes = not self._before.is_committed

    def _read_code(self) -> Code:
        tree = Tree(self._project.root, None, saves_index=True)
        return Code(self._project, self._ledger_path, tree)

    def prepare(self, statement: Statement) -> None:
        """Read the files that a claim names, before the run."""
        try:
            self._digests[statement.paths] = self._before.digest(statement.paths)
        except CannotTellError as error:
            cause = Wording("ledger", "en")(error.cause, detail=error.detail)
            limit = f"at most {MAX_FILES:,} files and {MAX_BYTES // 2**20} MB"
            hint = f"name the files that the claim rests on, {limit}"
            raise HoldoverError(f"--path cannot be followed: {cause}.", hint) from error

    def run(
        self, argv: Sequence[str], show_on: int | None, timeout: float | None, *, is_known: bool
    ) -> Run:
        cwd = os.path.join(self._project.root, self._folder)
        run = _run(argv, cwd, show_on, timeout, is_known=is_known)
        now = datetime.now(UTC)
        self._facts.day, self._facts.time = f"{now:%Y-%m-%d}", f"{now:%H:%M:%S}"
        self.after = self._read_code()
        with suppress(CannotTellError):
            if self._facts.tree and self._only_wrote_its_output(run):
                self._facts.tree = self.after.fingerprint
                self._tested = self.after
        return run

    def _only_wrote_its_output(self, run: Run) -> bool:
        """An untracked file is output if the run created it, or if it changed in the last too."""
        before = self._before.files
        changed = differing(before, self.after.files)
        untracked = [name for name in changed if name in self.after.tree.contents.untracked]
        owner, command = self._project.root, files.checksum(f"{self._folder}\n{run.command}")
        changed_last_time = _OUTPUTS.get(owner, command).names
        _OUTPUTS.put(owner, Outputs(untracked), command)
        output = [name for name in untracked if name not in before or name in changed_last_time]
        return output == changed

    def record(self, statement: Statement, failure_ids: Sequence[str] = ()) -> RunRecord:
        now = datetime.now(UTC)
        return replace(
            self._facts,
            day=self._facts.day or f"{now:%Y-%m-%d}",
            time=self._facts.time or f"{now:%H:%M:%S}",
            tree=self._facts.tree if self._before.tree.is_in_git else "",
            failure_ids=tuple(dict.fromkeys(failure_ids)),
            paths=statement.paths,
            digest=self._digests[statement.paths],
        )

    def keep_files(self, statement: Statement, verifier: str) -> None:
        if statement.paths:
            self._before.keep(statement.paths)
        elif self._facts.tree:
            self._tested.keep(())
            if not self._before.tree.is_in_git:
                PRIVATE.put(store.MACHINE, Private(self._facts.tree), verifier)

    def add_run(
        self,
        writer: Writer,
        run: Run,
        command: str,
        known: list[Statement],
        verified: Statement | None = None,
    ) -> None:
        """For the `known` claims, which the ledger has with that `command`, and for one more.

        `verify` may correct a claim's command, so it settles the failures of its other ones too.
        """
        commands = OwnCommands(self._project)
        commands.trust(self._folder, run.command)
        reruns: dict[tuple[str, ...], tuple[Statement, list[str]]] = {}  # by their paths
        for statement in filter(None, [*known, verified]):
            if secrets.MASK in run.command:
                path = writer.ledger.path
                key = _secret_key(self._project, path, statement, self._folder, run.command)
                commands.keep_unmasked(key, list(run.argv))
            # Unlike `Ledger.failures`, this takes in the failure of a claim that was retired.
            failures = [
                entry
                for entry in writer.ledger.open
                if entry.failed_claim == statement.text
                and not entry.is_resolved
                and (statement is verified or entry.failed_run.command == command)
            ]
            ids = [each for failure in failures for each in failure.failure_ids]
            replaces = _swapped(failures, command)
            if run.exit_code:
                self._add_failure(writer, statement, run, failures, replaces, statement is verified)
                continue
            line = writer.ledger.newest.get(statement.text)
            is_restated = not replaces and self._says_the_same(line, statement, run)
            if line and is_restated and not failures and self._is_current(writer.ledger, line):
                continue
            writer.remove(failure.block for failure in failures)
            if is_restated and secrets.MASK not in run.command:
                reruns.setdefault(statement.paths, (statement, []))[1].extend(ids)
            else:
                verifier = self._verifier(statement, run, ids)
                fields: Fields = {"verifier": verifier, **_scope(statement), "replaces": replaces}
                writer.add_claim(statement.text, fields)
        for statement, ids in reruns.values():
            check = (run.command, self._folder, statement.paths)
            older = [x for x in writer.ledger.verified if x.is_rerun and x.check == check]
            cleared = [each for line in older for each in line.record.failure_ids]
            writer.add_rerun(self._verifier(statement, run, cleared[-_KEPT_IDS:] + ids), older)

    def _says_the_same(self, line: Claim | None, statement: Statement, run: Run) -> bool:
        if line is None or line.check != (run.command, self._folder, statement.paths):
            return False
        pairs = ((line["covers"], statement.covers), (line["not"], statement.gap))
        return all(written in (stated, secrets.mask(stated)) for written, stated in pairs)

    def _is_current(self, ledger: Ledger, claim: Claim) -> bool:
        """Whether its last run was on the code that this one has tested."""
        with suppress(CannotTellError):
            code = self._before if claim.record.paths else self._tested
            return standing.changes_since(ledger.last_run(claim), code) is None
        return False

    def _verifier(self, statement: Statement, run: Run, clears: list[str]) -> Command:
        verifier = Command(f"{run.command} ({RAN} {self.record(statement, clears).text()})")
        self.keep_files(statement, verifier)
        return verifier

    def _add_failure(
        self,
        writer: Writer,
        statement: Statement,
        run: Run,
        earlier: list[OpenEntry],
        replaces: list[Command],
        is_stated_anew: bool,
    ) -> None:
        failed = PastRun(run.command, run.exit_code)
        tree = self._facts.tree
        is_known = [(each.failed_run, each.record.tree) for each in earlier] == [(failed, tree)]
        if is_known and tree and not is_stated_anew:
            return
        ids = [each for failure in earlier for each in failure.failure_ids][-_KEPT_IDS:]
        # Another branch can have seen the earlier failure only if there has been a commit since.
        if not earlier or earlier[0].record.commit != self._facts.commit:
            ids.append(self._failure_id)
        fields: Fields = {
            "probe": Command(failed),
            "output": run.tail or "(none)",
            **_scope(statement),
            "replaces": replaces,
            "run": Masked(replace(self.record(statement, ids), tree=tree).text(is_failure=True)),
            "deferred": earlier[0]["deferred"] if earlier and not is_stated_anew else "",
        }
        writer.add_failure(statement.text, fields, in_place_of=earlier)


def _run(
    argv: Sequence[str], cwd: str, show_on: int | None, timeout: float | None, *, is_known: bool
) -> Run:
    try:
        return runner.run(argv, cwd=cwd, show_on=show_on, timeout=timeout)
    except runner.NotStartedError as error:
        if not is_known:
            raise
        return error.run


def _last_commands(ledger: Ledger) -> Iterator[tuple[str, str, Statement]]:
    """The command and folder for each claim. For one that fails, those of the failure."""
    for text in map(Masked, ledger.claim_names):
        line = ledger.last_command(text)
        for failure in ledger.failures.get(text, []):
            # Formats 1 and 2 kept only its command. An earlier pass of it may have the rest.
            command = failure.failed_run.command
            source = line if line and line.command == command and not failure["run"] else failure
            covers, gap = source["covers"] or "(not recorded)", source["not"] or "(not recorded)"
            yield command, source.record.folder, Statement(text, covers, gap, source.record.paths)
        if line and text not in ledger.failures:
            statement = Statement(text, line["covers"], line["not"], line.record.paths)
            yield line.command, line.record.folder, statement


def _secret_key(
    project: Project, path: str, statement: Statement, folder: str, command: str
) -> list[str]:
    """Two claims may have commands that differ only in a secret, so each keeps its own."""
    return [os.path.relpath(path, project.root), statement.text, folder, command]


def _words_from_environment(command: str) -> list[str]:
    """The command's words, with the value of each masked variable taken from the environment."""
    words = command_words(command)
    if not words or "\0" in command:
        raise HoldoverError("its command cannot be read")
    filled = []
    for previous, word in zip(["", *words], words, strict=False):
        name, _, value = word.partition("=")
        if value == secrets.MASK and name in os.environ and not secrets.is_script_option(previous):
            filled.append(f"{name}={os.environ[name]}")
        elif secrets.MASK in word:
            cause = "a secret in its command was masked; set that variable, or verify it again"
            raise HoldoverError(cause)
        else:
            filled.append(word)
    return filled


def _swapped(failures: list[OpenEntry], command: str) -> list[Command]:
    """A command that failed, and was swapped for another, stays on the record."""
    texts = [
        text for each in failures for text in (*each.fields.get("replaces", []), each["probe"])
    ]
    runs = dict.fromkeys(map(PastRun.parse, texts))
    return [Command(run) for run in runs if run.command not in ("", command)]


def _scope(statement: Statement) -> Fields:
    return {"covers": statement.covers, "not": statement.gap}
