"""Parallel writers and kills. The tests run small versions."""

import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

from filelock import FileLock

from holdover.core import store
from holdover.gate.state import RECORDS
from tests.machine import Machine

# Writes as fast as it can through the real CLI, and prints each number once it is written.
WRITER = """
import contextlib, io, itertools, sys
from holdover.cli.app import holdover
for n in itertools.count():
    name = f"{sys.argv[1]}.{n}"
    with contextlib.redirect_stdout(io.StringIO()):
        holdover.main(["ask", name, "--expect", "a", "--done-when", "b"], standalone_mode=False)
        holdover.main(["ledger", "verify", name, "--covers", "a", "--not", "b",
                       "--review", "c"], standalone_mode=False)
    print(name, flush=True)
"""


def in_parallel(workers, each, step):
    with ThreadPoolExecutor(workers) as pool:
        list(
            pool.map(lambda worker: [step(worker * each + n) for n in range(each)], range(workers))
        )


def parallel_questions(machine, workers, each):
    in_parallel(workers, each, lambda n: machine.ask(f"Question {n}?"))
    entries, index = machine.json("questions"), (machine.memory / "MEMORY.md").read_text()
    return {
        "entries": len({entry["question"] for entry in entries}),
        "ids": len({entry["id"] for entry in entries}),
        "index lines": len(index.splitlines()),
        "index count": int(re.search(r"(\d+) open", index)[1]),
    }


def parallel_claims(machine, workers, each):
    machine.agent("ledger", "new", "task", "--goal", "A cache")
    flags = ("--covers", "a", "--not", "b", "--", "true")
    in_parallel(workers, each, lambda n: machine.agent("ledger", "verify", f"claim {n}", *flags))
    return {"claims": len({claim["claim"] for claim in machine.json("ledger", "show")["verified"]})}


def parallel_hooks(machine, workers, each):
    """After the two above. If a hook cannot get the lock, the agent records the answer."""

    def step(n):
        machine.bash("ls")
        machine.hook("subagent-start", agent_id=f"agent-{n}")
        if "not recorded yet" in machine.prompt(f"Q{n + 1}: yes").notice:
            machine.agent("answer", f"Q{n + 1}", "yes", "--via", "chat")

    in_parallel(workers, each, step)
    with mock.patch.dict(os.environ, machine.env, clear=True):
        calls, admitted = store.calls("s1").number, RECORDS.get("s1").approved_agents
    answers = machine.json("questions", "--answered")
    return {"answers": len(answers), "calls counted": calls, "subagents admitted": len(admitted)}


def kills(machine, writers, seed=1):
    """Each writer is killed at a random moment after its first write, so during a later one."""
    rng, confirmed = random.Random(seed), set()
    result = dict.fromkeys(
        ("killed", "killed holding a lock", "broken files", "lost writes", "stuck locks"), 0
    )
    machine.cli("ledger", "new", "task", "--goal", "A cache", "--next", "Edit a.py")
    for number in range(writers):
        command = [sys.executable, "-EP", "-c", WRITER, str(number)]
        with subprocess.Popen(
            command, cwd=machine.project, env=machine.env, stdout=subprocess.PIPE, text=True
        ) as writer:
            first = writer.stdout.readline()
            result["stuck locks"] += not first
            time.sleep(rng.uniform(0, 0.05))
            writer.kill()
            confirmed.update((first + writer.stdout.read()).split())
        result["killed"] += writer.returncode == -9
        result["killed holding a lock"] += any(machine.root.rglob("*.lock"))
        registry, ledger = machine.registry.read_text(), machine.ledger().read_text()
        is_whole = registry.endswith("## Answered\n") and registry.count("### Q") == registry.count(
            "- Project:"
        )
        is_whole &= ledger.endswith("Edit a.py\n") and (
            machine.memory / "MEMORY.md"
        ).read_text().endswith(" open\n")
        result["broken files"] += not is_whole
    machine.ask("After the kills?")
    stored = {entry["question"] for entry in machine.json("questions")}
    stored &= {claim["claim"] for claim in machine.json("ledger", "show")["verified"]}
    return result | {"confirmed writes": len(confirmed), "lost writes": len(confirmed - stored)}


def held_lock(machine):
    """The slowest of the hooks that write, in seconds, while another process never lets go."""
    machine.ask()
    (machine.memory / "MEMORY.md").unlink()
    seconds = []
    with (
        FileLock(machine.memory / f".{machine.registry.name}.lock"),
        FileLock(machine.memory / ".MEMORY.md.lock"),
    ):
        for step in (machine.start, lambda: machine.prompt("Q1: yes"), machine.stop):
            start = time.perf_counter()
            assert step().notice
            seconds.append(time.perf_counter() - start)
    return round(max(seconds), 2)


def main():
    with tempfile.TemporaryDirectory() as folder:
        shared = Machine(f"{folder}/parallel")
        for run in (parallel_questions, parallel_claims, parallel_hooks):
            print(f"{run.__name__}, 20 x 25:", json.dumps(run(shared, 20, 25)), flush=True)
        print("seconds with a lock held:", held_lock(Machine(f"{folder}/lock")))
        print("kills:", json.dumps(kills(Machine(f"{folder}/kills"), 200)))
