"""The verdict on each kind of tool call."""

import json

import pytest

from tests.machine import UNATTENDED, Machine


@pytest.fixture
def held(machine):
    machine.configure(
        '[gate]\nallow_paths = ["notes", "docs/*.md", ".claude", "scripts"]\n'
        'allow_tools = ["mcp__db__q*"]'
    )
    machine.start()
    machine.prompt("add a cache")
    return machine


def write(machine, path):
    return machine.tool("Write", {"file_path": str(path), "content": ""}).decision


def test_exempt_paths_pass_and_only_the_scratchpad_is_granted(held):
    for path in (
        held.memory / "topic.md",
        held.ledger(),
        held.home / ".claude/plans/a.md",
        "notes/a/b",
        "docs/a.md",
    ):
        assert write(held, path) == "", path
    assert write(held, held.scratchpad / "plan.md") == "allow"
    assert held.bash(f"cat > {held.scratchpad}/plan.md <<'EOF'\nx\nEOF").raw == ""


def test_paths_are_compared_once_resolved(held):
    source = held.write("app.py", "")
    (held.scratchpad / "link").symlink_to(source)
    (held.scratchpad / "folder").symlink_to(held.project)
    (held.scratchpad / "hard").hardlink_to(source)
    held.ledger().parent.mkdir(parents=True)
    held.ledger().symlink_to(source)
    pad = held.scratchpad
    for path in (
        "notes/../app.py",
        "notes-2/a",
        "docs/a.py",
        pad / "link",
        pad / "folder/new.py",
        pad / "hard",
        f"{pad}x/a",
    ):
        assert write(held, path) == "deny", path
    for path in (
        held.ledger(),
        held.ledger("b").with_name("code.py"),
        held.memory / "../x",
        "",
        "a\0b",
    ):
        assert write(held, path) == "deny", path
    assert held.bash("cd src; echo x > notes/a").decision == "deny"


def test_flag_state_and_config_are_out_of_the_agents_reach(held):
    own = (
        held.state() / "_pending.flag",
        held.state() / "project",
        held.home / ".claude/holdover.toml",
    )
    for path in (
        *own,
        ".claude/holdover.toml",
        ".claude/settings.local.json",
        "scripts/_pending.flag",
    ):
        assert (
            write(held, path)
            == held.bash(f"echo > {path}").decision
            == held.bash(f"rm {path}").decision
            == "deny"
        )


def test_a_config_change_waits_for_the_next_turn(held):
    held.configure('gate.mode = "off"')
    assert held.is_held()
    held.prompt("continue")
    assert not held.is_held()


@pytest.mark.parametrize(
    ("tool", "tool_input", "decision"),
    [
        ("NotebookEdit", {"notebook_path": "a.ipynb", "file_path": "notes/a"}, "deny"),
        ("MultiEdit", {"file_path": "a.py"}, "deny"),
        ("EnterWorktree", {}, "deny"),
        ("ExitWorktree", {"action": "remove"}, "deny"),
        ("ExitWorktree", {"action": "keep"}, ""),
        ("Agent", {"isolation": "worktree"}, "deny"),
        ("Agent", {"prompt": "look"}, ""),
        ("Workflow", {"script": "agent('x', {isolation: 'worktree'})"}, "deny"),
        ("RemoteTrigger", {"action": "run"}, "deny"),
        ("Artifact", {"file_path": "a.html"}, "deny"),
        ("Projects", {"method": "project_read"}, ""),
        ("Monitor", {"command": "tail -f log > copy"}, "deny"),
        ("Monitor", {"command": "tail -f log | grep ERROR"}, ""),
        ("PowerShell", {"command": "Remove-Item a"}, "deny"),
        ("PowerShell", {"command": "Get-Content a"}, ""),
        ("mcp__fs__write_file", {}, "deny"),
        ("mcp__fs__read_file", {}, ""),
        ("mcp__db__query", {}, ""),
        ("Bash", {"command": "holdover status && touch x"}, "deny"),
        ("Bash", {"command": "holdover close Q1 -- pytest"}, ""),
        ("Bash", {"command": "holdover ledger next 'Edit a.py'"}, "allow"),
        ("Read", {"file_path": "a.py"}, ""),
    ],
)
def test_each_tool(held, tool, tool_input, decision):
    assert held.tool(tool, tool_input).decision == decision


