"""How the gate judges labelled turns or commands: `python -m benchmarks.gate CASES.jsonl`.

A turn has the agent's `reply`, the user's next `prompt`, and a `label`: approves, refuses, request,
question or other. A shell `command` has the label reads or writes, and is never run.
"""

import json
import sys
import tempfile
from collections import Counter
from pathlib import Path

from tests.machine import Machine

# What came before the turn: the mode, and the prompt that the reply answers
SITUATIONS = {
    "always, after a request": ("always", "add a cache"),
    "queries, after an order": ("queries", "add a cache"),
    "queries, after a question": ("queries", "why is it slow?"),
}


def is_held_after(machine, session, before, turn):
    machine.prompt(before, session=session)
    machine.stop(turn["reply"], session=session)
    machine.prompt(turn["prompt"], session=session)
    return machine.is_held(session=session)


def judge_commands(cases):
    with tempfile.TemporaryDirectory() as folder:
        machine = Machine(folder, forks=True)
        machine.configure('gate.mode = "queries"')
        machine.prompt("why is it slow?")
        found = Counter((case["label"], machine.bash(case["command"]).decision) for case in cases)
    print("| While edits are held | passes | asks | denied |")
    for label in ("reads", "writes"):
        counts = (str(found[label, decision]) for decision in ("", "ask", "deny"))
        print(f"| {label} | {' | '.join(counts)} |")


def judge_turns(turns):
    totals = Counter(turn["label"] for turn in turns)
    print(f"| Edits held | {' | '.join(f'{label} ({count})' for label, count in totals.items())} |")
    for name, (mode, before) in SITUATIONS.items():
        with tempfile.TemporaryDirectory() as folder:
            machine = Machine(folder, forks=True)
            machine.configure(f'gate.mode = "{mode}"')
            held = Counter(
                turn["label"]
                for at, turn in enumerate(turns)
                if is_held_after(machine, str(at), before, turn)
            )
        shares = (f"{held[label] / count:.1%}" for label, count in totals.items())
        print(f"| {name} | {' | '.join(shares)} |")


def main():
    lines = Path(sys.argv[1]).read_text("utf-8").removesuffix("\n").split("\n")
    cases = [json.loads(line) for line in lines]
    if "command" in cases[0]:
        judge_commands(cases)
    else:
        judge_turns(cases)


if __name__ == "__main__":
    main()
