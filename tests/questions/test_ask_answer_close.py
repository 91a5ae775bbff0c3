"""An entry's life, through the CLI and the chat."""

import shutil

import frontmatter
import pytest

from tests.machine import Machine

LINK = "(user-question-registry.md)"


def states(machine, *flags):
    return {entry["id"]: entry["state"] for entry in machine.json("questions", *flags)}


@pytest.mark.parametrize(
    "flags", [(), ("--expect", "a"), ("--done-when", "b"), ("--expect", " ", "--done-when", "b")]
)
def test_no_entry_without_what_is_expected_and_a_death_criterion(machine, flags):
    assert "A question needs" in machine.cli("ask", "Why?", *flags, code=1)
    assert not machine.registry.exists()


def test_it_leaves_open_only_with_an_answer_and_proof(machine):
    machine.ask()
    assert "no answer yet" in machine.cli("close", "Q1", "--", "touch", "ran", code=1)
    assert not (machine.project / "ran").exists()
    machine.cli("answer", "q1", "yes")
    assert "stays open" in machine.cli("close", "Q1", "--", "false", code=1)
    assert "Cannot run" in machine.cli("close", "Q1", "--", "no-such-program", code=1)
    machine.cli("close", "Q1", "touch", "ran", code=2)
    machine.cli("close", "--evidence", "seen", "Q1", "--", "touch", "ran", code=1)
    assert states(machine) == {"Q1": "answered"}
    assert not (machine.project / "ran").exists()
    machine.cli("close", "Q1", "--", "true")
    assert states(machine) == {}
    assert states(machine, "--answered") == {"Q1": "closed"}
    assert "exit 0: true" in machine.cli("questions", "--answered")


def test_evidence_is_marked_as_asserted(machine):
    machine.ask()
    machine.cli("answer", "1", "yes")
    assert "asserted, not run: I looked" in machine.cli("close", "#1", "--evidence", "I looked")


def test_a_question_from_years_ago_is_still_open_and_keeps_its_age(machine):
    machine.ask()
    text = machine.registry.read_text()
    machine.registry.write_text(
        text.replace(f"Asked: {machine.json('questions')[0]['asked']}", "Asked: 2019-03-04")
    )
    assert "Updated Q1" in machine.ask("keep the  v1 API?", "--context", "v2 is out")
    assert "Updated Q1" in machine.cli("ask", "Retire v1?", "--id", "Q1")
    printed = machine.cli("questions")
    assert "Q1 · Retire v1?" in printed
    assert "v2 is out" in printed
    assert "2019-03-04" in printed
    assert "years ago" in printed


def test_an_id_is_never_reused_even_when_its_entry_was_deleted(machine):
    machine.ask()
    before = machine.registry.read_bytes()
    machine.ask("Second?")
    machine.registry.write_bytes(before)
    assert "Filed Q3" in machine.ask("Third?")


def test_asking_again_does_not_nag_but_id_puts_it_to_the_user_again(machine):
    machine.ask()
    machine.cli("answer", "Q1", "yes")
    assert "was answered: yes" in machine.ask()
    machine.cli("close", "Q1", "--", "true")
    assert states(machine) == {}
    machine.ask("Keep the v1 API?", "--id", "Q1")
    (entry,) = machine.json("questions")
    assert (entry["state"], entry["proof"]) == ("open", "")
    assert entry["earlier"][0].startswith("yes (given in a terminal")


def test_the_agents_record_is_shown_as_the_agents(machine):
    machine.ask()
    assert "--via" in machine.agent("answer", "Q1", "approved", code=1)
    machine.agent("answer", "Q1", "approved", "--via", "typed in the chat")
    assert machine.json("questions")[0]["source"] == "relayed"
    assert "relayed by the agent" in machine.cli("questions")
    assert "relayed by the agent" in machine.start().context


