"""Runs git, for the commands and for SessionStart. The frequent hooks do so only after a merge."""

import os
import subprocess

PATIENCE = 20.0  # seconds
# Git sets these for its own hooks. They would lead us to the wrong repository in a submodule.
_LOCATION_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")


class GitError(Exception):
    """Git is missing, failed or took too long. The message is git's own, where it gave one."""


def run(
    folder: str,
    *arguments: str,
    stdin: bytes = b"",
    timeout: float | None = PATIENCE,
) -> bytes:
    """Git's output. A repository's own file monitor is not run."""
    command = ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", "-C", folder, *arguments]
    env = {name: value for name, value in os.environ.items() if name not in _LOCATION_VARIABLES}
    try:
        done = subprocess.run(command, input=stdin, capture_output=True, timeout=timeout, env=env)
    except OSError as error:
        raise GitError(f"it cannot be started: {error.strerror}") from error
    except subprocess.TimeoutExpired as error:
        raise GitError(f"it took more than {timeout:g} s") from error
    if done.returncode:
        raise GitError(done.stderr.decode("utf-8", "replace").strip() or f"exit {done.returncode}")
    return done.stdout


def output(folder: str, *arguments: str, stdin: bytes = b"") -> bytes | None:
    """Like `run`, but gives None in place of an error."""
    try:
        return run(folder, *arguments, stdin=stdin)
    except GitError:
        return None
