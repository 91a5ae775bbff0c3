"""What follows a run: more work, a wait, a question, or the end."""

import pytest

from tests.jobs.helpers import ASK, CLI, agent, finish, later, new_ledger

NOTES = "echo x >> NOTES.md"


def told(machine):
    return (machine.tmp / "told").read_text()


# Done


def test_a_job_is_done_when_its_last_task_ends_whatever_its_runs_touch(cron):
    new_ledger(cron.machine, "one")
    new_ledger(cron.machine, "two")
    for name in ("one", "two"):
        assert cron.runs(does=f"{NOTES}; {finish(name)}")
    assert not cron.runs()
    assert cron.runs("--force", does=NOTES)
    assert not cron.runs()
    assert cron.job.state == "done"


def test_an_order_outlives_a_failed_run_though_the_tasks_have_ended(cron):
    new_ledger(cron.machine)
    cron.runs(does=f"{ASK}; {finish()}")
    cron.machine.cli("answer", "Q1", "yes")
    assert [cron.runs(does=does) for does in ("exit 1", "", "")] == [True, True, False]


def test_a_lane_rests_after_its_own_task_whatever_other_ledgers_it_has(cron):
    lane = cron.machine.worktree("docs")
    new_ledger(cron.machine, "others", by="agent", cwd=lane)
    new_ledger(cron.machine, "own", cwd=lane)
    cron.runs(does=finish("own"), cwd=lane)
    assert not cron.runs(cwd=lane)


# Needs you


def test_an_agent_that_only_rechecks_is_stopped_and_its_user_is_asked(cron):
    machine = cron.machine
    new_ledger(machine)
    cron.runs(does=f"{CLI} ledger verify works --covers all --not none -- true")
    recheck = agent(script=f"{CLI} ledger recheck")
    assert [cron.runs(does=recheck, env={"REPORT": "Blocked."}) for _ in range(3)] == [1, 1, 0]
    assert "no progress" in cron.stall
    assert "Blocked." in cron.stall
    assert machine.json("status")["stalls"][0]["ledger"] == "task"
    with later(days=9):
        assert not cron.runs()


def test_an_answer_in_the_users_words_goes_to_the_next_run_and_no_further(cron):
    machine = cron.machine
    new_ledger(machine)
    cron.runs(), cron.runs()
    machine.cli("answer", "Q1", "use the mock server")
    assert cron.runs(does=agent(script="touch a"))
    assert "The user says: use the mock server" in told(machine)
    assert machine.json("show", "Q1")["state"] == "closed"
    assert "agent's word" not in machine.cli("digest")
    assert cron.runs(does=agent())
    assert "The user says" not in told(machine)


@pytest.mark.parametrize(
    "settle",
    [("answer", "Q1", "2"), ("answer", "Q1", "end the job"), ("drop", "Q1", "--reason", "no")],
)
def test_the_user_can_end_the_job(cron, settle):
    new_ledger(cron.machine)
    cron.runs(), cron.runs()
    cron.machine.cli(*settle)
    assert "Would start nothing" in cron.why()
    assert not cron.runs()
    assert not cron.runs()
    assert (cron.job.state, cron.machine.json("questions")) == ("done", [])


def test_a_new_order_takes_the_question_back(cron):
    new_ledger(cron.machine)
    cron.runs(), cron.runs()
    cron.machine.cli("ledger", "next", "Try the other way")
    assert cron.runs(does=finish())
    assert cron.machine.json("questions") == []
    assert not cron.runs()


def test_three_failures_need_the_user_and_each_stall_is_a_new_question(cron):
    for number in (1, 2):
        printed = [cron.tick(does="exit 3", code=3) for _ in range(3)]
        assert [f"Q{number} ·" in each for each in printed] == [False, False, True]
        assert cron.tick(code=0) == ""
        assert "the command exited with code 3" in cron.stall
        [stopped] = cron.machine.json("status")["stoppages"]
        assert stopped["reason"] == "failures"
        cron.machine.cli("answer", f"Q{number}", "1")


