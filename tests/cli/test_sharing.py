"""Settings must do no harm to a teammate, or to another client that reads them."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from holdover.host import registration
from holdover.host.table import EVENTS
from tests.cli.test_setup import SETTINGS, in_a_terminal

WITH_HOLDOVER = {"PATH": f"{Path(sys.executable).parent}:/usr/bin:/bin"}
IN_A_TERMINAL = {"CLAUDE_CODE_ENTRYPOINT": "cli"}
WRITE = {"tool_name": "Bash", "tool_input": {"command": "touch x", "detach": False}}
# What release 0.2 registered
MATCHERS_2 = {
    "PreToolUse": "^(Edit|Write|MultiEdit|NotebookEdit|Bash|Monitor|PowerShell|EnterWorktree|"
    "ExitWorktree|Agent|RemoteTrigger|Artifact|Projects|Workflow|AskUserQuestion|CronCreate|"
    "ScheduleWakeup|mcp__.*)$",
    "PostToolUse": "^(Agent|ExitPlanMode|AskUserQuestion)$",
}
HOOKS_2 = {
    "SessionStart": "session-start",
    "UserPromptSubmit": "user-prompt-submit",
    "PreToolUse": "pre-tool-use",
    "PostToolUse": "post-tool-use",
    "SubagentStart": "subagent-start",
    "Stop": "stop",
    "PreCompact": "pre-compact",
    "PreSkillShellCommand": "pre-skill-shell-command",
    "SessionEnd": "session-end",
    "FileChanged": "file-changed",
}


def register_portable_2(machine):
    hooks = {}
    for host_event, event in HOOKS_2.items():
        group = {"hooks": [{"type": "command", "command": "holdover", "args": ["hook", event]}]}
        if host_event in MATCHERS_2:
            group["matcher"] = MATCHERS_2[host_event]
        hooks[host_event] = [group]
    return machine.write(SETTINGS, json.dumps({"model": "opus", "hooks": hooks}))


def read(machine):
    return json.loads((machine.project / SETTINGS).read_text())


def fire(machine, host_event, env, key="command", **payload):
    """The event's hooks, each as a command for the shell. Any `args` are dropped."""
    [group] = read(machine)["hooks"][host_event]
    return [
        subprocess.run(
            hook.get(key, hook["command"]),
            shell=True,
            input=json.dumps({"session_id": "s1", "cwd": str(machine.project), **payload}),
            env=machine.env | {"CLAUDE_PROJECT_DIR": str(machine.project)} | env,
            capture_output=True,
            text=True,
        )
        for hook in group["hooks"]
    ]


def as_copilot(machine, host_event, **payload):
    """As measured on Copilot CLI 1.0.102, which denies a call on any exit code but 0."""
    env = WITH_HOLDOVER | {"COPILOT_PROJECT_DIR": str(machine.project)}
    return fire(machine, host_event, env, key="bash", **payload)


def outcomes(processes):
    return {(done.returncode, done.stdout) for done in processes}


def told_at_start(machine, env):
    return fire(machine, "SessionStart", env, source="startup")[-1].stdout


@pytest.fixture
def shared(machine):
    machine.cli("install", "--portable")
    return machine


@pytest.mark.parametrize("host_event", [host_event for host_event, _ in EVENTS.values()])
@pytest.mark.parametrize("code", [None, 1, 2])
def test_a_missing_or_failing_holdover_troubles_no_hook(shared, host_event, code):
    """An older release exits 1 on an event that it does not know."""
    env = {}
    if code:
        script = shared.write("../bin/holdover", f"#!/bin/sh\necho usage >&2\nexit {code}\n")
        script.chmod(0o755)
        env = {"PATH": f"{script.parent}:/usr/bin:/bin"}
    assert outcomes(fire(shared, host_event, env)) == {(0, "")}


def test_a_teammate_without_holdover_is_told_once(shared):
    assert told_at_start(shared, {"CLAUDE_CODE_ENTRYPOINT": "sdk-cli"}) == ""
    assert "nothing is blocked" in json.loads(told_at_start(shared, IN_A_TERMINAL))["systemMessage"]
    assert told_at_start(shared, IN_A_TERMINAL) == ""


def test_where_no_notice_shows_the_agent_is_asked_to_tell_them(shared):
    told = told_at_start(shared, {"CLAUDE_CODE_ENTRYPOINT": "claude-vscode"})
    assert told.startswith("Tell the user: This project uses Holdover")


