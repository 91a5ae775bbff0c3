"""What users stored must open, whole, in every later release. Add to these; never change them."""

import json
import sys

import pytest

REGISTRY = """\
---
name: user-question-registry
description: Questions for the user
metadata:
  type: project
---

# Questions for the user

## Open

### Q2: Keep v1?<br>Or &#60;br> not?
- Option: yes
- Option: no
- Expected: a choice
- Done when: docs say which
- Asked: 2026-01-02
- Lane: api
- Answer: yes
- Answer came: typed in the chat, 2026-01-03

## Answered

### Q1: Old?
- Dropped: cancelled
- Closed: 2026-01-02
"""
LEDGER = """\
# Ledger: task

## Goal
A cache

## Core
- Paths: src/
- Names/IDs:

## Verified
- a \\| b | verifier: true (exit 0, run 2026-01-02; files a.py @b48e38a4) | covers: c | not: d

## Open
- O1: FAILED: e | probe: false (exit 1) | output: (none) | deferred: later

## Next
Edit a.py
"""


def test_a_registry(machine):
    machine.write(machine.registry, REGISTRY)
    machine.write(machine.memory / ".user-question-registry.ids", '{"last": 5, "lent": {}}')
    found = [
        (e["id"], e["state"], e["question"], e["options"], e["source"])
        for e in machine.json("questions", "--answered")
    ]
    assert found == [
        ("Q2", "answered", "Keep v1?\nOr <br> not?", ["yes", "no"], "chat"),
        ("Q1", "dropped", "Old?", [], ""),
    ]
    assert "Filed Q6" in machine.ask()


def test_a_ledger(machine):
    machine.write("a.py", "x = 1\n")
    machine.write(machine.ledger(), LEDGER)
    data = machine.json("ledger", "show")
    assert [(claim["claim"], claim["basis"], claim["stale"]) for claim in data["verified"]] == [
        ("a | b", "run", False)
    ]
    assert (data["core"], data["open"][0]["deferred"], data["next"]) == (
        ["- Paths: src/"],
        "later",
        "Edit a.py",
    )


def test_a_sessions_state(machine):
    machine.write(machine.ledger(), LEDGER)
    facts = {
        "_pending.flag": {
            "cause": "a request",
            "since": "2026-01-02 03:04:05",
            "requests": ["add a cache"],
        },
        "proposal": "A) Redis\nB) an LRU",
        "ledger": str(machine.ledger()),
    }
    for name, value in facts.items():
        machine.write(machine.state() / name, json.dumps(value))
    context = machine.start("resume").context
    assert "Pending request: add a cache" in context
    assert "Confirm that Goal" in context
    assert machine.is_held()
    assert "an LRU" in machine.prompt("B").context


MATCHERS_1 = {
    "PreToolUse": "^(Edit|Write|MultiEdit|NotebookEdit|Bash|Monitor|PowerShell|EnterWorktree"
    "|AskUserQuestion|CronCreate|ScheduleWakeup|mcp__.*)$",
    "PostToolUse": "^(Agent|ExitPlanMode)$",
}
HOOKS_1 = {
    "SessionStart": "session-start",
    "UserPromptSubmit": "user-prompt-submit",
    "PreToolUse": "pre-tool-use",
    "PostToolUse": "post-tool-use",
    "SubagentStart": "subagent-start",
    "Stop": "stop",
}
LAUNCHER_1 = (
    "try: from holdover.__main__ import main\n"
    "except ImportError: raise SystemExit('Holdover is gone: install it again, "
    "or delete its hooks from settings')\n"
    "main()"
)


def register_format_1(machine):
    hooks = {}
    for event, name in HOOKS_1.items():
        hook = {
            "type": "command",
            "command": sys.executable,
            "args": ["-EP", "-c", LAUNCHER_1, "hook", name],
        }
        hooks[event] = [
            {**({"matcher": MATCHERS_1[event]} if event in MATCHERS_1 else {}), "hooks": [hook]}
        ]
    machine.write(".claude/settings.json", json.dumps({"hooks": hooks}))


