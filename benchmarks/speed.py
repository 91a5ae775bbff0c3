"""Each hook, exactly as `install` registers it, beside the floor and two peers. Needs PyPI."""

import json
import platform
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import FLOOR, Case, add_old_sessions, interleave
from tests.machine import CLONE, Machine

ROUNDS = 11
# The others are short, hence noisier: they run four times a round.
RARE = (
    "SessionStart",
    "Stop with a block",
    "ask",
    "run, no work",
    "PreToolUse, open, a turn's first",
)
SIZES = {
    "1x": (20, 10),
    "10x": (200, 100),
    "1,000 q, 1 MB": (1000, 1000),
}  # questions, KB of ledger
EDIT = {
    "hook_event_name": "PreToolUse",
    "transcript_path": "t",
    "tool_name": "Edit",
    "tool_input": {"file_path": "a.py"},
}
BASH = EDIT | {
    "tool_name": "Bash",
    "tool_input": {"command": "git log --oneline | head -20 && grep -rn TODO src | sed -n 1,5p"},
}
PROMPT = {"prompt": "Add a cache to the users endpoint, and keep the old API working."}
ENTRY = (
    "### Q{0}: Should endpoint {0} keep its old name?\n- Context: two clients still call it\n"
    "- Expected: yes or no\n- Done when: docs/api.md says which\n"
    "- Asked: 2025-03-04\n- Project: {1}\n\n"
)
CLAIM = (
    "- endpoint {} answers from the cache | verifier: pytest -q tests/test_cache.py "
    "(exit 0, run 2025-03-04) | covers: one process | not: expiry\n"
)
CCHOOKS = "from cchooks import create_context; create_context().output.exit_success()"


