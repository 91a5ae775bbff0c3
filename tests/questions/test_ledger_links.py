"""A ledger learns of the questions that block it, and of their answers."""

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
    assert "resolved: Q1 answered and closed: yes" in ledger.read_text()


def test_ask_says_when_it_has_made_no_link_and_how_to_make_one(machine):
    assert "ledger" not in machine.ask("Before any?", "--blocks", "nothing")
    machine.cli("ledger", "new", "task", "--goal", "Docs")
    machine.cli("ledger", "unbind")
    assert "`holdover ask --id Q2`" in machine.ask("Licence?", "--blocks", "LICENSE")
    machine.cli("ledger", "use", "task")
    assert "in the ledger as O1" in machine.cli("ask", "--id", "Q2")
