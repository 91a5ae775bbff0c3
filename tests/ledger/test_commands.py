"""The ledger's commands, and its completion test."""

import os
import re
import signal
import subprocess

import pytest

from tests.ledger.helpers import verify_arguments
from tests.machine import HOLDOVER


@pytest.fixture
def ledger(machine):
    machine.agent(
        "ledger",
        "new",
        "task",
        "--goal",
        "GET /users is cached",
        "--next",
        "Write src/cache.py",
    )
    return lambda *arguments, **options: machine.agent("ledger", *arguments, **options)


def test_the_file_reads_like_the_scaffold(machine, ledger):
    ledger("core", "paths", "src/")
    ledger("core", "paths", "lib/", "--replaces", "src/")
    ledger(*verify_arguments(gap="expiry"))
    ledger("open", "Which TTL?", "--owner", "the user")
    ledger("next", "Add expiry to src/cache.py")
    assert re.sub(r"run [\d-]{10} [\d:]{8} UTC", "run NOW", machine.ledger().read_text()) == (
        "# Ledger: task\n\n## Goal\nGET /users is cached\n\n"
        "## Core\n- Paths: src/\n- Paths: lib/ (supersedes: src/)\n"
        "- Names/IDs:\n- Constraints:\n- Style/conventions:\n\n"
        "## Verified\n"
        "- it works | verifier: `true` (exit 0, run NOW) | covers: the API | not: expiry\n\n"
        "## Open\n- O1: Which TTL? | owner: the user\n\n## Next\nAdd expiry to src/cache.py\n"
    )
    assert "Nothing is lacking" in ledger("check")
    assert os.listdir(machine.ledger().parent) == ["ledger.md"]


@pytest.mark.parametrize("name", ["../x", "/tmp/x", "a/b", "..", "a\\b", "", "C:x", "nul", ".git"])
def test_an_id_cannot_name_a_path(machine, name):
    assert "not a ledger id" in machine.cli("ledger", "new", name, "--goal", "A cache", code=1)
    assert not list(machine.root.rglob("ledger.md"))


@pytest.mark.parametrize(
    "arguments",
    [
        ("new", "task", "--goal", "Another"),
        ("open", "Who knows"),
        ("core", "paths", "a", "--replaces", "absent"),
        ("next", "Done."),
        ("next", "1. edit a.py\n2. edit b.py"),
        ("resolve", "O9", "x"),
        verify_arguments("x", "--review", "read", "--", "true"),
        verify_arguments("x", "--path", "absent", "--", "true"),
        verify_arguments("x", "--path", "/etc/passwd", "--", "true"),
        verify_arguments("x", "--", "no-such-program"),
        verify_arguments("x", gap=" "),
        ("verify", "x", "--covers", "a", "--not", "b"),
    ],
)
def test_a_refusal_names_the_way_on_and_changes_nothing(machine, ledger, arguments):
    before = machine.ledger().read_bytes()
    assert "hint:" in ledger(*arguments, code=1)
    assert machine.ledger().read_bytes() == before


def test_the_exit_code_comes_from_the_run_and_a_failure_stands_once_until_a_run_passes(
    machine,
    ledger,
):
    for code in (7, 3):
        assert "All passed" in ledger(
            *verify_arguments("it works", "--", "sh", "-c", f"echo All passed; exit {code}"),
            code=code,
        )
    ledger(*verify_arguments("it works", "--review", "looks fine"))
    data = machine.json("ledger", "show")
    assert [(e["text"], e["output"], e["probe"][-8:]) for e in data["open"]] == [
        ("FAILED: it works", "All passed", "(exit 3)"),
    ]
    assert [claim["basis"] for claim in data["verified"]] == ["asserted"]
    assert "asserted, not run" in ledger("show")
    ledger("resolve", "O1", "fine", code=1)
    ledger(*verify_arguments())
    assert machine.json("ledger", "show")["open"] == []