def test_progress_starts_the_count_of_failures_anew(cron):
    for does in ("exit 1", "exit 1", "touch a; exit 1", "exit 1", "exit 1", ""):
        assert cron.runs(does=does)


def test_a_run_that_is_cut_off_fails_only_if_it_got_nowhere(cron):
    for name in "abc":
        cron.tick(does=agent("max_turns", f"touch {name}; exit 1"), code=1)
    assert [cron.runs(does=agent("max_turns", "exit 1")) for _ in range(4)] == [1, 1, 1, 0]
    assert "it reached --max-turns" in cron.stall


@pytest.mark.parametrize(
    ("ending", "says"), [("refused", "npm install"), ("not_logged_in", "claude setup-token")]
)
def test_what_no_other_run_would_mend_needs_the_user_at_once(cron, ending, says):
    cron.runs(does=agent(ending))
    assert says in cron.stall


@pytest.mark.parametrize("does", [agent("refused", "touch a"), agent("denied_by_us")])
def test_a_refusal_that_did_not_stop_the_work_needs_nobody(cron, does):
    cron.runs(does=does)
    assert cron.machine.json("questions") == []


def test_an_abandoned_task_needs_the_user_who_can_have_it_taken_up_again(cron):
    new_ledger(cron.machine)
    cron.runs(does=f"{CLI} ledger abandon --reason 'too hard'")
    assert not cron.runs()
    assert "abandoned" in cron.stall
    cron.machine.cli("answer", "Q1", "try sqlite")
    assert cron.runs(does=agent(script="touch a"))
    assert "Goal: A cache" in told(cron.machine)
    assert cron.job.state == "working"


def test_a_missing_command_is_a_failure_that_a_mended_path_ends(machine):
    for _ in range(3):
        assert "set PATH in the crontab" in machine.cli("run", "--", "agent", code=127)
    assert machine.cli("run", "--", "agent") == ""
    assert "agent: No such file" in machine.cli("questions")
    machine.write(machine.root / "bin/agent", "#!/bin/sh\necho ran\n").chmod(0o700)
    assert machine.cli("run", "--", "agent", env={"PATH": str(machine.root / "bin")}) == "ran\n"


def test_a_folder_whose_files_cannot_be_listed_is_not_taken_for_done(machine):
    machine.write(".git", "no repository")
    assert [bool(machine.cli("run", "--", "echo", "ran")) for _ in range(3)] == [1, 1, 0]
    assert "cannot be listed" in machine.cli("questions")


# Waiting


@pytest.mark.parametrize("has_ledger", [True, False])
def test_a_job_waits_for_its_question_and_asks_no_other(cron, has_ledger):
    if has_ledger:
        new_ledger(cron.machine)
    cron.runs(does=f"{ASK}; {NOTES}")
    assert [cron.runs() for _ in range(2)] == [True, False]
    assert (cron.job.state, len(cron.machine.json("questions"))) == ("waiting", 1)
    cron.machine.cli("answer", "Q1", "yes")
    assert cron.runs()


def test_a_task_goes_on_once_a_chat_has_dealt_with_its_question(cron):
    machine = cron.machine
    new_ledger(machine)
    cron.runs(does=f"{ASK}; {CLI} ledger next 'Wait for Q1'")
    machine.prompt("Q1: yes")
    machine.agent("close", "Q1", "--", "true")
    machine.hook("session-end")
    assert cron.runs()


@pytest.mark.parametrize("ending", ["api_error", "rate_limit"])
def test_api_errors_back_off_and_never_give_up(cron, ending):
    for step, minutes in enumerate((5, 15, 60, 120, 120)):
        with later(hours=3 * step):
            assert "the next try is at" in cron.tick(does=agent(ending), code=0)
            assert not cron.runs()
            assert cron.minutes_to_wait() == minutes
    assert cron.machine.json("questions") == []
    with later(hours=15):
        cron.runs(does=agent(ending, "touch a"))
        assert cron.minutes_to_wait() == 5


