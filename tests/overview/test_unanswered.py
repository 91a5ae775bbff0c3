import pytest

from holdover.core import project as projects
from holdover.overview import unanswered
from tests.machine import Machine


@pytest.fixture
def shop(tmp_path, monkeypatch):
    shop = Machine(tmp_path, "shop", forks=True)
    shop.ask("Cards?")
    Machine(tmp_path, "blog", forks=True).ask("Comments?")
    shop.ask("Refunds?", "--due", "2020-01-01")
    monkeypatch.setenv("HOME", str(shop.home))
    return shop


def texts(found):
    return [question.entry["question"] for question in found.questions]


def test_one_project_has_only_its_own(shop):
    assert texts(unanswered.in_project(projects.find(str(shop.project)))) == ["Refunds?", "Cards?"]


def test_of_all_projects_the_overdue_come_first(shop):
    found = unanswered.in_all_projects(projects.find(str(shop.home)))
    assert texts(found) == ["Refunds?", "Comments?", "Cards?"]


def test_a_registry_that_cannot_be_read_hides_no_other(shop):
    shop.registry.write_bytes(b"\xff\x00")
    found = unanswered.in_all_projects(projects.find(str(shop.home)))
    assert texts(found) == ["Comments?"]
    assert [str(shop.registry) in problem for problem in found.problems] == [True]
