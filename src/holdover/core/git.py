"""Runs git, for the commands and for SessionStart. The frequent hooks never do."""

import subprocess


def output(folder: str, *arguments: str, stdin: bytes = b"") -> bytes | None:
    """None if git is missing, fails or takes too long. A repository's own file monitor is not run."""
    command = ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", "-C", folder, *arguments]
    try:
        done = subprocess.run(command, input=stdin, capture_output=True, timeout=20, check=False)
    except (OSError, subprocess.TimeoutExpired):
        return None
    return None if done.returncode else done.stdout
