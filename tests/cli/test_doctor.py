"""What `doctor` says only where it applies. Its checks of the hooks are in test_setup.py."""

import json
import subprocess

import pytest

ANOTHER_USERS = {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"}


def findings(machine, *topics, **options):
    found = machine.json("doctor", code=None, **options)
    return [finding for finding in found if finding["topic"] in topics]


def set_up(machine, **settings):
    machine.write(".claude/settings.json", json.dumps(settings))


def rules_in(advice):
    return json.loads(f"[{advice.partition(': ')[2]}]")


def test_an_ordinary_set_up_gets_no_notes(machine):
    machine.git("init")
    assert findings(machine, "sandbox", "plan mode", "git", "rules", "notify") == []


def test_the_sandbox_is_named_until_it_has_its_rules(machine):
    set_up(machine, sandbox={"enabled": True})
    [finding] = findings(machine, "sandbox")
    rules = rules_in(finding["cure"])
    assert "holdover ask *" in rules
    set_up(machine, sandbox={"enabled": True, "excludedCommands": rules})
    assert findings(machine, "sandbox", "rules") == []


def test_plan_mode_is_named_until_it_has_its_rules(machine):
    set_up(machine, permissions={"defaultMode": "plan"})
    [finding] = findings(machine, "plan mode")
    set_up(machine, permissions={"defaultMode": "plan", "allow": rules_in(finding["text"])})
    assert findings(machine, "plan mode", "rules") == []


def test_a_rule_that_is_too_wide_comes_with_the_narrow_ones(machine):
    set_up(machine, permissions={"allow": ["Bash(holdover *)"]})
    [finding] = findings(machine, "rules")
    assert '"Bash(holdover ask *)"' in finding["cure"]


@pytest.mark.parametrize("in_lane", [False, True])
def test_a_repository_that_git_refuses_is_a_problem_that_its_cure_mends(machine, in_lane):
    lane = machine.root / "my lane"
    machine.git("worktree", "move", machine.worktree("lane"), lane)
    options = {"cwd": lane if in_lane else machine.project, "env": ANOTHER_USERS}
    refusals = findings(machine, "git", **options)
    assert f"git refuses {machine.project} as another user's" in refusals[-1]["text"]
    for refusal in refusals:
        cure = refusal["cure"].partition(": ")[2]
        subprocess.run(cure, shell=True, env=machine.env, cwd=machine.home, check=True)
    assert findings(machine, "git", **options) == []


def test_a_repository_that_git_cannot_read_is_a_problem(machine):
    machine.write(".git", "gitdir: ../gone")
    [finding] = findings(machine, "git")
    assert "no claim gets a fingerprint" in finding["text"]