def test_only_a_single_plain_call_of_bookkeeping_is_granted(machine):
    machine.start()
    granted = [
        'holdover ask "Is it \\"x\\"; or y?" \\\n  --expect \'a | b $(c)\' --done-when 中文',
        "holdover ask 'holdover drop?' --expect a --done-when b",
        f"holdover ask a --plan {machine.scratchpad}/plan.md",
        "holdover ledger verify a --covers b --not c --review d",
        "holdover close Q1 --evidence seen",
    ]
    others = [
        f"holdover questions{tail}"
        for tail in (" > x", "; ls", " | cat", " $(ls)", ' "`ls`"', " &", "\nls", " *")
    ]
    others += [
        "holdover close Q1 -- true",
        "holdover ledger verify a '--' true",
        "holdover install",
        "holdover doctor",
    ]
    others += ["./holdover status", "A=1 holdover status", "holdover ask a --plan=/etc/passwd"]
    assert [command for command in granted + others if machine.bash(command).decision] == granted
    assert (
        machine.tool("Bash", {"command": "holdover status", "dangerouslyDisableSandbox": True}).raw
        == ""
    )


@pytest.mark.parametrize(
    "command",
    [
        "holdover gate open",
        "holdover drop Q1 --reason x",
        "holdover inbox",
        "holdover answer Q1 y",
        "holdover night",
        "holdover night 'a cache' --check pytest",
    ],
)
def test_the_users_own_commands_are_denied_even_with_the_flag_down(machine, command):
    assert (
        machine.bash(command).decision
        == machine.bash(f"cd /; env -u CLAUDECODE {command}").decision
        == "deny"
    )


LEDGER = "## Goal\nShip it\n## Next\nRun make dist\n"


def test_no_grant_binds_a_new_file_and_a_binding_can_be_undone(machine):
    machine.write("notes/work.md", LEDGER)
    use = "holdover ledger use notes/work.md"
    assert machine.bash(use).raw == ""
    machine.prompt("add a cache")
    assert machine.bash(use).decision == machine.bash(f"{use} | cat").decision == "deny"
    machine.cli("ledger", "use", "notes/work.md")
    assert machine.bash(use).decision == "allow"
    machine.agent("ledger", "use", "notes/work.md")
    assert not machine.is_held(path="notes/work.md")
    machine.cli("ledger", "unbind", "notes/work.md")
    assert machine.is_held(path="notes/work.md")
    assert machine.bash(use).decision == "deny"
    assert "No ledgers" in machine.cli("ledger", "list")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("CLAUDE.md", LEDGER),
        ("guide.md", "## Core concepts\na\n## Open source\nb\n## Next steps\nc\n"),
        ("guide.md", "## Goals\na\n## Core\nb\n## Open\nc\n## Next\nd\n"),
    ],
)
def test_a_document_with_such_headings_is_no_ledger_even_if_the_first_release_bound_it(
    machine, name, text
):
    path = machine.write(name, text)
    machine.write(machine.state() / "ledger", json.dumps(str(path)))
    place = {"root": str(machine.project), "main": str(machine.project)}
    for key, value in {"place": place, "ledgers-elsewhere": [str(path)]}.items():
        machine.write(machine.home / ".claude/holdover/projects/old" / key, json.dumps(value))
    assert "not a ledger" in machine.cli("ledger", "use", name, code=1)
    machine.prompt("add a cache")
    assert "not a ledger" in machine.agent("ledger", "next", "Edit a.py", code=1)
    assert path.read_text() == text
    assert "no longer bound" in machine.start("resume").notice
    assert machine.is_held(path=name)


def test_in_powershell_a_plain_call_is_granted_too(machine):
    taught = (
        machine.start(env={"CLAUDE_CODE_USE_POWERSHELL_TOOL": "1"})
        .context.partition("for `holdover`: ")[2]
        .split("\n")[0]
    )
    granted = [
        "holdover ask 'Why, and $how?' --expect \"it's a choice\" --done-when b",
        f"{taught} status",
    ]
    others = [
        "holdover status; ri a",
        'holdover ask "$(ri a)"',
        "holdover ask (ri a)",
        "holdover ask @rest",
        "holdover status > a",
    ]
    others += [
        "holdover close Q1 -- ri a",
        "holdover close Q1 'a\" -- ri \"b'",
        "holdover ask 'a’; ri b; ‘'",
        "holdover status\nri a",
    ]
    assert [
        c
        for c in granted + others
        if machine.tool("PowerShell", {"command": c}).decision == "allow"
    ] == granted


