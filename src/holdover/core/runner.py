"""Runs a command that the command line named: shows its output as it comes, and keeps the end of it."""

import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from holdover.text.errors import HoldoverError

_COLOUR = re.compile(r"\x1b\[[0-9;?]{0,30}[A-Za-z]")
_KEPT_BYTES, _KEPT_LINES, _KEPT_CHARACTERS = 8192, 8, 500


@dataclass(frozen=True)
class Run:
    command: str
    exit_code: int  # for a signal, 128 and its number, as shells report it
    tail: str


def run(argv: Sequence[str]) -> Run:
    """No shell is involved. Ctrl-C, or a signal to us, ends the command and raises KeyboardInterrupt."""
    try:
        program = shutil.which(argv[0]) or argv[0]  # Windows does not find a .cmd file by itself
        process = subprocess.Popen([program, *argv[1:]], stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    except OSError as error:
        hint = "check its name; for pipes or &&, use -- sh -c '…'"
        raise HoldoverError(f"Cannot run {argv[0]}: {error.strerror}. Nothing was recorded.", hint) from error
    assert process.stdout
    kept = bytearray()
    relay = threading.Thread(target=_relay, args=(process.stdout.fileno(), kept), daemon=True)
    usual = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        relay.start()
        code = process.wait()
    finally:
        signal.signal(signal.SIGTERM, usual)
        process.kill()
    relay.join(2)  # a server that the command left running would keep the pipe open for ever
    lines = _COLOUR.sub("", kept.decode("utf-8", "replace")).strip().splitlines()
    return Run(shlex.join(argv), code if code >= 0 else 128 - code, "\n".join(lines[-_KEPT_LINES:])[-_KEPT_CHARACTERS:])


def _relay(source: int, kept: bytearray) -> None:
    with suppress(OSError):
        while chunk := os.read(source, 65536):
            kept[:] = (kept + chunk)[-_KEPT_BYTES:]
            with suppress(OSError):  # our own reader may have left, as `| head` does
                while chunk:
                    chunk = chunk[os.write(sys.stdout.fileno(), chunk) :]
