"""What years of use cost: closed questions, old sessions, finished ledgers, many projects."""

import sys
import tempfile
from pathlib import Path

from benchmarks.measure import FLOOR, Case, add_old_sessions, interleave
from tests.machine import HOLDOVER, HOOK, Machine

ROUNDS = 15
CLOSED = (
    "\n### Q{0}: Should endpoint {0} keep its old name?\n- Expected: yes or no\n"
    "- Done when: docs say which\n- Asked: 2025-03-04\n- Answer: yes\n"
    "- Answer came: typed in the chat, 2025-03-05\n- Proof: exit 0: true\n"
    "- Closed: 2025-03-05\n"
)
ASK = ("ask", "A new one?", "--expect", "a", "--done-when", "b")


def aged(folder, closed=200, sessions=0, ledgers=0):
    """The questions are closed 2,000 at a time, with a command in between, as over time."""
    machine = Machine(folder)
    machine.ask()
    for first in range(2, closed + 2, 2000):
        entries = "".join(map(CLOSED.format, range(first, min(first + 2000, closed + 2))))
        machine.write(machine.registry, machine.registry.read_text() + entries)
        machine.ask()
    transcript = machine.write(machine.root / "transcript.jsonl", "{}\n")
    add_old_sessions(machine, sessions, transcript)
    for number in range(ledgers):
        machine.write(
            machine.ledger(f"task-{number}"),
            "## Goal\nA cache\n\n## Next\nDone (2025-03-05): all\n",
        )
    assert len(machine.json("questions", "--answered")) == closed
    return machine


def start(machine):
    return Case(machine, [*HOOK, "session-start"], {"source": "startup"}, "Keep the v1 API?")


def ask(machine):
    registry = machine.registry.read_bytes()
    return Case(
        machine, [*HOLDOVER, *ASK], {}, "Filed", lambda: machine.write(machine.registry, registry)
    )


def digest(folder, projects):
    for number in range(projects):
        machine = Machine(folder, f"project-{number}")
        machine.git("init")
        machine.start(session=(session := f"s{number}"))
        machine.agent(
            "ledger", "new", "task", "--goal", "A cache", "--next", "Edit a.py", session=session
        )
        machine.agent(
            "ledger",
            "verify",
            "it works",
            "--covers",
            "a",
            "--not",
            "b",
            "--",
            "true",
            session=session,
        )
        machine.prompt("add a cache", session=session)
        machine.stop("Want me to add it?", session=session)
        for question in range(5):
            machine.ask(f"Question {question}?")
    return Case(machine, [*HOLDOVER, "digest", "--all-projects"], {}, "Needs you")


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        young, old = aged(folder / "young"), aged(folder / "old", closed=10_000)
        cases = {
            "SessionStart, 200 closed questions": start(young),
            "SessionStart, 10,000 closed questions": start(old),
            "SessionStart, 200 closed and 3,000 old sessions": start(
                aged(folder / "sessions", sessions=3000)
            ),
            "SessionStart, 200 closed and 1,000 finished ledgers": start(
                aged(folder / "ledgers", ledgers=1000)
            ),
            "ask, 200 closed questions": ask(young),
            "ask, 10,000 closed questions": ask(old),
            "digest --all-projects, 20 projects": digest(folder / "digest", 20),
        }
        floor = Case(young, [sys.executable, "-c", FLOOR], {})
        interleave([floor, *cases.values()], ROUNDS)
        print(f"Floor {floor.median * 1000:.1f} ms; medians of {ROUNDS}\n\n| | x floor | ms |")
        for row, case in cases.items():
            print(f"| {row} | {case.median / floor.median:.1f} | {case.median * 1000:.0f} |")