def test_the_six_registered_hooks(machine):
    register_format_1(machine)
    printed = machine.cli("doctor")
    assert "No problems" in printed
    assert "PreSkillShellCommand" in printed
    assert "old matcher" in printed
    assert "AskUserQuestion" not in machine.start().context
    machine.cli("install")
    assert "holdover install" not in machine.cli("doctor")
    assert "AskUserQuestion" in machine.start().context


LEDGER_2 = """\
## Goal
A cache

## Verified
- old | verifier: true (exit 0, run 2026-01-02) | covers: c | not: d
- a | verifier: sh t.sh (exit 0, run 2026-12-25 09:30:00 UTC; commit 1a2b3c4d5e; tree 0123456789ab; in web) \
| covers: c | not: d
- b | verifier: true (exit 0, run 2026-12-25 09:31:00 UTC; files a.py @b48e38a4) | covers: c | not: d
- old | retired: no longer needed (2026-12-25)

## Open
- O1: the deploy | owner: the user | question: Q2

## Next
Edit a.py
"""


def test_a_ledger_with_times_fingerprints_a_retired_claim_and_a_question(machine):
    machine.git("init")
    machine.write("a.py", "x = 1\n")
    machine.write(machine.registry, REGISTRY)
    machine.write(machine.ledger(), LEDGER_2)
    data = machine.json("ledger", "show")
    assert [
        (c["claim"], c["time"], c["commit"], c["unchecked"], c["stale"]) for c in data["verified"]
    ] == [
        ("a", "2026-12-25T09:30:00+00:00", "1a2b3c4d5e", True, False),
        ("b", "2026-12-25T09:31:00+00:00", "", False, False),
    ]
    assert (data["retired"][0]["claim"], data["open"][0]["question_state"]) == (
        "old",
        "Q2 answered: yes",
    )


def test_an_upgrade_in_place(machine):
    register_format_1(machine)
    machine.write(
        machine.registry,
        REGISTRY.replace("- Answer: yes\n- Answer came: typed in the chat, 2026-01-03\n", ""),
    )
    machine.write("a.py", "x = 1\n")
    machine.write(machine.ledger(), LEDGER)
    places = dict.fromkeys(("start", "root", "main"), str(machine.project)) | {
        "memory": str(machine.memory),
        "lane": "",
    }
    places |= {
        "key": "project-0",
        "plans": str(machine.home / "plans"),
        "scratchpad": str(machine.tmp / "pad/project-0"),
    }
    facts = {
        "project": {"format": 1, **places, "config": {"gate.unattended": True}, "problems": []},
        "_pending.flag": {
            "cause": "a hold word",
            "since": "2026-01-02 03:04:05",
            "requests": ["plan first: a cache"],
        },
        "turn": {"id": "1", "kind": "hold", "wraps_up": False},
        "proposal": "Want me to add it?",
        "ledger": str(machine.ledger()),
        "status-line": {"stamps": [], "text": ""},
    }
    for name, value in facts.items():
        machine.write(machine.state() / name, json.dumps(value))
    assert machine.is_held()
    assert machine.agent("status", "--line") == "edits held · 1 question · task: Edit a.py\n"
    started = machine.start("resume")
    assert "`holdover install` adds" in started.notice
    assert not machine.start("resume").notice
    assert all(
        text in started.context for text in ("Q2 · Keep v1?", "Goal: A cache", "Want me to add it?")
    )
    machine.cli("install")
    assert machine.is_held()
    assert "answered: no" in machine.prompt("Q2: 2").notice
    machine.prompt("yes")
    assert not machine.is_held()


