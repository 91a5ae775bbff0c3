"""Real merges and rebases."""

import subprocess

import pytest

from tests.ledger.helpers import verify_arguments


def conflict(machine, style="merge", how="merge"):
    machine.git("init", "-b", "main")
    machine.agent("ledger", "new", "task", "--goal", "A cache", "--next", "Edit a.py")
    machine.agent("ledger", "open", "shared", "--owner", "me")
    machine.git("add", ".")
    machine.git("commit", "-m", "base")
    for side in ("left", "right"):
        machine.git("checkout", "-b", side, "main")
        for step in (
            ("core", "paths", f"{side}/"),
            verify_arguments(f"{side} works"),
            ("open", f"why {side}", "--owner", "me"),
        ):
            machine.agent("ledger", *step)
        machine.agent("ledger", "next", f"Edit {side}.py")
        if side == "left":
            machine.agent("ledger", "resolve", "O1", "settled")
        machine.git("commit", "-am", side)
    with pytest.raises(subprocess.CalledProcessError):
        machine.git("-c", f"merge.conflictStyle={style}", how, "left")
    return machine.ledger().read_text()


@pytest.mark.parametrize(
    ("style", "how", "ours"),
    [("merge", "merge", "right"), ("diff3", "merge", "right"), ("zdiff3", "rebase", "left")],
)
def test_every_reader_names_a_conflict_and_repair_keeps_both_sides(machine, style, how, ours):
    before = conflict(machine, style, how)
    context = machine.start("resume").context
    assert all(text in context for text in ("merge conflict", "left works", "right works"))
    assert "<<<<" not in context
    for command, code in (
        (("ledger", "check"), 1),
        (("doctor",), 1),
        (("ledger", "show"), 0),
        (("status",), 0),
    ):
        assert "merge conflict" in machine.cli(*command, code=code)
    for command in (
        ("next", "Edit b.py"),
        verify_arguments("x", "--", "touch", "ran"),
        ("recheck",),
    ):
        assert "holdover repair" in machine.agent("ledger", *command, code=1)
    assert "Would resolve" in machine.cli("repair", "--dry-run")
    assert machine.ledger().read_text() == before
    copy = machine.cli("repair").split()[-1]
    data = machine.json("ledger", "show")
    assert sorted(data["core"]) == ["- Paths: left/", "- Paths: right/"]
    assert data["next"] == f"Edit {ours}.py"
    assert sorted(claim["claim"] for claim in data["verified"]) == ["left works", "right works"]
    theirs = "left" if ours == "right" else "right"
    assert [(entry["id"], entry["text"]) for entry in data["open"]] == [
        ("O2", f"why {ours}"),
        ("O3", f"why {theirs}"),
        ("O4", f"The other side's Next: Edit {theirs}.py"),
    ]
    assert (machine.root / copy).read_text() == before
    assert "Nothing to repair" in machine.cli("repair")
    machine.cli("ledger", "check")


def test_an_edit_that_keeps_both_sides_passes_and_one_that_drops_a_side_does_not(machine):
    lines = conflict(machine).splitlines(keepends=True)
    claims = [line for line in lines if "| verifier" in line]
    both = [
        "## Goal\nA cache\n## Core\n- Paths: left/\n- Paths: right/\n## Verified\n",
        *reversed(claims),
        "## Next\nEdit a.py\n",
    ]
    for kept, decision in (
        (both, ""),
        (lines, ""),
        ([line for line in both if "left works" not in line], "deny"),
    ):
        assert (
            machine.tool(
                "Write",
                {"file_path": str(machine.ledger()), "content": "".join(kept)},
            ).decision
            == decision
        )