def test_only_the_user_drops(machine):
    machine.ask()
    machine.agent("drop", "Q1", "--reason", "tired", code=1)
    machine.agent("inbox", code=1)
    machine.cli("drop", "Q1", "--reason", "cancelled")
    assert [
        (entry["state"], entry["dropped"]) for entry in machine.json("questions", "--answered")
    ] == [("dropped", "cancelled")]


def test_answers_in_the_chat_beside_an_approval(machine):
    machine.ask("First?")
    machine.ask("Second?")
    machine.prompt("add a cache")
    reply = machine.prompt("q2：好\n第二行\nQ1: yes\nQ9: what\ngo ahead")
    assert [(e["answer"], e["source"]) for e in machine.json("questions")] == [
        ("yes", "chat"),
        ("好\n第二行", "chat"),
    ]
    assert 'Q1 "First?" answered: yes' in reply.notice
    assert "There is no question Q9" in reply.notice
    assert "done when: docs say which" in reply.context
    assert not machine.is_held()


def test_a_new_registry_follows_the_hosts_convention(machine):
    machine.ask()
    post = frontmatter.load(machine.registry)
    assert post["name"]
    assert post["description"]
    assert post["metadata"] == {"type": "project"}


@pytest.mark.parametrize(
    "old_lines", [[], [f"- [Mine]{LINK} — 9"] * 2], ids=["absent", "twice, past the cut"]
)
@pytest.mark.parametrize(
    "filler",
    [[f"- fact {n}" for n in range(300)], ["- " + "長" * 3000] * 5],
    ids=["lines", "bytes"],
)
def test_memory_has_one_line_in_the_loaded_part_and_keeps_every_other_byte(
    machine, filler, old_lines
):
    index = machine.write(
        machine.memory / "MEMORY.md", "\r\n".join(["# Memory", *filler, *old_lines, "last"])
    )
    machine.ask()
    machine.ask("Second?")
    expected = "\r\n".join(
        ["# Memory", f"- [Questions for the user]{LINK} — 2 open", *filler, "last"]
    ).encode()
    assert index.read_bytes() == expected
    index.write_bytes("\r\n".join(["# Memory", *filler, "last"]).encode())
    machine.start()
    assert index.read_bytes() == expected


def test_a_plan_is_shown_by_path_and_survives_a_wiped_temp_folder(machine):
    machine.ask("Is the plan fine?", "--plan", machine.write("plan.md", "SECRET STEPS"))
    (plan,) = machine.scratchpad.iterdir()
    plan.write_text("SECRET STEPS, revised")
    assert str(plan) in (block := machine.stop().notice)
    assert "SECRET" not in block
    shutil.rmtree(machine.scratchpad.parent)
    assert str(plan) in machine.start().context
    assert plan.read_text() == "SECRET STEPS, revised"


def test_a_plan_path_in_the_file_cannot_make_us_write_elsewhere(machine):
    machine.ask("Fine?", "--plan", machine.write("plan.md", "text"))
    (plan,) = machine.scratchpad.iterdir()
    machine.registry.write_text(
        machine.registry.read_text().replace(str(plan), str(machine.home / ".bashrc"))
    )
    machine.start()
    assert not (machine.home / ".bashrc").exists()


def test_a_lane_shows_its_own_and_the_coordinator_all(machine):
    lane = machine.worktree("search")
    machine.ask("From main?")
    machine.ask("From search?", cwd=lane)
    machine.ask("From night?", env={"HOLDOVER_LANE": "night"})
    own = machine.stop(session="lane", cwd=lane).notice
    assert "From search?" in own
    assert "From main?" not in own
    assert "In other lanes: 2." in own
    whole = machine.stop().notice
    assert "[Lane search]\n\nQ2 · From search?" in whole
    assert "[Lane night]" in whole
    assert "From main?" in whole


