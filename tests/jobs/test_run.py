"""The command of `holdover run`: its streams, signals and time limit."""

import os
import signal
import subprocess
from contextlib import suppress

import psutil
import pytest

from tests.jobs.helpers import agent, later, recent, wait_until
from tests.machine import HOLDOVER

NOTES = "echo x >> NOTES.md"


def told(machine):
    return (machine.tmp / "told").read_text()


def test_the_command_gets_its_arguments_its_input_and_quiet(machine):
    script = 'echo "$HOLDOVER" "$@"; cat; echo aside >&2'
    printed = machine.cli("run", "--", "sh", "-c", script, "sh", "--", "--force", stdin="in\n")
    assert printed == "quiet -- --force\nin\naside\n"


def test_an_agent_cannot_start_a_command_through_it(machine):
    assert "is not for Claude Code" in machine.agent("run", "--force", "--", "touch", "a", code=1)
    assert not (machine.project / "a").exists()


def test_a_broken_registry_leaves_the_exit_code_alone(cron):
    cron.machine.write(cron.machine.registry, b"\xff\x00")
    assert "not valid UTF-8" in cron.tick(does="exit 7", code=7)


def test_a_script_that_fails_after_its_session_has_failed(cron):
    cron.tick(does=f"{agent('finished')}; exit 4", code=4)
    assert [(run.ending, run.reply) for run in recent(cron.machine)] == [("failed", "Done.")]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_reaches_the_command_and_ends_both(cron, number):
    process, _ = cron.start("exec sleep 100")
    assert not cron.runs("--force")
    assert "another run of this lane is going" in cron.why()
    assert cron.runs(env={"HOLDOVER_LANE": "other"})
    process.send_signal(number)
    assert process.wait(60) == -number
    run = recent(cron.machine)[0]
    assert (run.ending, run.cause) == ("cut_off", f"it was stopped by {number.name}")
    assert cron.runs()


def test_a_killed_run_leaves_no_lock_once_its_command_is_gone_too(cron):
    process, child = cron.start("exec sleep 100")
    try:
        process.kill()
        process.wait()
        assert not cron.runs("--force")
    finally:
        with suppress(ProcessLookupError):
            os.kill(child, signal.SIGKILL)
    wait_until(lambda: recent(cron.machine)[0].ending == "cut_off")
    assert cron.why().startswith("Would run")
    assert cron.runs()
    assert [run.ending for run in recent(cron.machine)] == ["cut_off", "finished"]


@pytest.mark.parametrize("option", ["--output-format json", "--output-format=stream-json"])
def test_the_block_stays_out_of_json(machine, option):
    machine.ask()
    command = [*HOLDOVER, "run", "--", "sh", "-c", "echo {}", *option.split()]
    done = subprocess.run(command, cwd=machine.project, env=machine.env, capture_output=True)
    assert done.stdout == b"{}\n"
    assert b"Keep the v1 API?" in done.stderr


def test_the_status_and_a_forced_run_tell_of_the_run_that_is_going(cron):
    machine = cron.machine
    process, _ = cron.start("exec sleep 100")
    screen, terminal = os.openpty()
    try:
        assert machine.json("status")["jobs"][0]["is_running"]
        forced = [*HOLDOVER, "run", "--force", "--", "true"]
        subprocess.run(forced, cwd=machine.project, env=machine.env, stderr=terminal, check=True)
    finally:
        os.close(terminal)
        process.terminate()
        process.wait()
    with open(screen, "rb", buffering=0) as shown:
        assert b"another run of this lane is going" in shown.read(999)


@pytest.mark.parametrize("code", [0, 1])
def test_claude_without_the_hooks_is_pointed_out(machine, code):
    claude = machine.write(machine.root / "bin/claude", f"#!/bin/sh\nexit {code}\n")
    claude.chmod(0o700)
    printed = machine.cli("run", "--", "env", claude, "-p", "work", code=code)
    assert "holdover install --local" in printed
    assert ("the next try is at" in printed) == bool(code)
    assert "without Holdover's hooks" in machine.cli("digest")


def is_gone(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    return True


def test_the_time_limit_ends_the_command_and_its_children_and_three_hangs_need_the_user(cron):
    pids = cron.machine.root / "pids"
    hang = f"(sleep 100 & echo $! >> {pids}); sleep 100 & echo $! >> {pids}; wait"
    for _ in range(3):
        cron.tick("--timeout", "1s", does=hang, code=124)
    assert [is_gone(int(pid)) for pid in pids.read_text().split()] == [True] * 6
    assert "time limit" in cron.stall


def test_the_time_limit_outlives_a_killed_run(cron):
    process, child = cron.start("exec sleep 100", "--timeout", "1h")
    process.kill()
    process.wait()
    assert not cron.runs()
    with later(hours=2):
        assert cron.runs()
    assert is_gone(child)


def test_a_time_limit_can_be_none_but_not_nonsense(cron):
    assert "no duration" in cron.tick("--timeout", "soon", code=2)
    assert cron.tick("--timeout", "0", code=0) == "ran\n"


def test_nothing_is_started_that_cannot_be_recorded(cron):
    cron.machine.write(cron.machine.home / ".claude/holdover/state.db-journal/in-the-way", "")
    assert "ran" not in cron.tick(code=1)
