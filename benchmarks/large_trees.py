"""What a second SessionStart costs where the work tree is large, beside git's own listing.

It needs 3 GB in the temp folder.
"""

import os
import tempfile
from pathlib import Path

from benchmarks.measure import Case, interleave
from tests.machine import HOOK, Machine

ROUNDS = 15
MEGABYTE = 2**20
CLAIMS = 3  # each is made on other code, so that a start has three trees to compare


def add_nothing(machine):
    pass


def add_tracked_files(machine):
    for number in range(100_000):
        machine.write(f"src/package{number // 100}/module{number}.py", f"x = {number}\n")
    machine.git("add", "-A")
    machine.git("-c", "gc.auto=0", "commit", "-m", "many files")


def add_untracked_data(machine):
    for number in range(8):
        machine.write(f"data/part{number}.bin", os.urandom(MEGABYTE) * 256)


def project(folder, fill):
    machine = Machine(folder)
    machine.git("init")
    machine.write("app.py", "")
    machine.git("add", "-A")
    machine.git("commit", "-m", "first")
    fill(machine)
    machine.agent("ledger", "new", "task", "--goal", "A cache", "--next", "Edit app.py")
    for number in range(CLAIMS):
        machine.write("app.py", f"version = {number}\n")
        scope = ("--covers", "a", "--not", "b")
        machine.agent("ledger", "verify", f"claim {number}", *scope, "--", "true", str(number))
    machine.git("status")  # as in daily use, git's index is up to date
    return machine


def cases_for(machine):
    """`interleave` runs each case once before it measures, which is the first start."""
    expected = f"{CLAIMS - 1} claims not rechecked"
    start = Case(machine, [*HOOK, "session-start"], {"source": "resume"}, expected)
    listing = Case(machine, ["git", "status", "--porcelain"], b"", None)
    return start, listing


def main():
    fills = {
        "a small project": add_nothing,
        "2 GB untracked": add_untracked_data,
        "100,000 tracked files": add_tracked_files,
    }
    with tempfile.TemporaryDirectory() as folder:
        rows = {}
        for name, fill in fills.items():
            rows[name] = cases_for(project(Path(folder, fill.__name__), fill))
        interleave([case for pair in rows.values() for case in pair], ROUNDS)
        small, _ = rows["a small project"]
        print(f"Medians of {ROUNDS}. The limit is twice the small start, plus `git status`.\n")
        print("| | start, ms | git status, ms | x small start | share of the limit |")
        for name, (start, listing) in rows.items():
            limit = 2 * small.median + listing.median
            times = f"{start.median * 1000:.0f} | {listing.median * 1000:.0f}"
            ratios = f"{start.median / small.median:.2f} | {start.median / limit:.2f}"
            print(f"| {name} | {times} | {ratios} |")
