"""A task that is done, and a job that waits or needs the user."""

from datetime import date, timedelta

import pytest

from tests.jobs.helpers import agent, later, new_ledger, send


def write_ledger(machine, next_step):
    machine.write(machine.ledger(), f"## Goal\n\nPort the API\n\n## Next\n\n{next_step}\n")


def done(days_ago=0):
    return f"Done ({date.today() - timedelta(days=days_ago)}): all of it"


def titles(machine, phone, cwd=None):
    send(machine, cwd=cwd)
    return [message["title"] for message in phone.messages()]


def test_a_task_that_is_done_is_announced_once(machine, phone):
    machine.agent("ledger", "new", "task", "--goal", "Port the API")
    machine.agent(
        "ledger", "verify", "It is ported", "--covers", "all", "--not", "none", "--", "true"
    )
    assert titles(machine, phone) == []
    machine.agent("ledger", "done", "--covers-goal", "It is ported")
    machine.stop()
    goal, verdict, _ = phone.messages()[0]["message"].split("\n\n")
    assert (goal, "verified" in verdict.lower()) == ("Port the API", True)
    machine.ledger().touch()
    assert titles(machine, phone) == ["project: task is done"]


@pytest.mark.parametrize("ending", [done(2), "Done.", f"Abandoned ({date.today()}): too hard"])
def test_an_old_or_abandoned_task_is_no_news(machine, phone, ending):
    write_ledger(machine, ending)
    assert titles(machine, phone) == []


@pytest.mark.parametrize("ending", ["Done.", "Done. It replaces the plan of 2020-01-01."])
def test_a_task_that_was_ended_by_hand_is_announced(machine, phone, ending):
    write_ledger(machine, "Port the last route")
    titles(machine, phone)
    write_ledger(machine, ending)
    assert titles(machine, phone) == ["project: task is done"]


def test_the_merge_of_a_finished_lane_is_no_news(machine, phone):
    lane = machine.worktree("api")
    write_ledger(machine, done())
    (machine.project / "threads").rename(lane / "threads")
    machine.git("add", ".", cwd=lane)
    machine.git("commit", "-m", "done", cwd=lane)
    titles(machine, phone, cwd=lane)
    machine.git("merge", "api")
    assert titles(machine, phone) == ["project [api]: task is done"]


def test_done_names_what_fails_and_what_was_not_verified(machine, phone):
    new_ledger(machine)
    machine.cli(
        "ledger", "verify", "It is fast", "--covers", "a", "--not", "none", "--", "false", code=1
    )
    machine.cli("ledger", "verify", "It works", "--covers", "a", "--not", "Windows", "--", "true")
    machine.cli("ledger", "defer", "O1", "--reason", "later")
    machine.cli("ledger", "done", "--covers-goal", "enough", "--accept-gaps")
    send(machine)
    [message] = phone.messages()
    assert "It is fast" in message["message"]
    assert "Windows" in message["message"]


def test_what_failed_is_sent_by_a_later_call(machine, phone):
    write_ledger(machine, done())
    phone.stop()
    send(machine)
    phone.start()
    assert titles(machine, phone) == ["project: task is done"]


def test_a_stall_is_a_question_with_buttons(cron, phone):
    new_ledger(cron.machine)
    for _ in range(3):
        cron.runs(does=agent(), env={"REPORT": "Refused: API_KEY=hunter2"})
    [message] = phone.messages()
    assert "Refused: API_KEY=MASKED" in message["message"]
    phone.tap("Try again")
    assert cron.why() == "Would run the command: you have settled Q1.\n"
    assert cron.runs(does="touch a")
    assert phone.on_screen() == []


def test_a_job_that_cannot_file_its_question_still_tells(cron, phone):
    cron.machine.write(cron.machine.registry, b"\xff\x00")
    for _ in range(4):
        cron.tick(does="exit 3")
    [message] = phone.messages()
    assert "exited with code 3" in message["message"]


def test_a_wait_of_days_is_signalled_once(cron, phone):
    cron.runs(does=agent("weekly_limit"))
    for days in (0, 1, 2):
        with later(days=days):
            assert not cron.runs()
    [message] = phone.messages()
    assert "usage limit: Resets on Monday" in message["message"]


def test_short_waits_are_signalled_once_they_add_up(cron, phone):
    sent = []
    for minutes in (0, 6, 22, 83, 204):
        with later(minutes=minutes):
            assert cron.runs(does=agent("api_error"))
        sent.append(len(phone.messages()))
    assert sent == [0, 0, 0, 1, 1]
