"""Awkward inputs at a tenth of their limit, at it, and past it. Cost must grow no faster."""

import sys
import tempfile

from benchmarks.measure import FLOOR, Case, interleave
from holdover.core.files import MAX_FILE, MAX_LINES
from holdover.gate.shell.grammar import MAX_COMMAND
from holdover.host.payload import MAX_PAYLOAD
from holdover.host.prompts import MAX_PROMPT, MAX_TYPED
from tests.machine import HOOK, Machine


def filled(unit, size):
    return unit * (int(size) // len(unit.encode()))


def prompt(unit, limit=MAX_TYPED, head="", tail=""):
    def make(machine, share):
        machine.stop("A) Redis\nB) an LRU\n\nWant me to add one?")
        return "user-prompt-submit", {
            "prompt": head + filled(unit, limit * share - len(head + tail)) + tail
        }

    return make


def command(unit, head="", tail=""):
    def make(machine, share):
        text = head + filled(unit, MAX_COMMAND * share) + tail
        return "pre-tool-use", {"tool_name": "Bash", "tool_input": {"command": text}}

    return make


def stored(which, head, unit):
    def make(machine, share):
        lines = MAX_LINES * share // unit.count("\n") * len(unit) if "\n" in unit else float("inf")
        path = machine.registry if which == "registry" else machine.ledger()
        machine.write(path, head + filled(unit, min(MAX_FILE * share, lines)))
        return "session-start", {"source": "resume"}

    return make


def write(machine, share):
    return "pre-tool-use", {
        "tool_name": "Write",
        "tool_input": {"file_path": "a", "content": filled("x", MAX_PAYLOAD * share)},
    }


INPUTS = {
    "payload: one Write": write,
    "prompt: approvals": prompt("ok, go ahead. "),
    "prompt: one long clause": prompt("ok ", tail="x"),
    "prompt: objections": prompt("but keep ", head="yes "),
    "prompt: labels": prompt("a,"),
    "prompt: answers": prompt("Q1: a "),
    "prompt: lines of an answer": prompt("a\n", head="Q1:"),
    "prompt: unclosed tags": prompt("<pasted_content ", MAX_PROMPT),
    "command: a long list": command("ls a; "),
    "command: a long pipeline": command("ls | ", tail="ls"),
    "command: unclosed nesting": command("$(("),
    "command: unclosed heredocs": command("cat <<a "),
    "command: options": command("-n ", "sed "),
    "command: sed script": command("[", "sed 's/", "'"),
    "command: awk program": command("/[", "awk '", "'"),
    "registry: entries": stored("registry", "## Open\n", "### Why?\n- Expected: a\n"),
    "registry: one line of bars": stored("registry", "## Open\n|#|Question|\n|-|-|\n", "|a"),
    "registry: nested lists": stored("registry", "## Open\n", "- a\n  - b\n    - c\n"),
    "ledger: claims": stored(
        "ledger", "## Goal\na\n## Verified\n", "- a | verifier: b; files c | not: d\n"
    ),
    "ledger: one line of bars": stored("ledger", "## Goal\na\n## Open\n- ", "a|"),
    "ledger: anchors": stored("ledger", "## Goal\na\n## Core\n", "- Paths: a\n"),
}
SHARES = (0.1, 0.99, 2)


def main():
    with tempfile.TemporaryDirectory() as folder:
        print("| x floor (peak MB) | a tenth | at the limit | twice the limit |")
        for number, (name, make) in enumerate(INPUTS.items()):
            cases = []
            for share in SHARES:
                machine = Machine(f"{folder}/{number}-{share}")
                machine.prompt("plan first")
                event, payload = make(machine, share)
                cases.append(Case(machine, [*HOOK, event], payload, None))
            floor = Case(machine, [sys.executable, "-c", FLOOR], {})
            interleave([floor, *cases], 3)
            cells = (f"{case.median / floor.median:.1f} ({case.megabytes():.0f})" for case in cases)
            print(f"| {name} | {' | '.join(cells)} |", flush=True)
