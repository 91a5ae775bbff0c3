from tests.machine import UNATTENDED, Machine


def test_what_needs_the_user_comes_first_and_then_each_ledger(machine):
    lane = machine.worktree("search")
    machine.start(cwd=lane)
    machine.agent(
        "ledger",
        "new",
        "index",
        "--goal",
        "Search is fast",
        "--next",
        "Edit index.py",
        cwd=lane,
    )
    for claim, command in (("it indexes", "true"), ("it ranks", "false")):
        machine.agent(
            "ledger",
            "verify",
            claim,
            "--covers",
            "a",
            "--not",
            "b",
            "--",
            command,
            cwd=lane,
            code=None,
        )
    machine.edit(lane / "index.py", cwd=lane)
    machine.ask()
    machine.ask("Relayed?")
    machine.agent("answer", "Q2", "yes", "--via", "mail")
    for session, prompt, reply in (
        ("night", "plan first: move it", "I would use Redis."),
        ("chat", "why?", "Because."),
    ):
        machine.prompt(prompt, session=session, env=UNATTENDED if session == "night" else {})
        machine.stop(reply, session=session)
        machine.hook("session-end", session=session)
    assert machine.cli("digest").splitlines()[1:] == [
        "",
        "Needs you",
        "  Q1 · Keep the v1 API?",
        "  Not approved: plan first: move it (claude --resume night)",
        "  Failing in index [search]: it ranks",
        "  On the agent's word: Q2 Relayed? → yes",
        "",
        "index [search]: Search is fast",
        "  Verified: it indexes",
        "  Next: Edit index.py",
        "  Files: index.py",
        "",
        "To answer: holdover inbox",
    ]
    assert "index (lane search)" in machine.cli("ledger", "list")
    (later,) = machine.json("digest", "--since", "2999-01-01")["projects"]
    assert (len(later["questions"]), later["proposals"], later["ledgers"][0]["claims"]) == (
        1,
        [],
        [],
    )


def test_all_projects_and_a_date_that_is_ambiguous(tmp_path):
    first, second = Machine(tmp_path, "a"), Machine(tmp_path, "b")
    assert "Nothing needs you" in first.cli("digest")
    second.ask()
    first.start()
    assert "b: Q1 · Keep the v1 API?" in first.cli("digest", "--all-projects", "--since", "12h")
    assert "either of two days" in first.cli("digest", "--since", "01/02/2026", code=1)


def test_a_ledger_that_is_named_after_its_project_is_named_once(tmp_path):
    for project in ("api", "shop"):
        machine = Machine(tmp_path, project)
        machine.start(session=project)
        machine.cli("ledger", "new", "api", "--goal", "It is ported")
    lines = machine.cli("digest", "--all-projects").splitlines()
    headings = [line for line in lines if "ported" in line]
    assert headings == ["api: It is ported", "shop/api: It is ported"]
