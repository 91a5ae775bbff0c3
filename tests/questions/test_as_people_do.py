"""Answers as people type them, and the questions that cannot wait."""

import pytest

from tests.machine import UNATTENDED, VSCODE

OPTIONS = ("--option", "Rewrite history", "--option", "Rotate the key", "--option", "Do both")
DIALOG = {"questions": [{"question": "Which account?", "options": [{"label": "Test"}]}]}


@pytest.fixture
def asked(machine):
    machine.start()
    machine.ask("What of the leaked key?", *OPTIONS, "--recommend", "Rotate the key")
    machine.ask("Tell the client?")
    return machine


def answers(machine):
    return [entry["answer"] for entry in machine.json("questions")]


@pytest.mark.parametrize(
    ("typed", "recorded"),
    [
        ("q1 C, leave git alone", ["Do both, leave git alone", ""]),
        ("Q1 2", ["Rotate the key", ""]),
        ("q1 b", ["Rotate the key", ""]),
        ("Q1: B", ["Rotate the key", ""]),
        ("Q1 - option c", ["Do both", ""]),
        ("q1 rotate the key", ["Rotate the key", ""]),
        ("Q1 recommended", ["Rotate the key", ""]),
        ("Q1 a but is that safe?", ["Rewrite history but is that safe?", ""]),
        ("q1 3, go ahead", ["Do both, go ahead", ""]),
        ("q1 b, q2 no", ["Rotate the key", "no"]),
        ("q1 2\nq2 yes", ["Rotate the key", "yes"]),
        ("q2 yes", ["", "yes"]),
        ("Q1 選 2，謝謝", ["Rotate the key，謝謝", ""]),
    ],
)
@pytest.mark.parametrize("is_held", [False, True])
def test_a_pick_is_the_users_answer_and_leaves_the_gate_as_it_was(asked, typed, recorded, is_held):
    asked.prompt("add a cache")
    asked.stop("A) Redis\nB) an LRU\nC) a file\nWhich one shall I add?")
    if not is_held:
        asked.prompt("option A")
    asked.prompt(typed)
    assert answers(asked) == recorded
    assert {entry["source"] for entry in asked.json("questions")} <= {"chat", ""}
    assert asked.is_held() == is_held
    assert typed not in asked.start("resume").context.partition("Pending request")[2][:60]


@pytest.mark.parametrize(
    "typed",
    [
        "Q1 revenue is wrong",
        "Q1 a report is missing",
        "Q1 2026 figures are wrong, fix them",
        "Q1 3 invoices are missing, add them",
        "compare Q1 2 ways",
        "Q9 B, add a cache",
    ],
)
def test_a_request_that_begins_like_an_answer_stays_a_request(asked, typed):
    asked.prompt(typed)
    assert answers(asked) == ["", ""]
    assert asked.is_held()


@pytest.mark.parametrize("typed", ["/q", "/Q", "/quit", "/exit", "q", ":q"])
def test_leaving_the_inbox_answers_nothing(asked, typed):
    assert "0 settled, 2 still open" in asked.cli("inbox", stdin=f"{typed}\nyes\n")
    assert answers(asked) == ["", ""]


def test_a_mistyped_command_is_refused_and_a_path_is_an_answer(asked):
    assert "/bakc is no command" in asked.cli("inbox", stdin="/bakc\n/etc/keys\nb\n")
    assert answers(asked) == ["/etc/keys", "b"]


def test_the_inbox_speaks_of_withdrawing(asked):
    printed = asked.cli("inbox", stdin="/withdraw\n/withdraw it was a test key\n")
    assert "Withdrawing a question needs its reason" in printed
    assert "Q1 is withdrawn" in printed


def test_a_withdrawal_in_the_inbox_reaches_the_ledger(machine):
    machine.agent("ledger", "new", "task", "--goal", "A cache")
    machine.agent("ask", "TTL?", "--expect", "a", "--done-when", "b", "--blocks", "expiry")
    machine.cli("inbox", stdin="/withdraw no expiry\n", cwd=machine.home)
    assert "| resolved: Q1 dropped\n" in machine.ledger().read_text()


def test_a_question_that_blocks_everything_is_let_through(machine):
    machine.prompt("go ahead")
    assert "call AskUserQuestion again" in machine.tool("AskUserQuestion", DIALOG).reason
    assert machine.tool("AskUserQuestion", DIALOG).raw == ""
    machine.prompt("go ahead")
    assert machine.tool("AskUserQuestion", DIALOG).decision == "deny"


def test_with_nobody_there_it_is_not(machine):
    machine.prompt("go ahead", env=UNATTENDED)
    for _ in range(2):
        assert "end your turn" in machine.tool("AskUserQuestion", DIALOG, env=UNATTENDED).reason


@pytest.mark.parametrize(
    ("typed", "decision"),
    [("/interview", ""), ("/kit:set-up the shop", ""), ("/loop 5m tidy up", "deny")],
)
def test_a_skill_that_the_user_typed_may_ask_during_that_turn(machine, typed, decision):
    machine.configure('gate.mode = "off"')
    machine.prompt(typed)
    assert machine.tool("AskUserQuestion", DIALOG).decision == decision
    machine.stop()
    machine.prompt("go ahead")
    assert machine.tool("AskUserQuestion", DIALOG).decision == "deny"


@pytest.mark.parametrize(
    ("env", "instruction"),
    [
        ({}, "Holdover will show this question to the user"),
        (VSCODE, "Do not also put the question in your own words"),
        (UNATTENDED, "Do not also put the question in your own words"),
    ],
)
def test_the_agent_is_told_that_its_question_will_be_shown(machine, env, instruction):
    assert instruction in machine.agent("ask", "A?", "--expect", "b", "--done-when", "c", env=env)


def test_asking_back_in_the_chat_is_no_answer(machine):
    machine.configure('gate.mode = "queries"')
    machine.ask("Which cache?", "--option", "Redis", "--option", "An LRU")
    assert "Q1" in machine.prompt("Q1: what is the difference?").notice
    assert machine.json("show", "Q1")["state"] == "open"
    assert machine.is_held()
    machine.prompt("Q1: 2, but can you keep the tests?")
    assert machine.json("show", "Q1")["answer"].startswith("An LRU")