def environment(folder, *packages):
    """With no pip or setuptools, whose .pth file would slow each start and flatter the ratios."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    python = str(folder / "bin" / "python")
    subprocess.run(
        [sys.executable, "-m", "pip", "--python", python, "install", "--quiet", *packages],
        check=True,
        capture_output=True,
    )
    return python


def stocked(folder, python, questions, kilobytes):
    """A project in use, with a transcript, and as many old sessions as questions."""
    machine = Machine(folder)
    machine.git("init")
    machine.configure('gate.allow_commands = ["just test"]')
    subprocess.run(
        [python, "-m", "holdover", "install"],
        cwd=machine.project,
        env=machine.env,
        check=True,
        capture_output=True,
    )
    machine.ask()
    entries = "".join(ENTRY.format(n, machine.project) for n in range(2, questions + 1))
    machine.write(
        machine.registry,
        machine.registry.read_text().replace("## Answered", f"{entries}## Answered"),
    )
    machine.agent(
        "ledger",
        "new",
        "task",
        "--goal",
        "GET /users is cached",
        "--next",
        "Add expiry to src/cache.py",
    )
    claims = "".join(map(CLAIM.format, range(kilobytes * 1000 // len(CLAIM))))
    machine.write(
        machine.ledger(),
        machine.ledger().read_text().replace("## Verified\n", f"## Verified\n{claims}"),
    )
    transcript = machine.write(machine.root / "transcript.jsonl", "{}\n" * kilobytes * 3000)
    add_old_sessions(machine, questions, transcript)
    machine.start()
    machine.stop()
    return machine


def ours(machine, python):
    hooks = json.loads((machine.project / ".claude/settings.json").read_text())["hooks"]
    argv = {
        event: [groups[0]["hooks"][0]["command"], *groups[0]["hooks"][0]["args"]]
        for event, groups in hooks.items()
    }
    for session in ("up", "prompt", "stop", "start", "block", "turn"):
        machine.agent("ledger", "use", "task", session=session)
        machine.start(session=session)
        machine.stop(session=session)
    machine.prompt("add a cache", session="up")
    registry, asker = machine.registry.read_bytes(), Machine(machine.root / "asker")
    asker.write(".claude/holdover.toml", 'language = "en"')
    up, stop = {"session_id": "up"}, {"last_assistant_message": "Done."}

    def open_gate():
        machine.prompt("go ahead", session="prompt")

    def make_block_due():
        machine.prompt("wrap up", session="block")

    ask = [
        python,
        "-EP",
        "-m",
        "holdover",
        "ask",
        "A new one?",
        "--expect",
        "a",
        "--done-when",
        "b",
    ]
    tick = [python, "-EP", "-m", "holdover", "run", "--", "true"]
    Case(machine, tick, {}, None).run()  # the first time, there is work
    return {
        "PreToolUse, open, Edit": Case(machine, argv["PreToolUse"], EDIT, None),
        "PreToolUse, open, Bash": Case(machine, argv["PreToolUse"], BASH, None),
        "PreToolUse, open, a turn's first": Case(
            machine,
            argv["PreToolUse"],
            EDIT | {"session_id": "turn"},
            None,
            lambda: machine.prompt("go ahead", session="turn"),
        ),
        "PreToolUse, held, Edit": Case(machine, argv["PreToolUse"], EDIT | up, "deny"),
        "PreToolUse, held, Bash": Case(machine, argv["PreToolUse"], BASH | up, None),
        "UserPromptSubmit": Case(
            machine,
            argv["UserPromptSubmit"],
            PROMPT
            | {
                "session_id": "prompt",
                "prompt_id": "1",
                "transcript_path": str(machine.root / "transcript.jsonl"),
            },
            "held",
            open_gate,
        ),
        "Stop, nothing due": Case(machine, argv["Stop"], stop | {"session_id": "stop"}),
        "SessionStart": Case(
            machine, argv["SessionStart"], {"session_id": "start", "source": "resume"}, "Add expiry"
        ),
        "Stop with a block": Case(
            machine,
            argv["Stop"],
            stop | {"session_id": "block"},
            "Questions for",
            make_block_due,
        ),
        "ask": Case(asker, ask, {}, "Filed", lambda: asker.write(asker.registry, registry)),
        "run, no work": Case(machine, tick, {}),
    }


def peers(folder):
    python = environment(folder / "peers", "cc-sessions==0.3.6", "cchooks==0.1.5")
    machine = Machine(folder / "peer-project")
    hooks = machine.project / "sessions" / "hooks"
    shutil.copytree(
        next((folder / "peers").glob("lib/*/site-packages/cc_sessions/python/hooks")), hooks
    )
    machine.write("sessions/sessions-state.json", '{"mode": "implementation", "model": "opus"}')
    return {
        "cchooks, minimal": Case(machine, [python, "-c", CCHOOKS], EDIT, None),
        "cc-sessions, PreToolUse, Edit allowed": Case(
            machine, [python, hooks / "sessions_enforce.py"], EDIT, None
        ),
        "cc-sessions, prompt": Case(machine, [python, hooks / "user_messages.py"], PROMPT, None),
    }


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        python, empty = environment(folder / "ours", str(CLONE)), Machine(folder / "empty")
        floor = Case(empty, [python, "-c", FLOOR], EDIT)
        others = {"empty Python": Case(empty, [python, "-c", "pass"], EDIT), **peers(folder)}
        columns = [
            ours(stocked(folder / f"size-{n}", python, *size), python)
            for n, size in enumerate(SIZES.values())
        ]
        cases = [
            case
            for column in columns
            for row, case in column.items()
            for _ in range(1 if row in RARE else 4)
        ]
        interleave([*[floor] * 12, *list(others.values()) * 4, *cases], ROUNDS)
        version = platform.python_version()
        print(f"Python {version}; floor {floor.median * 1000:.1f} ms; {ROUNDS} rounds\n")
        print(f"| x floor | {' | '.join(SIZES)} | peak MB, largest |")
        for row in columns[0]:
            ratios = " | ".join(f"{column[row].median / floor.median:.2f}" for column in columns)
            print(
                f"| {row} | {ratios} | {max(column[row].megabytes() for column in columns):.0f} |"
            )
        for row, case in others.items():
            print(f"| {row} | {case.median / floor.median:.2f} | | | | {case.megabytes():.0f} |")
        print("\nContext, in characters:")
        print(f"- SessionStart with nothing stored: {len(empty.start().context)}")
        print(f"- a prompt that holds edits: {len(empty.prompt('add a cache').context)}")
        print(f"- a passing call: {len(empty.bash('ls').raw)}")
