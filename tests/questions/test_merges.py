"""A question's key, and what `repair` makes of two versions of a registry."""

import json
import shutil

import pytest

from tests.machine import Machine
from tests.questions.test_no_question_is_hidden import (
    CLOSED,
    ENTRY,
    closed,
    is_told_everywhere,
    listed,
)


@pytest.fixture
def other(machine, tmp_path):
    """A second machine, which has what the first has when the test calls `sync`."""
    return Machine(tmp_path / "other", forks=True)


def sync(source, target):
    shutil.copytree(source.memory, target.memory, dirs_exist_ok=True)


def merge(source, target, mark=" (conflicted copy)"):
    shutil.copy(source.registry, target.memory / f"user-question-registry{mark}.md")
    return target.cli("repair")


def forget_keys(machine):
    """As an earlier release would have written it."""
    lines = machine.registry.read_text().splitlines(keepends=True)
    kept = [line for line in lines if not line.startswith(("- Key", "- Replaces"))]
    machine.write(machine.registry, "".join(kept))


def only(machine, *flags):
    (entry,) = machine.json("questions", *flags)
    return entry


def test_two_machines_never_issue_the_same_key(machine, other):
    machine.ask()
    other.ask()
    assert only(machine)["key"] != only(other)["key"]


@pytest.mark.parametrize("is_by_hand", [False, True])
def test_a_key_outlives_a_rewording_and_a_reopening(machine, is_by_hand):
    machine.ask()
    if is_by_hand:
        machine.write(machine.registry, "## Open\n- Keep it?\n")
    key = only(machine)["key"]
    machine.ask("In other words?", "--id", only(machine)["id"], "--context", "new")
    machine.cli("drop", only(machine)["id"], "--reason", "old")
    machine.cli("ask", "--id", only(machine, "--answered")["id"])
    assert only(machine)["key"] == key


def test_an_entry_that_was_copied_with_its_key_is_another_question(machine):
    machine.ask()
    text = machine.registry.read_text()
    entry = text[text.index("### Q1") : text.index("## Answered")]
    key = only(machine)["key"]
    machine.write(
        machine.registry, text.replace("### Q1", entry.replace("Q1: Keep", "Q2: Drop") + "### Q1")
    )
    machine.cli("answer", "Q2", "yes")
    keys = {entry["id"]: entry["key"] for entry in machine.json("questions")}
    assert keys["Q1"] == key
    assert keys["Q2"] != key


def test_a_field_of_the_users_own_is_no_key(machine):
    machine.write(machine.registry, f"## Open\n{ENTRY.format(1, 'Rotate it?')}- Key: the AWS one\n")
    machine.cli("answer", "Q1", "yes")
    assert only(machine)["notes"] == ["Key: the AWS one"]


def test_the_agent_may_not_edit_a_key_away(machine):
    machine.ask()
    assert (
        "keeps its line"
        in machine.edit(machine.registry, f"- Key: {only(machine)['key']}\n", "").reason
    )


@pytest.mark.parametrize("command", ["status", "digest", "doctor", "status --line"])
def test_a_view_writes_nothing_beside_the_registry(machine, command):
    machine.write(machine.registry, "## Open\n- By hand?\n")
    machine.cli(*command.split(), code=None)
    assert list(machine.memory.iterdir()) == [machine.registry]


@pytest.fixture(params=["with keys", "from an earlier release"])
def merged(request, machine, other):
    def run():
        if request.param != "with keys":
            forget_keys(machine)
            forget_keys(other)
        return merge(other, machine)

    return run


def test_the_same_words_for_another_release_stay_a_question_of_their_own(machine, other, merged):
    machine.ask("Deploy now?", "--context", "v1")
    machine.cli("answer", "Q1", "yes")
    machine.cli("close", "Q1", "--", "true")
    sync(machine, other)
    other.ask("Deploy now?", "--context", "v2")
    merged()
    assert only(machine)["context"] == "v2"
    assert only(machine, "--answered")["context"] == "v1"


