"""The one database: it may be damaged, full, read-only or busy, and nobody is locked out."""

import errno
import json
import os
import resource
import signal
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from holdover.core import files
from holdover.host import registration
from tests.machine import HOLDOVER, HOOK, Machine, Reply


def database(machine):
    return machine.home / ".claude/holdover/state.db"


def private_files(machine):
    return [path for path in database(machine).parent.rglob("*") if path.is_file()]


def overwrite_pages(path):
    data = path.read_bytes()
    path.write_bytes(data[:4096] + b"\xff" * (len(data) - 4096))


def make_a_folder(path):
    path.unlink()
    path.mkdir()


DAMAGE = [lambda path: path.write_bytes(b"junk" * 999), overwrite_pages, make_a_folder]


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_database_keeps_the_hold_and_the_questions_and_is_told_once(machine, damage):
    machine.start()
    machine.ask()
    machine.prompt("plan first")
    damage(database(machine))
    assert machine.is_held()
    assert machine.bash("git log").raw == ""
    assert "was damaged" in machine.prompt("thanks").notice
    assert "was damaged" not in machine.prompt("thanks").notice + machine.cli("status")
    assert [question["id"] for question in machine.json("questions")] == ["Q1"]
    machine.prompt("go ahead")
    assert not machine.is_held()


@pytest.mark.parametrize("damage", DAMAGE)
def test_gate_open_works_on_a_damaged_database(machine, damage):
    machine.prompt("plan first")
    damage(database(machine))
    assert "was damaged" in machine.cli("gate", "open")
    assert not machine.is_held()


def on_a_full_disk(machine, command, **payload):
    def no_more_bytes():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

    return subprocess.run(
        command,
        input=json.dumps({"session_id": "s1", "cwd": str(machine.project), **payload}).encode(),
        cwd=machine.project,
        env=machine.env,
        capture_output=True,
        preexec_fn=no_more_bytes,
    )


def test_on_a_full_disk_a_hold_holds_and_gate_open_opens(machine):
    machine.start()
    prompt = [*HOOK, "user-prompt-submit"]
    assert "Cannot write" in Reply(on_a_full_disk(machine, prompt, prompt="plan first")).notice
    assert not Reply(on_a_full_disk(machine, prompt, prompt="thanks")).notice
    assert machine.is_held()
    assert on_a_full_disk(machine, [*HOLDOVER, "gate", "open"]).returncode == 0
    assert not machine.is_held()


def test_on_a_full_disk_no_question_is_lost_and_no_answer_is_taken_for_saved(machine):
    machine.start()
    machine.ask()
    before = machine.registry.read_bytes()
    ask = [*HOLDOVER, "ask", "Drop v0?", "--expect", "yes or no", "--done-when", "docs say"]
    refused = on_a_full_disk(machine, ask)
    assert refused.returncode == 1
    assert b"free some space" in refused.stderr
    answer = on_a_full_disk(machine, [*HOOK, "user-prompt-submit"], prompt="Q1: yes")
    assert "free some space" in Reply(answer).notice
    listed = on_a_full_disk(machine, [*HOLDOVER, "questions", "--json"])
    assert [question["id"] for question in json.loads(listed.stdout)] == ["Q1"]
    assert machine.registry.read_bytes() == before
    assert not list(database(machine).parent.glob("*.damaged"))


@pytest.mark.parametrize("code", [errno.EROFS, errno.EPERM])
def test_the_sandboxes_of_linux_and_of_macos_get_the_same_hint(code):
    refusal = OSError(code, os.strerror(code))
    assert "sandbox.excludedCommands" in files.write_error("state.db", refusal).hint


@pytest.mark.parametrize("lock", ["IMMEDIATE", "EXCLUSIVE"])
def test_a_locked_database_stops_no_verdict_and_a_prompt_waits_its_turn(tmp_path, lock):
    machine = Machine(tmp_path)  # a fork must not inherit our connection
    machine.start()
    machine.prompt("add a cache")
    with closing(sqlite3.connect(database(machine))) as other, ThreadPoolExecutor() as pool:
        other.execute(f"BEGIN {lock}")
        assert machine.is_held()
        waiting = pool.submit(machine.prompt, "plan first: move it to Redis")
        time.sleep(1.5)
        assert not waiting.done()
        other.rollback()
        assert not waiting.result().notice
    (session,) = machine.json("status")["sessions"]
    assert "plan first: move it to Redis" in session["requests"]


