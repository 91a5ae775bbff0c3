"""Times whole processes, interleaved, so that a change in the machine's load falls on all alike."""

import json
import os
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from unittest import mock

from holdover.core import store
from holdover.core.session import SESSIONS, Session
from tests.machine import Machine

FLOOR = "import json,sys; json.load(sys.stdin)"
# A child's peak memory starts from its parent's, so a small parent stands in between.
PEAK = (
    "import os,sys; child = os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]); "
    "print(os.wait4(child, 0)[2].ru_maxrss, file=sys.stderr)"
)


@dataclass
class Case:
    machine: Machine
    argv: list
    payload: dict | bytes
    expected: str | None = ""  # what the output must contain; "" for no output, None for anything
    prepare: Callable = lambda: None
    times: list = field(default_factory=list)

    def run(self, prefix=()):
        self.prepare()
        machine, data = self.machine, self.payload
        if isinstance(data, dict):
            data = json.dumps({"session_id": "s1", "cwd": str(machine.project), **data}).encode()
        env = machine.env | {
            "CLAUDE_PROJECT_DIR": str(machine.project),
            "CLAUDE_ENV_FILE": str(machine.root / "env"),
        }
        start = time.perf_counter()
        done = subprocess.run(
            [*prefix, *self.argv], input=data, cwd=machine.project, env=env, capture_output=True
        )
        seconds, output = time.perf_counter() - start, done.stdout.decode()
        assert done.returncode == 0, (self.argv, output, done.stderr)
        assert "Internal error" not in output, (self.argv, output)
        if self.expected:
            assert self.expected in output, (self.payload, output)
        elif self.expected is not None:
            assert not output, (self.payload, output)
        return seconds, done

    @property
    def median(self):
        return statistics.median(self.times)

    def megabytes(self):
        peak = int(self.run((sys.executable, "-IS", "-c", PEAK))[1].stderr.split()[-1])
        return peak / (2**20 if sys.platform == "darwin" else 2**10)


def interleave(cases, rounds):
    order, rng = list(cases), random.Random(1)
    for case in order:
        case.run()
    for _ in range(rounds):
        rng.shuffle(order)
        for case in order:
            case.times.append(case.run()[0])


def add_old_sessions(machine, number, transcript):
    """Straight into the store, since thousands of real starts would take an hour."""
    root = str(machine.project)
    with mock.patch.dict(os.environ, machine.env, clear=True), store.transaction():
        for name in (f"old-{each}" for each in range(number)):
            SESSIONS.put(name, Session(name, root, root, str(transcript), is_closed=True))
