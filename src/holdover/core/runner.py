"""Runs a command that the command line named: shows its output as it comes, and keeps the end of it."""

import os
import re
import shlex
import shutil
import signal
import subprocess
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from holdover.text import secrets
from holdover.text.errors import HoldoverError

_COLOUR = re.compile(r"\x1b\[[0-9;?]{0,30}[A-Za-z]")
_KEPT_BYTES, _KEPT_LINES, _KEPT_CHARACTERS = 8192, 8, 500
_PIPE_HOLDS = 2**20  # at most


@dataclass(frozen=True)
class Run:
    """With secrets masked, since it is going to be written down."""

    command: str
    exit_code: int  # for a signal, 128 and its number, as shells report it
    tail: str


def run(argv: Sequence[str], *, cwd: str | None = None, show_on: int = 1) -> Run:
    """No shell is involved. Ctrl-C or SIGTERM ends the command and its children, and raises KeyboardInterrupt."""
    try:
        program = argv[0] if os.path.dirname(argv[0]) else shutil.which(argv[0]) or argv[0]  # on Windows, a .cmd file
        process = subprocess.Popen([program, *argv[1:]], cwd=cwd, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    except OSError as error:
        hint = "check its name; for pipes or &&, use -- sh -c '…'"
        raise HoldoverError(f"Cannot run {argv[0]}: {error.strerror}. Nothing was recorded.", hint) from error
    assert process.stdout
    relay = _Relay(process.stdout.fileno(), show_on)
    usual = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        relay.start()
        code = process.wait()
    except KeyboardInterrupt:
        _kill_tree(process.pid)
        raise
    finally:
        signal.signal(signal.SIGTERM, usual)
    relay.finish()
    known = secrets.values_around(list(argv))
    lines = secrets.mask(_COLOUR.sub("", relay.kept.decode("utf-8", "replace")), known).strip().splitlines()
    command = shlex.join(secrets.mask_words(list(argv), known))
    return Run(command, code if code >= 0 else 128 - code, "\n".join(lines[-_KEPT_LINES:])[-_KEPT_CHARACTERS:])


def _kill_tree(pid: int) -> None:
    """The command shares our process group, so that it can still use the terminal."""
    import psutil  # only an interrupted run needs it

    with suppress(psutil.Error):
        parent = psutil.Process(pid)
        for process in [parent, *parent.children(recursive=True)]:
            with suppress(psutil.Error):
                process.kill()


class _Relay(threading.Thread):
    def __init__(self, source: int, target: int) -> None:
        super().__init__(daemon=True)
        self._source, self._sink = source, target
        self.kept, self._count, self._is_writing = b"", 0, False

    def run(self) -> None:
        with suppress(OSError):
            while chunk := os.read(self._source, 65536):
                self.kept, self._count, self._is_writing = (
                    (self.kept + chunk)[-_KEPT_BYTES:],
                    self._count + len(chunk),
                    True,
                )
                with suppress(OSError):  # our own reader may have left, as `| head` does
                    while chunk:
                        chunk = chunk[os.write(self._sink, chunk) :]
                self._is_writing = False

    def finish(self) -> None:
        """Wait for a slow reader as long as it takes, but only 2 s for a server that the command left running."""
        patience, last_byte = 20, self._count + _PIPE_HOLDS
        while self.is_alive() and patience:
            self.join(0.1)
            patience -= not self._is_writing or self._count > last_byte