@pytest.mark.parametrize("settle", ["close Q1 -- true", "drop Q1 --reason old"])
def test_a_reopening_is_kept(machine, other, merged, settle):
    machine.ask()
    machine.cli("answer", "Q1", "yes")
    machine.cli(*settle.split())
    sync(machine, other)
    other.cli("ask", "--id", "Q1")
    merged()
    assert only(machine)["state"] == "open"


def test_options_that_each_side_added_are_kept(machine, other, merged):
    machine.ask("Which?", "--option", "Redis")
    sync(machine, other)
    machine.ask("Which?", "--option", "Redis", "--option", "an LRU")
    other.ask("Which?", "--option", "Redis", "--option", "none")
    merged()
    assert sorted(only(machine)["options"]) == ["Redis", "an LRU", "none"]


def test_an_answer_that_begins_like_an_earlier_one_is_kept(machine, other, merged):
    machine.ask()
    machine.cli("answer", "Q1", "not sure")
    machine.cli("ask", "--id", "Q1")
    sync(machine, other)
    other.cli("answer", "Q1", "no")
    merged()
    assert only(machine)["answer"] == "no"


def test_an_answer_does_not_pass_to_a_wording_that_the_user_never_saw(machine, other):
    machine.ask("Delete staging?")
    sync(machine, other)
    machine.cli("answer", "Q1", "yes")
    other.ask("Delete production?", "--id", "Q1")
    assert "Q1 waits for you again" in merge(other, machine)
    block = machine.stop().notice
    assert "Q1 · Delete production?" in block
    assert "Earlier answer: yes" in block


def test_two_rewordings_are_both_shown(machine, other):
    machine.ask()
    sync(machine, other)
    machine.ask("Ours?", "--id", "Q1")
    other.ask("Theirs?", "--id", "Q1")
    merge(other, machine)
    block = machine.stop().notice
    assert [text for text in ("Ours?", "Theirs?") if text not in block] == []


def test_a_stale_wording_does_not_reopen_a_question(machine, other):
    machine.ask()
    sync(machine, other)
    machine.ask("Reworded?", "--id", "Q1")
    machine.cli("drop", "Q1", "--reason", "old")
    merge(other, machine)
    assert listed(machine) == {}


def test_an_id_that_a_copy_gives_to_another_question_is_refused_until_repair(machine, other):
    machine.ask("Delete production?")
    other.ask("Refund order 7?")
    shutil.copy(other.registry, machine.memory / "user-question-registry 2.md")
    assert "nothing recorded" in machine.prompt("Q1: yes").notice
    assert 'Renumbered "Refund order 7?" from Q1 to Q2' in machine.cli("repair")


@pytest.fixture
def archived(machine):
    """Q1 is closed, and in the archive. Returns the registry as it was while Q1 was open."""
    machine.ask("Long ago?")
    stale = machine.registry.read_text()
    machine.cli("drop", "Q1", "--reason", "old")
    older = closed(200).partition("## Answered\n")[2].replace("### Q", "### Q10")
    machine.write(machine.registry, machine.registry.read_text() + older)
    machine.ask("Now?")
    return stale


@pytest.mark.parametrize("name", ["user-question-registry (1).md", "user-question-registry.md"])
def test_a_stale_copy_does_not_bring_an_archived_question_back(machine, archived, name):
    machine.write(machine.memory / name, archived)
    machine.cli("repair")
    assert "Long ago?" not in listed(machine).values()
    assert json.dumps(machine.json("questions", "--answered")).count("Long ago?") == 1


def test_an_archived_question_can_be_reopened(machine, archived):
    assert "closed already" in machine.cli("answer", "Q1", "yes", code=1)
    machine.cli("ask", "--id", "Q1")
    assert machine.cli("repair") == "Nothing to repair.\n"
    assert listed(machine)["Q1"] == "Long ago?"
    assert "Q1" not in listed(machine, "--answered")


@pytest.mark.parametrize(
    "mark",
    [" 2", " (1)", "(1)", "-LAPTOP-4F2", "-Anas-MacBook-Air", " (copie en conflit de Léa)"],
)
def test_each_sync_tools_copy_is_seen(machine, other, mark):
    machine.ask("Ours?")
    other.ask("Theirs?")
    shutil.copy(other.registry, machine.memory / f"user-question-registry{mark}.md")
    assert is_told_everywhere(machine, "conflicting copy")
    machine.cli("repair")
    assert listed(machine) == {"Q1": "Ours?", "Q2": "Theirs?"}