SESSION_2 = {
    "cleared": {
        "cause": "a request",
        "since": "2026-01-02 03:04:05",
        "requests": ["add a cache"],
        "on_hold": True,
    },
    "proposal": "A) Redis\nB) an LRU",
    "reply": {"text": "Which?", "wanted_to_write": False},
    "turn": {"id": "1", "kind": "aside", "wraps_up": False},
    "permit": ["commit"],
    "scheduled": ["proceed"],
    "approved-agents/early": {},
}
SESSION_3 = {
    "_pending.flag": {},
    "gate": {
        "flag": "up",
        "cause": "hold_word",
        "requests": ["add a cache"],
        "orders_change": True,
        "proposal": "A) Redis\nB) an LRU",
        "reply": "Which?",
        "wanted_to_write": False,
        "task_is_approved": False,
        "approved_agents": ["early"],
        "scheduled": ["proceed"],
        "was_told_of_schedule": True,
        "undo": None,
        "turn": {"prompt_id": "1", "is_aside": True, "permit": ["commit"], "has_stopped": False},
    },
}


@pytest.mark.parametrize("facts", [SESSION_2, SESSION_3], ids=["format 2", "format 3"])
def test_the_gates_state(machine, facts):
    for name, value in facts.items():
        machine.write(machine.state() / name, json.dumps(value))
    assert machine.bash("git commit -m x").raw == ""
    assert machine.is_held()
    assert not machine.is_held(agent_id="early")
    machine.prompt("proceed")
    assert "Pending request: add a cache" in machine.start("resume").context
    assert "an LRU" in machine.prompt("B").context


LEDGER_3 = """\
## Goal
A cache

## Verified
- a | verifier: sh t.sh (exit 0, run 2026-12-25 09:30:00 UTC; commit 1a2b3c4d5e plus uncommitted \
changes; tree c6948f918106; clears 4f2a9c01 77b0e3d2; in web) | covers: c | not: d \
| replaces: sh old.sh (exit 1)
- password=MASKED works (tag 3fa9c1) | verifier: true (exit 0, run 2026-12-25 09:31:00 UTC; \
files a.py @3046462f) | covers: 10&#160;km | not: none

## Open
- O1: FAILED: a | probe: sh old.sh (exit 1) | output: boom | covers: c | not: d \
| run: 2026-12-25 09:29:00 UTC; commit 1a2b3c4d5e; id 4f2a9c01 77b0e3d2; in web
- O2: FAILED: b | probe: test -f t.sh (exit 1) | output: (none) | covers: e | not: f \
| run: 2026-12-25 09:32:00 UTC; id 0c1d2e3f; in web; files a.py @3046462f | deferred: later

## Next
Done (2026-12-25, gaps accepted in a terminal): all
"""
# Its fingerprints are those that format 2 gave to the files of `write_project`.
LEDGER_2_THAT_HOLDS = """\
## Goal
A cache

## Core

## Verified
- a | verifier: true (exit 0, run 2026-12-25 09:30:00 UTC; tree bc2b02cd6dbc) | covers: c | not: d
- b | verifier: true (exit 0, run 2026-12-25 09:30:00 UTC; files . @6d353456) | covers: c | not: d
- c | verifier: sh -c 'false \\| tail' (exit 0, run 2026-12-25 09:30:00 UTC; tree bc2b02cd6dbc) \
| covers: c | not: d
- d | verifier: true (exit 0, run 2026-01-02) | covers: c | not: d

## Open
- O1: FAILED: e | probe: test -f a.py (exit 1) | output: (none)

## Next
Edit a.py
"""


def write_project(machine, ledger):
    machine.git("init")
    machine.write("a.py", "x = 1\n")
    machine.write("web/t.sh", "true\n").chmod(0o755)
    machine.write(machine.ledger(), ledger)


def states(machine):
    claims = machine.json("ledger", "show", "task")["verified"]
    return {claim["claim"]: claim["state"] for claim in claims}