def test_whoever_loses_a_working_holdover_is_told_anew(shared):
    told_at_start(shared, IN_A_TERMINAL)
    assert told_at_start(shared, IN_A_TERMINAL | WITH_HOLDOVER) == ""
    assert "no working holdover command" in told_at_start(shared, IN_A_TERMINAL)


def test_a_teammate_with_holdover_gets_the_gate(shared):
    fire(shared, "UserPromptSubmit", WITH_HOLDOVER, prompt="plan first")
    [done] = fire(shared, "PreToolUse", WITH_HOLDOVER, **WRITE)
    assert json.loads(done.stdout)["hookSpecificOutput"]["permissionDecision"] == "deny"


def as_installed(machine):
    machine.cli("install")


def portable(machine):
    machine.cli("install", "--portable")


def portable_as_claude_code_saves_it(machine):
    hooks = registration.by_name()
    for [group] in hooks.values():
        for hook in group["hooks"]:
            del hook["bash"], hook["powershell"]
    machine.write(SETTINGS, json.dumps({"hooks": hooks}))


@pytest.mark.parametrize(
    "register", [as_installed, portable, portable_as_claude_code_saves_it, register_portable_2]
)
def test_copilot_is_neither_held_nor_spoken_to(machine, register):
    register(machine)
    ran = [
        *as_copilot(machine, "SessionStart", source="new"),
        *as_copilot(machine, "UserPromptSubmit", prompt="plan first"),
        *as_copilot(machine, "PreToolUse", **WRITE),
    ]
    assert outcomes(ran) == {(0, "")}
    assert not machine.state().exists()


def test_a_bare_holdover_gives_help_to_a_person_and_nothing_to_a_hook_runner(machine):
    assert "Examples:" in machine.cli()
    assert machine.cli(env={"CLAUDE_PROJECT_DIR": str(machine.project)}, stdin="{}") == ""


def test_the_portable_settings_of_release_2_work_and_say_that_there_is_more(machine):
    register_portable_2(machine)
    assert "No problems" in machine.cli("doctor", env=WITH_HOLDOVER)
    assert "`holdover install` adds" in machine.start().notice
    assert machine.start().notice == ""


@pytest.mark.parametrize("flags", [(), ("--portable",), ("--gate", "off")])
def test_install_replaces_them_and_keeps_the_file_portable(machine, flags):
    register_portable_2(machine)
    machine.cli("install", *flags)
    assert read(machine) == {"model": "opus", "hooks": registration.by_name()}
    assert "nothing changed" in machine.cli("install", *flags)


def test_doctor_names_the_scope_that_has_the_old_hooks(machine):
    file = register_portable_2(machine)
    file.rename(file.with_name("settings.local.json"))
    assert "run `holdover install --local`" in machine.cli("doctor", env=WITH_HOLDOVER)


def test_uninstall_takes_them_out(machine):
    register_portable_2(machine)
    machine.cli("uninstall")
    assert read(machine) == {"model": "opus"}


def test_install_keeps_an_added_timeout_and_brings_back_lost_keys(shared):
    settings = read(shared)
    [hook] = settings["hooks"]["Stop"][0]["hooks"]
    hook["timeout"] = 5
    shared.write(SETTINGS, json.dumps(settings))
    assert "nothing changed" in shared.cli("install")
    portable_as_claude_code_saves_it(shared)
    shared.cli("install")
    assert read(shared)["hooks"] == registration.by_name()


def test_a_shared_file_gets_no_status_line(machine):
    assert "status line" not in in_a_terminal(machine, "\n", "install", "--portable")
    assert "statusLine" not in read(machine)


def test_a_status_line_that_is_there_loses_its_path_and_gets_a_warning(machine):
    in_a_terminal(machine, "\n\n", "install")
    assert "each teammate's own" in machine.cli("install", "--portable")
    assert read(machine)["statusLine"]["command"] == "holdover status --line"


def test_install_warns_a_teammate_who_registers_it_again(shared):
    assert "its hooks run twice" in shared.cli("install", "--local")


def test_doctor_sends_a_teammate_to_their_path(shared):
    cures = {finding["cure"] for finding in shared.json("doctor", code=1)}
    assert cures == {"", "put its folder on the PATH that Claude Code starts with"}
