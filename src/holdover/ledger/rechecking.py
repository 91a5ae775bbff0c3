"""What `recheck` does: runs the last check of each claim again, whether it passed or failed."""

import os
import shlex
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Literal

from holdover.core import runner, secrets
from holdover.core.runner import Run
from holdover.errors import HoldoverError
from holdover.ledger import editing
from holdover.ledger.items import OpenEntry
from holdover.ledger.own_commands import OwnCommands
from holdover.ledger.parsing import Ledger
from holdover.ledger.recorder import Recorder, Statement, unmasked_key
from holdover.ledger.state import LedgerState

_NOT_RECORDED = "(not recorded)"


@dataclass(frozen=True)
class Check:
    command: str  # as the ledger has it
    folder: str
    unmasked: tuple[str, ...]  # its words, if it has a secret and was recorded on this machine


@dataclass(frozen=True)
class Subject:
    """A claim that a check is for."""

    ledger_path: str
    statement: Statement


@dataclass(frozen=True)
class Options:
    trusts_all: bool
    confirm: Callable[[], bool]  # asks whether to run a command that was recorded elsewhere
    records: bool
    timeout: float | None
    show_on: int  # the file descriptor that gets the commands' output


@dataclass
class Result:
    command: str
    folder: str
    claims: list[str] = field(default_factory=list)
    result: Literal["passed", "failed", "not run"] = "not run"
    exit_code: int | None = None
    reason: str = ""  # why it did not run, or its result was not recorded

    @property
    def is_good(self) -> bool:
        return self.result == "passed" and not self.reason


def plan(state: LedgerState, ledgers: list[Ledger]) -> dict[Check, list[Subject]]:
    """Each distinct command once, with the claims that rest on it."""
    checks: dict[Check, list[Subject]] = {}
    for ledger in ledgers:
        editing.refuse_conflict(ledger)
        for command, folder, statement in _last_runs(ledger):
            key = unmasked_key(state, ledger.path, statement.text, folder, command)
            unmasked = OwnCommands(state.project).unmasked(key) if secrets.MASK in command else []
            check = Check(command, folder, tuple(unmasked))
            checks.setdefault(check, []).append(Subject(ledger.path, statement))
    return checks


def resting_on(state: LedgerState, ledger: Ledger, argv: list[str], folder: str) -> list[Statement]:
    """The claims whose check is this command, in this folder."""
    command = runner.as_recorded(argv)
    unmasked = tuple(argv) if secrets.MASK in command else ()
    subjects = plan(state, [ledger]).get(Check(command, folder, unmasked), [])
    return [subject.statement for subject in subjects]


def recheck(state: LedgerState, check: Check, subjects: list[Subject], options: Options) -> Result:
    result = Result(check.command, check.folder, [each.statement.text for each in subjects])
    try:
        _refuse_untrusted(state, check, options)
        run, recorder = _run(state, check, subjects, options)
        result.result = "failed" if run.exit_code else "passed"
        result.exit_code = run.exit_code
        if not run.has_started:
            result.reason = run.tail
        if recorder:
            _record(state, check, subjects, run, recorder)
    except HoldoverError as error:
        result.reason = error.cause
    return result


def _last_runs(ledger: Ledger) -> Iterator[tuple[str, str, Statement]]:
    """The command and folder for each claim. For one that fails, those of the failure."""
    for text in dict.fromkeys([*(claim.text for claim in ledger.standing), *ledger.failures]):
        if text in ledger.failures:
            yield from (_failed_run(ledger, failure) for failure in ledger.failures[text])
        elif claim := ledger.last_pass(text):
            statement = Statement(text, claim["covers"], claim["not"], claim.record.paths)
            yield claim.command, claim.record.folder, statement


def _failed_run(ledger: Ledger, failure: OpenEntry) -> tuple[str, str, Statement]:
    """Formats 1 and 2 kept only a failure's command. An earlier pass of it may have the rest."""
    command = failure.failed_run.command
    earlier = ledger.newest.get(failure.failed_claim)
    source = earlier if earlier and earlier.command == command and not failure["run"] else failure
    statement = Statement(
        failure.failed_claim,
        source["covers"] or _NOT_RECORDED,
        source["not"] or _NOT_RECORDED,
        source.record.paths,
    )
    return command, source.record.folder, statement


def _refuse_untrusted(state: LedgerState, check: Check, options: Options) -> None:
    """A ledger may come from anyone."""
    if not check.command:
        raise HoldoverError("its failure names no command; verify the claim again")
    is_own = OwnCommands(state.project).is_trusted(check.folder, check.command)
    if not (is_own or options.trusts_all or options.confirm()):
        raise HoldoverError(
            "your own `verify` did not record it on this machine; read it, then pass --trust",
        )


def _run(
    state: LedgerState,
    check: Check,
    subjects: list[Subject],
    options: Options,
) -> tuple[Run, Recorder | None]:
    cwd = state.project.own_file(check.folder)
    if not cwd:
        raise HoldoverError(f"{check.folder} is not a folder inside the project")
    argv = check.unmasked or _words_from_environment(check.command)
    recorder = None
    start = partial(runner.run, cwd=cwd)
    if options.records:
        recorder = Recorder(state, subjects[0].ledger_path, check.folder)
        for subject in subjects:
            recorder.prepare(subject.statement)
        start = partial(recorder.run)
    try:
        return start(argv, show_on=options.show_on, timeout=options.timeout), recorder
    except runner.NotStartedError as error:  # it could be started when it was recorded
        return error.run, recorder


def _record(
    state: LedgerState,
    check: Check,
    subjects: list[Subject],
    run: Run,
    recorder: Recorder,
) -> None:
    for subject in subjects:
        add = partial(
            recorder.add_run,
            statement=subject.statement,
            run=run,
            rerun_of=check.command,
        )
        editing.change(state.project, subject.ledger_path, add, may_be_ended=True)


def _words_from_environment(command: str) -> list[str]:
    """The command's words, with the value of each masked variable taken from the environment."""
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise HoldoverError(f"its command cannot be read ({error})") from error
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
