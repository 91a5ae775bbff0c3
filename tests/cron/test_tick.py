"""`holdover run`, as cron calls it."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from tests.machine import HOLDOVER
from tests.runs.helpers import amend, recent, stoppages, stored

AGENT = (sys.executable, str(Path(__file__).with_name("agent.py")))
CLI = shlex.join(HOLDOVER)
ASK = f"{CLI} ask 'Keep the v1 API?' --expect 'yes or no' --done-when 'docs say which'"


class Cron:
    """Always the same command line. What it does is in a script outside the project."""

    def __init__(self, machine):
        self.machine = machine
        self.script = machine.root / "script"
        self.command = ["sh", str(self.script)]

    def tick(self, *flags, does="", code=None, **options):
        self.script.write_text(f"echo ran\n{does}\n")
        return self.machine.cli("run", *flags, "--", *self.command, code=code, **options)

    def runs(self, *flags, **options):
        printed = self.tick(*flags, **options)
        assert printed == "" or printed.startswith("ran\n")
        return bool(printed)

    def why(self, *flags, **options):
        return self.tick("--dry-run", *flags, code=0, **options)

    def start(self, does):
        """A real process, once its command is under way. Also returns the command's id."""
        self.script.write_text(f"echo $$\n{does}\n")
        process = subprocess.Popen(
            [*HOLDOVER, "run", "--", *self.command],
            cwd=self.machine.project,
            env=self.machine.env,
            stdout=subprocess.PIPE,
        )
        with process.stdout:
            child = int(process.stdout.readline())
        wait_until(lambda: f'"process": {child}' in stored(self.machine, "open")[0].read_text())
        return process, child

    def minutes_to_wait(self):
        [lane] = stored(self.machine, "lanes/*")
        return round((json.loads(lane.read_text())["not_before"] - time.time()) / 60)

    def let_time_pass(self):
        amend(stored(self.machine, "lanes/*")[0], not_before=0.0)


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def agent(ending, script="true"):
    return shlex.join([*AGENT, ending, script])


@pytest.fixture
def cron(machine):
    machine.git("init")
    machine.git("commit", "--allow-empty", "-m", "first")
    return Cron(machine)


def new_ledger(machine, name="task", **options):
    machine.cli("ledger", "new", name, "--goal", "A cache", "--next", "Write it", **options)


# Is there work?


@pytest.mark.parametrize("is_in_git", [True, False])
def test_it_runs_the_first_time_and_for_as_long_as_it_changes_something(cron, is_in_git):
    if not is_in_git:
        shutil.rmtree(cron.machine.project / ".git")
    assert cron.runs(does="echo 1 > a")
    assert "the last run changed something" in cron.why()
    assert cron.runs(does="echo 1 > a")  # the same content again
    assert cron.tick(code=0) == ""
    cron.machine.write("b", "the user's own edit")
    assert cron.why() == "Would start nothing: there is no work.\n"


def test_a_commit_is_a_change(cron):
    cron.runs(does="touch a; git add a; git -c user.name=A -c user.email=a@b commit -qm a")
    assert cron.runs()


def test_its_own_log_is_no_change(cron):
    line = f"{CLI} run -- echo ran >> night.log 2>&1"
    machine = cron.machine
    subprocess.run(f"{line}; {line}", shell=True, cwd=machine.project, env=machine.env, check=True)
    assert (machine.project / "night.log").read_text() == "ran\n"


@pytest.mark.parametrize("settle", [("answer", "Q1", "yes"), ("drop", "Q1", "--reason", "no")])
def test_an_answer_is_work_once(cron, settle):
    cron.machine.ask()
    assert "Q1 · Keep the v1 API?" in cron.tick()
    assert not cron.runs()
    cron.machine.cli(*settle)
    assert cron.why() == "Would run the command: you have settled Q1.\n"
    assert cron.runs()
    assert not cron.runs()


def test_what_arrives_during_a_run_is_work_for_the_next(cron):
    cron.machine.ask()
    inbox = cron.machine.root / "inbox"
    flags = ("--when-changed", inbox)
    cron.tick(*flags, does=f"{CLI} answer Q1 yes")
    assert cron.runs(*flags, does=f"echo new > {inbox}")
    assert cron.runs(*flags)
    assert not cron.runs(*flags)


def test_an_answer_that_an_open_session_has_is_left_to_it(cron):
    machine = cron.machine
    cron.runs()
    machine.ask()
    machine.cli("answer", "Q1", "yes")
    machine.start()
    assert not cron.runs()
    machine.hook("session-end")
    assert cron.runs()


