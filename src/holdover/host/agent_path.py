"""Puts `holdover` on the agent's PATH."""

import os
import shlex
import sys

from holdover.text import files


def own_command() -> str:
    """Runs this Holdover with no need of PATH. No module of the user's project can shadow it."""
    return f"{shlex.quote(sys.executable)} -EP -m holdover"


def own_powershell_command() -> str:
    quoted = sys.executable.replace("'", "''")
    return f"& '{quoted}' -EP -m holdover"


def expose(folder: str) -> None:
    """Put a `holdover` script in the folder, and the folder on the agent's PATH.

    Our own bin folder would not do: it would also replace the project's `python`.
    """
    env_file = os.environ.get("CLAUDE_ENV_FILE")
    if not env_file:
        return
    script = f'#!/bin/sh\nexec {own_command()} "$@"\n'
    files.write_private(os.path.join(folder, "holdover"), os.fsencode(script), 0o700)
    export = f'export PATH={shlex.quote(_for_bash(folder))}:"$PATH"\n'
    _append_once(env_file, os.fsencode(export))


def _for_bash(folder: str) -> str:
    r"""In PATH, Git Bash would split C:\x at the colon. It knows that folder as /c/x."""
    drive, rest = os.path.splitdrive(folder)
    if not drive.endswith(":"):
        return folder
    return f"/{drive[0].lower()}{rest.replace(os.sep, '/')}"


def _append_once(path: str, line: bytes) -> None:
    before = files.read_bytes(path) or b""
    if line in before:
        return
    if before and not before.endswith(b"\n"):
        line = b"\n" + line
    with open(path, "ab") as file:
        file.write(line)
