"""What the frequent hooks may import. Their time is measured in benchmarks/."""

import json
import subprocess
import sys

import pytest

SPY = """
import atexit, json, sys
known = set(sys.modules)
atexit.register(lambda: print(json.dumps(sorted(set(sys.modules) - known)), file=sys.stderr))
from holdover.__main__ import main
main()
"""
HEAVY = {"pydantic", "markdown_it", "filelock", "psutil", "click", "rich", "yaml", "httpx"}
EDIT = {"tool_name": "Edit", "tool_input": {"file_path": "a.py"}}


def bash(command):
    return {"tool_name": "Bash", "tool_input": {"command": command}}


@pytest.fixture
def in_use(machine):
    machine.configure('language = "fr"')
    machine.ask()
    machine.agent("ledger", "new", "task", "--goal", "A cache")
    machine.stop()
    machine.prompt("go ahead")
    machine.edit()
    return machine


def imported(machine, event, payload):
    data = json.dumps({"session_id": "s1", "cwd": str(machine.project), **payload})
    command = [sys.executable, "-EP", "-c", SPY, "hook", event]
    done = subprocess.run(
        command, input=data, env=machine.env, capture_output=True, text=True, check=True
    )
    return set(json.loads(done.stderr))


@pytest.mark.parametrize("payload", [EDIT, bash("make all | tail"), EDIT | {"agent_id": "a1"}])
def test_with_the_gate_open_a_call_loads_only_the_fast_path(in_use, payload):
    in_use.tool(payload["tool_name"], payload["tool_input"], agent_id=payload.get("agent_id", ""))
    modules = imported(in_use, "pre-tool-use", payload)
    ours = {name for name in modules if name.startswith("holdover.")}
    assert ours == {"holdover.__main__", "holdover.events", "holdover.events.fast"}
    assert not modules & {"typing", "dataclasses", "pathlib"}


@pytest.mark.parametrize(
    ("event", "payload"),
    [
        ("pre-tool-use", EDIT),
        ("pre-tool-use", bash("git log | head")),
        ("pre-tool-use", bash("holdover ask 'Open it?' --expect a --done-when b")),
        ("user-prompt-submit", {"prompt": "執行"}),
        ("stop", {"last_assistant_message": "A plan."}),
    ],
)
def test_a_frequent_hook_loads_no_heavy_library(in_use, event, payload):
    in_use.prompt("add a cache")
    assert not imported(in_use, event, payload) & HEAVY
