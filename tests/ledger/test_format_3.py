"""Ledger lines as users have stored them. Add to these; never change them."""

LEDGER_3 = """\
## Goal
A cache

## Verified
- a | verifier: sh t.sh (exit 0, run 2026-12-25 09:30:00 UTC; commit 1a2b3c4d5e plus uncommitted \
changes; tree c6948f918106; clears 4f2a9c01 77b0e3d2; in web) | covers: c | not: d \
| replaces: sh old.sh (exit 1)
- password=MASKED works (tag 3fa9c1) | verifier: true (exit 0, run 2026-12-25 09:31:00 UTC; \
files a.py @3046462f) | covers: 10&#160;km | not: none

## Open
- O1: FAILED: a | probe: sh old.sh (exit 1) | output: boom | covers: c | not: d \
| run: 2026-12-25 09:29:00 UTC; commit 1a2b3c4d5e; id 4f2a9c01 77b0e3d2; in web
- O2: FAILED: b | probe: test -f t.sh (exit 1) | output: (none) | covers: e | not: f \
| run: 2026-12-25 09:32:00 UTC; id 0c1d2e3f; in web; files a.py @3046462f | deferred: later

## Next
Done (2026-12-25, gaps accepted in a terminal): all
"""
# Its fingerprints are those that format 2 gave to the files of `write_project`.
LEDGER_2_THAT_HOLDS = """\
## Goal
A cache

## Core

## Verified
- a | verifier: true (exit 0, run 2026-12-25 09:30:00 UTC; tree bc2b02cd6dbc) | covers: c | not: d
- b | verifier: true (exit 0, run 2026-12-25 09:30:00 UTC; files . @6d353456) | covers: c | not: d
- c | verifier: sh -c 'false \\| tail' (exit 0, run 2026-12-25 09:30:00 UTC; tree bc2b02cd6dbc) \
| covers: c | not: d
- d | verifier: true (exit 0, run 2026-01-02) | covers: c | not: d

## Open
- O1: FAILED: e | probe: test -f a.py (exit 1) | output: (none)

## Next
Edit a.py
"""


def write_project(machine, ledger):
    machine.git("init")
    machine.write("a.py", "x = 1\n")
    machine.write("web/t.sh", "true\n").chmod(0o755)
    machine.write(machine.ledger(), ledger)


def states(machine):
    claims = machine.json("ledger", "show", "task")["verified"]
    return {claim["claim"]: claim["state"] for claim in claims}


def test_a_ledger_with_failure_ids_modes_tags_and_uncommitted_changes(machine):
    write_project(machine, LEDGER_3)
    data = machine.json("ledger", "show", "task")
    first, second = data["verified"]
    assert states(machine) == {"a": "verified", "password=MASKED works (tag 3fa9c1)": "verified"}
    assert (first["commit"], first["uncommitted"]) == ("1a2b3c4d5e", True)
    assert first["replaces"] == "sh old.sh (exit 1)"
    assert second["covers"] == "10\u00a0km"
    assert [(entry["id"], entry["deferred"]) for entry in data["open"]] == [("O2", "later")]
    assert "accepted in a terminal" in machine.cli("ledger", "report", "task", "--markdown")
    assert "3 of 3 passed" in machine.cli("ledger", "recheck", "task", "--trust")


def test_the_fingerprints_of_format_2_still_match(machine):
    write_project(machine, LEDGER_2_THAT_HOLDS)
    assert states(machine) == {"a": "verified", "b": "verified", "c": "unknown", "d": "unknown"}


def test_recheck_settles_what_the_older_formats_left_in_doubt(machine):
    write_project(machine, LEDGER_2_THAT_HOLDS)
    machine.cli("ledger", "recheck", "--trust", code=1)
    assert states(machine) == {**dict.fromkeys("abde", "verified"), "c": "failing"}
    machine.cli("ledger", "check")
