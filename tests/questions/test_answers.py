"""The way back: picking an answer, its reaching the agent, and what the agent may not settle."""

import json
import os
import select
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.machine import HOLDOVER, UNATTENDED

ASK = ("ask", "Which cache?", "--expect", "a choice", "--done-when", "cache.py has it")
OPTIONS = (
    "--option",
    "Redis",
    "--option",
    "an LRU",
    "--option",
    "1",
    "--recommend",
    "an LRU, for now",
)


def answers(machine):
    return [entry["answer"] for entry in machine.json("questions")]


@pytest.mark.parametrize(
    ("typed", "recorded"),
    [
        ("2", "an LRU"),
        ("option 2.", "an LRU"),
        ("2, but keep it small", "an LRU, but keep it small"),
        ("1", "1"),
        ("redis", "Redis"),
        ("Recommended", "an LRU, for now"),
        ("7", "7"),
        ("2 workers", "2 workers"),
    ],
)
def test_a_number_records_the_options_text_however_it_is_given(machine, typed, recorded):
    for number in "123":
        machine.cli("ask", number, *ASK[2:], *OPTIONS)
    machine.prompt(f"Q1: {typed}")
    machine.cli("answer", "Q2", typed, "--project", machine.project, cwd=machine.home)
    machine.cli("inbox", stdin=f"{typed}\n")
    assert answers(machine) == [recorded] * 3


def test_recommended_needs_a_recommendation_and_a_project_may_be_named(machine):
    machine.ask()
    assert "no recommendation" in machine.cli(
        "answer", "Q1", "recommended", "--project", "project", cwd=machine.home, code=1
    )


@pytest.mark.parametrize("next_event", ["prompt", "edit"])
@pytest.mark.parametrize("by_hand", [False, True])
def test_an_answer_reaches_the_session_once(machine, next_event, by_hand):
    machine.start()
    machine.agent(*ASK, *OPTIONS)
    if by_hand:
        machine.write(
            machine.registry,
            machine.registry.read_text().replace("- Asked", "- Answer: 2\n- Asked"),
        )
    else:
        machine.cli("answer", "Q1", "2")
    assert machine.edit(agent_id="sub").raw == ""
    first, second = (getattr(machine, next_event)("thanks").context for _ in range(2))
    assert all(
        text in first
        for text in ("Act on each", "Which cache? → an LRU", "done when: cache.py has it")
    )
    assert second == ""
    assert machine.start("compact").context.startswith("Holdover: answered. Act on each")


def test_the_lanes_that_asked_act_and_the_coordinator_is_told(machine):
    lanes = {name: {"HOLDOVER_LANE": name} for name in ("api", "web", "idle")}
    for name, env in lanes.items():
        machine.start(session=name, env=env)
    for name in ("api", "web"):
        machine.agent(*ASK, session=name)
    machine.cli("answer", "Q1", "Redis")
    told = {name: machine.edit(session=name, env=env).context for name, env in lanes.items()}
    assert "Act on each" in told["api"]
    assert "Q2 Which cache? → Redis" in told["web"]
    assert not told["idle"]
    context = machine.start().context
    assert "[lane api]" in context
    assert "Act on each" not in context


def test_answers_in_a_row_wake_the_asker_once_and_our_own_writes_never(machine):
    asker = {"CLAUDE_PID": str(os.getpid())}
    other = {"CLAUDE_PID": str(os.getppid())}
    assert machine.start(env=asker).specific["watchPaths"] == [str(machine.registry)]
    machine.start(session="other", env=other)
    for text in ("One?", "Two?", "Three?", "Four?"):
        machine.agent("ask", text, *ASK[2:])
    machine.prompt("Q3: yes", env=asker)
    machine.agent("answer", "Q4", "yes", "--via", "mail")
    assert machine.file_changed() == (0, "")
    machine.prompt("add a cache", env=asker)
    with ThreadPoolExecutor() as pool:
        hooks = []
        for number in "12":
            machine.cli("answer", number, "yes")
            hooks += [pool.submit(machine.file_changed, session) for session in ("other", "s1")]
    (woken,) = [hook.result() for hook in hooks if hook.result() != (0, "")]
    assert woken[0] == 2
    assert "Q1, Q2" in woken[1]
    assert hooks[0].result() == hooks[2].result() == (0, "")
    assert "One? → yes" in machine.prompt(f"<task-notification>{woken[1]}").context
    assert machine.is_held()


