"""What the hooks say of the ledger."""

import time

import pytest

from tests.machine import CLONE


def begin(machine, name="task", session="s1"):
    machine.agent(
        "ledger",
        "new",
        name,
        "--goal",
        f"Goal of {name}",
        "--next",
        f"Edit {name}.py",
        session=session,
    )


@pytest.mark.parametrize(
    ("source", "session"),
    [("compact", "s1"), ("resume", "s1"), ("clear", "b"), ("fork", "b"), ("startup", "b")],
)
def test_goal_core_and_next_arrive_from_a_ledger_of_a_megabyte(machine, source, session):
    begin(machine)
    machine.agent("ledger", "core", "style", "tabs, never spaces")
    fields = f"verifier: {'x' * 450} | covers: a | not: b"
    claims = "".join(f"- claim {n} | {fields}\n" for n in range(2100))
    machine.write(
        machine.ledger(),
        machine.ledger().read_text().replace("## Verified\n", f"## Verified\n{claims}"),
    )
    context = machine.start(source, session=session).context
    for text in (
        "Goal: Goal of task",
        "tabs, never spaces",
        "Next: Edit task.py",
        "claim 2099",
        "more lines in",
    ):
        assert text in context
    assert len(context) < 9000


def test_two_sessions_with_two_ledgers_never_cross(machine):
    begin(machine, "one", "a")
    begin(machine, "two", "b")
    machine.agent("ledger", "next", "Test one.py", session="a")
    resumed = machine.start("compact", session="a").context.partition("Unfinished")[2]
    assert "two" not in resumed.partition("\n")[2]
    assert "Next: Edit two.py" in machine.start("compact", session="b").context
    listed = machine.start(session="c").context
    assert "- one | Goal: Goal of one | Next: Test one.py" in listed
    assert "- two |" in listed
    assert "several ledgers" in machine.agent("ledger", "next", "Edit x.py", session="c", code=1)
    assert machine.hook("subagent-start", session="", agent_id="x").raw == ""


def test_core_reaches_a_subagent_word_for_word_and_each_addition_once(machine):
    begin(machine)
    anchor = "keep `a | b` <br> & 中文\nas is"
    machine.agent("ledger", "core", "constraints", anchor)
    assert anchor in machine.hook("subagent-start", agent_id="x").context
    assert machine.bash("ls", agent_id="x").raw == ""
    machine.agent("ledger", "core", "names", "usr:")
    assert machine.bash("ls", agent_id="x").context.endswith("Core:\n- Names/IDs: usr:")
    assert machine.bash("ls", agent_id="x").raw == ""


def test_a_core_that_outgrows_the_budget_is_to_be_read(machine):
    begin(machine)
    machine.agent("ledger", "core", "constraints", "long " * 3000)
    context = machine.hook("subagent-start", agent_id="x").context
    assert f"Read it in {machine.ledger()}" in context
    assert len(context) <= 9000


def test_with_no_ledger_checkpoints_say_and_keep_nothing(machine):
    replies = [machine.edit(f"{n}.py") for n in range(3)] + [
        machine.hook("post-tool-use", tool_name="Agent"),
    ]
    assert not any(reply.raw for reply in replies)
    assert not (machine.state() / "calls").exists()


@pytest.mark.parametrize("kind", ["chain", "switch", "return"])
def test_checkpoints_come_and_stay_under_2000_characters_in_100_calls(machine, kind):
    machine.agent("ledger", "new", "task", "--goal", "goal " * 200, "--next", "edit a.py " * 200)
    calls = {
        "chain": lambda n: machine.bash("ls"),
        "switch": lambda n: machine.edit(f"{n}.py"),
        "return": lambda n: machine.hook("post-tool-use", tool_name="Agent"),
    }
    contexts = [context for n in range(100) if (context := calls[kind](n).context)]
    assert len(contexts) >= 2
    assert sum(map(len, contexts)) < 2000
    assert all(text.count("\n") == 1 for text in contexts)


