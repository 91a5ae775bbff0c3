"""Every session is recorded, with no `holdover run` and no ledger."""

import os
import subprocess
import time

import pytest

from tests.jobs.helpers import (
    CALL,
    MAX_TURNS,
    PROMPT,
    STOPPED,
    add_rows,
    api_error,
    recent,
    said,
)
from tests.machine import UNATTENDED


class Session:
    def __init__(self, machine, name="s1", source="startup", env=UNATTENDED, cwd=None):
        self.machine = machine
        self.transcript = machine.root / f"{name}.jsonl"
        self.options = {"session": name, "env": env, "cwd": cwd}
        self.options["transcript_path"] = str(self.transcript)
        self.context = machine.start(source, **self.options).context

    def does(self, *rows):
        add_rows(self.transcript, *rows)

    def ends(self, *rows):
        self.does(*rows)
        self.machine.hook("session-end", **self.options)

    def finishes(self, reply="Done."):
        self.ends(PROMPT, said(reply), STOPPED)


@pytest.fixture
def repository(machine):
    for name in ("a.py", "b.py", "c.py"):
        machine.write(name, "old\n")
    machine.git("init")
    machine.git("add", ".")
    machine.git("commit", "-m", "first")
    return machine


@pytest.fixture
def process():
    """Stands for Claude Code."""
    with subprocess.Popen(["sleep", "100"]) as started:
        yield started
        started.kill()


def session_in(machine, process):
    return Session(machine, env=UNATTENDED | {"CLAUDE_PID": str(process.pid)})


@pytest.mark.parametrize(
    ("rows", "ending", "cause"),
    [
        ([said("Done."), STOPPED], "finished", ""),
        ([CALL, STOPPED], "finished", ""),  # under --json-schema
        ([api_error("server_error", "API Error: 500")], "failed", "API Error: 500"),
        ([api_error("rate_limit", "Resets 3am")], "failed", "usage limit: Resets 3am"),
        ([api_error("server_error", "500"), PROMPT, said("Done.")], "finished", ""),
        ([CALL, MAX_TURNS], "cut_off", "it reached --max-turns"),
        ([said("Done."), STOPPED, MAX_TURNS], "cut_off", "it reached --max-turns"),
        ([CALL], "cut_off", "it ended in the middle of a turn"),
        ([said("Done."), STOPPED, PROMPT], "cut_off", "it ended in the middle of a turn"),
        ([said("Done."), CALL | {"isSidechain": True}], "finished", ""),
    ],
)
def test_the_last_turn_decides_how_a_session_ended(machine, rows, ending, cause):
    Session(machine).ends(PROMPT, *rows)
    assert [(run.ending, run.cause) for run in recent(machine)] == [(ending, cause)]


def test_without_a_transcript_the_hooks_tell(machine):
    finished = Session(machine)
    machine.stop("All done.", **finished.options)
    machine.hook("session-end", **finished.options)
    failed = Session(machine, "s2")
    machine.hook("stop-failure", error="unknown", last_assistant_message="400", **failed.options)
    machine.hook("session-end", **failed.options)
    told = [(run.ending, run.cause, run.reply) for run in recent(machine)]
    assert told == [("finished", "", "All done."), ("failed", "400", "")]


def test_a_proposal_that_waits_is_held_and_an_answered_question_is_not(machine):
    for name, prompt, reply in [
        ("s1", "add a cache", "I would add an LRU. Go ahead?"),
        ("s2", "what does app.py do?", "It serves the API."),
    ]:
        session = Session(machine, name, env={})
        machine.prompt(prompt, **session.options)
        machine.stop(reply, **session.options)
        session.finishes(reply)
    assert [run.ending for run in recent(machine)] == ["held", "finished"]


def test_a_window_in_which_nothing_was_asked_is_no_run(machine):
    session = Session(machine, env={})
    assert recent(machine) == []
    session.ends()
    assert recent(machine) == []


def test_files_are_those_changed_by_any_means_but_not_the_users_earlier_edits(repository):
    repository.write("a.py", "the user's\n")
    repository.write("notes.txt", "the user's\n")
    repository.write("draft.txt", "the user's\n")
    session = Session(repository)
    repository.write("b.py", "committed\n")
    repository.git("commit", "-am", "with the user's edit of a.py")
    (repository.project / "c.py").unlink()
    repository.write("新 folder/new.py", "untracked\n")
    repository.write("draft.txt", "edited further\n")
    repository.write("notes.txt", "the user's\n")
    repository.write("__pycache__/b.pyc", "generated")
    session.finishes()
    assert recent(repository)[0].files == ["b.py", "c.py", "draft.txt", "新 folder/new.py"]


def test_an_edit_of_the_users_that_is_reverted_shows(repository):
    repository.write("a.py", "the user's\n")
    session = Session(repository)
    repository.git("checkout", "a.py")
    session.finishes()
    assert recent(repository)[0].files == ["a.py"]