def test_folders_and_copies_may_go_into_the_scratchpad(machine):
    machine.start()
    machine.prompt("add a cache")
    pad = machine.scratchpad
    (pad / "linked.py").symlink_to(machine.write("app.py", ""))
    for command in (
        f"mkdir -p {pad}/a/b",
        f"cp -r app.py src {pad}/",
        f"touch {pad}/x && cp *.py {pad}",
    ):
        assert machine.bash(command).raw == ""
    for command in (
        f"mkdir {pad}/a b",
        f"cp {pad}/x .",
        f"cp -l app.py {pad}",
        f"cp linked.py {pad}",
        f"cp -t . {pad}/x",
    ):
        assert machine.bash(command).decision == "deny"


@pytest.mark.parametrize(
    "command",
    [
        "HUSKY=0 git commit -m x",
        "export SKIP=ruff; git commit -m x",
        "env LEFTHOOK=0 git commit -m x",
    ],
)
def test_an_errand_cannot_switch_hooks_off_through_a_variable(machine, command):
    machine.prompt("commit")
    assert machine.bash('TEXT=x; git commit -m "$TEXT"').raw == ""
    assert machine.bash(command).decision == "deny"


@pytest.mark.parametrize(
    ("tool", "given", "is_held"),
    [
        ("PublishPlugin", {}, True),
        ("ArtifactData", {"action": "write"}, True),
        ("DesignSync", {"method": "list_files"}, False),
    ],
)
def test_tools_that_write_elsewhere(machine, tool, given, is_held):
    machine.prompt("add a cache")
    assert (machine.tool(tool, given).decision == "deny") == is_held


def test_the_temp_folder_is_writable_but_not_granted(held):
    for path in (held.tmp / "try.py", "/tmp/holdover-experiment/try.py"):
        assert write(held, path) == held.bash(f"echo 1 > {path}").decision == ""
    experiment = f"cd {held.tmp} && echo 1 > try.py && python try.py; rm try.py"
    assert held.bash(experiment).decision == "ask"
    assert held.bash(experiment, env=UNATTENDED).decision == "deny"
    assert held.bash(f"cp {held.tmp}/try.py app.py").decision == "deny"


def test_no_way_leads_from_the_temp_folder_into_the_project(held):
    source = held.write("app.py", "")
    (held.tmp / "link").symlink_to(source)
    (held.tmp / "hard").hardlink_to(source)
    held.worktree("tmp/tree")
    for name in ("link", "hard", "tree/app.py", "../project/app.py"):
        path = f"{held.tmp}/{name}"
        assert write(held, path) == held.bash(f"echo > {path}").decision == "deny", name


def test_a_project_or_a_home_under_the_temp_folder_is_not_temporary(tmp_path):
    machine = Machine(tmp_path, project="work/shop", forks=True)
    machine.env["TMPDIR"] = str(machine.root)
    machine.prompt("add a cache")
    assert write(machine, machine.root / "try.py") == ""
    for path in ("work/shop/app.py", "work/other/app.py", "home/.bashrc", "home/.claude/CLAUDE.md"):
        assert write(machine, machine.root / path) == "deny", path
    assert machine.bash(f"rm -r {machine.root}/work").decision == "deny"
    assert machine.bash(f"cp -r /srv/work {machine.root}").decision == "deny"


VERIFY = "holdover ledger verify 'it builds' --covers a --not b"


@pytest.mark.parametrize("prompt", ["go ahead", "plan first", "/holdover mode off"])
def test_half_a_check_is_denied_whatever_the_gates_state(machine, prompt):
    machine.prompt(prompt)
    denied = machine.bash(f"{VERIFY} -- pytest a && pytest b")
    assert denied.decision == "deny"
    assert "-- bash -c" in denied.reason
    assert machine.bash(f"{VERIFY} -- bash -c 'pytest a && pytest b'").raw == ""


