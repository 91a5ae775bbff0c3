"""Compaction neither locks the user out nor approves for them."""

import json

import pytest

from tests.machine import UNATTENDED

REQUEST = "plan first: add a purple cache"
RAN = {}
FAILED = {"block": {"is_error": True, "content": "Exit code 1"}}
REFUSED = {"block": {"is_error": True, "content": "No."}, "toolDenialKind": "user-rejected"}
CANCELLED = {"block": {"is_error": True, "content": "Cancelled"}}


@pytest.fixture
def compacted(machine):
    machine.configure('gate.mode = "queries"')
    machine.prompt(REQUEST)
    machine.stop("I would add cache.py. Shall I?")
    machine.start("compact")
    return machine


def as_call(machine, call_id):
    return {"tool_use_id": call_id, "transcript_path": str(machine.root / "s1.jsonl")}


def write_result(machine, call_id, file="s1.jsonl", block=None, **row):
    result = {"type": "tool_result", "tool_use_id": call_id, "content": "ok", **(block or {})}
    path = machine.root / file
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as rows:
        print(json.dumps({"type": "user", "message": {"content": [result]}, **row}), file=rows)


def test_a_write_is_asked_about_with_what_was_never_approved(compacted):
    for asked in (compacted.edit(), compacted.bash("rm a"), compacted.edit(env=UNATTENDED)):
        assert asked.decision == "ask"
        assert REQUEST in asked.reason
    assert compacted.bash("git log | head").raw == ""
    assert compacted.edit(compacted.memory / "topic.md").decision == ""


@pytest.mark.parametrize(
    ("result", "approves"), [(RAN, True), (FAILED, True), (REFUSED, False), (CANCELLED, False)]
)
def test_it_approves_if_it_runs(compacted, result, approves):
    compacted.edit(**as_call(compacted, "c1"))
    write_result(compacted, "c1", **result)
    assert compacted.edit(**as_call(compacted, "c2")).decision == ("" if approves else "ask")
    assert ("never authorised" in compacted.start("resume").context) != approves


@pytest.mark.parametrize("event", ["stop", "pre-compact", "session-start", "user-prompt-submit"])
def test_whichever_hook_comes_next_learns_of_it(compacted, event):
    compacted.edit(**as_call(compacted, "c1"))
    write_result(compacted, "c1")
    compacted.hook(event)
    assert compacted.json("status")["sessions"][0]["flag"] == "down"


def test_of_parallel_calls_each_is_asked_about_until_one_has_run(compacted):
    write_result(compacted, "a read")
    for call_id in ("c1", "c2"):
        assert compacted.edit(**as_call(compacted, call_id)).decision == "ask"
    write_result(compacted, "c1")
    assert compacted.edit().decision == ""


@pytest.mark.parametrize("folder", ["subagents", "subagents/workflows/w1"])
def test_a_subagents_write_is_asked_about_and_approves_too(compacted, folder):
    file = f"s1/{folder}/agent-a1.jsonl"
    write_result(compacted, "a read", file)
    compacted.hook("subagent-start", agent_id="a1")
    assert compacted.edit(agent_id="a1", **as_call(compacted, "c1")).decision == "ask"
    write_result(compacted, "c1", file)
    assert compacted.edit().decision == ""


def test_a_yes_to_an_unknown_command_approves_nothing(compacted):
    assert compacted.bash("./repro.sh", **as_call(compacted, "c1")).decision == "ask"
    write_result(compacted, "c1")
    assert compacted.edit().decision == "ask"


def test_nor_does_a_yes_that_a_later_hold_has_overtaken(compacted):
    compacted.edit(**as_call(compacted, "c1"))
    compacted.prompt("wait")
    write_result(compacted, "c1")
    assert compacted.is_held()
    compacted.start("compact")
    assert compacted.edit().decision == "ask"


@pytest.mark.parametrize("prompt", ["interesting", "no", "use Redis for it", "/format"])
def test_no_prompt_but_an_approval_ends_plan_first(compacted, prompt):
    compacted.prompt(prompt)
    asked = compacted.edit()
    assert asked.decision == "ask"
    assert REQUEST in asked.reason
    compacted.prompt("go ahead")
    assert compacted.edit().raw == ""


def test_an_errand_needs_no_yes_and_covers_no_more_than_ever(compacted):
    compacted.prompt("commit")
    assert compacted.bash("git commit -am x").raw == ""
    assert compacted.is_held()
    compacted.stop()
    assert REQUEST in compacted.edit().reason


def test_a_waiting_question_is_asked_about_until_the_next_order(machine):
    machine.configure('gate.mode = "queries"')
    machine.prompt("why does it crash?")
    machine.start("compact")
    assert "why does it crash?" in machine.edit().reason
    machine.prompt("add a test")
    assert machine.edit().raw == ""


def test_the_dialog_is_not_refused_and_approves(compacted):
    assert compacted.tool("AskUserQuestion", {"questions": [{"question": "Add it?"}]}).raw == ""
    compacted.dialog("Add it?", ["Go ahead", "No"], "No")
    assert compacted.edit().decision == "ask"
    compacted.dialog("Add it?", ["Go ahead", "No"], "Go ahead")
    assert compacted.edit().raw == ""


@pytest.mark.parametrize("env", [{}, UNATTENDED])
def test_approved_work_goes_on_with_no_question_even_past_a_stale_flag(machine, env):
    machine.prompt(REQUEST, env=env)
    machine.prompt("go ahead", env=env)
    flag = machine.write("scripts/_pending.flag", "")
    assert "pending request" not in machine.hook("pre-compact", env=env).raw
    assert "never authorised" not in machine.start("compact", env=env).context
    assert not flag.exists()
    assert machine.edit(env=env).raw == ""


def test_so_does_a_subagent_that_started_under_an_approval(machine):
    machine.prompt("go ahead")
    machine.hook("subagent-start", agent_id="early")
    machine.prompt("now add a cache")
    machine.start("compact")
    assert (machine.edit(agent_id="early").decision, machine.edit().decision) == ("", "ask")
