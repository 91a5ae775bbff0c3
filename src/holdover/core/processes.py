"""Other processes: whether one still runs, and ending one with its children."""

import sys
import time
from contextlib import suppress
from dataclasses import dataclass

_GRACE = 10.0  # seconds


@dataclass(frozen=True)
class Process:
    """An id is used again, so a process is known by the time of its start too."""

    id: int = 0
    started: float = 0.0

    @property
    def is_alive(self) -> bool:
        return bool(self.started) and find(self.id) == self


def find(pid: int) -> Process:
    """One that has ended has no start."""
    if not pid:
        return Process()
    import psutil

    with suppress(psutil.Error):
        process = psutil.Process(pid)
        if process.status() != psutil.STATUS_ZOMBIE:
            # Linux counts from the boot, whose time moves whenever the clock is set.
            since = psutil.boot_time() - 1 if sys.platform == "linux" else 0
            return Process(pid, round(process.create_time() - since, 2))
    return Process(pid)


def began_after(process: Process, moment: float) -> bool:
    import psutil

    with suppress(psutil.Error):
        return bool(process.started) and psutil.Process(process.id).create_time() > moment + 2
    return False


def end_with_children(process: Process, variable: str, value: str) -> None:
    """A child whose parent has gone is known by that variable in its environment."""
    import psutil

    members = set()
    with suppress(psutil.Error):
        if process.is_alive:
            parent = psutil.Process(process.id)
            members = {parent, *parent.children(recursive=True)}
    for each in psutil.process_iter(["environ"]):
        if (each.info["environ"] or {}).get(variable) == value:
            members.add(each)
    known = {each: find(each.pid) for each in members}
    for each in members:
        with suppress(psutil.Error):
            each.terminate()  # on which Claude Code saves its session
    deadline = time.monotonic() + _GRACE
    while time.monotonic() < deadline and any(each.is_alive for each in known.values()):
        time.sleep(0.05)
    for each in members:
        with suppress(psutil.Error):
            each.kill()


def kill_with_children(pid: int) -> None:
    """One by one, since a check shares our process group in order to use the terminal."""
    import psutil

    with suppress(psutil.Error):
        parent = psutil.Process(pid)
        for member in [parent, *parent.children(recursive=True)]:
            with suppress(psutil.Error):
                member.kill()