def test_waking_can_be_switched_off(machine):
    machine.configure("questions.wake = false")
    assert "watchPaths" not in machine.start().specific
    machine.ask()
    machine.cli("answer", "Q1", "yes")
    assert machine.file_changed() == (0, "")


def test_the_dialog_shows_the_registrys_own_words_and_records_the_users_pick(machine):
    machine.cli(*ASK, "--option", "Go ahead", "--option", "No")
    machine.ask("Second?")
    machine.prompt("add a cache")
    machine.stop("Want me to add it?")
    offered = json.loads(machine.prompt("/holdover questions").context.split("\n")[1])
    assert machine.tool("AskUserQuestion", offered).raw == ""
    doctored = {
        "questions": [
            {"question": "Q1: Coffee?", "options": [{"label": "Go ahead"}]},
            {"question": "Q2"},
        ]
    }
    assert machine.tool("AskUserQuestion", doctored).specific["updatedInput"] == offered
    machine.dialog("Q1: Coffee?", ["Yes"], "Yes")
    picks = dict(
        zip(
            (question["question"] for question in offered["questions"]),
            ("Go ahead", "Ask me later"),
            strict=True,
        )
    )
    machine.hook(
        "post-tool-use",
        tool_name="AskUserQuestion",
        tool_input=offered,
        tool_response={"answers": picks},
    )
    assert [(e["answer"], e["source"]) for e in machine.json("questions")] == [
        ("Go ahead", "dialog"),
        ("", ""),
    ]
    assert machine.is_held()


def test_the_picker(machine):
    machine.ask("First?", "--context", "word " * 30, "--plan", machine.write("plan.md", "THE PLAN"))
    machine.cli(*ASK, *OPTIONS[:4], *OPTIONS[6:], "--due", "2020-01-01")
    ours, theirs = os.openpty()
    env = machine.env | {
        "TERM": "xterm",
        "PAGER": "cat",
        "COLUMNS": "60",
        "PROMPT_TOOLKIT_NO_CPR": "1",
    }
    process = subprocess.Popen(
        [*HOLDOVER, "inbox"],
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        cwd=machine.project,
        env=env,
    )
    shown = ""
    down = "\x1b[B"

    def after(text, keys=""):
        nonlocal shown
        start = len(shown)
        while text not in shown[start:] or (
            keys and "or type" not in shown[shown.index(text, start) :]
        ):
            assert select.select([ours], [], [], 30)[0], shown
            shown += os.read(ours, 9999).decode(errors="replace")
        os.write(ours, keys.encode())

    after("Which cache? (OVERDUE)", f"{down}\r")
    after("Q2 answered: Redis", f"{down}\r")
    after("THE PLAN", "/back\r")
    after("[1/2]", f"{down * 3}\r")
    after("Q2 answered: an LRU, for now", "my own words\r")
    after("2 settled")
    assert process.wait() == 0
    assert answers(machine) == ["my own words", "an LRU, for now"]
    assert max(len(line) for line in shown.split("\r\n") if line.startswith("  word")) < 60


def test_a_relayed_answer_never_replaces_the_users_own(machine):
    machine.ask()
    machine.prompt("Q1: no")
    assert "that answer stands" in machine.agent("answer", "Q1", "yes", "--via", "chat", code=1)
    machine.agent("answer", "Q1", "no", "--via", "chat")
    assert [(entry["answer"], entry["source"]) for entry in machine.json("questions")] == [
        ("no", "chat")
    ]


def test_what_is_settled_on_the_agents_word_is_reported_once_and_can_be_reopened(machine):
    for text in ("Relayed?", "Asserted?", "The user's?"):
        machine.ask(text)
    machine.prompt("Q2: no\nQ3: no")
    machine.agent("answer", "Q1", "yes", "--via", "mail")
    machine.agent("close", "Q2", "--evidence", "done")
    machine.cli("close", "Q3", "--evidence", "seen")
    block = machine.stop().notice
    assert "Q1 Relayed? → yes (relayed" in block
    assert "asserted, not run: done" in block
    assert "Q3" not in block
    assert machine.stop(session="other").raw == ""
    machine.cli(*block.rpartition("holdover ")[2].split())
    assert "Q1 · Relayed?" in machine.stop().notice


def test_an_answer_in_an_unattended_prompt_is_recorded_as_that(machine):
    machine.ask()
    machine.prompt("Q1: yes", env=UNATTENDED)
    assert machine.json("questions")[0]["source"] == "prompt"
