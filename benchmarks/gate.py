"""How the gate reads labelled turns: `python -m benchmarks.gate TURNS.jsonl`.

Each line has the agent's `reply`, the user's next `prompt`, and a `label`: approves, refuses,
request, question or other.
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


def main():
    turns = [json.loads(line) for line in Path(sys.argv[1]).read_text("utf-8").splitlines()]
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


if __name__ == "__main__":
    main()
