"""Runs the user's command as if nothing stood between: its streams and signals are ours."""

import os
import signal
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from holdover.host import client

PASSED_ON = [
    signal.Signals[name]
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT")
    if name in signal.Signals.__members__
]
_NOT_FOUND = 127  # as a shell has them
_NOT_EXECUTABLE = 126
_BY_SIGNAL = 128
_TIMED_OUT = 124  # as `timeout` has it


@dataclass(frozen=True)
class Exit:
    code: int
    stopped_by: int = 0  # the signal that it died of, or that we passed on to it
    died_of_it: bool = False
    not_started: str = ""  # why
    is_claude: bool = False  # whether the command line names Claude Code

    @property
    def has_timed_out(self) -> bool:
        return self.code == _TIMED_OUT

    @property
    def tells_of_signal(self) -> bool:
        return self.code > _BY_SIGNAL


def run(command: Sequence[str], tick: str, on_start: Callable[[int], None]) -> Exit:
    """`on_start` is given the id of the process."""
    try:
        process = subprocess.Popen(command, env=client.under_run(tick))
    except OSError as error:
        code = _NOT_FOUND if isinstance(error, FileNotFoundError) else _NOT_EXECUTABLE
        return Exit(code, not_started=f"{command[0]}: {error.strerror}")
    received = [0]

    def pass_on(number: int, frame: object) -> None:
        received.append(number)
        process.send_signal(number)

    ignored = [each for each in PASSED_ON if signal.getsignal(each) == signal.SIG_IGN]  # by nohup
    before = {each: signal.signal(each, pass_on) for each in PASSED_ON if each not in ignored}
    try:
        on_start(process.pid)
    finally:
        code = process.wait()
        for number, handler in before.items():
            signal.signal(number, handler)
    if code < 0:
        return Exit(_BY_SIGNAL - code, -code, died_of_it=True)
    return Exit(code, received[-1], is_claude=client.is_named_in(command))


def die_likewise(ended: Exit) -> None:
    """A shell stops its script after Ctrl-C only if the command has died of it."""
    if ended.died_of_it and ended.stopped_by in PASSED_ON:
        signal.signal(ended.stopped_by, signal.SIG_DFL)
        os.kill(os.getpid(), ended.stopped_by)