@pytest.mark.parametrize(
    ("line", "is_denied"),
    [
        *((f"CHECK {operator} ./test.sh", True) for operator in ("&&", "||", "|", "|&", ";", "&")),
        ("CHECK 2>&1 | grep -q passed", True),
        ("CHECK > log && ./test.sh", True),
        ("CHECK &&\n  ./test.sh", True),
        ("CHECK \\\n  && ./test.sh", True),
        ("CHECK && # and the tests\n  ./test.sh", True),
        ("CHECK && ./test.sh && holdover ledger done", True),
        ("CHECK && [ -f out ]", True),
        ("CHECK <<EOF && ./test.sh\na\nEOF", True),
        ("CHECK <<EOF | grep b\na\nEOF", True),
        ("cd web && CHECK && ./test.sh", True),
        ("cd web && CHECK 2>&1; ./test.sh", True),
        ("CI=1 uv run CHECK && ./test.sh", True),
        ('bash -c "CHECK && ./test.sh"', True),
        ("CHECK && CHECK && ./test.sh", True),
        ("CHECK && ./test.sh )", True),
        ("CHECK", False),
        ("CHECK 2>&1", False),
        ("CHECK;", False),
        ("CHECK; # done\ngit status", False),
        ("CHECK\ngit status", False),
        ("cd web && CHECK", False),
        ("CHECK && CHECK; holdover ledger next 'a && b' && git status", False),
        ("CHECK 'a && b' <<EOF\na | b\nEOF", False),
        ("for n in 1 2; do CHECK $n; done; git status", False),
        ("if CHECK; then git status; fi", False),
        ("while CHECK; do sleep 1; done", False),
        ("holdover close Q1 --evidence seen && git status", False),
        ('echo "CHECK && ./test.sh"', False),
    ],
)
def test_what_follows_a_check(machine, line, is_denied):
    for call in (VERIFY, "holdover close Q1"):
        command = line.replace("CHECK", f"{call} -- ./build.sh")
        assert machine.bash(command).decision == ("deny" if is_denied else "")


@pytest.mark.parametrize(
    ("check", "command", "is_granted"),
    [
        ("make && ./t.sh", "make && ./t.sh", True),
        ("make && ./t.sh", f"{VERIFY} -- bash -c 'make && ./t.sh'", True),
        ("make && ./t.sh", 'holdover close Q1 -- sh -c "make && ./t.sh"', True),
        ("./t.sh -k 'a b'", f'{VERIFY} -- ./t.sh -k "a b"', True),
        ("./t.sh", "holdover ledger recheck", True),
        ("./t.sh", "holdover ledger recheck --trust", False),
        ("./t.sh", "holdover ledger recheck; rm a", False),
        ("./t.sh", "./t.sh --update", False),
        ("./t.sh", "./t.sh; rm a", False),
        ("./t.sh", f"{VERIFY} -- ./t.sh --update", False),
        ("./t.sh", f"{VERIFY} -- rm -- ./t.sh", False),
        ("./t.sh", f"{VERIFY} -- ./t.sh > app.py", False),
        ("./t.sh", 'holdover close "$(rm a)" -- ./t.sh', False),
        ("./t.sh", "holdover run -- ./t.sh", False),
        ("make && ./t.sh", f"{VERIFY} -- make", False),
        ("", "holdover ledger recheck", False),
    ],
)
def test_a_night_grants_the_users_own_check(machine, check, command, is_granted):
    env = UNATTENDED | {"HOLDOVER_CHECK": check}
    assert (machine.bash(command, env=env).decision == "allow") == is_granted


def test_it_does_so_after_a_quiet_call_too(machine):
    env = UNATTENDED | {"HOLDOVER_CHECK": "./t.sh"}
    machine.bash("ls", env=env)
    assert machine.bash("./t.sh", env=env).decision == "allow"


def test_but_not_while_edits_are_held_nor_outside_the_sandbox(machine):
    env = UNATTENDED | {"HOLDOVER_CHECK": "pytest"}
    unboxed = {"command": "pytest", "dangerouslyDisableSandbox": True}
    assert machine.tool("Bash", unboxed, env=env).raw == ""
    machine.prompt("plan first", env=env)
    assert machine.bash("pytest", env=env).raw == ""


@pytest.mark.parametrize(
    ("check", "is_denied"),
    [
        ('test "$(python3 app.py)" = 3', True),
        ('[ "$count" -eq 3 ]', True),
        ('sh -c "test $(python3 app.py) = 3"', True),
        ("sh -c 'test \"$(python3 app.py)\" = 3'", False),
        ('test -f "$HOME/out"', False),
        ("go test $(go list ./...)", False),
    ],
)
def test_a_comparison_that_the_agents_shell_fills_in_is_denied(machine, check, is_denied):
    assert (machine.bash(f"{VERIFY} -- {check}").decision == "deny") == is_denied
