"""A reply in the chat reaches the question that the user meant, and approves nothing else."""

import os

import pytest

from tests.machine import UNATTENDED, VSCODE

OPTIONS = ("--option", "Keep", "--option", "Drop")


def answers(machine):
    return [entry["answer"] for entry in machine.json("questions")]


@pytest.mark.parametrize(
    "change",
    [("--option", "Drop", "--option", "Keep"), ("Delete the data?",), ("--recommend", "Drop")],
)
def test_a_question_that_changed_since_it_was_shown_is_put_again(machine, change):
    machine.start()
    machine.ask("What of the table?", *OPTIONS)
    machine.stop()
    machine.agent("ask", "--id", "Q1", *change, session="other")
    refusal = machine.prompt("Q1: 1")
    assert answers(machine) == [""]
    assert "changed since you saw it" in refusal.notice
    assert "Do not act on that answer" in refusal.context
    machine.prompt("Q1: 1")
    assert f"1. {answers(machine)[0]}" in refusal.notice


@pytest.mark.parametrize("env", [{}, VSCODE])
def test_a_sync_that_gives_the_id_to_another_question(machine, env):
    machine.ask("Delete prod data?")
    theirs = machine.registry.read_text()
    machine.registry.unlink()
    (machine.memory / ".user-question-registry.ids").unlink()
    machine.start(env=env)
    machine.ask("Add a logo?")
    machine.stop("Q1 · Add a logo?", env=env)
    machine.registry.write_text(theirs)
    machine.start("resume", env=env)
    refusal = machine.prompt("Q1 yes", env=env)
    assert "Q1 · Delete prod data?" in refusal.notice + refusal.context
    assert answers(machine) == [""]


def test_a_change_that_was_shown_or_that_alters_no_choice_stops_no_answer(machine):
    machine.ask("What of the table?", *OPTIONS)
    machine.stop()
    machine.cli("ask", "--id", "Q1", "--option", "Drop", "--option", "Keep")
    machine.stop()
    machine.cli("ask", "--id", "Q1", "--context", "It is empty")
    machine.prompt("Q1: 1")
    assert answers(machine) == ["Drop"]


@pytest.fixture(params=["always", "queries"])
def proposed(machine, request):
    machine.configure(f'gate.mode = "{request.param}"')
    machine.start()
    machine.ask("Delete the backups?")
    machine.ask("What of the table?", *OPTIONS)
    machine.prompt("plan first: rewrite the parser")
    machine.stop("I propose to rewrite the parser. Shall I go ahead?")
    return machine


@pytest.mark.parametrize(
    ("typed", "recorded"),
    [
        ("yes to Q1", ["yes", ""]),
        ("oui pour Q1", ["oui", ""]),
        ("Q1 go ahead", ["go ahead", ""]),
        ("no to Q1, B for Q2", ["no", "Drop"]),
        ("For Q2, B", ["", "Drop"]),
    ],
)
def test_a_plain_answer_in_any_order_is_recorded_and_approves_nothing(proposed, typed, recorded):
    proposed.prompt(typed)
    assert answers(proposed) == recorded
    assert proposed.is_held()


@pytest.mark.parametrize(
    "typed", ["Q2 go ahead", "yes to Q2", "About Q2. Go ahead", "go ahead with Q1", "q2b"]
)
def test_an_unclear_one_approves_nothing_and_is_told_how(proposed, typed):
    assert ': …"' in proposed.prompt(typed).notice
    assert answers(proposed) == ["", ""]
    assert proposed.is_held()
    proposed.prompt("go ahead")
    assert not proposed.is_held()


@pytest.mark.parametrize(
    "typed", ["Q2: 2\ngo ahead", "go ahead with the Q3 revenue report", "Go ahead. Q1 can wait."]
)
def test_an_approval_apart_from_the_open_questions_stands(proposed, typed):
    proposed.prompt(typed)
    assert not proposed.is_held()


@pytest.mark.parametrize(
    ("typed", "is_shown"),
    [
        ("Fix the totals, they should be:\nQ1: 1200\nQ2: 1350\nQ3: 900", True),
        ("Build the quarterly report.\nQ1: January to March", False),
    ],
)
def test_a_list_of_quarters_answers_nothing(machine, typed, is_shown):
    machine.ask("Delete the backups?")
    if is_shown:
        machine.stop()
    assert 'send "Q1: …" as a message of its own' in machine.prompt(typed).notice
    assert answers(machine) == [""]


@pytest.mark.parametrize("typed", ["Q1: only old ones", "Carry on.\nQ1: yes", "go ahead\nQ1: some"])
def test_a_run_may_answer_a_question_that_it_has_not_shown(machine, typed):
    machine.ask("Delete the backups?")
    machine.prompt(typed, env=UNATTENDED)
    assert answers(machine) == [typed.partition(": ")[2]]


def test_own_words_may_follow_a_preface_once_the_question_was_shown(machine):
    machine.ask("Delete the backups?")
    machine.stop()
    machine.prompt("Here is what I think.\nQ1: only old ones")
    assert answers(machine) == ["only old ones"]


@pytest.mark.parametrize(
    ("options", "typed", "recorded"),
    [
        *[("", words, words) for words in ("ok", "yep", "y", "non merci", "是的")],
        *[("a1 b2", words, "b2") for words in ("B吧", "第二個", "la deuxième", "the second one")],
        ("a1 b2", "first, check the logs", ""),
        ("2 4 8", ": 3, not more", "3, not more"),
        ("2 4 8", ": C, not more", "8, not more"),
    ],
)
def test_picks_as_people_say_them(machine, options, typed, recorded):
    machine.ask("Which?", *(f"--option={option}" for option in options.split()))
    machine.prompt(f"Q1 {typed}")
    assert answers(machine) == [recorded]


def test_the_asker_acts_on_an_answer_that_is_typed_in_another_session(machine):
    asker = {"CLAUDE_PID": str(os.getpid())}
    other = {"CLAUDE_PID": str(os.getppid())}
    machine.start(env=asker)
    machine.agent("ask", "Refund it?", "--expect", "a", "--done-when", "b")
    machine.start(session="other", env=other)
    assert "For your information" in machine.prompt("Q1: yes", session="other", env=other).context
    assert "Act on each" in machine.prompt("thanks", env=asker).context
