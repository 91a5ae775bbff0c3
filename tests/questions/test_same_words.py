"""The same words are not the same question, an old yes is no yes, and whose words count."""

import pytest

from tests.machine import UNATTENDED, VSCODE

DELETE = "OK to delete this table?"


def field(machine, name):
    return [entry[name] for entry in machine.json("questions")]


@pytest.mark.parametrize("flag", ["--context", "--done-when"])
def test_other_circumstances_make_another_question(machine, flag):
    for table in ("orders", "users", "Orders"):
        machine.ask(DELETE, flag, table)
    assert field(machine, flag[2:].replace("-", "_")) == ["Orders", "users"]


def test_what_is_left_out_updates_the_one_question_that_it_can_mean(machine):
    machine.ask(DELETE, "--context", "orders")
    machine.cli("ask", DELETE, "--due", "2040-01-01")
    machine.ask(DELETE, "--context", "users")
    assert "--id" in machine.cli("ask", DELETE, "--due", "2050-01-01", code=1)
    assert field(machine, "context") == ["orders", "users"]
    assert field(machine, "due") == ["2040-01-01", ""]


@pytest.mark.parametrize("settle", ["close Q1 -- true", "drop Q1 --reason late"])
def test_a_closed_question_is_filed_anew_with_the_earlier_answer(machine, settle):
    machine.ask("Deploy now?")
    machine.cli("answer", "Q1", "yes, tonight")
    machine.cli(*settle.split())
    told = machine.ask("Deploy now?")
    assert (field(machine, "id"), field(machine, "state")) == (["Q2"], ["open"])
    assert "yes, tonight" in told
    assert "Earlier answer: yes, tonight" in machine.stop().notice
    machine.ask("Deploy now?")
    assert field(machine, "id") == ["Q2"]


def test_an_answer_about_something_else_is_not_shown_as_an_earlier_one(machine):
    machine.ask(DELETE, "--context", "orders")
    machine.cli("answer", "Q1", "yes")
    machine.cli("close", "Q1", "--", "true")
    machine.ask(DELETE, "--context", "users")
    assert field(machine, "earlier") == [[]]


def relay(machine, text, **options):
    machine.agent("answer", "Q1", text, "--via", "chat", **options)
    return machine.json("show", "Q1")["source"]


@pytest.mark.parametrize(
    ("typed", "relayed", "source"),
    [
        ("just warn for the negative thing", "just warn for the negative thing", "chat"),
        ("Hm.\nJust  warn, I think!", "just warn", "chat"),
        ("負數只要警告就好", "只要警告", "chat"),
        ("just warn for the negative thing", "warn on negative amounts", "relayed"),
        ("you know best", "no", "relayed"),
        ("don't delete it", "delete it", "relayed"),
        ("不要刪除", "要刪除", "relayed"),
        ('see <pasted_content id="1">yes</pasted_content id="1">', "yes", "relayed"),
        ("Q2: yes", "yes", "relayed"),
        ("well", "?", "relayed"),
    ],
)
def test_relayed_words_are_the_users_if_they_have_just_typed_them(machine, typed, relayed, source):
    machine.ask()
    machine.ask("Second?")
    machine.prompt(typed)
    assert relay(machine, relayed) == source
    assert bool(machine.json("digest")["projects"][0]["settled_by_agent"]) == (source == "relayed")


@pytest.mark.parametrize("next_hook", ["edit", "stop"])
def test_they_are_echoed_once(machine, next_hook):
    machine.ask()
    machine.prompt("keep it for now")
    relay(machine, "keep it")
    assert 'Q1 "Keep the v1 API?" answered: keep it' in getattr(machine, next_hook)().notice
    assert "answered" not in machine.stop().notice + machine.prompt("thanks").notice


def test_a_client_that_shows_no_stop_gets_the_echo_with_the_next_prompt(machine):
    machine.ask()
    machine.prompt("keep it for now", env=VSCODE)
    relay(machine, "keep it")
    machine.stop(env=VSCODE)
    assert "answered: keep it" in machine.prompt("thanks", env=VSCODE).context


@pytest.mark.parametrize("why", ["filed later", "reworded", "older", "session", "unattended"])
def test_words_that_cannot_have_been_meant_for_the_question_stay_the_agents(machine, why):
    if why != "filed later":
        machine.ask()
    machine.prompt("yes please", env=UNATTENDED if why == "unattended" else None)
    if why == "filed later":
        machine.ask()
    if why == "reworded":
        machine.ask("Delete production?", "--id", "Q1")
    if why == "older":
        machine.prompt("thanks")
    assert relay(machine, "yes", session="other" if why == "session" else "s1") == "relayed"


def test_the_agent_is_told_how_only_while_a_question_waits(machine):
    assert "holdover answer" not in machine.prompt("thanks").context
    machine.ask()
    assert "holdover answer" in machine.prompt("thanks").context
    assert "holdover answer" not in machine.prompt("<task-notification>done").context
    machine.cli("answer", "Q1", "yes")
    assert "holdover answer" not in machine.prompt("thanks").context


def test_the_words_are_not_kept_in_the_clear(machine):
    machine.configure('gate.mode = "off"')
    machine.ask("What is the staging password?")
    machine.prompt("hunter2swordfish")
    assert b"hunter2swordfish" not in (machine.home / ".claude/holdover/state.db").read_bytes()
    assert relay(machine, "hunter2swordfish") == "chat"
