"""Exactly one agent acts on an answer, and it is told what it needs."""

import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

REFUND = ("ask", "Refund order 7?", "--expect", "yes or no", "--done-when", "the order says so")
ACT = "Act on each"


@pytest.fixture
def window(machine):
    """Starts a session in a process of its own, and returns that process."""
    processes = []

    def start(session, **options):
        processes.append(subprocess.Popen(["sleep", "300"]))
        machine.start(session=session, env={"CLAUDE_PID": str(processes[-1].pid)}, **options)
        return processes[-1]

    yield start
    for process in processes:
        end(process)


def end(process):
    process.kill()
    process.wait()


def told(machine, session, **options):
    return machine.edit(session=session, **options).context


@pytest.mark.parametrize("asker_lingers", [False, True])
def test_the_main_tree_inherits_from_a_lane_that_is_gone(machine, window, asker_lingers):
    lane = machine.worktree("feature")
    asker = window("lane", cwd=lane)
    machine.agent(*REFUND, session="lane", cwd=lane)
    if not asker_lingers:
        end(asker)
    machine.git("worktree", "remove", lane)
    machine.cli("answer", "Q1", "yes")
    context = machine.start().context
    assert ACT in context
    assert "For your information" not in context


def test_an_answer_waits_for_its_lane_until_that_is_removed(machine, window):
    lane = machine.worktree("feature")
    machine.cli(*REFUND, cwd=lane)
    window("main")
    machine.cli("answer", "Q1", "yes")
    assert "For your information" in told(machine, "main")
    machine.git("worktree", "remove", lane)
    assert ACT in told(machine, "main")


def test_of_sessions_that_hear_at_once_one_acts(machine, window):
    sessions = ["a", "b", "c"]
    machine.cli(*REFUND)
    for session in sessions:
        window(session)
    machine.cli("answer", "Q1", "yes")
    machine.forks = False
    with ThreadPoolExecutor() as pool:
        contexts = list(pool.map(lambda session: told(machine, session), sessions))
    assert sorted(ACT in context for context in contexts) == [False, False, True]


@pytest.mark.parametrize("is_killed", [False, True])
def test_it_passes_on_when_the_session_that_took_it_ends(machine, window, is_killed):
    machine.cli(*REFUND)
    first = window("first")
    window("second")
    machine.cli("answer", "Q1", "yes")
    assert ACT in told(machine, "first")
    assert ACT not in told(machine, "second")
    if is_killed:
        end(first)
    else:
        machine.hook("session-end", session="first")
    assert "check what it has done already" in told(machine, "second")
    assert ACT not in machine.start("resume", session="first").context


def test_it_does_not_pass_on_once_it_is_closed(machine, window):
    machine.cli(*REFUND)
    first = window("first")
    window("second")
    machine.prompt("Q1: yes", session="first")
    machine.agent("close", "Q1", "--", "true", session="first")
    end(first)
    assert told(machine, "second") == ""


def test_the_asker_acts_even_if_the_user_answers_in_another_session(machine, window):
    window("asker")
    window("other")
    machine.agent(*REFUND, session="asker")
    assert ACT not in machine.prompt("Q1: yes", session="other").context
    assert ACT in told(machine, "asker")


def test_a_cd_renews_the_watch(machine):
    machine.start()
    assert machine.hook("cwd-changed").specific["watchPaths"] == [str(machine.registry)]


@pytest.mark.parametrize("typed", ["/holdover", "/holdover hold", "/holdover questions"])
def test_our_slash_command_leaves_an_answer_for_the_next_prompt(machine, typed):
    machine.start()
    machine.agent(*REFUND)
    machine.cli("answer", "Q1", "yes")
    assert ACT not in machine.prompt(typed).context
    assert ACT in machine.prompt("thanks").context


def test_the_answer_comes_with_its_context_and_the_next_steps(machine):
    machine.agent(*REFUND, "--context", "It came broken.", "--blocks", "the reply")
    note = machine.prompt("Q1: yes").context
    assert "context: It came broken. | it blocked: the reply | done when: the order says so" in note
    assert "`holdover show ID`" in note
    assert "`holdover close ID -- COMMAND`" in note


def test_show_gives_one_question_in_full_even_while_edits_are_held(machine):
    machine.agent(*REFUND, "--context", "It came broken.", "--option", "All", "--option", "Half")
    machine.prompt("Q1: 2")
    machine.prompt("add a cache")
    assert machine.bash("holdover show Q1").decision == "allow"
    lines = machine.agent("show", "q1").splitlines()
    assert lines[:5] == [
        "Q1 · Refund order 7?",
        "  Answered: it waits to be acted on, and closed.",
        "  Context: It came broken.",
        "  1. All",
        "  2. Half",
    ]
    assert "  Answer: Half" in lines
    assert "There is no question Q2" in machine.agent("show", "Q2", code=1)
