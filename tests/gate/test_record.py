"""What the gate remembers: which request waits, how long a permit lasts, and parallel hooks."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.machine import Machine

OFFER = "Want me to rewrite it?"


def test_an_answer_in_the_dialog_opens_nothing_for_an_unapproved_request(machine):
    machine.ask("Keep v1?", "--option", "Keep it", "--option", "Drop it")
    machine.prompt("rewrite the billing module", prompt_id="1")
    machine.dialog("Q1: Keep v1?", ["Keep it", "Drop it"], "Keep it")
    assert machine.json("questions")[0]["answer"] == "Keep it"
    assert machine.is_held()


@pytest.mark.parametrize("reply", [OFFER, "I have read it."])
def test_nor_do_two_answers_in_a_row(machine, reply):
    machine.ask("One?")
    machine.ask("Two?")
    machine.prompt("rewrite the billing module")
    machine.stop(reply)
    for answer in ("Q1: yes", "Q2: no"):
        machine.prompt(answer)
        assert machine.is_held()
        machine.stop("Noted.")
    assert f"Your proposal: {reply}" in machine.start("resume").context


@pytest.mark.parametrize("prompt", ["what does app.py do?", "run the tests"])
def test_a_finished_prompt_is_not_pending(machine, prompt):
    machine.prompt(prompt)
    machine.stop("It starts the server.")
    assert machine.hook("pre-compact").raw == ""
    assert prompt not in machine.start("resume").context + machine.cli("digest")
    assert machine.start("compact").notice == ""
    assert not machine.is_held()


@pytest.mark.parametrize(
    "reply", ["It starts the server.", "It starts the server. Want me to add a log?"]
)
def test_nor_is_it_named_beside_the_next_request(machine, reply):
    machine.prompt("what does app.py do?")
    machine.stop(reply)
    machine.prompt("add a cache")
    machine.stop(OFFER)
    assert "pending request (add a cache)" in machine.hook("pre-compact").raw
    assert "app.py" not in machine.cli("digest")


def test_a_permit_lasts_while_the_host_carries_on_with_its_prompt(machine):
    machine.prompt("add a cache", prompt_id="1")
    machine.stop(OFFER)
    machine.prompt("/goal the tests pass", prompt_id="2")
    machine.stop("One is left.", prompt_id="2")
    assert not machine.is_held(prompt_id="2")
    machine.prompt("thanks", prompt_id="3")
    assert machine.is_held(prompt_id="3")


@pytest.mark.parametrize("words", ["go back", "go away", "go ?"])
def test_only_go_alone_is_the_slash_commands_approval(machine, words):
    machine.prompt("add a cache")
    machine.prompt(f"/holdover {words}")
    assert machine.is_held()


def test_the_flag_file_has_the_last_word(machine):
    machine.prompt("add a cache")
    (machine.state() / "_pending.flag").unlink()
    assert not machine.is_held()
    machine.write(machine.state() / "_pending.flag", "")
    assert machine.is_held()


def test_parallel_hooks_lose_nothing(tmp_path):
    machine = Machine(tmp_path)
    machine.prompt("go ahead")

    def work(number):
        machine.hook("subagent-start", agent_id=f"agent-{number}")
        machine.tool("CronCreate", {"prompt": f"cron {number}"})

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(16)))
    machine.prompt("add a cache")
    for number in range(16):
        assert not machine.is_held(agent_id=f"agent-{number}")
        assert "scheduled" in machine.prompt(f"cron {number}").context
