"""Each way to install, down to a held write, and each place to start in."""

import json
import os
import shlex
import subprocess
import sys
import venv
from unittest import mock

import pytest

from holdover.host import registration
from tests.cli.test_sharing import WITH_HOLDOVER, register_portable_2
from tests.e2e.host import Script, bash, call, say, subagent
from tests.e2e.test_gate import held_then_approved
from tests.machine import CLONE, HOLDOVER

ASK = "holdover ask 'Keep v1?' --expect 'yes or no' --done-when 'the docs say'"
IN_A_CHECKOUT = pytest.mark.skipif(not (CLONE / ".git").exists(), reason="this is no git checkout")


@pytest.mark.slow
@pytest.mark.parametrize("way", ["wheel", pytest.param("git URL", marks=IN_A_CHECKOUT)])
def test_installed_outside_the_checkout(make_host, way):
    host, pip = make_host(), [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
    env = os.environ | {"HOME": str(host.home)}
    if way == "wheel":
        subprocess.run(
            [*pip, "wheel", "--no-deps", "--wheel-dir", host.root, CLONE], env=env, check=True
        )
        source = next(host.root.glob("holdover-*.whl"))
    else:
        source = f"git+{CLONE.as_uri()}"  # and so what is committed
    venv.create(host.root / "venv", symlinks=True)
    subprocess.run(
        [*pip, "--python", host.root / "venv/bin/python", "install", "--no-compile", source],
        env=env,
        check=True,
    )
    subprocess.run(
        [host.root / "venv/bin/holdover", "install"], cwd=host.project, env=host.env, check=True
    )
    assert str(CLONE) not in (host.project / ".claude/settings.json").read_text()
    held_then_approved(host)
    assert "holdover-guide: How to file" in host.model.main.seen()


@pytest.mark.slow
@pytest.mark.parametrize("place", ["subfolder", "worktree"])
def test_doctor_agrees_with_the_host_on_where_the_hooks_run(host, place):
    lane = host.worktree("lane")
    folder = lane if place == "worktree" else host.write("src/a.py", "").parent
    for flags, runs in (((), False), (("--local",), True)):
        host.cli("install", *flags)
        host.run("plan first", cwd=folder)
        assert ("edits are held" in host.model.main.seen()) == runs
        host.cli("doctor", cwd=folder, code=int(not runs))
    assert "holdover-guide: How to file" in host.model.main.seen()


def local(host):
    host.cli("install", "--local")


def for_the_user(host):
    host.cli("install", "--user")


def not_committed(host):
    host.cli("install")


def portable_and_not_on_the_path(host):
    host.cli("install", "--portable")
    host.git("add", ".")


def portable(host):
    portable_and_not_on_the_path(host)
    host.env |= WITH_HOLDOVER


def of_release_2(host):
    host.git("add", register_portable_2(host))
    host.env |= WITH_HOLDOVER


def with_a_python_that_has_lost_holdover(host):
    venv.create(host.root / "empty", symlinks=True)
    hooks = registration.by_interpreter(str(host.root / "empty/bin/python"))
    host.settings(".claude/settings.local.json", hooks=hooks)


def plugin_of_an_unknown_marketplace(host):
    host.settings(".claude/settings.local.json", enabledPlugins={"holdover@holdover": True})


def plugin(host):
    """Its set-up needs the network, so a stand-in of the same name runs this Python."""
    manifest = ".claude-plugin/marketplace.json"
    host.write(f"../market/{manifest}", (CLONE / manifest).read_text())
    host.write("../market/.claude-plugin/plugin.json", '{"name": "holdover"}')
    hooks = registration.table(lambda event: {"command": shlex.join([*HOLDOVER, "hook", event])})
    host.write("../market/hooks/hooks.json", json.dumps({"hooks": hooks}))
    host.claude("plugin", "marketplace", "add", str(host.root / "market"))
    host.claude("plugin", "install", "holdover@holdover")
    host.settings(".claude/settings.local.json", enabledPlugins={"another@holdover": True})


@pytest.mark.parametrize(
    "set_up",
    [
        None,
        local,
        for_the_user,
        not_committed,
        portable,
        portable_and_not_on_the_path,
        of_release_2,
        with_a_python_that_has_lost_holdover,
        plugin,
        plugin_of_an_unknown_marketplace,
    ],
)
def test_with_the_hooks_for_one_run_each_runs_once_in_a_new_worktree(make_host, set_up):
    host = make_host()
    host.git("init")
    if set_up:
        set_up(host)
    host.git("commit", "--allow-empty", "-m", "first")
    lane = host.worktree("lane")
    with mock.patch.dict(os.environ, host.env):
        hooks = registration.for_one_run(str(lane), str(host.project))
    host.model.main = Script(subagent("look around", background=False))
    flags = ["--output-format", "stream-json", "--verbose", "--include-hook-events"]
    done = host.claude("-p", "hello", "--settings", json.dumps({"hooks": hooks}), *flags, cwd=lane)
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    # A dead hook complains, and the portable notice says nothing at a start.
    ran = [
        row["hook_event"]
        for row in rows
        if row.get("subtype") == "hook_response" and not row["stderr"]
        if row["stdout"] or row["hook_event"] != "SessionStart"
    ]
    assert [event for event in ran if event != "SessionEnd"] == [
        "SessionStart",
        "UserPromptSubmit",
        "PreToolUse",
        "SubagentStart",
        "PostToolUse",
        "Stop",
    ]


@pytest.mark.slow
def test_in_the_bash_sandbox_nothing_is_lost_and_doctors_cure_is_enough(host, sandbox):
    host.ask()
    before = host.registry.read_bytes()
    host.run("work", bash("holdover questions"), bash("holdover status"), bash(ASK))
    assert "Keep the v1 API?" in host.model.main.news(1)
    assert "Cannot write" not in host.model.main.news(1) + host.model.main.news(2)
    assert host.model.main.news(3).count("Cannot write") == 1
    assert host.registry.read_bytes() == before
    assert not list(host.home.rglob("*.damaged"))
    [cure] = [finding["cure"] for finding in host.json("doctor", code=1) if finding["cure"]]
    rules = json.loads(f"[{cure.partition(': ')[2]}]")
    host.settings(sandbox={"enabled": True, "excludedCommands": rules})
    host.run("work", bash(ASK), bash("holdover doctor"))
    assert "No problems" in host.model.main.news(2)
    assert len(host.json("questions")) == 2


def test_with_the_bash_sandbox_on_the_user_can_open_the_gate(host, sandbox, terminal):
    with terminal() as ui:
        ui.type("plan first", say("A plan."), until="A plan.")
        assert list(host.home.rglob("_pending.flag"))
        ui.send("!holdover gate open")
        ui.wait_until(lambda: not list(host.home.rglob("_pending.flag")))


def test_the_slash_command_acts_for_the_user_and_not_for_the_agent(host, terminal):
    with terminal("--allowedTools", "Write,Skill") as ui:
        steps = (
            call("Skill", skill="holdover", args="go"),
            host.write_step(),
            say("I propose a cache."),
        )
        ui.type("add a cache", *steps, until="I propose a cache.")
        assert not (host.project / "made.txt").exists()
        assert "edits held after a request" in ui.type("/holdover ", say("Shown."), until="Shown.")
        ui.type("/holdover go", host.write_step(), say("Built it."), until="Built it.")
    assert (host.project / "made.txt").exists()


def test_compact_shows_no_code(host, terminal):
    with terminal() as ui:
        ui.type("hello", say("Hello to you."), until="Hello to you.")
        screen = " ".join(ui.type("/compact", until="PreCompact").split())
    assert "-m holdover hook pre-compact] completed successfully" in screen
    assert "Holdover is gone" not in screen


def test_a_teammate_without_holdover_is_told_once_and_sees_no_error(host, terminal):
    host.cli("install", "--portable")
    host.run("a run that nobody watches")
    screens = []
    for name in ("first.txt", "second.txt"):
        with terminal("--allowedTools", "Write") as ui:
            ui.type("plan first", host.write_step(name), say("Written."), until="Written.")
            screens.append(" ".join(ui.type("/compact", until="Compacted").split()))
        assert (host.project / name).exists()
    assert [screen.count("This project uses Holdover") for screen in screens] == [1, 0]
    assert "error" not in " ".join(screens).lower()


def test_a_teammate_with_holdover_needs_only_their_path(make_host):
    host = make_host()
    host.cli("install", "--portable")
    host.env |= WITH_HOLDOVER
    held_then_approved(host)


@pytest.mark.slow
def test_the_portable_settings_of_release_2_still_hold_a_write(make_host):
    host = make_host()
    register_portable_2(host)
    host.env |= WITH_HOLDOVER
    held_then_approved(host)


def test_an_answer_wakes_a_session_through_portable_settings(host, terminal):
    host.cli("install", "--portable", "--gate", "off")
    host.env |= WITH_HOLDOVER
    with terminal() as ui:
        ui.type("tidy the API", bash(ASK), say("Asked."), say("Keeping it."), until="Asked.")
        host.cli("answer", "Q1", "yes")
        assert "This project uses Holdover" not in ui.wait_for("Keeping it.")
