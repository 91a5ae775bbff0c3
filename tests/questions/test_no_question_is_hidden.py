"""Every open question is shown, or the user is told why not and what to run."""

import json
import shutil
import subprocess

import mdformat
import pytest
from hypothesis import given

from holdover.core import files, markdown
from holdover.questions.registry import KEPT
from tests.machine import CLONE, Machine
from tests.questions.test_file import TEXT, read

CASES = CLONE / "tests/cases/files"
ENTRY = "### Q{}: {}\n- Expected: a\n- Done when: b\n"
CLOSED = (
    ENTRY + "- Answer: yes\n- Answer came: typed in the chat\n- Proof: exit 0: true\n"
    "- Closed: 2025-01-01\n\n"
)


def listed(machine, *flags):
    return {entry["id"]: entry["question"] for entry in machine.json("questions", *flags)}


def in_git(machine, message="first"):
    machine.git("init")
    machine.git("commit", "--allow-empty", "-m", message)
    return machine


def is_told_everywhere(machine, text):
    return all(
        text in said
        for said in (
            machine.start().notice,
            machine.cli("questions"),
            machine.cli("doctor", code=1),
        )
    )


@pytest.mark.parametrize("has_own", [False, True])
def test_after_a_move_repair_brings_the_questions_over(tmp_path, has_own):
    old = in_git(Machine(tmp_path, "shop"))
    old.ask("Left behind?", "--plan", old.write("plan.md", "STEPS"))
    old.project.rename(tmp_path / "store")
    new = Machine(tmp_path, "store")
    unrelated = in_git(Machine(tmp_path, "other"), "another")
    if has_own:
        new.ask("Asked here?")
    assert is_told_everywhere(new, "Run `holdover repair`")
    assert not unrelated.start().notice
    new.cli("repair")
    shutil.rmtree(new.tmp)
    new.tmp.mkdir()
    assert list(listed(new).values()) == (["Asked here?"] if has_own else []) + ["Left behind?"]
    assert not new.start().notice
    assert next(new.tmp.rglob("plan*.md")).read_text() == "STEPS"


def test_with_no_repository_to_go_by_the_user_says_where_it_was(tmp_path):
    Machine(tmp_path, "shop").ask()
    (tmp_path / "shop").rename(tmp_path / "shop2")
    new = Machine(tmp_path, "shop2")
    assert "--from" in new.cli("repair", code=1)
    assert listed(new) == {}
    new.cli("repair", "--from", tmp_path / "shop")
    assert listed(new) == {"Q1": "Keep the v1 API?"}


@pytest.mark.parametrize("by_first_release", [False, True])
def test_a_registry_synced_to_another_checkout_path(tmp_path, by_first_release):
    first = in_git(Machine(tmp_path / "a"))
    second = Machine(tmp_path / "b", "elsewhere")
    second.git("clone", first.project, ".")
    first.ask()
    lines = first.registry.read_text().splitlines(keepends=True)
    second.write(
        second.registry,
        "".join(line for line in lines if not (by_first_release and "Repository" in line)),
    )
    second.start()
    assert "Keep the v1 API?" in second.stop().notice
    assert "answered: yes" in second.prompt("Q1: yes").notice


def test_unrelated_repositories_that_share_a_memory_folder_stay_apart_even_if_one_is_absent(
    tmp_path,
):
    first, second = (in_git(Machine(tmp_path, name), name) for name in "ab")
    first.write(first.home / ".claude/settings.json", '{"autoMemoryDirectory": "~/shared"}')
    first.ask("First?")
    second.ask("Second?")
    shutil.rmtree(second.project)
    assert listed(first) == {"Q1": "First?"}
    assert len(listed(first, "--all-projects")) == 2
    assert "2 settled" in first.cli("inbox", stdin="yes\nno\n")


def test_an_id_that_two_questions_have_is_refused_until_repair_renumbers(machine):
    machine.write(
        machine.registry, f"## Open\n{ENTRY.format(2, 'Ours?')}{ENTRY.format(2, 'Theirs?')}"
    )
    assert is_told_everywhere(machine, "Two open questions are called Q2")
    assert "nothing recorded" in machine.prompt("Q2: yes").notice
    machine.cli("repair")
    machine.cli("answer", "Q2", "yes")
    assert listed(machine) == {"Q2": "Ours?", "Q3": "Theirs?"}
    assert "### Q3: Theirs?" in machine.registry.read_text()


