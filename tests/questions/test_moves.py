"""`repair` takes the questions of this very project, and only names those of a look-alike."""

import shutil

import pytest

from tests.machine import Machine
from tests.questions.test_no_question_is_hidden import in_git, listed

LEFT = {"Q1": "Left behind?"}


@pytest.fixture
def at(tmp_path):
    return lambda name: Machine(tmp_path, name, forks=True)


def cloned(machine, origin, *flags):
    machine.git("clone", *flags, origin.project.as_uri(), ".")
    return machine


def moved(machine, name):
    machine.project.rename(machine.root / name)
    return Machine(machine.root, name, forks=True)


def test_a_renamed_second_clone_keeps_its_questions(at):
    first = in_git(at("shop"))
    second = cloned(at("review"), first)
    second.ask("Left behind?")
    renamed = moved(second, "audit")
    printed = first.cli("repair", code=1)
    assert f"--from {second.project}" in printed
    assert str(second.registry) in printed
    assert listed(first) == {}
    renamed.cli("repair")
    assert listed(renamed) == LEFT
    assert first.cli("repair") == "Nothing to repair.\n"


@pytest.mark.parametrize("is_copied", [False, True])
def test_a_deleted_project_from_the_same_template_is_left_to_from(at, is_copied):
    template = in_git(at("template"))

    def made(name):
        if is_copied:
            shutil.copytree(template.project, template.root / name)
            return at(name)
        return cloned(at(name), template)

    deleted = made("bakery")
    deleted.ask("Left behind?")
    shutil.rmtree(deleted.project)
    new = made("garage")
    assert "--from" in new.cli("repair", code=1)
    assert listed(new) == {}
    new.cli("repair", "--from", deleted.project)
    assert listed(new) == LEFT


def amended(at):
    machine = in_git(at("shop"))
    machine.ask("Left behind?")
    machine.git("commit", "--amend", "--allow-empty", "-m", "other")
    return machine


def shallow(at):
    origin = in_git(at("origin"))
    origin.git("commit", "--allow-empty", "-m", "second")
    machine = cloned(at("shop"), origin, "--depth", "1")
    machine.ask("Left behind?")
    return machine


def outside_git(at):
    machine = at("shop")
    machine.ask("Left behind?")
    return machine


@pytest.mark.parametrize("make", [amended, shallow])
def test_a_move_is_known_without_a_root_commit(at, make):
    new = moved(make(at), "bakery")
    assert "Run `holdover repair`" in new.start().notice
    assert not in_git(at("unrelated"), "another").start().notice
    new.cli("repair")
    assert listed(new) == LEFT
    assert not new.start().notice


@pytest.mark.parametrize("make", [amended, shallow])
def test_a_move_to_another_disk_is_named(at, make):
    old = make(at)
    shutil.copytree(old.project, old.root / "bakery")
    shutil.rmtree(old.project)
    new = at("bakery")
    assert f"--from {old.project}" in new.cli("questions")
    new.cli("repair", "--from", old.project)
    assert listed(new) == LEFT


def test_a_move_outside_git_is_named(at):
    assert "--from" in moved(outside_git(at), "bakery").cli("questions")


def test_a_move_within_one_memory_folder_after_an_amend(at):
    at("shop").write(at("shop").home / ".claude/settings.json", '{"autoMemoryDirectory": "~/all"}')
    new = moved(amended(at), "bakery")
    assert "Run `holdover repair`" in new.start().notice
    new.cli("repair")
    assert listed(new) == LEFT


def test_a_project_that_shared_the_memory_folder_keeps_its_own(at):
    leaving = in_git(at("新聞"), "one")
    staying = in_git(at("暫存"), "two")
    leaving.ask("Left behind?")
    staying.ask("Stays?")
    new = moved(leaving, "news")
    new.cli("repair")
    assert listed(new) == LEFT
    assert listed(staying) == {"Q2": "Stays?"}
    assert new.cli("repair") == "Nothing to repair.\n"


def test_a_move_back_asks_for_repair_and_for_no_backup(tmp_path):
    shop = in_git(Machine(tmp_path, "shop"))
    shop.ask("Left behind?")
    shop.project.rename(tmp_path / "store")
    Machine(tmp_path, "store").cli("repair")
    (tmp_path / "store").rename(shop.project)
    assert "backup" not in shop.cli("questions")
    shop.cli("repair")
    assert listed(shop) == {"Q1": "Left behind?"}
