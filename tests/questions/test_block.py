"""The block: when it is shown, where, and what it holds."""

import shutil

import pytest

from tests.machine import UNATTENDED, VSCODE


def many(machine, number, detail=""):
    entries = (
        f"### Q{n}: Question {n}?\n- Expected: a{detail}\n- Done when: b\n"
        for n in range(1, number + 1)
    )
    machine.write(machine.registry, "## Open\n\n" + "\n".join(entries))


def test_one_block_in_twenty_turns_five_wake_ups_and_a_compaction(machine):
    machine.ask()
    machine.start()
    notices = []
    for turn in range(25):
        if turn == 10:
            machine.start("compact")
        machine.prompt("check the build" if turn % 5 == 4 else "continue")
        notices.append(machine.stop(session_crons=[{"prompt": "check the build"}]).raw)
    assert "Keep the v1 API?" in notices[0]
    assert not any(notices[1:])


def test_what_makes_it_due_again(machine):
    machine.ask()
    assert machine.stop().notice
    for cause, is_due in [
        (lambda: machine.ask(), False),
        (lambda: machine.ask("Second?"), True),
        (lambda: machine.ask("Reworded?", "--id", "Q2"), True),
        (lambda: machine.prompt("Q2: yes"), False),
        (lambda: machine.ask("Reworded?", "--id", "Q2"), True),
        (lambda: machine.start("resume"), True),
        (lambda: machine.prompt("收尾"), True),
    ]:
        cause()
        assert bool(machine.stop().notice) == is_due
        assert machine.stop().raw == ""


def test_it_stays_due_while_a_subagent_runs_but_not_for_a_shell(machine):
    machine.ask()
    assert machine.stop(background_tasks=[{"type": "subagent", "status": "running"}]).raw == ""
    assert machine.stop(background_tasks=[{"type": "workflow", "status": "running"}]).raw == ""
    assert machine.stop(background_tasks=[{"type": "shell", "status": "running"}]).notice


def test_with_the_flag_up_older_questions_get_one_line_once(machine):
    machine.ask()
    machine.start()
    machine.prompt("add a cache")
    assert machine.stop().notice.startswith(
        "Holdover: questions from earlier sessions still wait for you: 1."
    )
    assert machine.stop().raw == ""
    machine.prompt("go ahead")
    assert "Keep the v1 API?" in machine.stop().notice


@pytest.mark.parametrize(
    ("env", "asks_for"), [(UNATTENDED, "the same report again"), (VSCODE, "and nothing else")]
)
def test_other_clients_are_asked_once(machine, env, asks_for):
    machine.ask()
    assert "End your final report with this block" in machine.start(env=env).context
    asked = machine.stop("I also filed Q1.", env=env)
    assert asks_for in asked.context
    assert "Keep the v1 API?" in asked.context
    assert "block" not in asked.raw[:30]
    assert [machine.stop(env=env, stop_hook_active=True).raw for _ in range(5)] == [""] * 5
    assert machine.stop(env=env).raw == ""


def test_a_reply_that_has_the_questions_needs_no_block(machine):
    machine.ask()
    assert machine.stop("Done.\n\n**Q1** — keep the `v1` API?", env=UNATTENDED).raw == ""


def test_it_never_asks_when_it_could_not_remember_having_asked(machine):
    machine.ask()
    assert machine.stop(env=UNATTENDED, session="").raw == ""
    shutil.rmtree(machine.home / ".claude/holdover")
    machine.write(machine.home / ".claude/holdover", "not a folder")
    replies = [machine.stop(env=UNATTENDED) for _ in range(50)]
    assert not any(reply.context for reply in replies)
    assert sum(bool(reply.notice) for reply in replies) == 1


def test_with_no_question_open_the_reply_is_left_alone(machine):
    machine.cli("ledger", "new", "task", "--goal", "A cache")
    before = machine.ledger().read_bytes()
    machine.ask()
    machine.cli("answer", "Q1", "yes")
    machine.start(env=UNATTENDED)
    assert machine.stop(env=UNATTENDED).raw == ""
    assert machine.ledger().read_bytes() == before


