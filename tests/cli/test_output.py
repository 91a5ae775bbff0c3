import json
import os
import subprocess

import click
import pytest
from rich.cells import cell_len

from holdover.cli.app import holdover
from tests.machine import HOLDOVER

HOSTILE = "\x1b]0;title\x07\x1b[2J\x9b1m\u202e [red]x[/red] [/oops] :smile:"


def test_users_text_stays_text_everywhere(machine):
    machine.ask(HOSTILE, "--context", HOSTILE)
    machine.cli("ledger", "new", "task", "--goal", HOSTILE)
    machine.prompt(HOSTILE)
    commands = [
        ("questions",),
        ("status",),
        ("digest",),
        ("ledger", "list"),
        ("ledger", "show"),
        ("inbox",),
        ("answer", HOSTILE, "x"),
    ]
    printed = [machine.cli(*command, code=None) for command in commands] + [
        machine.stop().notice,
        machine.prompt("/holdover").notice,
        machine.cli("questions", "--json"),
    ]
    for text in printed:
        assert not set(text) & set("\x1b\x07\x9b\u202e")
        assert "[red]x[/red] [/oops] :smile:" in text
    assert json.loads(printed[-1])[0]["question"] == HOSTILE
    assert "\x1b" not in machine.registry.read_text()


def test_tables_line_up_with_cjk_text(machine):
    machine.cli("ledger", "new", "快取", "--goal", "讓查詢變快", "--next", "NEXT a.py")
    machine.cli("ledger", "new", "b", "--goal", "Faster", "--next", "NEXT b.py")
    lines = machine.cli("ledger", "list").splitlines()
    assert len({cell_len(line.upper().partition("NEXT")[0]) for line in lines}) == 1


@pytest.mark.parametrize(("env", "is_coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
@pytest.mark.parametrize("command", [("ledger", "list"), ("gate", "explain", "ls")])
def test_colour_only_on_a_terminal_that_wants_it(machine, command, env, is_coloured):
    machine.cli("ledger", "new", "a", "--goal", "Faster")
    ours, theirs = os.openpty()
    subprocess.run(
        [*HOLDOVER, *command],
        stdout=theirs,
        cwd=machine.project,
        env=machine.env | env | {"TERM": "xterm"},
    )
    assert (b"\x1b[" in os.read(ours, 9999)) == is_coloured
    assert "\x1b" not in machine.cli(*command)
    os.close(ours)
    os.close(theirs)


def test_every_command_has_help(machine):
    context = click.Context(holdover)
    for name in holdover.list_commands(context):
        command = holdover.get_command(context, name)
        assert command.help
        assert all(sub.help for sub in getattr(command, "commands", {}).values())
    assert "Examples:" in machine.cli("--help")
    assert "--debug" in machine.cli("hook", "--help")


def test_completion(machine):
    assert "_HOLDOVER_COMPLETE" in machine.cli("completion", "zsh")
    env = {
        "_HOLDOVER_COMPLETE": "bash_complete",
        "COMP_WORDS": "holdover ledger ve",
        "COMP_CWORD": "2",
    }
    assert machine.cli(env=env) == "plain,verify\n"


def test_the_status_line_is_its_own_sessions(machine):
    def line(session):
        return machine.cli("status", "--line", stdin=json.dumps({"session_id": session}))

    machine.prompt("add a cache")
    machine.start(session="b")
    machine.agent("ledger", "new", "task", "--goal", "A cache", "--next", "Edit a.py")
    assert (line("s1"), line("b")) == ("edits held · task: Edit a.py\n", "gate open\n")
    machine.ask()
    assert line("s1") == "edits held · 1 question · task: Edit a.py\n"


def test_the_demo_tells_its_story_and_touches_nothing(machine):
    printed = machine.cli("demo", env={"COLUMNS": "300"})
    story = [
        "Edit(cache.py): held",
        "you │ yes",
        "gate open",
        "Questions for you (1)",
        "$ holdover answer Q1 2",
        "Your check passed",
        "Done and verified",
        "a restart empties the cache",
    ]
    assert sorted(story, key=printed.index) == story
    assert "to the agent" not in printed
    verbose = machine.cli("demo", "--verbose", env={"COLUMNS": "300"})
    assert verbose.count("Holdover keeps your questions") == 1
    assert sorted(machine.root.rglob("*")) == [machine.home, machine.project, machine.tmp]