@pytest.mark.parametrize("is_filed_by_run", [True, False])
def test_a_chat_takes_no_answer_that_a_run_has_asked_or_was_started_for(cron, is_filed_by_run):
    machine = cron.machine
    machine.start()
    if is_filed_by_run:
        cron.runs(does=ASK)
        machine.cli("answer", "Q1", "yes")
        assert machine.file_changed() == (0, "")
    else:
        machine.ask()
        machine.cli("answer", "Q1", "yes")
    assert cron.runs(does=agent("finished"))
    assert machine.file_changed() == (0, "")
    told = machine.prompt("what is the weather?").context
    assert "[left to `holdover run`]" in told
    assert "Act on each" not in told


def test_an_answer_given_in_a_chat_is_that_chats_though_a_run_asked(cron):
    cron.runs(does=ASK)
    cron.machine.start()
    assert "Act on each" in cron.machine.prompt("Q1: yes").context
    assert not cron.runs()


def test_a_chat_stands_in_for_the_runs_of_a_removed_lane(cron):
    lane = cron.machine.worktree("docs")
    cron.runs(does=ASK, cwd=lane)
    cron.machine.git("worktree", "remove", lane)
    cron.machine.cli("answer", "Q1", "yes")
    assert "Act on each" in cron.machine.start().context


def test_a_watched_file_counts_by_its_content_and_a_folder_by_its_files(cron):
    flags = ("--when-changed", "todo.md", "--when-changed", "inbox")
    cron.runs(*flags)
    cron.machine.write("todo.md", "one")
    assert cron.runs(*flags)
    cron.machine.write("todo.md", "one")
    assert not cron.runs(*flags)
    cron.machine.write("inbox/deep/job", "")
    assert "inbox has changed" in cron.why(*flags)


def test_a_change_to_the_ledger_is_work_unless_it_ends_the_task(cron):
    cron.runs()
    new_ledger(cron.machine)
    assert cron.runs(does="touch a")
    cron.machine.cli("ledger", "abandon", "--reason", "not needed")
    assert not cron.runs()


def test_the_run_that_ends_the_last_task_is_the_last(cron):
    new_ledger(cron.machine, "one")
    new_ledger(cron.machine, "two")
    for name in ("one", "two"):
        assert cron.runs(
            does=f"touch {name}; {CLI} ledger use {name}; {CLI} ledger abandon --reason no"
        )
    assert not cron.runs()


def test_a_task_that_ended_long_ago_does_not_stop_other_work(cron):
    new_ledger(cron.machine)
    cron.machine.cli("ledger", "abandon", "--reason", "not needed")
    cron.runs(does="touch a")
    assert cron.runs()


@pytest.mark.parametrize(
    ("next_action", "goes_on"),
    [
        ("Wait for Q1", False),
        ("Blocked on Q1, then the docs", False),
        ("等待 Q1", False),
        ("Write the docs while Q1 waits", True),
        ("Wait for Q2", True),
        ("Wait for the build", True),
    ],
)
def test_a_task_that_waits_for_the_user_costs_no_run(cron, next_action, goes_on):
    new_ledger(cron.machine)
    cron.machine.ask()
    cron.runs(does=f"touch a; {CLI} ledger next '{next_action}'")
    assert cron.runs() == goes_on


def test_each_command_has_one_first_time(machine):
    printed = [machine.cli("run", "--", "echo", word) for word in "abab"]
    assert printed == ["a\n", "b\n", "", ""]


def test_a_dry_run_starts_and_writes_nothing(cron):
    assert cron.why() == "Would run the command: this command has not run here before.\n"
    assert list(cron.machine.home.rglob("*")) == []


def test_a_broken_registry_leaves_the_exit_code_alone(cron):
    cron.machine.write(cron.machine.registry, b"\xff\x00")
    assert "not valid UTF-8" in cron.tick(does="exit 7", code=7)


# Lanes


def test_an_answer_is_work_for_its_own_lane_alone(cron):
    machine = cron.machine
    lanes = [{}, {"cwd": machine.worktree("docs")}, {"env": {"HOLDOVER_LANE": "api"}}]
    for number, lane in enumerate(lanes, 1):
        cron.runs(**lane)
        machine.ask(f"Question {number}?", **lane)
    for number, lane in enumerate(lanes, 1):
        machine.cli("answer", f"Q{number}", "yes")
        assert [each for each in lanes if cron.runs(**each)] == [lane]


