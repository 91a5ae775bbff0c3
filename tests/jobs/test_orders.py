"""What starts a run of `holdover run`, and what does not."""

import os
import shutil
import subprocess

import pytest

from tests.jobs.helpers import ASK, CLI, agent, finish, later, new_ledger

NOTES = "echo x >> NOTES.md"


def told(machine):
    return (machine.tmp / "told").read_text()


@pytest.mark.parametrize("is_in_git", [True, False])
def test_it_runs_the_first_time_and_for_as_long_as_it_changes_something(cron, is_in_git):
    if not is_in_git:
        shutil.rmtree(cron.machine.project / ".git")
    assert cron.runs(does="echo 1 > a")
    assert "the last run made progress" in cron.why()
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


def test_our_own_state_is_no_change_in_the_home_folder(cron):
    home = cron.machine.home
    assert [cron.runs(cwd=home, does="touch .claude.json") for _ in range(2)] == [True, False]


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


def test_an_answer_is_work_for_each_command_line_until_it_is_closed(machine):
    machine.ask()
    for word in "ab":
        machine.cli("run", "--", "echo", word)
    machine.cli("answer", "Q1", "yes")
    assert [machine.cli("run", "--", "echo", word)[:1] for word in "abab"] == ["a", "b", "", ""]


def test_an_open_question_stops_no_work_that_a_ledger_shows(cron):
    new_ledger(cron.machine)
    cron.runs(does=f"{ASK}; {NOTES}")
    assert all(cron.runs(does=f"{CLI} ledger next 'Step {step}'") for step in range(3))


def test_a_run_cannot_order_the_next_by_answering_for_the_user(cron):
    cron.runs(does=agent(script=f"{ASK}; {CLI} answer Q1 yes --via mail"))
    assert not cron.runs()


# Whose a ledger is


def test_a_ledger_that_is_made_or_given_a_next_in_a_terminal_is_an_order(cron):
    cron.runs()
    new_ledger(cron.machine)
    assert cron.runs(does=agent(script=finish()))
    assert "Goal: A cache" in told(cron.machine)
    assert not cron.runs()
    new_ledger(cron.machine, "chats", by="agent")
    assert not cron.runs()
    cron.machine.cli("ledger", "use", "chats")
    cron.machine.cli("ledger", "core", "style", "An anchor")
    assert not cron.runs()
    cron.machine.cli("ledger", "next", "Write it well")
    assert cron.runs()


@pytest.mark.parametrize("has_run", [True, False])
def test_a_task_that_the_user_ends_meanwhile_is_no_work(cron, has_run):
    cron.runs()
    new_ledger(cron.machine)
    if has_run:
        cron.runs(does="touch a")
    cron.machine.cli("ledger", "abandon", "--reason", "not needed")
    assert not cron.runs()
    assert cron.machine.json("questions") == []


def test_what_git_brings_starts_nothing(cron):
    machine = cron.machine
    new_ledger(machine)
    machine.git("add", ".")
    machine.git("commit", "-m", "a task")
    cron.runs(does=finish())
    machine.git("commit", "-am", "done")
    machine.git("checkout", "HEAD~1")
    assert not cron.runs()
    machine.git("checkout", "main")
    machine.git("revert", "--no-edit", "HEAD")
    machine.write(machine.ledger("teammates"), "## Goal\nDrop the tables\n## Next\nDo it\n")
    assert not cron.runs()
    machine.ask()
    machine.cli("answer", "Q1", "yes")
    assert cron.runs(does=agent())
    assert "Drop the tables" not in told(machine)


def test_a_ledger_that_the_command_pulls_is_not_the_jobs(cron):
    ledger = cron.machine.ledger()
    pull = f"mkdir -p {ledger.parent}; printf '## Goal\\nX\\n## Next\\nY\\n' > {ledger}"
    cron.runs(does=pull)
    assert not cron.runs()


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_plan_that_is_held_is_not_offered_until_it_is_approved(cron, by_hand):
    machine = cron.machine
    machine.start()
    machine.prompt("plan first: add a cache")
    if by_hand:
        text = "## Goal\nA cache\n## Next\nWrite it\n"
        machine.tool("Write", {"file_path": str(machine.ledger()), "content": text})
        machine.write(machine.ledger(), text)
    else:
        new_ledger(machine, by="agent")
    machine.stop("I would add an LRU. Go ahead?")
    machine.hook("session-end")
    printed = cron.tick(does=agent(script=f"{CLI} ledger use task; {CLI} ledger show"))
    assert "A cache" not in told(machine) + printed
    assert "has not approved" in printed
    machine.start("resume")
    machine.prompt("go ahead")
    assert not cron.runs()
    cron.runs("--force", does=agent(script=f"{CLI} ledger use task"))
    assert "Goal: A cache" in told(machine)
    assert cron.job.ledgers == ["task"]


