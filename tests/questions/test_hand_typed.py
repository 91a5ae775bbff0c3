"""What people type into the file is read as they meant it, and is kept."""

import pytest

from tests.questions.test_no_question_is_hidden import ENTRY, listed

TABLE = "## Open\n\n| # | Question | Status | Answer |\n|---|---|---|---|\n"


def states(machine):
    return [entry["state"] for entry in machine.json("questions")]


def test_words_that_put_an_answer_off_are_no_answer(machine):
    none = ["TBD (ask Ann)", "waiting for Ann", "unknown", "à décider", "à voir", "还没决定"]
    real = ["unknown users are refused", "open it", "yes (TBD when)", "no"]
    entries = [
        f"{ENTRY.format(number, f'Thing {number}?')}- Answer: {text}\n"
        for number, text in enumerate(none + real, 1)
    ]
    machine.write(machine.registry, "\n".join(["## Open\n", *entries]))
    assert states(machine) == ["open"] * len(none) + ["answered"] * len(real)


def test_a_row_whose_status_is_open_waits_until_it_is_answered_through_us(machine):
    machine.write(
        machine.registry, f"{TABLE}| 1 | Day? | open | Ann knows |\n| 2 | Hour? | | 9 |\n"
    )
    assert states(machine) == ["open", "answered"]
    assert "Ann knows" in machine.cli("questions")
    machine.cli("answer", "Q1", "Monday")
    assert states(machine) == ["answered", "answered"]


def test_a_bar_in_a_code_span_parts_no_cells(machine):
    machine.write(machine.registry, f"{TABLE}| 1 | Keep `a|b`? | open | |\n")
    machine.cli("answer", "Q1", "yes")
    assert listed(machine) == {"Q1": "Keep `a|b`?"}
    assert "| open | yes |" in machine.registry.read_text()


@pytest.mark.parametrize(
    ("body", "left"),
    [
        ("- Answer: TBD\n\n- Renew the domain?\n", ["Renew the domain?"]),
        ("\n- Renew the domain?\n", ["Renew the domain?"]),
        ("To weigh:\n\n- Who calls it?\n", []),
        ("\n- Who calls it?\n\nAnswer: TBD\n", []),
    ],
)
def test_a_bullet_that_asks_apart_outlives_the_entry_above(machine, body, left):
    machine.write(machine.registry, f"## Open\n\n### Q1: Keep v1?\n{body}\n## Answered\n")
    machine.cli("answer", "Q1", "yes")
    machine.cli("close", "Q1", "--", "true")
    assert list(listed(machine).values()) == left
