"""Puts `holdover` on the agent's PATH."""

import os
import shlex
import sys


def own_command() -> str:
    """Runs this Holdover with no need of PATH. No module of the user's project can shadow it."""
    return f"{shlex.quote(sys.executable)} -EP -m holdover"


def own_powershell_command() -> str:
    quoted = sys.executable.replace("'", "''")
    return f"& '{quoted}' -EP -m holdover"


def launcher() -> bytes:
    """A `holdover` script. Our own bin folder would also replace the project's `python`."""
    return os.fsencode(f'#!/bin/sh\nexec {own_command()} "$@"\n')


def add(folder: str) -> None:
    """Put the folder on the PATH of the agent's shell. Only SessionStart can."""
    env_file = os.environ.get("CLAUDE_ENV_FILE")
    if not env_file:
        return
    line = os.fsencode(f'\nexport PATH={shlex.quote(_for_bash(folder))}:"$PATH"\n')
    with open(env_file, "ab+") as file:
        file.seek(0)
        if line not in file.read():
            file.write(line)


def _for_bash(folder: str) -> str:
    r"""In PATH, Git Bash would split C:\x at the colon. It knows that folder as /c/x."""
    drive, rest = os.path.splitdrive(folder)
    if not drive.endswith(":"):
        return folder
    return f"/{drive[0].lower()}{rest.replace(os.sep, '/')}"