def test_the_main_tree_takes_over_from_a_removed_lane(cron):
    machine = cron.machine
    lane = machine.worktree("docs")
    machine.ask(cwd=lane)
    cron.runs()
    machine.cli("answer", "Q1", "yes")
    assert not cron.runs()
    machine.git("worktree", "remove", lane)
    assert cron.runs()


def test_a_lane_rests_after_its_own_task_whatever_other_ledgers_it_has(cron):
    lane = cron.machine.worktree("docs")
    new_ledger(cron.machine, "others", cwd=lane)
    new_ledger(cron.machine, "own", cwd=lane)
    cron.runs(does=f"{CLI} ledger abandon --reason no", cwd=lane)
    assert not cron.runs(cwd=lane)


# Failures and the cap


def test_it_gives_up_after_three_failures_until_there_is_news(cron):
    cron.machine.ask()
    printed = [cron.tick(does="exit 3", code=3) for _ in range(3)]
    assert ["giving up after 3 failures" in each for each in printed] == [False, False, True]
    assert cron.tick(code=0) == ""
    [stopped] = stoppages(cron.machine)
    assert (stopped.reason, stopped.cause) == ("failures", "the command exited with code 3")
    cron.machine.cli("answer", "Q1", "yes")
    assert cron.runs(does="exit 3")
    assert stoppages(cron.machine) == []
    assert cron.runs()


def test_a_success_starts_the_count_of_failures_anew(cron):
    for does in ("exit 1", "exit 1", "touch a", "exit 1", "exit 1", ""):
        assert cron.runs(does=does)


def test_an_api_error_is_tried_again_later_even_if_the_command_exits_0(cron):
    for minutes in (15, 120):
        assert "the next try is at" in cron.tick(does=agent("api_error"), code=0)
        assert not cron.runs()
        assert cron.minutes_to_wait() == minutes
        cron.let_time_pass()
    assert "The last one: API Error: 500" in cron.tick(does=agent("api_error"))
    assert [(run.ending, run.by_run) for run in recent(cron.machine)] == [("failed", True)] * 3


def test_a_usage_limit_of_hours_uses_up_neither_the_tries_nor_the_cap(cron):
    for minutes in (30, 60, 60, 60):
        assert cron.runs("--max-runs", 1, does=agent("usage_limit", "exit 1"))
        assert cron.minutes_to_wait() == minutes
        cron.let_time_pass()
    assert cron.runs("--max-runs", 1)


def test_a_run_that_is_cut_off_fails_only_if_it_got_nowhere(cron):
    for name in "abc":
        cron.tick(does=agent("max_turns", f"touch {name}; exit 1"), code=1)
    printed = [cron.tick(does=agent("max_turns", "exit 1")) for _ in range(3)]
    assert "The last one: it reached --max-turns" in printed[-1]


def test_a_script_that_fails_after_its_session_has_failed(cron):
    cron.tick(does=f"{agent('finished')}; exit 4", code=4)
    assert [(run.ending, run.reply) for run in recent(cron.machine)] == [("failed", "Done.")]


def test_a_missing_command_is_a_failure_that_a_mended_path_ends(machine):
    for _ in range(3):
        assert "set PATH in the crontab" in machine.cli("run", "--", "agent", code=127)
    assert machine.cli("run", "--", "agent") == ""
    assert "agent: No such file" in stoppages(machine)[0].cause
    machine.write(machine.root / "bin/agent", "#!/bin/sh\necho ran\n").chmod(0o700)
    assert machine.cli("run", "--", "agent", env={"PATH": str(machine.root / "bin")}) == "ran\n"


def test_the_cap_holds_for_the_day_and_force_passes_it(cron):
    ran = [cron.runs("--max-runs", 2, does="echo x >> a") for _ in range(3)]
    assert ran == [True, True, False]
    [stopped] = stoppages(cron.machine)
    assert stopped.reason == "cap"
    assert not cron.runs("--max-runs", 2)
    assert stoppages(cron.machine) == [stopped]
    assert "but today's runs have reached --max-runs 2" in cron.why("--max-runs", 2)
    assert cron.runs("--max-runs", 2, "--force", does="echo x >> a")
    amend(stored(cron.machine, "tallies")[0], day="2020-01-01")
    assert cron.runs("--max-runs", 2)
    assert stoppages(cron.machine) == []


# The command's process


