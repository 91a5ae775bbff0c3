import shlex

import pytest

from tests.machine import UNATTENDED, Machine


def verify(machine, claim, command="true", **options):
    arguments = shlex.split(f"ledger verify '{claim}' --covers a --not b -- {command}")
    machine.cli(*arguments, code=None, **options)


def relay(machine, question="Relayed?", number="Q1"):
    machine.ask(question)
    machine.agent("answer", number, "yes", "--via", "mail")


def test_what_needs_the_user_comes_first_and_then_each_ledger(machine):
    lane = machine.worktree("search")
    machine.start(cwd=lane)
    new = 'ledger new index --goal "Search is fast" --next "Edit index.py"'
    machine.agent(*shlex.split(new), cwd=lane)
    machine.write(lane / "index.py", "b")
    verify(machine, "it indexes", cwd=lane)
    verify(machine, "it ranks", "false", cwd=lane)
    machine.edit(lane / "index.py", cwd=lane)
    machine.ask()
    relay(machine, number="Q2")
    for session, prompt, reply, env in (
        ("night", "plan first: move it", "I would use Redis.", UNATTENDED),
        ("chat", "why?", "Because.", {}),
    ):
        machine.prompt(prompt, session=session, env=env)
        machine.stop(reply, session=session)
        machine.hook("session-end", session=session)
    sections = machine.cli("digest").split("\n\n")
    assert sections[1].splitlines() == [
        "Needs you",
        "  Q1 · Keep the v1 API?",
        "  Not approved: plan first: move it (claude --resume night)",
        "  Failing in index [search]: it ranks",
        "  On the agent's word: Q2 Relayed? → yes",
    ]
    assert sections[-2].splitlines() == [
        "Search is fast (ledger index [search])",
        "  Verified: it indexes",
        "  Next: Edit index.py",
        "  Files: index.py",
    ]
    assert sections[-1].splitlines() == [
        "To answer: holdover inbox",
        "To accept the agent's word: holdover digest --ack",
    ]
    assert "index (lane search)" in machine.cli("ledger", "list")
    (later,) = machine.json("digest", "--since", "2999-01-01")["projects"]
    assert len(later["questions"]) == 1
    assert later["proposals"] == []
    assert later["ledgers"][0]["claims"] == []


def test_a_date_that_is_ambiguous_is_refused(machine):
    assert "either of two days" in machine.cli("digest", "--since", "01/02/2026", code=1)


@pytest.fixture
def blog(machine):
    """A second project, with a question."""
    other = Machine(machine.root, "blog", forks=True)
    other.ask()
    return other


def test_a_project_sees_the_others_only_when_asked(machine, blog):
    machine.git("init")
    assert "Nothing needs you" in machine.cli("digest")
    assert "[blog] Q1 · Keep the v1 API?" in machine.cli("digest", "--all-projects")


def test_outside_a_project_it_covers_all(machine, blog):
    machine.start(cwd=machine.home)
    for folder in (machine.home, machine.tmp):
        assert "[blog] Q1 · Keep the v1 API?" in machine.cli("digest", cwd=folder)


def test_the_question_of_a_project_that_is_gone_is_still_listed(machine, blog):
    blog.project.rmdir()
    assert "[blog] Q1 · Keep the v1 API?" in machine.cli("digest", cwd=machine.home)


def test_projects_of_one_name_are_told_apart(machine):
    for name in ("a/api", "b/api"):
        Machine(machine.root, name, forks=True).ask()
    assert f"[{machine.root}/b/api] Q1" in machine.cli("digest", "--all-projects")


def test_each_name_says_what_it_names(machine):
    api = Machine(machine.root, "api", forks=True)
    api.start()
    api.cli("ledger", "new", "api", "--goal", "api is ported")
    assert "\n[api] api is ported (ledger api)\n" in api.cli("digest", "--all-projects")


@pytest.fixture
def lane(machine):
    """A worktree that was made once the main tree had a claim, a failure and an entry."""
    machine.git("init")
    machine.cli("ledger", "new", "task", "--goal", "It is ported", "--next", "Edit a.py")
    verify(machine, "it builds")
    verify(machine, "it is fast", "false")
    machine.cli("ledger", "open", "Buy a domain", "--owner", "the user")
    machine.git("add", ".")
    machine.git("commit", "-m", "first")
    return machine.worktree("search")


def test_a_lane_shows_only_its_own_claims(machine, lane):
    verify(machine, "it searches", "echo found", cwd=lane)
    verify(machine, "it ranks", "test -f ranks", cwd=lane)
    printed = machine.cli("digest")
    for text in ("it builds", "it is fast", "Buy a domain", "it searches", "it ranks"):
        assert printed.count(text) == 1
    assert "(ledger task [search])\n  Verified: it searches\n" in printed


def test_a_lane_that_is_only_behind_is_not_shown(machine, lane):
    verify(machine, "it is fast")
    printed = machine.cli("digest")
    assert "search" not in printed
    assert "Failing" not in printed


def test_what_is_acknowledged_needs_the_user_no_more(machine):
    relay(machine)
    assert machine.cli("digest", "--ack") == "Acknowledged: Q1 Relayed? → yes\n"
    assert "Needs you" not in machine.cli("digest")
    assert "agent's word" not in machine.cli("questions")
    assert machine.json("digest")["projects"][0]["settled_by_agent"][0]["acknowledged"]
    assert "Nothing in this period" in machine.cli("digest", "--ack")


def test_a_later_settlement_needs_the_user_again(machine):
    relay(machine)
    machine.cli("digest", "--ack")
    relay(machine, "Another?", "Q2")
    assert "word: Q2 Another?" in machine.cli("digest")


def test_the_agent_cannot_acknowledge(machine):
    relay(machine)
    assert "Only the user" in machine.agent("digest", "--ack", code=1)
    assert "On the agent's word" in machine.cli("digest")


def test_the_command_that_is_named_covers_the_same_digest(machine):
    relay(machine)
    printed = machine.cli("digest", "--since", "3 days", "--all-projects")
    assert "holdover digest --since '3 days' --all-projects --ack" in printed