@pytest.mark.parametrize("mark", ["-old", "-BACKUP", "-thinkpad", " copy"])
def test_a_file_that_may_be_no_sync_copy_is_named_and_left_to_from(machine, other, mark):
    machine.ask("Ours?")
    other.ask("Theirs?")
    path = shutil.copy(other.registry, machine.memory / f"user-question-registry{mark}.md")
    assert str(path) in machine.cli("repair", code=1)
    assert listed(machine) == {"Q1": "Ours?"}
    machine.cli("repair", "--from", path)
    assert listed(machine) == {"Q1": "Ours?", "Q2": "Theirs?"}


def archive_the_first(machine):
    """Returns the registry as it was while Q1 was open."""
    machine.ask("First?")
    stale = machine.registry.read_text()
    machine.cli("answer", "Q1", "no")
    machine.cli("close", "Q1", "--", "true")
    later = "".join(CLOSED.format(number, f"Old {number}?") for number in range(2, 230))
    machine.write(machine.registry, f"{machine.registry.read_text()}\n{later}")
    machine.ask("New?")
    assert "First?" not in machine.registry.read_text()
    return stale


def test_asking_an_archived_question_again_shows_its_answer(machine):
    archive_the_first(machine)
    assert "no (given in a terminal" in machine.ask("first?")
    assert listed(machine)["Q231"] == "first?"
    machine.cli("ask", "--id", "Q1")
    assert "out of date" not in machine.cli("questions")


def test_a_stale_registry_in_the_place_of_ours_is_warned_of(machine):
    machine.write(machine.registry, archive_the_first(machine))
    assert is_told_everywhere(machine, "its archive has closed Q1")
    machine.cli("repair")
    assert "No open questions" in machine.cli("questions")


@pytest.mark.parametrize("notes", ["", "## Notes\n\nThe key is in the drawer.\n"])
@pytest.mark.parametrize("is_copy", [False, True])
def test_repair_says_where_the_other_sides_notes_are(machine, notes, is_copy):
    machine.ask()
    ours = machine.registry.read_text()
    if is_copy:
        machine.write(machine.memory / "user-question-registry 2.md", f"{ours}\n{notes}")
    else:
        machine.write(machine.registry, f"{ours}\n<<<<<<< a\n=======\n{notes}>>>>>>> b\n")
    said = machine.cli("repair")
    assert ("only in the copy kept below" in said) == bool(notes)
    assert ("in the drawer" in said) == bool(notes)


@pytest.fixture
def conflicted(machine, other):
    """Each side has answered Q1 in its own way, and has filed a Q2."""
    machine.ask("Deploy?")
    sync(machine, other)
    for side, answer, question in ((machine, "yes", "Ours?"), (other, "no", "Theirs?")):
        side.cli("answer", "Q1", answer)
        side.ask(question)
    ours, theirs = machine.registry.read_text(), other.registry.read_text()
    machine.write(machine.registry, f"<<<<<<< a\n{ours}=======\n{theirs}>>>>>>> b\n")
    return machine


def test_a_conflict_is_only_shown_and_no_agent_acts_on_a_disputed_answer(conflicted):
    before = conflicted.registry.read_bytes()
    assert "Act on each" not in conflicted.start().context
    block = conflicted.stop().notice
    wanted = ("Q1 · Deploy?", "Q2 · Ours?", "Q2 · Theirs?", "holdover repair")
    assert [text for text in wanted if text not in block] == []
    assert "holdover repair" in conflicted.cli("answer", "Q2", "yes", code=1)
    assert conflicted.registry.read_bytes() == before


def test_repair_keeps_both_sides_of_a_conflict(conflicted):
    conflicted.cli("repair")
    assert listed(conflicted) == {"Q1": "Deploy?", "Q2": "Ours?", "Q3": "Theirs?"}
    assert [said.split()[0] for said in conflicted.json("show", "Q1")["earlier"]] == ["yes", "no"]
