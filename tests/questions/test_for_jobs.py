"""What a job does with questions, which no command does."""

import pytest

from holdover.core import project as projects
from holdover.questions import actions, answers
from holdover.questions.registry import entries_of

STALLED = {
    "question": ["The job has stalled. What now?"],
    "option": ["try again", "end the job"],
    "expect": ["a choice"],
    "done_when": ["the job goes on, or ends"],
}


@pytest.fixture
def project(machine, monkeypatch):
    monkeypatch.setenv("HOME", str(machine.home))
    return projects.find(str(machine.project))


def test_holdovers_own_question_is_left_to_the_runs(machine, project):
    asked = actions.ask_as_holdover(project, STALLED)
    assert actions.ask_as_holdover(project, STALLED).key == asked.key
    machine.cli("answer", "Q1", "1")
    assert "Act on each" not in machine.start().context
    assert [e.answer for e in answers.take_for_runs(project, entries_of(project))] == ["try again"]


def test_an_answer_in_a_chat_goes_to_that_chat(machine, project):
    asked = actions.ask_as_holdover(project, STALLED)
    assert "Act on each" in machine.prompt("Q1: 2").context
    assert answers.take_for_runs(project, entries_of(project)) == []
    assert answers.DUTIES.get(project.registry, asked.key).is_asked_by_run


def test_holdover_closes_its_own_question_without_an_answer(machine, project):
    asked = actions.ask_as_holdover(project, STALLED)
    for _ in range(2):
        actions.close_as_holdover(project, asked.key, "the job has ended")
    assert machine.json("show", "Q1")["state"] == "closed"
    assert machine.stop().raw == ""
    assert actions.ask_as_holdover(project, {}, "Q1").waits_for_user


@pytest.mark.parametrize("change", ["answer 1 no", "drop 1 --reason x", "ask --id Q1 --context x"])
def test_a_tap_counts_only_for_the_version_that_was_sent(machine, project, change):
    sent = actions.ask_as_holdover(project, STALLED)
    machine.cli(*change.split())
    assert actions.answer_from_phone(project, sent.key, sent.version, "try again") is None
    again = actions.ask_as_holdover(project, {}, "Q1")
    assert actions.answer_from_phone(project, sent.key, sent.version, "try again") is None
    assert actions.answer_from_phone(project, sent.key, again.version, "2").answer == "end the job"
    assert machine.json("show", "Q1")["source"] == "phone"