def test_a_weekly_limit_is_waited_out_and_uses_up_no_run(cron):
    cron.runs("--max-runs", 1, does=agent("weekly_limit", "exit 1"))
    assert cron.machine.json("status")["stoppages"] == []
    with later(days=3, hours=23):
        assert not cron.runs()
    with later(days=4, minutes=1):
        assert cron.runs()


def test_a_session_that_fails_with_no_record_of_why_backs_off_before_it_asks(cron):
    for hours, minutes in [(0, 15), (1, 120)]:
        with later(hours=hours):
            cron.tick(does=agent("unknown", "exit 1"), code=1)
            assert cron.minutes_to_wait() == minutes
    with later(hours=4):
        cron.tick(does=agent("unknown", "exit 1"), code=1)
    assert "left no record of why" in cron.stall


def test_the_cap_holds_for_the_day_and_force_passes_it(cron):
    assert [cron.runs("--max-runs", 2, does=NOTES) for _ in range(3)] == [True, True, False]
    assert [each["reason"] for each in cron.machine.json("status")["stoppages"]] == ["cap"]
    assert "but today's runs have reached --max-runs 2" in cron.why("--max-runs", 2)
    assert cron.runs("--max-runs", 2, "--force", does=NOTES)
    with later(days=1):
        assert cron.runs("--max-runs", 2)
    assert cron.machine.json("status")["stoppages"] == []


# Two command lines in one folder


def test_each_command_line_keeps_its_own_failures_and_work(machine):
    lines = ["echo F; exit 1", "echo W; [ -e a ] || touch a", "echo B"]
    ticks = [machine.cli("run", "--", "sh", "-c", line, code=None) for line in lines * 5]
    assert [printed[:1] for printed in ticks if printed] == list("FWBFWF")
    machine.cli("answer", "Q1", "1")
    ticks = [machine.cli("run", "--", "sh", "-c", line, code=None) for line in reversed(lines)]
    assert [printed[:1] for printed in ticks] == ["", "", "F"]


def test_a_question_outlives_a_new_command_line_only_if_its_own_still_ticks(cron):
    for _ in range(3):
        cron.tick(does="exit 1")
    cron.machine.cli("run", "--", "true")
    assert cron.machine.json("questions") == []
    assert not cron.runs()
    assert len(cron.machine.json("questions")) == 1


def test_command_lines_share_the_cap_and_stop_at_it_as_one(machine):
    printed = [machine.cli("run", "--max-runs", 2, "--", "echo", word) for word in "abcd"]
    assert printed == ["a\n", "b\n", "", ""]
    assert [each["reason"] for each in machine.json("status")["stoppages"]] == ["cap"]
    assert len(machine.json("status")["jobs"]) == 1


# The morning


def test_the_digest_leads_with_the_job_and_its_last_report_in_full(cron):
    report = "It is cached. " * 60 + "\n\nMind: API_TOKEN=hunter2hunter2 would be logged."
    cron.runs(does=agent(script="touch a"), env={"REPORT": report})
    cron.runs(does=agent(), env={"REPORT": "Nothing is left."})
    first = " ".join(cron.machine.cli("digest").partition("\nRuns")[0].split())
    assert first.count("It is cached.") == 60
    assert "API_TOKEN=MASKED would be logged." in first
    assert "Nothing is left." in first
    assert "$0.50" in first


def test_an_answer_that_a_run_left_unclosed_is_pointed_out(cron):
    machine = cron.machine
    cron.runs(does=ASK)
    machine.cli("answer", "Q1", "yes")
    assert machine.json("status")["stalls"] == []  # the next tick will take it
    cron.runs(does=agent())
    assert "No run has closed Q1, which you answered" in machine.cli("digest")
    machine.cli("close", "Q1", "--", "true")
    assert machine.json("status")["stalls"] == []


def test_a_stall_that_is_answered_in_a_chat_still_reaches_the_job(cron):
    new_ledger(cron.machine)
    cron.runs(), cron.runs()
    assert "Act on each" not in cron.machine.prompt("Q1: use the mock").context
    cron.machine.hook("session-end")
    assert cron.runs(does=agent())
    assert "The user says: use the mock" in told(cron.machine)