def test_the_command_gets_its_arguments_its_input_and_quiet(machine):
    script = 'echo "$HOLDOVER" "$@"; cat; echo aside >&2'
    printed = machine.cli("run", "--", "sh", "-c", script, "sh", "--", "--force", stdin="in\n")
    assert printed == "quiet -- --force\nin\naside\n"


def test_an_agent_cannot_start_a_command_through_it(machine):
    assert "is for cron" in machine.agent("run", "--force", "--", "touch", "a", code=1)
    assert not (machine.project / "a").exists()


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


# Two command lines in one folder


def test_each_command_line_keeps_its_own_failures_and_work(machine):
    lines = ["echo F; exit 1", "echo W; [ -e a ] || touch a", "echo B"]
    ticks = [machine.cli("run", "--", "sh", "-c", line, code=None) for line in lines * 5]
    assert [printed[:1] for printed in ticks if printed] == list("FWBFWF")
    assert [each.reason for each in stoppages(machine)] == ["failures"]


def test_an_answer_is_work_for_each_command_line_until_it_is_closed(machine):
    machine.ask()
    for word in "ab":
        machine.cli("run", "--", "echo", word)
    machine.cli("answer", "Q1", "yes")
    assert [machine.cli("run", "--", "echo", word)[:1] for word in "abab"] == ["a", "b", "", ""]


def test_a_stoppage_outlives_a_new_command_line_only_if_its_own_still_ticks(cron):
    for _ in range(3):
        cron.tick(does="exit 1")
    before = stoppages(cron.machine)
    cron.machine.cli("run", "--", "true")
    assert stoppages(cron.machine) == []
    assert not cron.runs()
    assert stoppages(cron.machine) == before


def test_command_lines_share_the_cap_and_stop_at_it_as_one(machine):
    printed = [machine.cli("run", "--max-runs", 2, "--", "echo", word) for word in "abcd"]
    assert printed == ["a\n", "b\n", "", ""]
    assert [each.reason for each in stoppages(machine)] == ["cap"]


# An agent that writes notes while there is nothing to do

NOTES = "echo x >> NOTES.md"


@pytest.mark.parametrize("has_ledger", [True, False])
def test_notes_cost_one_more_run_while_its_question_is_open(cron, has_ledger):
    if has_ledger:
        new_ledger(cron.machine)
    cron.runs(does=f"{ASK}; {NOTES}")
    assert [cron.runs(does=NOTES) for _ in range(2)] == [True, False]
    cron.machine.cli("answer", "Q1", "yes")
    assert all(cron.runs(does=NOTES) for _ in range(3))


@pytest.mark.parametrize("rest", [("next", "Wait for Q1"), ("abandon", "--reason", "no")])
def test_notes_cost_one_more_run_if_the_ledger_was_at_rest_already(cron, rest):
    new_ledger(cron.machine)
    cron.machine.ask()
    cron.machine.cli("ledger", *rest)
    assert [cron.runs(does=NOTES) for _ in range(3)] == [True, True, False]


def test_an_open_question_stops_no_work_that_a_ledger_shows(cron):
    new_ledger(cron.machine)
    cron.runs(does=f"{ASK}; {NOTES}")
    assert all(cron.runs(does=f"{CLI} ledger next 'Step {step}'") for step in range(3))


def test_neither_a_chats_question_nor_an_old_ledger_stops_the_work(cron):
    new_ledger(cron.machine)
    cron.machine.cli("ledger", "abandon", "--reason", "no")
    os.utime(cron.machine.ledger(), (1, 1))
    cron.machine.ask()
    assert all(cron.runs(does=NOTES) for _ in range(4))


def test_an_answer_that_meets_the_cap_is_a_new_stoppage(cron):
    cron.runs("--max-runs", 1, does=f"{ASK}; {NOTES}")
    cron.runs("--max-runs", 1)
    [before] = stoppages(cron.machine)
    cron.machine.cli("answer", "Q1", "yes")
    assert not cron.runs("--max-runs", 1)
    [stopped] = stoppages(cron.machine)
    assert stopped.id != before.id
    assert "your answer waits until tomorrow" in stopped.cause


@pytest.mark.parametrize("leaves_by", ["exit", "silence"])
def test_a_change_to_the_ledger_waits_for_the_person_to_leave(cron, leaves_by):
    machine = cron.machine
    cron.runs()
    machine.start(env={"CLAUDE_PID": str(os.getpid())})
    new_ledger(machine)
    assert not cron.runs()
    assert "your session in this folder has been active" in cron.why()
    if leaves_by == "exit":
        machine.hook("session-end")
    else:
        os.utime(machine.state(), (1, 1))
    assert cron.runs()