@pytest.mark.parametrize(
    "copy",
    [
        "",
        "--diff3",
        ".sync-conflict-20260101-120000-ABCDEFG.md",
        " (conflicted copy 2026-01-01).md",
    ],
)
def test_two_machines_versions_are_merged(machine, copy):
    for text in ("Agreed?", "Disputed?", "Closed there?"):
        machine.ask(text)
    base = machine.write("base", machine.registry.read_bytes())
    versions = []
    for side in ("theirs", "ours"):
        machine.registry.write_bytes(base.read_bytes())
        (machine.memory / ".user-question-registry.ids").unlink()
        machine.ask(f"Only {side}?")
        machine.cli("answer", "Q2", side)
        if side == "theirs":
            machine.cli("drop", "Q3", "--reason", "old")
        versions.append(machine.write(side, machine.registry.read_bytes()))
    if copy.endswith(".md"):
        shutil.copy(versions[0], machine.memory / f"user-question-registry{copy}")
    else:
        assert subprocess.run(
            ["git", "merge-file", *filter(None, [copy]), machine.registry, base, versions[0]]
        ).returncode
        assert {"Only ours?", "Only theirs?"} <= {*listed(machine).values()}
        resolutions = [
            machine.registry.read_text().replace("Only theirs?", "x"),
            machine.registry.read_text(),
        ]
        resolutions.append(
            versions[1]
            .read_text()
            .replace("## Answered", ENTRY.format(4, "Only theirs?") + "## Answered")
        )
        decisions = [
            machine.tool("Write", {"file_path": str(machine.registry), "content": r}).decision
            for r in resolutions
        ]
        assert decisions == ["deny", "", ""]
    assert is_told_everywhere(machine, "holdover repair")
    machine.cli("repair")
    entries = {entry["question"]: entry for entry in machine.json("questions")}
    assert sorted(entries) == ["Agreed?", "Disputed?", "Only ours?", "Only theirs?"]
    assert len(listed(machine)) == 4
    assert entries["Disputed?"]["state"] == "open"
    assert len(entries["Disputed?"]["earlier"]) == 2
    assert listed(machine, "--answered") == {"Q3": "Closed there?"}
    assert not machine.start().notice


def test_a_deleted_registry_is_noticed(machine):
    machine.ask()
    machine.registry.unlink()
    assert is_told_everywhere(machine, "MEMORY.md still counts open questions: 1")
    assert "No open questions" not in machine.cli("questions")
    assert "is gone" in machine.ask("Next?")


def test_upstreams_other_file_name(machine):
    machine.write(
        machine.memory / "open-questions-ledger.md", f"## Open\n{ENTRY.format(1, 'Why?')}"
    )
    assert is_told_everywhere(machine, 'questions.file = "open-questions-ledger.md"')
    machine.configure('questions.file = "open-questions-ledger.md"')
    machine.ask("How?")
    assert listed(machine, "--all-projects") == {"Q1": "Why?", "Q2": "How?"}
    assert not machine.registry.exists()
    assert "(open-questions-ledger.md) — 2 open" in (machine.memory / "MEMORY.md").read_text()


def closed(number):
    return f"## Open\n\n{ENTRY.format(number + 1, 'Still open?')}\n## Answered\n\n" + "".join(
        CLOSED.format(n, f"Old {n}?") for n in range(1, number + 1)
    )


def test_old_entries_move_to_an_archive_and_a_kill_between_its_two_writes_loses_none(machine):
    machine.write(machine.registry, closed(230))
    machine.ask()
    assert machine.registry.read_text().count("- Closed") == KEPT
    assert "Old 30?" not in machine.registry.read_text()
    machine.write(machine.registry, closed(230))
    assert len(machine.json("questions", "--answered")) == 230
    machine.ask()
    assert [entry["id"] for entry in machine.json("questions", "--answered")] == [
        f"Q{n}" for n in range(1, 231)
    ]


@pytest.mark.slow
def test_repair_rescues_files_that_are_too_large_and_none_is_written_that_large(machine):
    machine.write(machine.registry, closed(6_400))
    claims = "".join(
        f"- claim {n} | verifier: a | covers: b | not: c\n" for n in range(files.MAX_LINES - 5)
    )
    machine.write(machine.ledger(), f"## Goal\nx\n## Next\nEdit a.py\n## Verified\n{claims}")
    assert "holdover repair" in machine.cli("questions", code=1)
    assert machine.edit(machine.registry, CLOSED.format(1, "Old 1?"), "").decision == ""
    assert "would pass the limit" in machine.cli("ledger", "core", "paths", "src/", code=1)
    machine.cli("repair")
    assert listed(machine) == {"Q6401": "Still open?"}
    assert len(machine.json("questions", "--answered")) == 6_400
    assert (
        sum(path.read_text().count("- claim") for path in machine.ledger().parent.iterdir())
        == files.MAX_LINES - 5
    )
    machine.cli("ledger", "open", "why", "--owner", "me")


def test_numbered_labels(machine):
    text = (CASES / "numbered-labels.md").read_text()
    machine.write(machine.registry, "## Ouvertes\n")
    assert machine.edit(machine.registry, "## Ouvertes\n", text).raw == ""
    machine.write(machine.registry, text)
    assert [(entry["missing"], entry["due"][:10]) for entry in machine.json("questions")] == [
        ([], "2027-01-10")
    ]


