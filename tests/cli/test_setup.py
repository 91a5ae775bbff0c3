import json
import os
import shlex
import subprocess
import sys

import pytest

from holdover.host.table import EVENTS
from tests.machine import HOLDOVER

SETTINGS = ".claude/settings.json"
FOREIGN = """\
{
    "permissions": {"allow": ["Bash(ls:*)"], "n": 1.50},
    "hooks": {
        "_note": "ours",
        "Stop": [{"hooks": [{"type": "command", "command": "notify 'holdover hook stop'"}]}],
        "PreToolUse": []
    }
}"""


@pytest.mark.parametrize("before", [None, "", "{}", '{"hooks": {}}\n', FOREIGN])
def test_install_is_idempotent_and_uninstall_undoes_it_exactly(machine, before):
    file = machine.project / SETTINGS
    if before is not None:
        machine.write(file, before)
    assert f"Registered the hooks in {file}" in machine.cli("install")
    installed = file.read_bytes(), file.stat().st_mtime_ns
    assert "nothing changed" in machine.cli("install")
    assert (file.read_bytes(), file.stat().st_mtime_ns) == installed
    machine.cli("install", "--portable")
    assert file.read_text().count('"command": "holdover hook ') == len(EVENTS)
    assert sys.executable not in file.read_text()
    machine.ask()
    machine.cli("uninstall")
    assert (file.read_text() if file.exists() else None) == before
    assert machine.registry.exists()


def test_foreign_keys_keep_their_layout_and_later_changes_survive_uninstall(machine):
    real = machine.write("../linked.json", FOREIGN)
    real.chmod(0o600)
    (file := machine.project / SETTINGS).parent.mkdir()
    file.symlink_to(real)
    machine.cli("install")
    assert '\n    "permissions": {"allow": ["Bash(ls:*)"], "n": 1.50},\n' in real.read_text()
    real.write_text(real.read_text().replace('"ours"', '"mine"'))
    machine.cli("uninstall")
    hooks = json.loads(real.read_text())["hooks"]
    assert hooks == {"_note": "mine", "Stop": json.loads(FOREIGN)["hooks"]["Stop"]}
    assert file.is_symlink()
    assert real.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    "text", ['{"a": 1,}', "[]", '{"hooks": []}', '{"hooks": {"Stop": {}}}', '{"hooks": null}']
)
def test_settings_that_it_cannot_read_are_left_alone(machine, text):
    file = machine.write(SETTINGS, text)
    assert str(file) in machine.cli("install", "--gate", "off", code=1)
    assert file.read_text() == text
    assert [path.name for path in file.parent.iterdir()] == ["settings.json"]


def test_scopes_gate_mode_and_dry_run(machine):
    assert "Would register" in machine.cli("install", "--gate", "off", "--dry-run")
    assert not list(machine.project.iterdir())
    config = machine.configure('# mine\nlanguage = "fr"\n')
    assert 'mode on-request: edits pass until you type "plan first"' in machine.cli(
        "install", "--local", "--gate", "on-request"
    )
    assert config.read_text() == '# mine\nlanguage = "fr"\n\n[gate]\nmode = "on-request"\n'
    machine.cli("install", "--user")
    assert "uninstall --user" in machine.cli("uninstall")
    assert not (machine.project / ".claude/settings.local.json").exists()
    assert (machine.home / SETTINGS).exists()


def test_it_warns_of_a_tracked_file_and_of_worktrees(machine):
    machine.worktree("lane")
    machine.git("add", machine.write(SETTINGS, "{}"))
    printed = machine.cli("install")
    assert "is tracked by git" in printed
    assert "worktrees will miss the hooks" in printed
    assert "warning" not in machine.cli("install", "--local")


def test_it_asks_to_ignore_the_local_file_until_git_does(machine):
    assert ".gitignore" not in machine.cli("install", "--local")
    machine.git("init")
    assert "Add .claude/settings.local.json to .gitignore" in machine.cli("install", "--local")
    machine.write(".gitignore", ".claude/settings.local.json\n")
    assert ".gitignore" not in machine.cli("install", "--local")


def test_doctor_runs_the_hooks_on_scratch_state_and_says_when_each_fired(machine):
    assert "holdover install" in machine.cli("doctor", code=1)
    machine.cli("install")
    machine.prompt("add a cache")
    texts = {finding["topic"]: finding["text"] for finding in machine.json("doctor")}
    assert texts["hooks"] == f"all {len(EVENTS)}: working"
    assert [name for name, _ in EVENTS.values() if name in texts["last fired"]] == [
        "UserPromptSubmit"
    ]
    assert texts["memory"] == str(machine.memory)
    assert [path.name for path in machine.state().parent.iterdir()] == ["s1"]


def cure_for(machine, text):
    findings = machine.json("doctor", code=1)
    return next(finding["cure"] for finding in findings if text in finding["text"])


def replace_in_settings(old, new):
    return lambda m: m.write(SETTINGS, (m.project / SETTINGS).read_text().replace(old, new))


def local(text):
    return lambda m: m.write(".claude/settings.local.json", text)


@pytest.mark.parametrize(
    ("damage", "text"),
    [
        (replace_in_settings(sys.executable, "/gone/python"), "dead: /gone/python"),
        (replace_in_settings("Edit|Write|", ""), "old matcher: PreToolUse"),
        (replace_in_settings('"Stop"', '"Notification"'), "not registered: Stop"),
        (replace_in_settings('"stop"', '"other"'), "not registered"),
        (lambda m: m.cli("install", "--local", "--portable"), "registered twice"),
        (local('{"disableAllHooks": true}'), "disableAllHooks"),
        (local("{"), "not valid JSON"),
    ],
)
def test_doctor_finds_each_problem_of_the_hooks_and_gives_a_cure(machine, damage, text):
    machine.cli("install")
    damage(machine)
    cure = cure_for(machine, text)
    assert cure
    if cure.startswith("holdover install"):
        machine.cli(*shlex.split(cure)[1:])
        machine.cli("doctor")


