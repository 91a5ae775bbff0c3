import pytest


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ('gate.mode = "of"', ("gate.mode", "'always', 'on-request' or 'off'")),
        ("gate.mode = false", ("gate.mode", "'always'")),
        ('gate.mod = "off"', ("gate.mod is not a key", "mode, unattended")),
        ('mode = "off"', ("mode is not a key", "language, gate")),
        ('gate = "off"', ("gate is 'off'", "table")),
        ('gate.unattended = "yes"', ("gate.unattended", "boolean")),
        ("gate.approve_words = []", ("gate.approve_words", "at least 1")),
        ('gate.hold_words = ["", 1]', ("gate.hold_words",)),
        ('ledger.root = "../x"', ("ledger.root", "inside the project")),
        ("[gate", ("not valid TOML",)),
        ("a = " + "[" * 5000, ("not valid TOML",)),
        (b"# caf\xe9", ("not valid UTF-8",)),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_mistake_is_named_once_and_leaves_the_gate_on(machine, text, named):
    path = machine.configure(text)
    notice = machine.prompt("add a cache").notice
    assert all(part in notice for part in (str(path), *named)), notice
    assert machine.is_held()
    assert not machine.prompt("and a test").notice
    machine.prompt("go ahead")
    assert not machine.is_held()


def test_the_project_overrides_the_user_key_by_key_and_good_keys_survive_bad_ones(machine):
    machine.write(
        machine.home / ".claude/holdover.toml", '[gate]\nmode = "off"\napprove_words = ["engage"]'
    )
    machine.configure('[gate]\nmode = "on-request"\nwrong = 1')
    assert '"engage"' in machine.prompt("plan first").context


def test_a_misspelt_mode_does_not_fall_back_to_off(machine):
    machine.write(machine.home / ".claude/holdover.toml", 'gate.mode = "off"')
    machine.configure('gate.mode = "alway"')
    machine.prompt("add a cache")
    assert machine.is_held()


def test_a_linked_worktree_shares_an_uncommitted_config(machine):
    lane = machine.worktree("lane")
    machine.configure('gate.mode = "off"')
    assert machine.prompt("add a cache", cwd=lane).raw == ""


def test_letter_case_does_not_matter(machine):
    machine.configure('Language = "ZH-tw"\n[Gate]\nMode = "On-Request"')
    assert machine.prompt("add a cache").raw == ""
    assert '"執行"' in machine.prompt("plan first").context


def test_a_projects_config_is_not_followed_out_of_it_but_the_users_own_may_be_a_link(machine):
    outside = machine.write("../outside.toml", 'SECRET = 1\ngate.mode = "off"')
    (machine.project / ".claude").mkdir()
    (machine.project / ".claude/holdover.toml").symlink_to(outside)
    notice = machine.prompt("add a cache").notice
    assert "leaves the project" in notice
    assert "secret" not in notice.lower()
    assert machine.is_held()
    (machine.home / ".claude/holdover.toml").symlink_to(outside)
    machine.prompt("continue")
    assert not machine.is_held()


@pytest.mark.parametrize("broken", [b"[gate", b"# caf\xe9", b"\0", b"#" * 100_001], ids=len)
def test_whatever_makes_a_config_unreadable_the_gate_is_on(machine, broken):
    machine.write(machine.home / ".claude/holdover.toml", 'gate.mode = "off"')
    machine.configure(broken)
    assert "the gate is on" in machine.prompt("add a cache").notice
    assert machine.is_held()


@pytest.mark.parametrize(
    ("line", "rule"),
    [
        ('ntfy = "SECRET"', "must be https://HOST/TOPIC"),
        ('ntfy = "ntfy://SECRET"', "must be https://HOST/TOPIC"),
        ('ntfy = "https://SECRET.example"', "must be https://HOST/TOPIC"),
        ('ntfy = "https://host.example/SECRET topic"', "must be https://HOST/TOPIC"),
        (f'ntfy = "https://host.example/{"SECRET" * 10}"', "up to 56"),
        ('ntfy = "https://me:SECRET@host.example/night"', "use notify.ntfy_token"),
        ('ntfy = "https://host.example/night?auth=SECRET"', "use notify.ntfy_token"),
        ('ntfy = ["SECRET"]', "valid string"),
        ('ntfy_token = "Bearer SECRET"', "must be an access token"),
    ],
)
def test_a_mistake_in_notify_is_named_without_its_value(machine, line, rule):
    machine.write(machine.home / ".claude/holdover.toml", f"notify.{line}")
    notice = machine.start().notice
    assert rule in notice
    assert "SECRET" not in notice