LEDGER_3_WITH_SWAPPED_COMMANDS = """\
## Goal
A cache

## Verified
- a | verifier: true (exit 0, run 2026-12-25 09:30:00 UTC; files a.py @3046462f) | covers: c \
| not: d | replaces: sh one.sh (exit 1) | replaces: sh two.sh (exit 2)

## Open
- O1: FAILED: b | probe: test -f a.py (exit 1) | output: (none) | covers: e | not: f \
| replaces: sh old.sh (exit 3) | run: 2026-12-25 09:32:00 UTC; id 0c1d2e3f

## Next
Edit a.py
"""


def test_a_ledger_whose_claims_have_had_several_commands(machine):
    write_project(machine, LEDGER_3_WITH_SWAPPED_COMMANDS)
    machine.cli("ledger", "recheck", "task", "--trust")
    report = machine.cli("ledger", "report", "task")
    for command, code in (("one", 1), ("two", 2), ("old", 3)):
        assert f"in place of: sh {command}.sh, which had exited {code}" in report


def test_a_ledger_with_failure_ids_modes_tags_and_uncommitted_changes(machine):
    write_project(machine, LEDGER_3)
    data = machine.json("ledger", "show", "task")
    first, second = data["verified"]
    assert states(machine) == {"a": "verified", "password=MASKED works (tag 3fa9c1)": "verified"}
    assert (first["commit"], first["uncommitted"]) == ("1a2b3c4d5e", True)
    assert first["replaces"] == "sh old.sh (exit 1)"
    assert second["covers"] == "10\u00a0km"
    assert [(entry["id"], entry["deferred"]) for entry in data["open"]] == [("O2", "later")]
    assert "accepted in a terminal" in machine.cli("ledger", "report", "task", "--markdown")
    assert "3 of 3 passed" in machine.cli("ledger", "recheck", "task", "--trust")


def test_the_fingerprints_of_format_2_still_match(machine):
    write_project(machine, LEDGER_2_THAT_HOLDS)
    assert states(machine) == {"a": "verified", "b": "verified", "c": "unknown", "d": "unknown"}


def test_recheck_settles_what_the_older_formats_left_in_doubt(machine):
    write_project(machine, LEDGER_2_THAT_HOLDS)
    machine.cli("ledger", "recheck", "--trust", code=1)
    assert states(machine) == {**dict.fromkeys("abde", "verified"), "c": "failing"}
    machine.cli("ledger", "check")


REGISTRY_4 = """\
## Open

### Q3: Drop Python 3.9?
- In another copy: Question: Drop Python 3.9 and 3.10?
- Expected: yes or no
- Done when: pyproject.toml says which
- Blocks: editing python_requires
- Asked: 2026-12-25
- Earlier answer: not sure (typed in the chat, 2026-12-25)
- Replaces wordings: 5b1e07c2 9d40a6f3
- Key: 3fa9c1d2e4b5

## Answered

### Q1: Which licence?
- Answer: MIT
- Answer came: given in a terminal, 2026-12-25
- Proof: exit 0: grep -q MIT LICENSE
- Closed: 2026-12-25
- Key: 77b0e3d2a1c4
"""
LEDGER_4 = """\
## Goal
A release

## Open
- O1: editing python_requires | owner: the user | question: Q1 (key 3fa9c1d2e4b5) Drop Python 3.9? \
| question: Q2 (key 0c1d2e3f4a5b) Ship on Friday?
- O2: Q1 figures need a signature | owner: the user | question: none
- O3: expiry | owner: the user | question: Q4 (key 4f2a9c01b7d8) Which TTL? \
| resolved: Q4 answered, on the agent's word, and closed: an hour
- O4: the logo | owner: the user | question: Q5 | resolved: Q5 dropped: no logo

## Next
Edit a.py
"""