@pytest.mark.parametrize(
    ("language", "texts"),
    [
        ("fr", ("Questions pour vous (1)", "Attendu : yes", "## Ouvertes")),
        ("zh-TW", ("等你回答的問題", "需要你：yes", "## 待回覆")),
    ],
)
def test_languages(machine, language, texts):
    machine.configure(f'language = "{language}"')
    machine.ask()
    block = machine.stop().notice
    assert texts[0] in block
    assert texts[1] in block
    assert texts[2] in machine.registry.read_text()
    machine.prompt(block)
    assert machine.json("questions")[0]["state"] == "open"


def test_oldest_first(machine):
    entry = "### Q{}: Why?\n- Expected: a\n- Done when: b\n- Asked: {}\n"
    machine.write(
        machine.registry,
        "## Open\n" + entry.format(1, "2024-05-01") + entry.format(2, "15/09/2023"),
    )
    block = machine.stop().notice
    assert block.index("Q2 ·") < block.index("Q1 ·")


def test_it_cuts_detail_before_questions_and_says_so(machine):
    many(machine, 100, " long" * 100)
    block = machine.stop().notice
    assert len(block) <= 9000
    assert "Q100 · Question 100?" in block
    assert "Details were left out" in block
    many(machine, 1000)
    block = machine.stop().notice
    assert len(block) <= 9000
    assert f"{1000 - block.count(' · ')} more" in block
    assert str(machine.registry) in block


def test_it_is_compact_and_says_nothing_twice(machine):
    options = (
        "--option",
        "1 minute",
        "--option",
        "1 hour",
        "--recommend",
        "1 hour, because reads are slow",
    )
    machine.ask(
        "How stale?",
        "--context",
        "Profiles change.",
        *options,
        "--if-unanswered",
        "No cache",
        "--blocks",
        "x",
    )
    machine.ask("Which port?", "--context", "which port", "--due", "2020-01-01")
    assert machine.stop().notice == (
        "Questions for you (2)\n\n"
        "Q2 · Which port? (OVERDUE)\n  Expected: yes or no\n  Due: 2020-01-01\n\n"
        "Q1 · How stale?\n  Profiles change.\n  1. 1 minute\n"
        "  2. 1 hour (recommended: because reads are slow)\n"
        "  If unanswered: No cache\n\n"
        'To answer, type "Q2: a number or your words" in the chat, '
        "or run `holdover inbox` in a terminal."
    )


def test_a_later_block_shows_what_is_new_and_a_wrap_up_all(machine):
    machine.ask("First?")
    machine.stop()
    machine.ask("Second?")
    later = machine.stop().notice
    assert "Second?" in later
    assert "First?" not in later
    assert "(2)" in later
    assert "as shown before: 1 (Q1)" in later
    machine.prompt("wrap up")
    assert "First?" in machine.stop().notice


def test_counts_agree_everywhere(machine):
    for lane in ("a", "b"):
        machine.ask(env={"HOLDOVER_LANE": lane})
    machine.ask("Answered?")
    machine.cli("answer", "Q3", "yes")
    block = machine.stop().notice
    assert "(1)" in block
    assert block.count("Keep the v1 API?") == 1
    assert "also asked as Q2, b" in block
    assert "1 open" in machine.cli("status")
    assert "— 1 open" in (machine.memory / "MEMORY.md").read_text()
    assert "1 question" in machine.cli("status", "--line")
    assert "Questions: 1." in machine.cli("inbox")


def test_beside_a_hook_that_keeps_the_agent_going_each_last_report_is_asked_for_the_block(machine):
    machine.ask()
    assert "Keep the v1 API?" in machine.stop(env=UNATTENDED, stop_hook_active=True).context
    assert machine.stop("Q1 · Keep the v1 API?", env=UNATTENDED, stop_hook_active=True).raw == ""
    asked = [bool(machine.stop(env=UNATTENDED, stop_hook_active=True).context) for _ in range(4)]
    assert asked == [True, False, False, False]


@pytest.mark.parametrize(
    "signal", ["[ASK USER] Which port?", "## Actions user en attente\n- le port"]
)
def test_a_report_that_asks_and_filed_nothing_is_asked_once_to_file(machine, signal):
    assert machine.stop(signal).raw == ""
    assert "File it: holdover ask" in machine.stop(signal, env=UNATTENDED).context
    assert machine.stop(signal, env=UNATTENDED, stop_hook_active=True).raw == ""
