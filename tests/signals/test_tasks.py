"""A task that is done, and a `run` that has given up."""

from datetime import date, timedelta

import pytest

from holdover.signals import announce
from tests.signals.calls import call


def write_ledger(machine, next_step):
    machine.write(machine.ledger(), f"## Goal\n\nPort the API\n\n## Next\n\n{next_step}\n")


def done(days_ago=0):
    return f"Done ({date.today() - timedelta(days=days_ago)}): all of it"


def titles(machine, phone, cwd=None):
    call(machine, announce.tasks_done, cwd=cwd)
    return [message["title"] for message in phone.messages()]


def test_a_task_that_is_done_is_announced_once(machine, phone):
    machine.agent("ledger", "new", "task", "--goal", "Port the API")
    machine.agent(
        "ledger", "verify", "It is ported", "--covers", "all", "--not", "none", "--", "true"
    )
    assert titles(machine, phone) == []
    machine.agent("ledger", "done", "--covers-goal", "It is ported")
    machine.stop()
    assert phone.messages()[0]["message"] == "Port the API\n\n`holdover digest` tells more."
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


def test_what_failed_is_sent_by_a_later_call(machine, phone):
    write_ledger(machine, done())
    phone.stop()
    call(machine, announce.tasks_done)
    call(machine, announce.gave_up, "first", "Three runs failed.")
    phone.start()
    call(machine, announce.gave_up, "first", "Three runs failed.")
    assert titles(machine, phone) == ["project: holdover run has stopped", "project: task is done"]


def test_each_stoppage_is_announced_once_with_its_cause_masked(machine, phone):
    for stoppage in ("first", "first", "second"):
        call(machine, announce.gave_up, stoppage, "Refused: API_KEY=hunter2")
    causes = [message["message"].splitlines()[0] for message in phone.messages()]
    assert causes == ["Refused: API_KEY=MASKED"] * 2
