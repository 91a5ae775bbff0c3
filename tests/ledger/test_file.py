"""Ledgers as people keep them, and hand edits."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from holdover.core.document import Document
from holdover.ledger import rules
from holdover.ledger.parsing import Ledger
from holdover.ledger.standing import ClaimState
from holdover.ledger.writing import Command, Writer, scaffold
from tests.questions.test_file import TEXT

KEPT = """\
# Open source audit

## 🎯 GOAL
Audit the parser,
and report.

## Core (anchors)
- Paths: src/,
  tests/

## Notes
Keep this.

## Verified
- ✓01 the lexer is sound — verified by: a review
  of every rule

## Open questions
- none

## Verified (day 2)
* it builds | verifier: make | tail | covers: Linux | not: macOS

## Next steps
Write report.md

---
A footer.
"""
ODD_LINES = [*KEPT.splitlines(), "```", "===", "| a |", "## Next"]


def read(text):
    return Ledger(Document(text))


def claim_fields(verifier, covers, gap):
    return {"verifier": verifier, "covers": covers, "not": gap}


def check(text):
    ledger = read(text)
    claims = [ClaimState(claim.text, "written", claim) for claim in ledger.standing]
    return rules.check(ledger, claims)


def edit(text, change):
    document = Document(text)
    change(Writer(document))
    return document.to_bytes().decode()


def test_a_ledger_that_people_keep_loads():
    ledger = read(KEPT)
    assert (ledger.goal, ledger.next, ledger.open) == (
        "Audit the parser, and report.",
        "Write report.md",
        [],
    )
    assert ledger.core == ["- Paths: src/,\n  tests/"]
    assert [claim["verifier"] for claim in ledger.claims] == [
        "a review of every rule",
        "make | tail",
    ]


def test_check_says_what_is_lacking_by_line():
    found = [(finding.line, finding.message) for finding in check(KEPT)]
    assert found == [
        (15, "the claim lacks covers, not"),
        (21, "Verified is repeated, and read as one"),
    ]
    text = "## Goal\n<One sentence.>\n## Open\n- ?01 why\n- ?02 how — settled by: a test\n"
    text += "## Next\n- a.py\n- b.py\n"
    messages = [f"{finding.line} {finding.message}" for finding in check(text)]
    assert messages[:2] == ["1 Goal is empty", "4 O1 has neither owner nor probe"]
    assert "8 Next has more than one action" in messages


def test_writes_lose_nothing():
    text = KEPT
    for change in (
        lambda writer: writer.add_anchor("paths", "docs/"),
        lambda writer: writer.add_anchor("style", "British"),
        lambda writer: writer.add_claim("c", claim_fields("v", "all", "none")),
        lambda writer: writer.add_open("why", {"owner": "me"}),
        lambda writer: writer.set_next("Send report.md"),
    ):
        text = edit(text, change)
    assert [line for line in KEPT.splitlines() if line not in text.splitlines()] == [
        "- none",
        "Write report.md",
    ]
    ledger = read(text)
    assert (len(ledger.core), len(ledger.claims), len(ledger.open), ledger.next) == (
        3,
        3,
        1,
        "Send report.md",
    )


@pytest.mark.parametrize(
    ("action", "ending"),
    [
        ("Done. Await the operator.", "done"),
        ("**DONE**", "done"),
        ("已完成。", "done"),
        ("Done button: make it blue", ""),
    ],
)
def test_next_tells_whether_the_task_has_ended(action, ending):
    assert read(f"## Next\n{action}\n").ending == ending


@given(TEXT, TEXT, TEXT)
def test_any_text_survives_and_forges_nothing(first, second, third):
    goal = f"{first} goal {second}"
    text = scaffold("task", goal, "Edit a.py")
    text = edit(text, lambda writer: writer.add_anchor("paths", f"{second} x"))
    fields = claim_fields(f"review: {second} (asserted, not run, 2026-01-02)", second, third)
    text = edit(text, lambda writer: writer.add_claim(first, fields))
    failure = {"probe": Command(f"{first} (exit 1)"), "output": third}
    text = edit(text, lambda writer: writer.add_failure(second, failure, ()))
    text = edit(text, lambda writer: writer.set_next(f"{third} edit {first}"))
    ledger = read(text)
    assert (ledger.goal, ledger.next, ledger.core) == (
        goal,
        f"{third} edit {first}",
        [f"- Paths: {second} x"],
    )
    assert [(c.text, c["covers"], c["not"], c.basis) for c in ledger.claims] == [
        (first, second, third, "asserted"),
    ]
    (entry,) = ledger.open
    assert (entry.failed_claim, entry["output"]) == (second, third)
    assert entry.failed_run == (first, 1)


@given(
    st.lists(
        st.sampled_from(ODD_LINES) | st.text(max_size=9),
        max_size=25,
    ),
)
def test_any_file_can_be_checked_and_added_to(lines):
    text = "\n".join(lines)
    assert all(0 <= finding.line <= len(read(text).lines) for finding in check(text))
    after = read(edit(text, lambda writer: writer.add_claim("new", claim_fields("v", "a", "b"))))
    assert [claim.text for claim in after.claims].count("new") == 1
    assert len(after.claims) == len(read(text).claims) + 1


BASE = """\
## Goal
A cache
## Core
- Paths: src/
- Names/IDs:
## Verified
- a | verifier: v | covers: c | not: n
## Open
- O1: FAILED: b | probe: make (exit 2) | output: boom
- O2: why | owner: me
## Next
Edit a.py
"""


@pytest.mark.parametrize(
    ("old", "new", "rule"),
    [
        ("not: n", "not: none", "append-only"),
        ("## Verified\n", "## Verified\n- z | verifier: v | covers: c | not: n\n", "append-only"),
        ("## Verified", "## Old", "append-only"),
        ("## Open", "- it works\n## Open", "a Verified line reads"),
        (
            "## Open",
            "- z | verifier: make (exit 0, run 2025-01-01) | covers: c | not: n\n## Open",
            "only `holdover ledger verify`",
        ),
        ("## Open", "- ran again: `v` (exit 0, run 2025-01-01)\n## Open", "only `holdover ledger"),
        ("src/", "lib/", "Core only grows"),
        ("src/", "src/old", "Core only grows"),
        ("a.py\n", "a.py\nEdit b.py\n", "never stacked"),
        ("a.py\n", "a.py\n\n## Next\n", "never stacked"),
        ("Edit a.py", "Done.", "ends a ledger"),
        ("FAILED: b", "b", "a failure stands"),
        ("probe: make", "probe: true", "a failure stands"),
        ("## Open", "- z | verifier: my review | covers: c | not: n\n## Open", ""),
        ("src/", "src/, lib/\n- Constraints: none new", ""),
        ("Names/IDs:", "Names/IDs: usr", ""),
        ("- O2: why | owner: me\n", "", ""),
        ("Edit a.py", "Run this,\nfrom the root:\n```\nmake\n```", ""),
    ],
)
def test_hand_edits(old, new, rule):
    broken = rules.broken_rule(read(BASE), read(BASE.replace(old, new)))
    assert rule in broken
    assert bool(broken) == bool(rule)


@pytest.mark.parametrize("space", ["\u00a0", "\u202f"])
def test_no_break_spaces_read_as_spaces(machine, space):
    machine.write(machine.ledger(), BASE)
    clean = machine.json("ledger", "show")
    machine.write(machine.ledger(), BASE.replace(" ", space))
    assert machine.json("ledger", "show") == clean
    machine.cli("ledger", "defer", "O2", "--reason", "later")
    assert machine.ledger().read_text().count(space) == BASE.count(" ")


def test_a_no_break_space_that_was_typed_is_kept():
    claim = "10\u00a0km, «\u00a0ça marche\u00a0!\u00a0»"
    text = edit(BASE, lambda writer: writer.add_claim(claim, claim_fields("v", "a", "b")))
    assert read(text).claims[-1].text == claim


def test_use_says_what_a_file_lacks_to_be_a_ledger(machine):
    file = machine.write("WORK.md", "## Goal\nPlant trees.\n### Verification gates\n- damp soil\n")
    assert "it lacks the heading Next" in machine.cli("ledger", "use", "WORK.md", code=1)
    file.write_text(f"{file.read_text()}## Next\n")
    assert "Goal: Plant trees." in machine.cli("ledger", "use", "WORK.md")


def test_use_takes_a_plan_with_a_next_step(machine):
    machine.write("plan.md", "# Plan\n## Goal\nCSV\n## Next Step\nAdd a.py\n## Phases\nOne\n")
    assert "Next: Add a.py" in machine.cli("ledger", "use", "plan.md")
    assert "## Phases\nOne" in machine.cli("ledger", "show")