def test_a_call_waits_for_a_slow_writer_and_loses_no_update(tmp_path):
    machine = Machine(tmp_path)
    machine.start()
    with closing(sqlite3.connect(database(machine))) as other, ThreadPoolExecutor() as pool:
        other.execute("BEGIN IMMEDIATE")
        waiting = pool.submit(machine.bash, "ls")
        time.sleep(1.5)
        other.rollback()
        assert not waiting.result().notice
        assert other.execute("SELECT count FROM calls").fetchall() == [(1,)]


def test_no_secret_of_the_config_or_of_a_reply_is_kept(machine):
    notify = 'ntfy = "http://127.0.0.1:9/topic9f8e7d"\nntfy_token = "tk_9f8e7d"'
    machine.write(machine.home / ".claude/holdover.toml", f"[notify]\n{notify}\n")
    machine.start()
    machine.prompt("add a cache")
    machine.stop("I would set API_TOKEN=abc9f8e7d in the config. Shall I?")
    assert not [path for path in private_files(machine) if b"9f8e7d" in path.read_bytes()]


def test_a_process_that_reuses_an_id_does_not_keep_a_session_alive(machine):
    machine.start(env={"CLAUDE_PID": str(os.getpid())})
    assert machine.json("status")["sessions"]
    with closing(sqlite3.connect(database(machine))) as stored, stored:  # no test can pick an id
        stored.execute(
            "UPDATE records SET value = json_set(value, '$.process.started', 1.5) "
            "WHERE kind = 'session'"
        )
    assert machine.json("status")["sessions"] == []


def test_on_macos_both_spellings_of_a_folder_are_one_project(tmp_path):
    machine = Machine(tmp_path, "cafe\u0301")
    composed = machine.root / "caf\u00e9"
    composed.symlink_to(machine.project)  # as such a disk has it
    # The standard library would look for the modules of a real Mac.
    as_macos = (
        "import sys, sysconfig, urllib.request, filelock, psutil\n"
        "sysconfig.get_config_vars()\n"
        "sys.platform = 'darwin'\n"
    )

    def run(*arguments):
        command = [sys.executable, "-c", as_macos + registration.LAUNCHER, *arguments]
        return subprocess.check_output(command, cwd=machine.project, env=machine.env)

    run("ask", "Keep it?", "--expect", "a", "--done-when", "b")
    assert json.loads(run("questions", "--json"))[0]["project"] == str(composed)
    (folder,) = (machine.home / ".claude/projects").iterdir()
    assert folder.name.endswith("-caf-")


def write_old_sessions(machine, number):
    for each in range(number):
        facts = {"_pending.flag": {"requests": [f"request {each}"]}, "proposal": "Shall I?"}
        for name, value in facts.items():
            machine.write(machine.state(f"s{each}") / name, json.dumps(value))


def test_hooks_that_migrate_at_once_all_find_their_state(tmp_path):
    machine = Machine(tmp_path)
    write_old_sessions(machine, 6)
    with ThreadPoolExecutor(6) as pool:
        replies = pool.map(lambda n: machine.start("resume", session=f"s{n}"), range(6))
    for number, reply in enumerate(replies):
        assert f"Pending request: request {number}" in reply.context


@pytest.mark.parametrize("victim", ["_take_session", "files.delete"])
def test_a_migration_that_is_killed_loses_nothing(machine, victim):
    write_old_sessions(machine, 3)
    script = f"""
import os
from holdover import migration
real = migration.{victim}
calls = []
def die_half_way(*arguments):
    calls.append(real(*arguments))
    if len(calls) == 2:
        os.kill(os.getpid(), 9)
migration.{victim} = die_half_way
migration.run()
"""
    assert subprocess.run([sys.executable, "-c", script], env=machine.env).returncode == -9
    for number in range(3):
        context = machine.start("resume", session=f"s{number}").context
        assert f"Pending request: request {number}\nYour proposal: Shall I?" in context