def test_a_job_does_not_carry_out_a_next_that_a_held_chat_has_set(cron):
    machine = cron.machine
    new_ledger(machine)
    cron.runs(does="touch a")
    machine.prompt("plan first: move it to Redis")
    machine.agent("ledger", "next", "Delete cache.py")
    machine.hook("session-end")
    assert not cron.runs()
    with later(hours=3):
        assert not cron.runs()
        assert "you have not approved" in cron.stall
        machine.cli("answer", "Q1", "try again")
        assert cron.runs()


# Where and when


def test_a_job_waits_for_its_branch_and_asks_after_two_hours(cron):
    machine = cron.machine
    new_ledger(machine)
    cron.runs(does="touch a")
    machine.git("checkout", "-b", "hotfix")
    assert "but its folder is not on its branch, main" in cron.why()
    assert not cron.runs()
    assert machine.json("questions") == []
    with later(hours=3):
        assert not cron.runs()
        assert "not on its branch" in cron.stall
        machine.git("checkout", "main")
        assert cron.runs(does="touch b")
    assert machine.json("questions") == []


def test_a_job_follows_its_last_run_or_the_user_to_another_branch(cron):
    new_ledger(cron.machine)
    cron.runs(does="git checkout -qb work; touch a")
    assert cron.runs(does="touch b")
    cron.machine.git("checkout", "-b", "other")
    assert not cron.runs()
    cron.machine.cli("ledger", "next", "Go on here")
    assert cron.runs()


def test_nothing_runs_in_mid_merge(cron):
    machine = cron.machine
    machine.git("checkout", "-b", "other")
    machine.git("commit", "--allow-empty", "-m", "other")
    machine.git("checkout", "main")
    machine.git("merge", "--no-ff", "--no-commit", "other")
    assert not cron.runs("--force")
    assert "middle of a merge" in cron.why()
    machine.git("commit", "-m", "merged")
    assert cron.runs()


@pytest.mark.parametrize("minutes", [0, 31])
def test_a_job_waits_for_the_person_to_leave(cron, minutes):
    machine = cron.machine
    cron.runs()
    machine.start(env={"CLAUDE_PID": str(os.getpid())})
    new_ledger(machine)
    assert not cron.runs()
    assert "your session in this folder has been active" in cron.why()
    if not minutes:
        machine.hook("session-end")
    with later(minutes=minutes):
        assert cron.runs()


def test_a_chat_that_was_left_open_is_no_person(cron):
    machine = cron.machine
    chat = {"CLAUDE_PID": str(os.getpid())}
    machine.prompt("hello", env=chat)
    cron.runs(does=ASK)
    machine.cli("answer", "Q1", "yes")
    machine.file_changed(env=chat)
    assert cron.runs()


def test_a_stashed_ledger_has_not_ended(cron):
    machine = cron.machine
    new_ledger(machine)
    cron.runs(does="touch a")
    machine.git("stash", "-u")
    assert not cron.runs()
    assert (cron.job.state, cron.job.cause_code) == ("waiting", "gone")
    machine.git("stash", "pop")
    assert cron.runs(does=finish())
    shutil.rmtree(machine.project / "threads")
    machine.ask()
    machine.cli("answer", "Q1", "yes")
    assert cron.runs()


def test_a_yes_to_a_later_request_does_not_approve_a_plan_that_was_turned_down(cron):
    machine = cron.machine
    new_ledger(machine)
    cron.runs(does="touch a")
    machine.prompt("plan first: move the cache to Redis")
    machine.agent("ledger", "next", "Rewrite cache.py to use Redis")
    for prompt in ("no, forget it", "fix the typo in the README", "go ahead"):
        machine.stop("Shall I?")
        machine.prompt(prompt)
    machine.hook("session-end")
    assert "you have not approved" in cron.why()