@pytest.mark.parametrize(
    ("damage", "text"),
    [
        (local('{"sandbox": {"enabled": true}}'), "read-only"),
        (local('{"permissions": {"allow": ["Bash(holdover:*)"]}}'), "lets any command through"),
        (lambda m: m.configure("gate.mode = 1"), "gate.mode"),
        (lambda m: m.write(m.registry, "## Open\nsome words\n"), "line 2, is not readable"),
        (lambda m: m.write(m.registry, "## Open\n"), "line is missing"),
        (lambda m: m.write(m.ledger(), b"\xff"), "not valid UTF-8"),
    ],
)
def test_doctor_finds_each_other_problem_and_gives_a_cure(machine, damage, text):
    damage(machine)
    assert cure_for(machine, text)


def test_a_python_that_is_gone_is_one_problem(machine):
    machine.cli("install")
    replace_in_settings(sys.executable, "/gone/python")(machine)
    assert len([finding for finding in machine.json("doctor", code=1) if finding["cure"]]) == 1


def test_doctor_runs_no_program_that_the_project_brought(machine):
    machine.cli("install")
    planted = machine.write("bin/python", "#!/bin/sh\ntouch " + str(machine.root / "ran"))
    planted.chmod(0o755)
    replace_in_settings(sys.executable, str(planted))(machine)
    assert "not run" in machine.cli("doctor")
    assert not (machine.root / "ran").exists()


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("# Mine\n\n---\n\na: b: c\n\n---\n", "missing or incomplete"),
        ("---\nname: [\n---\n", "not valid YAML"),
    ],
)
def test_doctor_tells_missing_frontmatter_from_broken(machine, text, note):
    machine.write(machine.registry, text)
    assert f"its frontmatter is {note}" in machine.cli("doctor", code=1)


def in_a_terminal(machine, keys, *arguments):
    ours, theirs = os.openpty()
    os.write(ours, keys.encode())
    subprocess.run(
        [*HOLDOVER, *arguments],
        stdin=theirs,
        stdout=theirs,
        cwd=machine.project,
        env=machine.env,
        check=True,
        timeout=60,
    )
    printed = os.read(ours, 9999).decode()
    os.close(ours)
    os.close(theirs)
    return printed


def test_enter_takes_the_recommended_mode_unless_one_is_set(machine):
    assert "1. queries (recommended)" in in_a_terminal(machine, "\n\n\n", "install")
    assert machine.json("status")["mode"] == "queries"
    machine.configure('gate.mode = "always"')
    in_a_terminal(machine, "\n\n\n", "install")
    assert machine.json("status")["mode"] == "always"


def test_in_a_terminal_it_asks_and_uninstall_takes_all_of_it_back(machine):
    machine.git("init")
    mine = machine.write(".claude/skills/mine/SKILL.md", "mine")
    assert "3. once: the first request" in in_a_terminal(machine, "3\n\n\n", "install")
    settings = json.loads((machine.project / ".claude/settings.local.json").read_text())
    line = subprocess.run(
        settings["statusLine"]["command"],
        shell=True,
        env=machine.env,
        input=b"",
        capture_output=True,
    )
    assert line.stdout == b"gate open\n"
    assert machine.json("status")["mode"] == "once"
    assert (machine.project / ".claude/skills/holdover/SKILL.md").exists()
    assert "?" not in in_a_terminal(machine, "", "install", "--local", "--gate", "once")
    machine.cli("uninstall")
    assert [path.name for path in (machine.project / ".claude").rglob("*.*")] == [
        "holdover.toml",
        mine.name,
    ]


def test_a_skill_of_the_same_name_that_is_not_ours_is_left_alone(machine):
    theirs = machine.write(".claude/skills/holdover/SKILL.md", "mine")
    assert "is not ours" in machine.cli("install")
    machine.cli("uninstall")
    assert theirs.read_text() == "mine"


@pytest.mark.slow
def test_doctor_judges_the_folder_that_it_is_run_in_and_its_cure_covers_both(machine):
    folders = [machine.worktree("lane"), machine.write("src/a.py", "").parent]
    machine.cli("install")
    assert all(
        "holdover install --local" in machine.cli("doctor", cwd=folder, code=1)
        for folder in folders
    )
    machine.cli("install", "--local", cwd=folders[0])
    assert all(
        "No problems" in machine.cli("doctor", cwd=folder) for folder in (*folders, machine.project)
    )


def test_a_line_can_be_added_to_the_config_that_install_writes(machine):
    machine.cli("install", "--gate", "queries")
    config = machine.project / ".claude/holdover.toml"
    config.write_text(config.read_text() + 'language = "fr"\ngate.after_compaction = "keep"\n')
    machine.cli("install", "--gate", "once")
    assert machine.json("status")["problems"] == []
    assert "mode once ; aucune session" in machine.cli("status")


@pytest.mark.parametrize(
    ("line", "cure"),
    [('language = "fr"', "move it to the top"), ("gate.unattended = true", 'leave out "gate."')],
)
def test_a_key_under_the_wrong_table_gets_its_cure(machine, line, cure):
    machine.configure(f'[gate]\nmode = "once"\n{line}\n')
    assert cure in machine.cli("status")


def test_a_double_registration_is_one_problem(machine):
    machine.cli("install")
    machine.cli("install", "--local", "--portable")
    assert machine.cli("doctor", code=1).count("registered twice") == 1
