import json
import shlex
from typing import get_args

import pytest

from holdover.core.messages import texts
from holdover.gate.record import Cause

VIEWS = ["status", "status --json", "digest", "digest --json", "digest --all-projects"]


@pytest.fixture
def busy(machine):
    """A project with something for each part of each view, and no cache up to date."""
    machine.git("init")
    machine.write("app.py", "a\n")
    machine.start()
    machine.agent("ledger", "new", "task", "--goal", "A cache", "--next", "Edit app.py")
    machine.agent(*shlex.split("ledger verify works --covers a --not b -- true"))
    machine.git("add", ".")
    machine.git("commit", "-m", "first")
    lane = machine.worktree("search")
    machine.cli(*shlex.split("ledger verify ranks --covers a --not b -- true"), cwd=lane)
    machine.write(lane / "app.py", "c\n")
    machine.ask("Keep it?", "--blocks", "the port")
    machine.ask("Relayed?")
    machine.agent("answer", "Q2", "yes", "--via", "mail")
    machine.prompt("add a cache")
    machine.write("app.py", "b\n")
    machine.write(machine.ledger("old"), "## Goal\nOld\n## Next\nDone: all\n")
    machine.write(machine.registry, machine.registry.read_text() + "\n## Open\n- By hand?\n")
    return machine


def stamps(machine):
    """Of the home folder, the project, its lane and what stays in the temp folder."""
    found = {path: path.lstat() for path in machine.root.rglob("*") if path != machine.tmp}
    return {path: (info.st_mtime_ns, info.st_size, info.st_ino) for path, info in found.items()}


def written_by(action, machine):
    before = stamps(machine)
    action()
    after = stamps(machine)
    return {path for path in before.keys() | after.keys() if before.get(path) != after.get(path)}


@pytest.mark.parametrize("view", VIEWS)
def test_reading_writes_nothing(busy, view):
    assert written_by(lambda: busy.cli(*view.split()), busy) == set()
    assert written_by(lambda: busy.agent(*view.split()), busy) == set()


@pytest.mark.parametrize("view", [*VIEWS, "status --line"])
def test_reading_leaves_no_trace_of_a_project_that_never_used_holdover(machine, view):
    machine.git("init")
    assert written_by(lambda: machine.cli(*view.split()), machine) == set()


def test_the_status_line_writes_only_its_cache_and_only_once(busy):
    def show():
        busy.cli("status", "--line", stdin=json.dumps({"session_id": "s1"}))

    files = [path for path in written_by(show, busy) if path.is_file()]
    assert [path.name for path in files] == ["state.db"]
    assert written_by(show, busy) == set()


@pytest.mark.parametrize("prompt", ["/holdover", "/holdover digest"])
def test_the_slash_command_writes_only_private_state(busy, prompt):
    written = written_by(lambda: busy.prompt(prompt), busy)
    assert [path for path in written if not path.is_relative_to(busy.state().parents[1])] == []


def test_the_slash_command_shows_what_the_terminal_does(busy):
    assert busy.prompt("/holdover").notice == "Holdover\n" + busy.agent("status").rstrip()
    shown = busy.prompt("/holdover digest --since 2020-01-01").notice
    printed = busy.cli("digest", "--since", "2020-01-01").rstrip()
    assert shown == "Holdover\n" + printed.replace("holdover digest", "/holdover digest")


def test_the_user_acknowledges_with_the_slash_command(busy):
    assert "Acknowledged: Q2" in busy.prompt("/holdover digest --ack").notice
    assert "agent's word" not in busy.cli("digest")


@pytest.mark.parametrize(
    ("words", "says"),
    [
        ("--since", "takes --since 12h"),
        ("yesterday", "takes --since 12h"),
        ("--since soon", "neither a duration nor a date"),
    ],
)
def test_the_slash_command_explains_a_wrong_option(machine, words, says):
    assert says in machine.prompt(f"/holdover digest {words}").notice


def test_the_released_keys_stay(busy):
    status = busy.json("status")
    (digest,) = busy.json("digest")["projects"]
    ledger = "id path state goal next for_user claims"
    released = [
        (status, "project mode workspace_flag sessions questions awaiting_proof ledgers problems"),
        (status["sessions"][0], "id flag mode cause requests changes"),
        (status["sessions"][0]["changes"][0], "time kind cause"),
        (status["questions"][0], "id question"),
        (status["ledgers"][0], f"{ledger} verified stale unchecked open"),
        (digest, "project questions settled_by_agent problems proposals ledgers"),
        (digest["questions"][0], "id question overdue"),
        (digest["proposals"][0], "session requests proposal"),
        (digest["ledgers"][0], f"{ledger} lane changed failing files"),
    ]
    for data, keys in released:
        assert set(keys.split()) - data.keys() == set()


def test_the_status_names_only_the_mode_that_the_session_is_in(machine):
    assert "mode always; no session is running" in machine.cli("status")
    machine.prompt("/holdover mode once")
    printed = machine.cli("status")
    assert "gate open, in mode once" in printed
    assert "always" not in printed


def test_the_status_keeps_the_session_and_its_history_behind_a_flag(machine):
    machine.prompt("add a cache")
    assert "s1" not in machine.cli("status").replace(str(machine.project), "")
    printed = machine.cli("status", "--history")
    assert "(session s1)" in printed
    assert "held after a request: add a cache" in printed


def test_each_cause_of_the_gate_has_words():
    assert [code for code in get_args(Cause) if f"cause_{code}" not in texts("en", "views")] == []


def test_the_status_line_says_when_it_cannot_count_the_questions(machine):
    machine.write(machine.registry, b"\xff\x00")
    assert machine.cli("status", "--line") == "gate open · questions: see holdover status\n"


def test_the_digest_lists_no_file_whose_edit_was_never_made(machine):
    machine.configure('gate.mode = "off"')
    machine.write("old.py", "a")
    machine.start()
    machine.agent("ledger", "new", "task", "--goal", "A cache", "--next", "Edit app.py")
    for name in ("never.py", "old.py", "made.py"):
        machine.edit(name)
    machine.write("made.py", "b")
    assert machine.json("digest")["projects"][0]["ledgers"][0]["files"] == ["made.py"]


def test_the_digest_translates_how_a_task_ended(machine):
    machine.configure('language = "fr"')
    machine.write(machine.ledger(), "## Goal\nOld\n## Next\nDone (2026-01-02): all\n")
    assert "Terminé avec" in machine.cli("digest")


def test_no_view_calls_the_gate_open_while_a_compacted_request_is_unapproved(machine):
    machine.prompt("plan first: add a cache")
    machine.start("compact")
    assert machine.cli("status", "--line") == "next write asks you\n"
    assert "the next write asks you" in machine.cli("status")
