"""Bad payloads and broken surroundings: nobody is locked out, and a raised flag still holds."""

import json
import shlex
import shutil
import subprocess
import sys
import venv

import pytest
from filelock import FileLock

from holdover.host import payload, registration
from holdover.host.table import EVENTS
from tests.machine import HOOK, Reply

WRITE = b'"tool_name": "Write", "tool_input": {"file_path": "a.py", "content": '
BAD = {
    "empty": b"",
    "cut off": b'{"session_id": "s1", ' + WRITE + b'"ab',
    "cut off early": b'{"sess',
    "not UTF-8": b'{"session_id": "s1", ' + WRITE + b'"\xff\xfe"}}',
    "binary": bytes(range(256)),
    "a list": b"[1]",
    "null": b"null",
    "deep": b'{"session_id": "s1", ' + WRITE + b"[" * 200_000 + b"]" * 200_000 + b"}}",
    "wrong id": b'{"session_id": 7, ' + WRITE + b'""}}',
    "wrong tool": b'{"session_id": "s1", "tool_name": [], "prompt": {}}',
    "wrong input": (
        b'{"session_id": "s1", "tool_name": "Edit", "tool_input": "x", '
        b'"cwd": 1, "session_crons": [1]}'
    ),
    "wrong command": (
        b'{"session_id": "s1", "tool_name": "Bash", "tool_input": {"command": ["rm"]}, "source": 3}'
    ),
    "surrogate": b'{"session_id": "s1", "prompt": "/\\ud800", '
    + WRITE.replace(b"a.py", b"\\ud800")
    + b'""}}',
    "NUL": b'{"session_id": "s1", "cwd": "\\u0000", "transcript_path": "\\u0000", '
    + WRITE
    + b'""}}',
}


def follow_the_remedy(machine, reason):
    subprocess.run(
        shlex.split(reason.partition("in a terminal: ")[2]),
        cwd=machine.root,
        env=machine.env,
        check=True,
    )


@pytest.mark.parametrize("data", BAD.values(), ids=BAD)
def test_a_bad_payload_blocks_nothing_but_a_raised_flag_holds(machine, data):
    assert [machine.send(event, data).decision for event in EVENTS] == [""] * len(EVENTS)
    machine.prompt("add a cache")
    denying = [event for event in EVENTS if machine.send(event, data).decision == "deny"]
    assert denying == ["pre-tool-use", "pre-skill-shell-command"]
    assert machine.is_held()


@pytest.mark.parametrize("size", [50 * 2**20, payload.MAX_PAYLOAD + 1])
def test_a_huge_write(machine, size):
    data = b'{"session_id": "s1", ' + WRITE + b'"' + b"x" * size + b'"}}'
    assert machine.send("pre-tool-use", data).decision == ""
    machine.prompt("add a cache")
    assert machine.send("pre-tool-use", data).decision == "deny"


def test_a_broken_payload_of_one_window_does_not_hold_it_for_another(machine):
    machine.prompt("add a cache", session="other")
    assert machine.send("pre-tool-use", BAD["cut off"]).decision == ""


@pytest.mark.parametrize("session", ["../../../escape", "/abs", "a\0b", "..", "長" * 500])
def test_a_session_id_cannot_leave_the_state_folder(machine, session):
    machine.prompt("add a cache", session=session)
    assert machine.is_held(session=session)
    assert not machine.is_held()
    assert [flag.parent.parent for flag in machine.root.rglob("_pending.flag")] == [
        machine.state().parent
    ]


def test_essential_and_unknown_fields_both_work_and_debug_explains(machine):
    machine.send(
        "user-prompt-submit",
        b'\xef\xbb\xbf{"session_id": "s1", "prompt": "add a cache", "new": {"a": [1.5]}}',
    )
    data = b'{"session_id": "s1", "tool_name": "Bash", "tool_input": {"command": "rm x"}}'
    reply = machine.send("pre-tool-use", data, "--debug", env={"CLAUDE_PROJECT_DIR": None})
    assert reply.decision == "deny"
    assert "up (request)" in reply.stderr
    assert "`rm x`" in reply.stderr


def test_a_usage_error_does_not_exit_2(machine):
    assert "usage" in machine.cli("hook", "no-such-event", code=1)
    assert "usage" in machine.cli("hook", code=1)


@pytest.mark.parametrize(
    "junk", [b"", b"\xff{", b"[1]", b'{"config": 1, "requests": 2, "id": []}', None], ids=repr
)
def test_corrupt_state_holds_and_an_approval_still_opens(machine, junk):
    machine.ask()
    machine.agent("ledger", "new", "task", "--goal", "A cache")
    for step in (machine.start, lambda: machine.prompt("add a cache"), machine.edit, machine.stop):
        step()
    for path in [path for path in (machine.home / ".claude/holdover").rglob("*") if path.is_file()]:
        path.unlink()
        path.mkdir() if junk is None else path.write_bytes(junk)
    assert machine.is_held()
    machine.cli("status")
    machine.start("resume")
    machine.stop()
    machine.prompt("go ahead")
    assert not machine.is_held()