@pytest.mark.parametrize("number", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_verify_streams_holds_no_lock_and_records_nothing_when_interrupted(machine, ledger, number):
    command = [
        *HOLDOVER,
        "ledger",
        *verify_arguments("x", "--", "sh", "-c", "echo begun; exec sleep 10"),
    ]
    with subprocess.Popen(
        command,
        cwd=machine.project,
        env=machine.env,
        stdout=subprocess.PIPE,
    ) as process:
        assert process.stdout.readline() == b"begun\n"
        ledger("next", "Edit a.py meanwhile")
        process.send_signal(getattr(signal, number))
        assert process.wait() != 0
    assert machine.json("ledger", "show")["verified"] == []


def test_a_verifier_that_dies_of_a_signal_is_a_failure(machine, ledger):
    ledger(*verify_arguments("x", "--", "sh", "-c", "kill -9 $$"), code=137)
    assert machine.json("ledger", "show")["verified"] == []


def test_a_stale_claim_shows_everywhere_until_it_is_verified_again(machine, ledger):
    source = machine.write("my src/a.py", "1")
    again = verify_arguments("it works", "--path", "my src", "--", "true")
    ledger(*again)
    machine.write("my src/__pycache__/a.pyc", "")
    assert "STALE" not in ledger("show")
    source.write_text("2")
    assert "[STALE] it works" in ledger("show")
    assert "[STALE] it works" in machine.start("resume").context
    assert "line 13: the claim is stale" in ledger("check", code=1)
    assert "no fresh claim" in ledger("done", "--covers-goal", "all", "--accept-gaps", code=1)
    ledger(*again)
    assert "STALE" not in ledger("show") + ledger("done", "--covers-goal", "all")


def test_done_refuses_until_the_completion_test_passes(machine, ledger):
    done = ("done", "--covers-goal", "the claim is the Goal")
    assert "no fresh claim" in ledger(*done, code=1)
    ledger(*verify_arguments(gap="expiry"))
    ledger("open", "Which TTL?", "--owner", "me")
    ledger("open", "Is it fast?", "--probe", "touch ran")
    assert "O2 is open" in ledger(*done, "--accept-gaps", code=1)
    ledger("resolve", "O1", "a minute")
    ledger("defer", "o2", "--reason", "no traffic yet")
    assert '"it works" does not cover expiry' in ledger(*done, code=1)
    report = ledger(*done, "--accept-gaps")
    for text in (
        "Goal: GET",
        "the claim is the Goal",
        "- true\n  - Verified · it works",
        "Covers: the API",
        "Does not cover: expiry",
        "no traffic",
    ):
        assert text in report
    assert "is done" in ledger(*verify_arguments(), code=1)
    assert not (machine.project / "ran").exists()


@pytest.mark.parametrize(
    "ending",
    [("done", "--covers-goal", "all"), ("abandon", "--reason", "cancelled")],
)
def test_an_ended_ledger_is_never_offered(machine, ledger, ending):
    ledger(*verify_arguments())
    ledger(*ending)
    assert "cached" not in machine.start("compact").context + machine.start(session="new").context
    ledger("next", "Reopen src/cache.py")
    assert "cached" in machine.start(session="new").context


def test_a_vague_next_is_warned_of(ledger):
    assert "too vague" in ledger("next", "continue with the rest")
    assert "too vague" in ledger("check")


def test_use_takes_a_ledger_elsewhere_in_the_project_and_nothing_else(machine):
    machine.write("notes/WORK.md", "## Goal\nShip it\n## Next\nRun make dist\n")
    outside = machine.write("../outside.md", "## Goal\nx\n## Next\ny\n")
    (machine.project / "link.md").symlink_to(outside)
    for path in (
        outside,
        "link.md",
        machine.write("README.md", "# Hello"),
        machine.write("a.py", "## Goal\n## Next\n"),
    ):
        machine.agent("ledger", "use", path, code=1)
    machine.agent("ledger", "use", "notes/WORK.md")
    assert "holdover ledger use notes/WORK.md" in machine.start(session="new").context
    machine.prompt("plan first")
    assert machine.edit("notes/WORK.md", "Run make dist", "Run make all").raw == ""


def test_a_path_that_holds_the_ledger_goes_stale_by_its_other_files_alone(machine):
    machine.agent(
        "ledger",
        "use",
        machine.write("docs/work.md", "## Goal\nShip it\n## Next\nRun make dist\n"),
    )
    page = machine.write("docs/page.md", "1")
    machine.agent("ledger", *verify_arguments("it reads well", "--path", "docs", "--", "true"))
    assert "STALE" not in machine.agent("ledger", "show")
    page.write_text("2")
    assert "STALE" in machine.agent("ledger", "show")


def test_a_session_whose_ledger_is_gone_does_not_write_in_anothers(machine, ledger):
    machine.agent("ledger", "new", "other", "--goal", "Another task", session="b")
    machine.ledger().unlink()
    assert "is gone" in ledger("next", "Edit a.py", code=1)