def test_only_a_subagents_return_is_a_checkpoint(machine):
    begin(machine)
    assert (
        machine.hook(
            "post-tool-use",
            tool_name="Agent",
            tool_response={"status": "async_launched"},
        ).raw
        == ""
    )
    assert machine.prompt('<task-notification><summary>Background command "x" completed').raw == ""
    assert machine.prompt('<task-notification><summary>Monitor event: "Agent log"').raw == ""
    returned = machine.prompt('<task-notification><summary>Agent "x" finished')
    assert "Edit task.py" in returned.context


def test_the_guard_holds_gate_or_no_gate(machine):
    begin(machine)
    for prompt in ("go ahead", "plan first"):
        machine.prompt(prompt)
        stacked = machine.edit(machine.ledger(), "Edit task.py", "- Edit a.py\n- Edit b.py")
        assert "one action" in stacked.reason
        assert machine.edit(machine.ledger(), "Edit task.py", "Edit b.py").raw == ""


def test_a_run_that_forgets_the_ledger_leaves_a_trail_until_the_ledger_changes(machine):
    begin(machine, session="earlier")
    machine.start()
    for name in ("src/b.py", "a.py", machine.scratchpad / "note"):
        time.sleep(0.01)  # the clock of files is coarse
        assert not machine.edit(name).context
        machine.write(name, "x")
    assert "2 files edited since: a.py, src/b.py" in machine.start(session="after-a-kill").context
    machine.stop("Both are written.")
    assert "ended: …Both are written." in machine.start(session="next").context
    checkpoint = machine.hook("post-tool-use", tool_name="Agent", session="earlier")
    assert "Edited since: a.py" in checkpoint.context
    machine.cli("ledger", "next", "Test a.py")
    assert "edited since" not in machine.start(session="later").context


def test_subagents_get_the_core_of_the_only_unfinished_ledger(machine):
    machine.write(
        machine.ledger(),
        "## Goal\nA cache\n## Core\n- Paths: src/\n## Next\nEdit a.py\n",
    )
    assert "- Paths: src/" in machine.hook("subagent-start", agent_id="x").context
    begin(machine, "second", "other")
    assert machine.hook("subagent-start", agent_id="y").raw == ""


def test_of_several_goals_the_current_one_is_given(machine):
    machine.write(machine.ledger(), (CLONE / "tests/cases/files/two-goals.md").read_text())
    context = machine.start().context
    assert "Goal: Add CSV export\n" in context
    assert "Ship the parser" not in context
    assert "another Goal" in context


def test_an_entry_follows_its_question(machine):
    begin(machine)
    for _ in range(2):
        assert "ledger as O1" in machine.agent(
            "ask",
            "Port?",
            "--expect",
            "a",
            "--done-when",
            "b",
            "--blocks",
            "the deploy",
        )
    machine.agent("ledger", "open", "docs wait on Q1")
    assert machine.agent("ledger", "show").count("[Q1 waits for the user]") == 2
    machine.cli("answer", "Q1", "8080")
    link = f"question: Q1 (key {machine.json('show', 'Q1')['key']}) Port?"
    assert f"docs wait on Q1 | {link} [Q1 answered: 8080]" in machine.start("resume").context
    machine.agent("close", "Q1", "--", "true")
    assert machine.json("ledger", "show")["open"] == []
    assert machine.ledger().read_text().count("| resolved: Q1") == 2


def test_an_entry_for_the_user_with_no_question_is_counted_until_one_is_filed(machine):
    begin(machine)
    assert "--blocks O1" in machine.agent("ledger", "open", "Which TTL?", "--owner", "user")
    assert "1 more for you" in machine.cli("status")
    machine.agent("ask", "TTL?", "--expect", "a", "--done-when", "b", "--blocks", "O1")
    assert "more for you" not in machine.cli("status")
    assert len(machine.json("ledger", "show")["open"]) == 1
