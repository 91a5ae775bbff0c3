import pytest


def test_with_nothing_stored_it_only_teaches(machine):
    reply = machine.start()
    assert "holdover ask" in reply.context
    assert len(reply.context) < 1200
    assert not reply.notice
    assert not machine.memory.exists()
    assert list(machine.project.iterdir()) == []


def test_memory_comes_whole_if_it_fits_and_else_what_the_host_dropped_comes_first(machine):
    index = machine.write(
        machine.memory / "MEMORY.md", "".join(f"- fact {n}\n" for n in range(1, 251))
    )
    assert index.read_text().strip() in machine.start().context
    index.write_text("".join(f"- fact {n} {'x' * 80}\n" for n in range(1, 251)))
    context = machine.start().context
    assert context.index("- fact 201 ") < context.index("- fact 250 ") < context.index("- fact 1 ")
    assert f"more lines in {index}" in context


def test_every_part_gets_its_share_when_all_overflow(machine):
    wide = "🚀長" * 30
    machine.write(machine.memory / "MEMORY.md", f"- MEMORY {wide}\n" * 400)
    questions = "".join(
        f"### Q{n}: QUESTION {wide}\n- Expected: a\n- Done when: b\n" for n in range(3, 503)
    )
    answered = (
        "### Q1: UNPROVED\n- Answer: a\n"
        "## Answered\n### Q2: RECENT\n- Answer: a\n- Closed: 2025-01-01\n"
    )
    machine.write(machine.registry, f"## Open\n{questions}{answered}")
    lines = {
        "Goal": f"GOAL {wide * 99}\n",
        "Core": f"- CORE {wide}\n" * 200,
        "Verified": f"- CLAIM {wide}\n" * 2000,
    }
    lines |= {"Open": f"- OPEN {wide}\n" * 200, "Next": f"NEXT {wide * 99}\n"}
    machine.write(machine.ledger(), "".join(f"## {name}\n{text}" for name, text in lines.items()))
    machine.write("tasks.md", f"- [ ] TASK {wide}\n" * 200)
    machine.configure("wrong = 1")
    machine.prompt(f"REQUEST {wide * 20}")
    machine.stop(f"PROPOSAL {wide * 200}")
    context = machine.start("compact", env={"CLAUDE_CODE_ENTRYPOINT": "sdk-cli"}).context
    words = (
        "REQUEST PROPOSAL GOAL NEXT CORE QUESTION UNPROVED MEMORY OPEN RECENT CLAIM TASK".split()
    )
    assert [word for word in words if word not in context] == []
    assert 8000 < len(context.encode("utf-16-le")) // 2 < 9000


def test_the_teaching_names_once_what_an_agent_would_have_to_guess(machine):
    context = machine.start().context
    names = ("holdover questions", "ledger recheck", "ledger retire")
    assert [context.count(name) for name in names] == [1, 1, 1]


@pytest.mark.parametrize(
    ("unchecked", "checked"), [("[ ]", "[x]"), ("⬜", "✅"), ("⬜\ufe0f", "☑\ufe0f"), ("☐", "☒")]
)
def test_a_task_comes_back_whole_whatever_its_box(machine, unchecked, checked):
    tasks = (
        f"- {unchecked} Split the billing module, but\n      not before March.\n"
        f"  - {checked} Fix the login page,\n    which is slow\n"
        f"  - {unchecked} Add a CSV\nexport\n"
    )
    machine.write("dev/tasks.md", tasks)
    listed = machine.start("compact").context.partition("Unchecked tasks")[2].splitlines()[1:]
    assert listed == ["- Split the billing module, but not before March.", "- Add a CSV export"]
