"""Runs a check that the command line named, so that its exit status can be believed.

The output is shown as it comes, and its end is kept.
"""

import os
import re
import shutil
import signal
import subprocess
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from holdover.core import processes, secrets
from holdover.core.scripts import strict_form
from holdover.errors import HoldoverError

TIMED_OUT = 124  # the exit code, as timeout(1) has it
_NOT_EXECUTABLE = 126  # these three as shells have them
_NOT_FOUND = 127
_BROKEN_PIPE = 141
_ABOUT_BROKEN_PIPE = (
    "(exit 141: a reader such as `head` or `grep -q` closed the pipe before the check had ended; "
    "use `tail` or `grep`, or write to a file first)"
)
_COLOUR = re.compile(r"\x1b\[[0-9;?]{0,30}[A-Za-z]")
_ANYONES_HOME = re.compile(r"(?<![\w.~-])(?:/home|/Users|[A-Z]:\\Users)[/\\][^/\\\s]+(?=[/\\])")
_KEPT_BYTES = 8192
_KEPT_LINES = 4
_KEPT_CHARACTERS = 240
_LARGEST_PIPE_BUFFER = 2**20


@dataclass(frozen=True)
class Run:
    """Its secrets are masked, apart from those in `argv`."""

    command: str
    exit_code: int  # for a signal, 128 and its number, as shells report it
    tail: str  # the last lines of `output`, to be written down
    output: str = field(default="", repr=False)  # its last 8 KB
    argv: Sequence[str] = field(default=(), repr=False)  # what ran, secrets and all
    has_started: bool = True


class NotStartedError(HoldoverError):
    """The program is missing, or cannot be run. `run` is that as a failure."""

    def __init__(self, argv: list[str], error: OSError) -> None:
        cause = f"Cannot run {argv[0]}: {error.strerror}."
        hint = "check its name; for a pipe or &&, use -- sh -c '…'"
        super().__init__(f"{cause} Nothing was recorded.", hint)
        exit_code = _NOT_FOUND if isinstance(error, FileNotFoundError) else _NOT_EXECUTABLE
        self.run = replace(_as_run(argv, exit_code, cause, None), has_started=False)


def run(
    argv: Sequence[str],
    *,
    cwd: str | None = None,
    show_on: int | None = 1,
    timeout: float | None = None,
) -> Run:
    """Run the command, with no shell of ours around it. `show_on` is the descriptor for its output.

    Ctrl-C or SIGTERM ends it and its children, and raises KeyboardInterrupt.
    """
    argv = strict_form(argv)
    process = _start(argv, cwd)
    assert process.stdout
    relay = _Relay(process.stdout.fileno(), show_on)
    exit_code = _wait(process, relay, timeout)
    output = relay.kept.decode("utf-8", "replace")
    if exit_code is None:
        exit_code = TIMED_OUT
        output = f"{output.rstrip()}\n(timed out after {timeout:g} s)"
    elif exit_code == _BROKEN_PIPE:
        output = f"{output.rstrip()}\n{_ABOUT_BROKEN_PIPE}"
        relay.show(f"{_ABOUT_BROKEN_PIPE}\n".encode())
    return _as_run(argv, exit_code, output, cwd)


def as_recorded(argv: list[str]) -> str:
    """As it is typed, with its secrets masked."""
    return as_typed(secrets.mask_words(argv, secrets.values_around(argv)))


def as_typed(words: Sequence[str]) -> str:
    """The command as a person would type it. A shell and `shlex.split` read the same words back."""
    return " ".join(_quote(word) for word in words)


def _as_run(argv: list[str], exit_code: int, output: str, cwd: str | None) -> Run:
    masked = secrets.mask(_COLOUR.sub("", output), secrets.values_around(argv))
    return Run(as_recorded(argv), exit_code, _tail(masked, cwd), masked, argv)


def _quote(word: str) -> str:
    """Unlike `shlex.quote`, this leaves accents bare, and prefers "it's" to an escaped quote."""
    if re.fullmatch(r"[\w@%+=:,./-]+", word):
        return word
    if "'" in word and not re.search(r'["$`\\!]', word):
        return f'"{word}"'
    return "'" + word.replace("'", r"'\''") + "'"


def _start(argv: list[str], cwd: str | None) -> subprocess.Popen[bytes]:
    program = argv[0]
    if not os.path.dirname(program):
        program = shutil.which(program) or program  # on Windows, this finds a .cmd file
    try:
        return subprocess.Popen(
            [program, *argv[1:]],
            cwd=cwd,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
    except OSError as error:
        raise NotStartedError(argv, error) from error


def _wait(process: subprocess.Popen[bytes], relay: "_Relay", timeout: float | None) -> int | None:
    """The exit code, or None if time ran out."""
    usual_handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        relay.start()
        code = process.wait(timeout)
        exit_code = code if code >= 0 else 128 + abs(code)  # a signal's number is negative
    except subprocess.TimeoutExpired:
        processes.kill_with_children(process.pid)
        exit_code = None
    except KeyboardInterrupt:
        processes.kill_with_children(process.pid)
        raise
    finally:
        signal.signal(signal.SIGTERM, usual_handler)
    relay.finish()
    return exit_code


def _tail(output: str, cwd: str | None) -> str:
    """The last lines, with paths relative to the command's folder, and `~` for a home folder."""
    folder = Path(cwd or ".").resolve()
    home = Path(os.path.expanduser("~"))
    for path, short in ((folder, "."), (home.resolve(), "~"), (home, "~")):
        if path != path.parent:
            output = re.sub(rf"(?<![\w.~-]){re.escape(str(path))}(?![\w-])", short, output)
    lines = [line for line in _ANYONES_HOME.sub("~", output).splitlines() if line.strip()]
    return "\n".join(lines[-_KEPT_LINES:])[-_KEPT_CHARACTERS:].strip()


class _Relay(threading.Thread):
    """Passes the command's output on, and keeps the end of it."""

    def __init__(self, source: int, sink: int | None) -> None:
        super().__init__(daemon=True)
        self._source = source
        self._sink = sink
        self._bytes_read = 0
        self._is_writing = False
        self.kept = b""

    def run(self) -> None:
        with suppress(OSError):
            while chunk := os.read(self._source, 65536):
                self._is_writing = True
                self.kept = (self.kept + chunk)[-_KEPT_BYTES:]
                self._bytes_read += len(chunk)
                self.show(chunk)
                self._is_writing = False

    def show(self, chunk: bytes) -> None:
        with suppress(OSError):  # our own reader may have left, as `| head` does
            while chunk and self._sink is not None:
                chunk = chunk[os.write(self._sink, chunk) :]

    def finish(self) -> None:
        """Wait for a slow reader as long as it takes, but only 2 s for a server left running."""
        last_byte = self._bytes_read + _LARGEST_PIPE_BUFFER
        tenths_left = 20
        while self.is_alive() and tenths_left:
            self.join(0.1)
            waits_for_reader = self._is_writing and self._bytes_read <= last_byte
            if not waits_for_reader:
                tenths_left -= 1