def test_two_projects_that_share_a_memory_folder_are_told_apart(tmp_path):
    news = Machine(tmp_path, "新聞")
    cache = Machine(tmp_path, "暫存")
    news.ask("Same words?")
    cache.ask("Same words?")
    assert news.registry == cache.registry
    assert (states(news), states(cache)) == ({"Q1": "open"}, {"Q2": "open"})
    assert "share this memory folder: 1" in news.stop().notice
    assert "belongs to" in news.prompt("Q2: yes").notice
    assert states(news, "--all-projects").keys() == {"Q1", "Q2"}
    assert "slug collision" in news.cli("doctor", code=1)


def test_the_inbox_walks_every_project_and_stores_nothing_of_its_own(tmp_path):
    first = Machine(tmp_path, "a")
    second = Machine(tmp_path, "b")
    second.write(".claude/settings.json", '{"autoMemoryDirectory": "~/elsewhere"}')
    for text in ("One?", "Two?", "Three?"):
        first.ask(text)
    second.ask("Four?")
    printed = first.cli("inbox", stdin="yes\n\n/withdraw\n/withdraw stale\n好\n", cwd=first.home)
    assert "3 settled, 1 still open" in printed
    assert "needs its reason" in printed
    assert states(first) == {"Q1": "answered", "Q2": "open"}
    assert [(entry["answer"], entry["source"]) for entry in second.json("questions")] == [
        ("好", "terminal")
    ]
    first.registry.unlink()
    assert "No open questions" in first.cli("inbox")


def test_ask_user_question_is_deferred_only_during_authorised_work(machine):
    asking = {
        "questions": [{"question": "Is it Bob's?", "options": [{"label": "Yes"}, {"label": "No"}]}]
    }
    reason = machine.tool("AskUserQuestion", asking).reason
    assert "holdover ask" in reason
    assert [len(line) < 100 for line in reason.splitlines()] == [True, True]
    assert "go on with work" in reason
    assert machine.tool("AskUserQuestion", asking, permission_mode="plan").raw == ""
    machine.prompt("add a cache")
    assert machine.tool("AskUserQuestion", asking).raw == ""
    machine.configure('questions.interrupt = "allow"')
    machine.prompt("go ahead")
    assert machine.tool("AskUserQuestion", asking).raw == ""


@pytest.mark.parametrize(
    "head",
    [
        "---\n# a comment\nname: x\n---\n",
        "---\n\nname: x\n---  \n",
        "----\n'name': x\n----\n",
        "---\n---\n",
    ],
)
def test_our_line_goes_under_the_frontmatter_of_memory(machine, head):
    index = machine.write(machine.memory / "MEMORY.md", f"{head}- a fact\n")
    machine.ask()
    assert index.read_text() == f"{head}- [Questions for the user]{LINK} — 1 open\n- a fact\n"


def test_a_rule_at_the_top_is_no_frontmatter(machine):
    machine.write(machine.registry, "---\n## Open\n### Q1: Why?\n- Expected: a\n\n---\n")
    assert states(machine) == {"Q1": "open"}


@pytest.mark.parametrize("mode", ["always", "queries"])
def test_the_dialog_opens_for_a_request_that_compaction_left_waiting(machine, mode):
    machine.configure(f'gate.mode = "{mode}"')
    machine.prompt("plan first: add a cache")
    machine.stop("I would add an LRU. Shall I?")
    machine.start("compact")
    asking = {"questions": [{"question": "Add it?", "options": [{"label": "Go ahead"}]}]}
    assert machine.tool("AskUserQuestion", asking).decision == ""


def test_a_new_registry_and_its_archive_are_private_and_an_old_one_keeps_its_mode(machine):
    machine.ask()
    assert machine.registry.stat().st_mode & 0o777 == 0o600
    machine.registry.chmod(0o640)
    older = "".join(f"\n### Q{n}: Old?\n- Answer: a\n" for n in range(2, 210))
    machine.write(machine.registry, machine.registry.read_text() + older)
    machine.ask("Second?")
    modes = [path.stat().st_mode & 0o777 for path in sorted(machine.memory.glob("user-*"))]
    assert modes == [0o600, 0o640]