def test_a_registry_with_keys_and_merged_versions(machine):
    machine.write(machine.registry, REGISTRY_4)
    (entry,) = machine.json("questions")
    assert entry["key"] == "3fa9c1d2e4b5"
    assert entry["other_versions"] == ["Question: Drop Python 3.9 and 3.10?"]
    assert entry["earlier"] == ["not sure (typed in the chat, 2026-12-25)"]
    assert entry["notes"] == []


def test_a_ledger_with_links_by_key(machine):
    machine.write(machine.registry, REGISTRY_4)
    machine.write(machine.ledger(), LEDGER_4)
    assert [entry["question_state"] for entry in machine.json("ledger", "show")["open"]] == [
        'Q3 waits for the user; waits for "Ship on Friday?", which is not in the registry on this '
        "machine",
        "",
    ]
    assert machine.cli("ledger", "report", "--markdown").endswith(
        "- Which TTL?\n  - Answer, on the agent's word: an hour\n"
        "- the logo\n  - Withdrawn by the user: no logo\n"
    )


FRENCH_REGISTRY_2 = """\
## Ouvertes

### Q1: Garder la v1 ?
- Attendu du user : oui ou non
- Critère de mort : la doc le dit
- Ouverte depuis : 2026-01-02
- Lane : api
- Réponse : oui
- Réponse reçue : donnée dans le prompt d'un run, 2026-01-03

## Répondues
"""


def test_a_registry_in_the_french_of_earlier_releases(machine):
    machine.write(machine.registry, FRENCH_REGISTRY_2)
    entry = machine.json("show", "Q1")
    read = [entry[name] for name in ("expect", "done_when", "lane", "source")]
    assert read == ["oui ou non", "la doc le dit", "api", "prompt"]


LEDGER_5 = """\
# Ledger: task

Begun on commit 1a2b3c4d5e.

## Goal
A cache

## Verified
- a | verifier: `bash -eo pipefail -c 'cat a.py | grep "x\\|y"'` (exit 0, run 2026-12-25 09:30:00 \
UTC; tree 0123456789ab) | covers: c | not: none | replaces: `` echo '`' `` (exit 1)
- b | verifier: `true` (exit 0, run 2026-12-25 09:30:00 UTC; files a.py @00000000) | covers: c \
| not: none
- ran again: `bash -eo pipefail -c 'cat a.py | grep "x\\|y"'` (exit 0, run 2026-12-26 09:30:00 \
UTC; tree c6948f918106; clears 4f2a9c01)
- ran again: `true` (exit 0, run 2026-12-26 09:30:00 UTC; files a.py @3046462f)

## Open
- O1: FAILED: a | probe: `bash -eo pipefail -c 'cat a.py | grep "x\\|y"'` (exit 1) \
| output: (none) | covers: c | not: none | run: 2026-12-25 10:00:00 UTC; tree 0123456789ab; \
id 4f2a9c01
- O2: the deploy | owner: the user | question: Q4 (key 4f2a9c01b7d8) Which password? \
| question: Q5 (key 0c1d2e3f4a5b) Which host? | resolved: Q4 answered and closed; Q5 dropped

## Next
Done (2026-12-26): all
"""


def test_a_ledger_with_reruns_commands_as_code_and_private_answers(machine):
    write_project(machine, LEDGER_5)
    data = machine.json("ledger", "report")
    first = data["verified"][0]
    assert states(machine) == {"a": "verified", "b": "verified"}
    assert first["runs"][0]["command"] == r"""bash -eo pipefail -c 'cat a.py | grep "x\|y"'"""
    assert (first["time"], first["replaces"]) == ("2026-12-26T09:30:00+00:00", "echo '`' (exit 1)")
    assert (data["verdict"]["kind"], data["open"], data["notes"]) == ("verified", [], "")
    assert [tuple(each.values()) for each in data["decisions"]] == [
        ("Which password?", "answer", ""),
        ("Which host?", "dropped", ""),
    ]
    assert "2 of 2 passed" in machine.cli("ledger", "recheck", "task", "--trust")
    assert machine.ledger().read_text() == LEDGER_5