def test_bullets_under_topics(machine):
    machine.write(machine.registry, text := (CASES / "bullets-under-topics.md").read_text())
    machine.cli("answer", "OQ-02", "30")
    machine.prompt("OQ-01: euro")
    assert [entry["answer"] for entry in machine.json("questions")] == ["euro", "30"]
    assert set(text.splitlines()) < set(machine.registry.read_text().splitlines())


def test_an_archive_section(machine):
    machine.write(machine.registry, (CASES / "archive-section.md").read_text())
    assert listed(machine) == {"Q1": "用哪个端口？"}
    machine.ask("New?")
    assert "OQ-003: New?" in machine.registry.read_text().partition("已解答")[0]


def test_a_file_with_no_heading_that_we_know(machine):
    machine.write(machine.registry, (CASES / "unknown-heading.md").read_text())
    assert is_told_everywhere(machine, "has text but no Open section")
    assert "어느 포트를" in machine.stop().notice
    machine.ask()
    assert "어느 포트를" in machine.cli("questions")


@pytest.mark.parametrize(
    ("text", "questions", "strays"),
    [
        ((CASES / "prose-section.md").read_text(), ["Which port?", "Keep the logo?"], 0),
        (
            "# Open questions\n## About this file\n- add yours\n## Billing\n- Euro?\n"
            "- pick a tax rate\n",
            ["Euro?", "pick a tax rate"],
            0,
        ),
        (
            "# Open questions\n## Recently resolved\n- Old?\n## Search\n1. Fuzzy?\n## UI\n"
            "1. Dark?\n",
            ["Fuzzy?", "Dark?"],
            0,
        ),
        (
            "# Open questions\n## Database\nShould it be Postgres?\n## Team\nThree people.\n",
            ["Database"],
            1,
        ),
        (
            "## Open\n### Rename the repo\n### Notes\nSee the wiki.\n### Open source licence?\n",
            ["Rename the repo", "Open source licence?"],
            0,
        ),
        (
            "## Outstanding items\n### Billing\n- Euro?\n## Decided\n- Dollar?\n## Ideas\n"
            "- A dark mode?\n",
            ["Euro?"],
            1,
        ),
        (
            "## Open\n- Q1: Why?\n  - **2. The deadline**: soon\n  - Answer: _(pending)_\n"
            "- Q2: How?\n  - Answer: TBD\n",
            ["Why?", "How?"],
            0,
        ),
        (
            "## Open\n## Answered\n" + CLOSED.format(1, "Old?") + ENTRY.format(2, "Appended?"),
            ["Appended?"],
            0,
        ),
    ],
)
def test_shapes(text, questions, strays):
    registry = read(text)
    assert (
        [entry["question"] for entry in registry.waiting],
        len(registry.strays),
        registry.ambiguous,
    ) == (
        questions,
        strays,
        set(),
    )


def test_an_entry_that_was_appended_under_answered_moves_up_when_it_is_answered(machine):
    machine.write(
        machine.registry,
        "## Open\n\n## Answered\n\n" + CLOSED.format(1, "Old?") + ENTRY.format(2, "Appended?"),
    )
    machine.cli("answer", "Q2", "pending")
    assert [(entry["id"], entry["state"]) for entry in machine.json("questions")] == [
        ("Q2", "answered")
    ]


def formatted(text):
    return mdformat.text(text, extensions={"gfm", "frontmatter"})


VALUES = [
    "pkg/__init__.py",
    "_util.py or *.py",
    r"C:\dir\_x a\.b",
    "a | b && [x] <T> &amp;",
    "`__a__` and `b",
    "x  y\n  z #",
]


@pytest.mark.parametrize("value", VALUES)
def test_a_formatter_changes_no_value(machine, value):
    machine.write("pkg/__init__.py", "")
    machine.ask(value, "--option", value)
    machine.cli("answer", "Q1", value)
    machine.cli("ledger", "new", "task", "--goal", value, "--next", f"Edit {value}")
    machine.cli("ledger", "core", "paths", value)
    machine.cli(
        "ledger",
        "verify",
        value,
        "--covers",
        value,
        "--not",
        "b",
        "--path",
        "pkg/__init__.py",
        "--",
        "echo",
        value,
    )

    def values():
        text = json.dumps([machine.json("questions"), machine.json("ledger", "show")], indent=0)
        return [line for line in text.splitlines() if not line.startswith('"line"')]

    before = values()
    for path in (machine.registry, machine.ledger()):
        path.write_text(formatted(path.read_text()))
    assert values() == before
    assert "asked the same" in machine.ask(value)


@given(TEXT)
def test_mdformat_leaves_any_value_as_it_reads(text):
    line = formatted(f"- Label: {markdown.encode(text)}\n")
    assert markdown.decode(line.removeprefix("- Label: ").removesuffix("\n")) == text


def test_a_task_with_no_break_spaces(machine):
    machine.write("tasks.md", "-\u00a0[ ] one\n- [\u00a0]\u00a0two\n")
    assert machine.start("compact").context.endswith("- one\n- two")