def test_with_the_parser_missing_bash_is_held_and_the_remedy_works(machine):
    machine.prompt("add a cache")
    machine.configure("[[[broken")
    sabotage = "import sys; sys.modules['tree_sitter'] = None\n" + registration.LAUNCHER
    data = json.dumps(
        {"session_id": "s1", "tool_name": "Bash", "tool_input": {"command": "ls"}}
    ).encode()
    reply = Reply(
        subprocess.run(
            [sys.executable, "-c", sabotage, "hook", "pre-tool-use"],
            input=data,
            env=machine.env,
            capture_output=True,
        )
    )
    assert reply.decision == "deny"
    assert "A package is missing" in reply.reason
    follow_the_remedy(machine, reply.reason)
    assert not machine.is_held()


def test_the_remedy_for_an_unreadable_payload_works(machine):
    machine.prompt("add a cache")
    follow_the_remedy(machine, machine.send("pre-tool-use", b"").reason)
    assert machine.send("pre-tool-use", b"").decision == ""


def test_with_the_package_removed_a_hook_says_so_and_exits_1(machine):
    venv.create(machine.root / "bare")
    done = subprocess.run(
        [machine.root / "bare/bin/python", *HOOK[1:], "pre-tool-use"],
        input=b"{}",
        capture_output=True,
    )
    assert (done.returncode, done.stdout) == (1, b"")
    assert done.stderr.startswith(b"Holdover is gone")


def test_a_broken_registry_takes_nothing_else_with_it_and_warns_once(machine):
    machine.write(machine.registry, b"## Open\n### caf\xe9?\n")
    machine.cli("ledger", "new", "task", "--goal", "A cache")
    started = machine.start()
    assert "line 2: the text is not valid UTF-8" in started.notice
    assert "Goal: A cache" in started.context
    assert machine.stop().raw == ""
    machine.prompt("add a cache")
    assert "not recorded" in machine.prompt("Q1: yes\ngo ahead").notice
    assert not machine.is_held()


def test_a_lock_held_by_another_process_delays_no_verdict_and_loses_no_answer(machine):
    machine.ask()
    machine.prompt("add a cache")
    with FileLock(machine.memory / ".user-question-registry.md.lock"):
        assert machine.is_held()
        assert "Keep the v1 API?" in machine.start("resume").context
        reply = machine.prompt("Q1: yes\ngo ahead")
    assert "holds the lock" in reply.notice
    assert "--via chat" in reply.context
    assert not machine.is_held()


def test_a_deleted_project(machine):
    machine.prompt("add a cache")
    shutil.rmtree(machine.project)
    assert machine.is_held()
    assert machine.start("resume").context
    machine.prompt("go ahead")
    assert not machine.is_held()
    assert not machine.project.exists()


def test_no_home_no_git_and_no_path(machine):
    env = {"HOME": None, "PATH": "", "CLAUDE_CONFIG_DIR": str(machine.home / "config")}
    assert machine.start(env=env).notice == ""
    machine.prompt("add a cache", env=env)
    assert machine.is_held(env=env)


def test_a_user_with_no_home_at_all_is_told_and_the_project_stays_clean(machine):
    homeless = "import sys; sys.modules['pwd'] = None\n" + registration.LAUNCHER
    command = [sys.executable, "-c", homeless, "hook", "user-prompt-submit"]
    data = b'{"session_id": "s1", "prompt": "add a cache"}'
    env = {"TMPDIR": str(machine.tmp)}
    reply = Reply(
        subprocess.run(command, input=data, cwd=machine.project, env=env, capture_output=True)
    )
    assert "set HOME" in reply.notice
    assert not list(machine.project.iterdir())


def test_the_projects_own_modules_and_a_stray_pythonpath_are_never_imported(machine):
    for name in ("json.py", "holdover/__init__.py", "re.py", "sitecustomize.py"):
        machine.write(name, "raise SystemExit(2)")
    env = {"PYTHONPATH": str(machine.project), "CLAUDE_ENV_FILE": str(machine.root / "env")}
    machine.start(env=env)
    machine.prompt("add a cache", env=env)
    assert machine.bash("rm x", env=env).decision == "deny"
    done = subprocess.run(
        ["sh", "-c", ". ../env; holdover --version"],
        cwd=machine.project,
        env=machine.env | env,
        capture_output=True,
    )
    assert done.stdout.startswith(b"holdover ")


def test_the_env_file_keeps_other_lines_and_odd_paths_stay_text(machine):
    env_file = machine.write(machine.root / "env", "export OTHER=1")
    env = {
        "CLAUDE_ENV_FILE": str(env_file),
        "CLAUDE_CONFIG_DIR": str(machine.home / "a 'b\" $(touch pwned) `c`"),
    }
    machine.start(env=env)
    machine.start("compact", env=env)
    done = subprocess.run(
        ["sh", "-c", ". ./env; echo $OTHER; holdover --version"],
        cwd=machine.root,
        env=machine.env,
        capture_output=True,
    )
    assert done.stdout.startswith(b"1\nholdover ")
    assert len(env_file.read_text().splitlines()) == 2
    assert not (machine.root / "pwned").exists()


