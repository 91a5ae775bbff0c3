"""Scheduled prompts that the text does not give away, forks, and sessions that have ended."""

import json
import os
from datetime import UTC, datetime, timedelta

import pytest


def send(machine, text, origin, prompt_id="p", after=""):
    """As in Claude Code, the prompt's row is written only after the hook has run."""
    path = machine.root / "transcript.jsonl"
    machine.prompt(text, prompt_id=prompt_id, transcript_path=str(path))
    with path.open("a") as file:
        file.write(
            json.dumps({"type": "user", "promptId": prompt_id, "turnOrigin": origin}) + "\n" + after
        )
    return path


@pytest.mark.parametrize("text", ["go ahead", "yes", "continue", "/format", "commit"])
@pytest.mark.parametrize("calls_a_tool", [True, False])
def test_a_scheduled_prompt_approves_nothing(machine, text, calls_a_tool):
    machine.prompt("add a cache")
    machine.stop("Want me to add it?")
    send(machine, text, "scheduled", after=json.dumps({"read": "x" * 5_000_000}) + "\n")
    assert not calls_a_tool or machine.bash("git commit -m x").decision == "deny"
    machine.stop("Woke up.")
    assert machine.is_held()
    assert "Your proposal: Want me to add it?" in machine.start("resume").context


@pytest.mark.parametrize("text", ["update the report", "wait"])
def test_nor_does_it_hold_its_own_work(machine, text):
    send(machine, text, "scheduled")
    assert machine.edit().context.endswith("Go on with it.")
    assert machine.edit().raw == ""


def test_the_workspace_flag_comes_back(machine):
    flag = machine.write("scripts/_pending.flag", "")
    send(machine, "go ahead", "scheduled")
    assert machine.is_held()
    assert flag.exists()


def test_what_the_user_types_into_a_scheduled_turn_stands(machine):
    machine.prompt("add a cache")
    path = send(machine, "check the build", "scheduled")
    machine.prompt("go ahead", prompt_id="p", transcript_path=str(path))
    assert not machine.is_held()


def test_a_person_may_type_the_text_of_a_cron_and_the_transcript_is_read_once(machine):
    machine.prompt("add a cache")
    machine.stop(session_crons=[{"prompt": "go ahead"}])
    path = send(machine, "go ahead", "human")
    assert not machine.is_held()
    path.write_text(path.read_text().replace("human", "scheduled"))
    assert not machine.is_held()


@pytest.mark.parametrize(
    ("stored", "arrives"),
    [("Q1: yes\ngo ahead",) * 2, ("<<autonomous-loop>>", "# Autonomous loop check\n\nwait")],
)
def test_a_durable_cron_is_known_by_its_text_too(machine, stored, arrives):
    machine.ask()
    tasks = machine.write(
        ".claude/scheduled_tasks.json", json.dumps({"tasks": [{"prompt": stored}]})
    )
    machine.start()
    tasks.unlink()
    assert machine.prompt(arrives).raw == ""
    assert machine.json("questions")[0]["state"] == "open"


@pytest.mark.parametrize(("seconds", "is_held"), [(300, True), (100, False)])
def test_a_fork_keeps_the_hold_of_its_own_parent(machine, seconds, is_held):
    for session, prompt, ago in (("held", "add a cache", 300), ("open", "go ahead", 100)):
        row = {
            "type": "assistant",
            "timestamp": (datetime.now(UTC) - timedelta(seconds=ago)).isoformat(),
        }
        transcript = machine.write(machine.root / f"{session}.jsonl", json.dumps(row))
        machine.prompt(prompt, session=session, transcript_path=str(transcript))
        machine.stop("A) Redis\nB) an LRU", session=session)
    started = machine.start("fork", seconds_since_last_response=seconds)
    assert (
        machine.is_held()
        == ("forked" in started.notice)
        == ("B) an LRU" in started.context)
        == is_held
    )
    machine.prompt("go ahead")
    assert machine.is_held(session="held")


def test_a_session_that_has_ended_is_out_of_sight_and_held_again_on_resume(machine):
    here = {"CLAUDE_PID": str(os.getpid())}
    machine.prompt("add a cache", session="exited")
    machine.hook("session-end", session="exited")
    machine.prompt("add a cache", session="killed", env={"CLAUDE_PID": "99999999"})
    machine.prompt("add a cache", session="cleared", env=here)
    machine.start("clear", env=here)
    assert "edits held" not in machine.cli("status") + machine.cli("status", "--line")
    assert "--session cleared" in machine.cli("gate", "open")
    machine.start("resume", session="exited")
    assert machine.is_held(session="exited")
    assert [(s["id"], s["flag"]) for s in machine.json("status")["sessions"]] == [("exited", "up")]


def test_another_plugins_prompt_neither_approves_nor_holds(machine):
    send(machine, "update the report", "system", prompt_id="1")
    assert not machine.is_held()
    machine.prompt("add a cache")
    send(machine, "go ahead", "system", prompt_id="2")
    assert machine.is_held()