@pytest.mark.parametrize("first_commit", [False, True])
def test_files_are_found_outside_git_and_before_a_first_commit(machine, first_commit):
    machine.write("old.txt", "the user's")
    if first_commit:
        machine.git("init")
    session = Session(machine)
    machine.write("new.txt", "x")
    if first_commit:
        machine.git("add", ".")
        machine.git("commit", "-m", "first")
    session.finishes()
    assert recent(machine)[0].files == ["new.txt"]


def test_files_are_unknown_where_git_fails(machine):
    machine.write(".git", "no repository")
    Session(machine).finishes()
    assert recent(machine)[0].files_unknown


def test_a_killed_session_is_cut_off_and_reading_that_writes_nothing(repository, process):
    session = session_in(repository, process)
    repository.write("a.py", "the agent's\n")
    session.does(PROMPT, said("Starting on a.py", "tool_use"))
    assert [(run.ending, run.files) for run in recent(repository)] == [("running", ["a.py"])]
    process.kill()
    process.wait()
    later = time.time() + 600
    os.utime(repository.write("b.py", "the user's, later\n"), (later, later))
    before = {path: path.stat().st_mtime_ns for path in repository.home.rglob("*")}
    [run] = recent(repository)
    assert (run.ending, run.files, run.reply) == ("cut_off", ["a.py"], "Starting on a.py")
    assert {path: path.stat().st_mtime_ns for path in repository.home.rglob("*")} == before
    assert "cut off" in Session(repository, "s2").context
    assert recent(repository)[0] == run


def test_a_resume_is_a_new_run_and_a_compaction_is_not(machine):
    machine.ask()
    machine.cli("answer", "Q1", "yes")
    first = Session(machine)
    machine.agent("close", "Q1", "--", "true")
    machine.start("compact", **first.options)
    first.finishes("First.")
    second = Session(machine, source="resume")
    machine.ask("Another?")
    second.ends(PROMPT, CALL)
    told = [(run.ending, run.reply, run.closed) for run in recent(machine)]
    assert told == [("finished", "First.", ["Q1"]), ("cut_off", "", [])]


def test_the_next_run_is_told_of_the_last_and_of_the_last_edits(repository):
    first = Session(repository)
    repository.write("a.py", "new\n")
    first.finishes("Rewrote a.py.")
    Session(repository, "s2").ends(PROMPT, api_error("server_error", "API Error: 500"))
    context = Session(repository, "s3").context
    assert "failed (API Error: 500)" in context
    assert "Changed while it ran: a.py\n- Its last reply began: Rewrote a.py." in context


def test_a_lane_is_told_only_of_its_own_runs_and_the_project_sees_all(repository):
    lane = repository.worktree("docs")
    Session(repository).finishes()
    session = Session(repository, "s2", cwd=lane)
    session.finishes()
    assert "The last session" not in session.context
    assert [run.lane for run in recent(repository)] == ["", "docs"]


def test_a_person_is_not_told_of_the_session_that_they_have_just_left(machine):
    Session(machine, env={}).finishes()
    assert "The last session" not in Session(machine, "s2", env={}).context


def test_the_record_is_masked_and_bounded(machine, monkeypatch):
    monkeypatch.setattr("holdover.jobs.runs.KEPT", 2)
    Session(machine, "s1").finishes()
    Session(machine, "s2").finishes()
    session = Session(machine, "s3")
    for number in range(60):
        machine.write(f"{number}.txt", "x")
    session.finishes("Set API_TOKEN=hunter2hunter2 first. " + "More. " * 1000)
    [_, run] = recent(machine)
    assert (len(run.files), run.more_files, len(run.reply)) == (50, 10, 300)
    assert run.reply.startswith("Set API_TOKEN=MASKED first.")


def test_a_run_that_ended_before_the_period_is_left_out(machine):
    Session(machine).finishes()
    assert recent(machine, since="0m") == []


@pytest.mark.parametrize("is_submodule", [False, True])
def test_each_edit_in_an_inner_repository_shows(repository, is_submodule):
    repository.git("clone", ".", "lib")
    if is_submodule:
        repository.git("submodule", "add", "./lib", "lib")
        repository.git("config", "submodule.lib.ignore", "all")
        repository.git("commit", "-m", "lib")
    for name, content in [("s1", "1"), ("s2", "2"), ("s3", "2")]:
        session = Session(repository, name)
        repository.write("lib/a.py", content)
        session.finishes()
    assert sorted(list(run.files) for run in recent(repository)) == [[], ["lib/a.py"], ["lib/a.py"]]


def test_files_are_found_in_a_project_that_git_ignores(repository):
    repository.write(".gitignore", "shop/\n")
    shop = repository.write("shop/.claude/settings.json", "{}").parents[1]
    session = Session(repository, cwd=shop, env=UNATTENDED | {"CLAUDE_PROJECT_DIR": str(shop)})
    repository.write("shop/new.py", "1")
    session.finishes()
    assert recent(repository)[0].files == ["new.py"]