# What the user is shown


def needs_you(machine):
    return machine.cli("digest").partition("Needs you")[2].partition("\n\n")[0]


def test_an_answer_that_a_run_left_unclosed_needs_the_user(cron):
    machine = cron.machine
    cron.runs(does=ASK)
    machine.cli("answer", "Q1", "yes")
    assert needs_you(machine) == ""  # the next tick will take it
    cron.runs(does=agent("finished"))
    assert "No run has closed Q1, which you answered: Keep the v1 API?" in needs_you(machine)
    assert "No run has closed Q1" in machine.cli("status")
    machine.cli("close", "Q1", "--", "true")
    assert needs_you(machine) == ""


def test_an_answer_that_no_tick_comes_for_needs_the_user(cron):
    cron.runs(does=ASK)
    cron.machine.cli("answer", "Q1", "yes")
    os.utime(cron.machine.registry, (1, 1))
    assert "No run has closed Q1" in needs_you(cron.machine)


def test_a_ledger_that_nothing_will_start_needs_the_user(cron):
    machine = cron.machine
    new_ledger(machine)
    cron.runs(does="touch a")
    assert needs_you(machine) == ""
    cron.runs()
    assert "The runs have left task unfinished: Write it" in needs_you(machine)
    assert machine.json("status")["stalls"][0]["ledger"] == "task"
    machine.cli("ledger", "abandon", "--reason", "no")
    assert needs_you(machine) == ""


def test_a_ledger_is_not_stalled_while_an_answer_would_start_it(cron):
    new_ledger(cron.machine)
    cron.runs(does=ASK)
    assert cron.machine.json("status")["stalls"] == []
    cron.machine.cli("answer", "Q1", "yes")
    assert cron.machine.json("status")["stalls"] == []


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
        assert "has been running since" in machine.cli("status")
        forced = [*HOLDOVER, "run", "--force", "--", "true"]
        subprocess.run(forced, cwd=machine.project, env=machine.env, stderr=terminal, check=True)
    finally:
        os.close(terminal)
        process.terminate()
        process.wait()
    with open(screen, "rb", buffering=0) as shown:
        assert b"another run of this lane is going" in shown.read(999)


# Endings that no transcript explains


def test_a_time_limit_cuts_off_and_fails_only_a_run_that_got_nowhere(cron):
    assert all(cron.runs(does=f"{NOTES}; timeout 0.01 sleep 5") for _ in range(4))
    assert recent(cron.machine)[0].cause == "it reached its time limit"
    printed = [cron.tick(does="timeout 0.01 sleep 5", code=124) for _ in range(3)]
    assert "giving up after 3 failures" in printed[-1]


def test_a_session_that_fails_with_no_record_of_why_backs_off(cron):
    cron.tick(does=agent("unknown", "exit 1"), code=1)
    assert cron.minutes_to_wait() == 15
    assert "left no record of why" in needs_you(cron.machine)
    assert "`holdover run` tries again at" in cron.machine.cli("digest")
    assert "`holdover run` tries again at" in cron.machine.cli("status")


@pytest.mark.parametrize("code", [0, 1])
def test_claude_without_the_hooks_is_pointed_out(machine, code):
    claude = machine.write(machine.root / "bin/claude", f"#!/bin/sh\nexit {code}\n")
    claude.chmod(0o700)
    printed = machine.cli("run", "--", "timeout", "1h", claude, "-p", "work", code=code)
    assert "holdover install --local" in printed
    assert ("the next try is at" in printed) == bool(code)
    assert "without Holdover's hooks" in machine.cli("digest")


@pytest.mark.parametrize("is_in_git", [True, False])
def test_the_work_goes_on_in_a_tree_with_too_many_files_for_a_baseline(cron, is_in_git):
    if not is_in_git:
        shutil.rmtree(cron.machine.project / ".git")
    for number in range(5_001):
        (cron.machine.project / str(number)).touch()
    assert all(cron.runs(does=NOTES) for _ in range(2))
    assert recent(cron.machine)[0].files == ("NOTES.md",)
    assert [cron.runs() for _ in range(2)] == [True, False]


def test_our_own_state_is_no_change_in_the_home_folder(cron):
    home = cron.machine.home
    assert [cron.runs(cwd=home, does="touch .claude.json") for _ in range(2)] == [True, False]