def big5(machine):
    """Built here, since hardly any machine has it installed."""
    build = ["localedef", "-f", "BIG5", "-i", "zh_TW", machine.root / "zh_TW.Big5"]
    if not shutil.which("localedef") or subprocess.run(build, capture_output=True).returncode:
        pytest.skip("the sources of the zh_TW locale are not installed")
    return {"LOCPATH": str(machine.root), "LC_ALL": "zh_TW.Big5", "PYTHONUTF8": "0"}


@pytest.mark.parametrize(
    ("locale", "encoding", "typed_in"),
    [
        (
            lambda _: {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"},
            "ascii",
            "utf-8",
        ),
        (big5, "big5", "big5"),
        (lambda _: {"PYTHONIOENCODING": "cp950"}, "cp950", "utf-8"),
    ],
)
def test_utf8_under_any_locale(machine, locale, encoding, typed_in):
    env = locale(machine)
    probe = [sys.executable, "-c", "import sys; print(sys.stdin.encoding)"]
    assert (
        subprocess.check_output(probe, env=machine.env | env, input="", text=True).strip()
        == encoding
    )

    def run(*arguments, data=b""):
        command = [sys.executable, "-P", "-m", "holdover", *arguments]
        return subprocess.run(
            command,
            input=data,
            cwd=machine.project,
            env=machine.env | env,
            capture_output=True,
            check=True,
        )

    machine.prompt("add a cache")
    run("ask", "保留嗎？".encode(typed_in), "--expect", "a", "--done-when", "b")
    run("hook", "user-prompt-submit", data='{"session_id": "s1", "prompt": "執行"}'.encode())
    assert not machine.is_held()
    assert "保留嗎？" in machine.registry.read_text("utf-8")
    assert "保留嗎？" in run("questions").stdout.decode()


def test_a_cloned_project_cannot_reach_outside_itself(machine):
    secret = machine.write("../outside/tasks.md", "## Goal\nSECRET\n## Next\n- [ ] SECRET\n")
    flag = machine.write("../outside/_pending.flag", "")
    source = machine.write("app.py", "")
    (machine.project / "scripts").symlink_to(secret.parent)
    (machine.project / "tasks.md").symlink_to(secret)
    machine.ledger().parent.mkdir(parents=True)
    machine.ledger().symlink_to(secret)
    configs = [
        'gate.workspace_flag = "../outside/_pending.flag"',
        f'gate.workspace_flag = "{flag}"',
        'gate.workspace_flag = "app.py"',
    ]
    configs += [
        'gate.tasks_files = ["../outside/tasks.md"]',
        'ledger.root = "scripts"',
        'gate.allow_commands = ["*"]\ngate.allow_paths = ["/"]',
    ]
    for config in configs:
        machine.configure(config)
        assert "SECRET" not in machine.start().raw + machine.start("compact").raw
        machine.prompt("plan first")
        assert "allow" not in (machine.bash("touch x").decision, machine.edit().decision)
        machine.prompt("go ahead")
    assert flag.exists()
    assert source.exists()
    machine.cli("ledger", "new", "task", "--goal", "A cache", code=1)


def test_no_text_from_a_ledger_is_run_or_followed_outside(machine):
    verifier = "touch ran (exit 0, run 2025-01-01; files /dev/zero ../home @00000000)"
    machine.write(
        machine.ledger(),
        f"## Goal\nx\n## Verified\n- a | verifier: {verifier} | covers: a | not: b\n"
        "## Next\n$(touch ran)\n",
    )
    assert "STALE" in machine.start().context
    assert "STALE" in machine.cli("ledger", "show")
    assert not (machine.project / "ran").exists()


def test_state_and_scratchpad_are_private(machine):
    machine.start()
    machine.prompt("add a cache")
    ours = [machine.home / ".claude/holdover", machine.scratchpad.parent]
    assert [
        path for top in ours for path in (top, *top.rglob("*")) if path.stat().st_mode & 0o077
    ] == []
    machine.scratchpad.parent.chmod(0o777)
    assert "not private" in machine.start(session="b").notice
    assert machine.edit(machine.scratchpad / "a", session="b").decision == ""


def test_a_session_is_pruned_once_its_transcript_is_gone_and_not_before(machine):
    transcripts = {name: machine.root / f"{name}.jsonl" for name in ("gone", "kept", "not-yet")}
    for name, path in transcripts.items():
        if name != "not-yet":
            path.touch()
        machine.prompt("add a cache", session=name, transcript_path=str(path))
    transcripts["gone"].unlink()
    machine.start()
    assert sorted(path.name for path in machine.state().parent.iterdir()) == ["kept", "not-yet"]
