"""One process at a time deals with a destination, so that nothing is sent or recorded twice."""

from pathlib import Path

from filelock import BaseFileLock, FileLock

from holdover.core import files
from holdover.signals.state import SignalState

_PATIENCE = 15.0  # seconds


def for_destination(state: SignalState, url: str) -> BaseFileLock:
    """The lock ends with its process. If it cannot be had, entering it raises a TimeoutError."""
    path = Path(state.lock_file(url))
    files.make_private_folder(str(path.parent))
    return FileLock(path, timeout=_PATIENCE, mode=0o600)
