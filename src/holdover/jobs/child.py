"""Runs a job's command as if nothing stood between: its signals are ours, within a time limit."""

import os
import signal
import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import IO

from holdover.core import processes
from holdover.core.processes import Process
from holdover.host import client

PASSED_ON = [
    signal.Signals[name]
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT")
    if name in signal.Signals.__members__
]
TIMED_OUT = 124  # as `timeout` has it
BY_SIGNAL = 128  # these three as a shell has them
_NOT_FOUND = 127
_NOT_EXECUTABLE = 126


@dataclass(frozen=True)
class Command:
    words: Sequence[str]
    folder: str | None = None
    variables: dict[str, str] = field(default_factory=dict)
    output: IO[bytes] | None = None  # without one, its streams are ours
    meanwhile: Callable[[], None] = lambda: None  # called about once a second


@dataclass(frozen=True)
class Exit:
    code: int
    stopped_by: int = 0  # the signal that it died of, or that we passed on to it
    died_of_it: bool = False
    was_interrupted: bool = False  # whether we got a signal ourselves
    not_started: str = ""  # why


def run(
    command: Command, run_id: str, deadline: float, on_start: Callable[[Process], None]
) -> Exit:
    """A `deadline` of 0 is none."""
    try:
        process = subprocess.Popen(
            command.words,
            cwd=command.folder,
            env=client.under_run(run_id) | command.variables,
            stdin=subprocess.DEVNULL if command.output else None,
            stdout=command.output,
            stderr=command.output,
        )
    except OSError as error:
        code = _NOT_FOUND if isinstance(error, FileNotFoundError) else _NOT_EXECUTABLE
        return Exit(code, not_started=f"{command.words[0]}: {error.strerror}")
    received = [0]

    def pass_on(number: int, frame: object) -> None:
        received.append(number)
        process.send_signal(number)

    ignored = [each for each in PASSED_ON if signal.getsignal(each) == signal.SIG_IGN]  # by nohup
    before = {each: signal.signal(each, pass_on) for each in PASSED_ON if each not in ignored}
    try:
        on_start(processes.find(process.pid))
        while process.poll() is None and not 0 < deadline <= time.time():
            with suppress(subprocess.TimeoutExpired):
                process.wait(1)
            command.meanwhile()
    finally:
        is_late = process.poll() is None
        if is_late:
            end(processes.find(process.pid), run_id)
        code = process.wait()
        for number, handler in before.items():
            signal.signal(number, handler)
    was_interrupted = bool(received[-1])
    if is_late:
        return Exit(TIMED_OUT, was_interrupted=was_interrupted)
    if code < 0:
        return Exit(BY_SIGNAL - code, -code, died_of_it=True, was_interrupted=was_interrupted)
    return Exit(code, received[-1], was_interrupted=was_interrupted)


def end(process: Process, run_id: str) -> None:
    processes.end_with_children(process, client.RUN_VARIABLE, run_id)


def die_likewise(ended: Exit) -> None:
    """A shell stops its script after Ctrl-C only if the command has died of it."""
    if ended.died_of_it and ended.stopped_by in PASSED_ON:
        signal.signal(ended.stopped_by, signal.SIG_DFL)
        os.kill(os.getpid(), ended.stopped_by)
