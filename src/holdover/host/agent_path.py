"""Puts `holdover` on the agent's PATH."""

import os
import shlex
import sys

from holdover.text import files


def own_command() -> str:
    """A way to run this Holdover that needs no PATH, and that no module of the project can shadow."""
    return f"{shlex.quote(sys.executable)} -EP -m holdover"


def own_powershell_command() -> str:
    return "& '{}' -EP -m holdover".format(sys.executable.replace("'", "''"))


def expose(folder: str) -> None:
    """Export a folder with one script. Our own bin folder would also replace the project's `python`."""
    env_file = os.environ.get("CLAUDE_ENV_FILE")
    if not env_file:
        return
    script = f'#!/bin/sh\nexec {own_command()} "$@"\n'
    files.write_private(os.path.join(folder, "holdover"), os.fsencode(script), 0o700)
    drive, rest = os.path.splitdrive(folder)
    if drive.endswith(":"):  # Git Bash would split C:\x at the colon
        folder = f"/{drive[0].lower()}{rest.replace(os.sep, '/')}"
    line = os.fsencode(f'export PATH={shlex.quote(folder)}:"$PATH"\n')
    before = files.read_bytes(env_file) or b""
    if line not in before:
        with open(env_file, "ab") as file:
            file.write(line if before[-1:] in (b"", b"\n") else b"\n" + line)
