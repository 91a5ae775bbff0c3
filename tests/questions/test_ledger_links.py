"""A ledger learns of the questions that block it, and of their answers."""

import pytest

from tests.questions.test_no_question_is_hidden import ENTRY


def test_a_link_by_number_outlives_an_update_of_its_question(machine):
    machine.write(machine.registry, f"## Open\n\n{ENTRY.format(1, 'Third?')}")
    machine.cli("ledger", "new", "task", "--goal", "Docs")
    machine.cli("ledger", "open", "docs wait", "--owner", "me")
    ledger = machine.ledger()
    machine.write(ledger, ledger.read_text().replace("owner: me", "question: Q1"))
    machine.cli("ask", "Third, reworded?", "--id", "Q1", "--context", "more")
    machine.cli("answer", "Q1", "yes")
    machine.cli("close", "Q1", "--", "true")
    assert "resolved: Q1 answered and closed\n" in ledger.read_text()


def test_ask_says_when_it_has_made_no_link_and_how_to_make_one(machine):
    assert "ledger" not in machine.ask("Before any?", "--blocks", "nothing")
    machine.cli("ledger", "new", "task", "--goal", "Docs")
    machine.cli("ledger", "unbind")
    assert "`holdover ask --id Q2`" in machine.ask("Licence?", "--blocks", "LICENSE")
    machine.cli("ledger", "use", "task")
    assert "in the ledger as O1" in machine.cli("ask", "--id", "Q2")


def close_out_of_the_ledgers_sight(machine):
    """As when the link is made in a lane that is merged later. Returns the ledger with the link."""
    machine.cli("ledger", "new", "task", "--goal", "Docs")
    before = machine.ledger().read_text()
    machine.ask("Licence?", "--blocks", "LICENSE", "--option", "MIT", "--option", "GPL")
    linked = machine.ledger().read_text()
    machine.write(machine.ledger(), before)
    machine.cli("answer", "Q1", "MIT")
    machine.cli("close", "Q1", "--", "true")
    return linked


@pytest.mark.parametrize(
    "command",
    [("repair",), ("ledger", "next", "edit b.py"), ("ledger", "abandon", "--reason", "too late")],
)
def test_an_answer_reaches_a_ledger_that_was_merged_later(machine, command):
    machine.write(machine.ledger(), close_out_of_the_ledgers_sight(machine))
    machine.cli(*command)
    assert machine.ledger().read_text().count("resolved: Q1 answered and closed: MIT") == 1
    assert "Nothing to repair" in machine.cli("repair")


def test_repair_writes_the_answer_once_it_has_resolved_the_conflict(machine):
    linked = close_out_of_the_ledgers_sight(machine)
    line = next(line for line in linked.splitlines() if "Licence?" in line)
    machine.write(machine.ledger(), linked.replace(line, f"<<<<<<< a\n=======\n{line}\n>>>>>>> b"))
    machine.cli("repair")
    assert "resolved: Q1 answered and closed: MIT" in machine.ledger().read_text()
