"""A claim says what it was true of, can be run again, and holds no secret."""

import os
import signal
import subprocess
import time

import psutil
import pytest

from tests.ledger.helpers import commit, verify_arguments
from tests.machine import HOLDOVER, Machine

DONE = ("done", "--covers-goal", "all")
UNCHECKED = "not rechecked since the code changed"


@pytest.fixture
def ledger(machine):
    machine.write("t.sh", "echo run >> ../runs; grep -q good app.py")
    machine.write("app.py", "good\n")
    machine.write(".gitignore", ".coverage\n")
    machine.git("init")
    machine.prompt("make payments work")
    machine.prompt("go ahead")
    machine.agent("ledger", "new", "task", "--goal", "Payments work", "--next", "Edit app.py")
    return lambda *arguments, **options: machine.agent("ledger", *arguments, **options)


def test_a_claim_is_in_doubt_once_the_code_changes_and_not_when_it_is_committed(machine, ledger):
    (machine.project / "link").symlink_to("app.py")
    ledger(*verify_arguments("payments work", "--", "sh", "-c", "sh t.sh; date > report.txt"))
    commit(machine)
    machine.write(".coverage", "x")
    ledger("next", "Ship app.py")
    assert UNCHECKED not in ledger("show")
    machine.write("app.py", "bad\n")
    for printed in (
        ledger("show"),
        ledger("check"),
        ledger(*DONE, code=1),
        machine.start("resume").context,
    ):
        assert f"{UNCHECKED}: app.py" in printed
    report = ledger(*DONE, "--accept-gaps")
    assert UNCHECKED in report
    assert "Goal: Payments work" in report
    assert UNCHECKED in machine.cli("ledger", "report", "task")
    assert "make payments" not in machine.ledger().read_text()


def test_a_path_leaves_out_what_git_ignores_and_names_what_changed(machine, ledger):
    machine.write("src/a.py", "1")
    ledger(*verify_arguments("it works", "--path", "src", "--", "true"))
    machine.write("src/.coverage", "x")
    machine.write("app.py", "other\n")
    assert "STALE" not in ledger("show")
    assert UNCHECKED not in ledger("show")
    machine.write("src/b.py", "2")
    assert "STALE, its files have changed: src/b.py]" in ledger("show")


def test_recheck_runs_each_command_once_where_it_ran_and_records_the_result(machine, ledger):
    for claim in ("one", "two"):
        ledger(*verify_arguments(claim, "--", "sh", "t.sh"))
    ledger(
        *verify_arguments("three", "--", "test", "-f", "x"),
        cwd=machine.write("sub/x", "").parent,
    )
    machine.write("app.py", "bad\n")
    results = machine.json("ledger", "recheck", code=1)
    assert [(r["claims"], r["result"]) for r in results] == [
        (["one", "two"], "failed"),
        (["three"], "passed"),
    ]
    assert (machine.root / "runs").read_text().count("run") == 3
    assert "FAILED: two" in ledger("show")
    machine.write("app.py", "good again\n")
    assert "[2/2]" in ledger("recheck", "task")
    shown = ledger("show")
    assert shown.count("- one |") == 1
    assert "FAILED" not in shown
    assert UNCHECKED not in shown


def test_on_another_machine_it_needs_trust_and_can_change_nothing(machine, ledger):
    ledger(*verify_arguments("it works", "--", "sh", "t.sh"))
    commit(machine)
    other = Machine(machine.root / "ci")
    other.git("clone", machine.project, ".")
    assert "--trust" in other.cli("ledger", "recheck", "--all", code=1)
    assert not (other.root / "runs").exists()
    assert "1 of 1 passed" in other.cli("ledger", "recheck", "--all", "--trust", "--no-record")
    assert other.git("status", "--porcelain").stdout == b""
    assert UNCHECKED not in other.cli("ledger", "check", "--all")
    other.cli("ledger", "recheck", code=1)


def test_recheck_is_never_granted_and_only_the_user_trusts(machine):
    assert machine.bash("holdover ledger recheck").decision == ""
    assert machine.bash("holdover ledger recheck --trust").decision == "deny"
    machine.prompt("add a cache")
    assert machine.bash("holdover ledger recheck").decision == "deny"


def test_retire_appends(machine, ledger):
    ledger(*verify_arguments("old"))
    ledger(*verify_arguments("new"))
    before = machine.ledger().read_text().partition("\n\n## Open")[0]
    ledger("retire", "old", "--reason", "v1 is gone")
    assert machine.ledger().read_text().startswith(before)
    assert "no standing claim" in ledger("retire", "old", "--reason", "x", code=1)
    assert "Withdrawn claims:\n- old\n  - Reason: v1 is gone" in ledger(*DONE)


@pytest.mark.parametrize(
    ("action", "is_several"),
    [
        ("Edit a.py, then run the tests", True),
        ("Fix a.py; update docs/api.md", True),
        ("Add get and set to a.py", False),
    ],
)
def test_a_next_of_several_actions_is_warned_of(ledger, action, is_several):
    ledger("next", action)
    assert ("several actions" in ledger("check")) == is_several


TOKEN = "ghp_" + "aB3" * 12


def test_no_secret_is_legible_in_the_ledger_a_proof_or_our_state(machine, ledger):
    env = {"DEPLOY_TOKEN": "from-the-env"}
    leak = "echo postgres://app:hunter22@db/prod $DEPLOY_TOKEN $API_KEY; exit 1"
    ledger(
        *verify_arguments("a", "--", "env", "API_KEY=in the command", "sh", "-c", leak),
        env=env,
        code=1,
    )
    ledger(*verify_arguments("b", "--", "env", f"API_KEY={TOKEN}", "true"))
    machine.ask()
    machine.prompt(f"Q1: yes\n\nuse {TOKEN}")
    machine.bash(f"deploy --token {TOKEN}")
    machine.cli("close", "Q1", "--", "env", f"API_KEY={TOKEN}", "true")
    stored = [machine.ledger(), *machine.home.rglob("*")]
    written = "".join(path.read_text("latin-1") for path in stored if path.is_file())
    for secret in ("hunter22", "from-the-env", "in the command", TOKEN):
        assert secret not in written
    assert "passed: b" in ledger("recheck", code=1)


@pytest.mark.slow
def test_a_slow_reader_gets_all_the_output_and_the_ledger_its_end(machine, ledger):
    command = [
        *HOLDOVER,
        "ledger",
        *verify_arguments("x", "--", "sh", "-c", "seq 1 22000; echo REAL ERROR; exit 1"),
    ]
    with subprocess.Popen(
        command,
        cwd=machine.project,
        env=machine.env,
        stdout=subprocess.PIPE,
    ) as process:
        time.sleep(4)
        assert process.stdout.read().endswith(b"22000\nREAL ERROR\n")
    assert machine.json("ledger", "show")["open"][0]["output"].endswith("REAL ERROR")


def test_sigterm_ends_the_commands_children(machine, ledger):
    command = [
        *HOLDOVER,
        "ledger",
        *verify_arguments("x", "--", "sh", machine.write("../t.sh", "sleep 60 & echo $!; wait")),
    ]
    with subprocess.Popen(
        command,
        cwd=machine.project,
        env=machine.env,
        stdout=subprocess.PIPE,
    ) as process:
        child = psutil.Process(int(process.stdout.readline()))
        os.kill(process.pid, signal.SIGTERM)
    time.sleep(0.2)
    assert not child.is_running() or child.status() == psutil.STATUS_ZOMBIE
