"""What the frequent hooks may import and read. Their time is measured in benchmarks/."""

import json
import subprocess
import sys

import pytest

LIGHT = set(
    "__future__ _typing collections contextlib encodings errno fnmatch gc importlib shlex typing "
    "unicodedata warnings zlib".split()
)
if sys.version_info >= (3, 14):
    LIGHT |= {"annotationlib", "ast", "_ast"}  # what typing needs for a NamedTuple or a TypedDict
    LIGHT |= {"io"}  # earlier versions load it as they start
PARSER = {"tree_sitter", "tree_sitter_bash"}
SPY = """
import atexit, json, sys
{preload}
known, opened = set(sys.modules), []
watched = ("open", "os.listdir", "subprocess.Popen")
sys.addaudithook(lambda event, args: event in watched and opened.append(str(args[0])))
atexit.register(lambda: print(repr([sorted(set(sys.modules) - known), opened]), file=sys.stderr))
from holdover.__main__ import main
main()
"""
EDIT = {"tool_name": "Edit", "tool_input": {"file_path": "a.py"}}


def bash(command):
    return {"tool_name": "Bash", "tool_input": {"command": command}}


@pytest.mark.parametrize(
    ("prompt", "event", "payload", "allowed"),
    [
        ("go ahead", "pre-tool-use", EDIT, set()),
        ("go ahead", "pre-tool-use", bash("make all | tail"), set()),
        (
            "go ahead",
            "pre-tool-use",
            bash("holdover ask 'Open it?' --expect a --done-when b"),
            set(),
        ),
        ("add a cache", "pre-tool-use", EDIT, set()),
        ("add a cache", "pre-tool-use", bash("git log | head"), PARSER),
        ("go ahead", "user-prompt-submit", {"prompt": "add a cache"}, set()),
        ("add a cache", "user-prompt-submit", {"prompt": "執行"}, set()),
        ("add a cache", "stop", {"last_assistant_message": "A plan."}, set()),
    ],
)
def test_a_frequent_hook_stays_light(machine, prompt, event, payload, allowed):
    machine.configure('language = "fr"')
    machine.ask()
    machine.agent("ledger", "new", "task", "--goal", "A cache")
    machine.stop()
    machine.prompt(prompt)
    script = SPY.format(preload="".join(f"import {name}\n" for name in allowed))
    data = json.dumps({"session_id": "s1", "cwd": str(machine.project), **payload})
    command = [sys.executable, "-EP", "-c", script, "hook", event]
    done = subprocess.run(
        command, input=data, env=machine.env, capture_output=True, text=True, check=True
    )
    modules, opened = json.loads(done.stderr.replace("'", '"'))
    assert {name.partition(".")[0] for name in modules} - {"holdover"} <= LIGHT | allowed
    assert [path for path in opened if path.endswith((".md", "/sessions", ".jsonl"))] == []
