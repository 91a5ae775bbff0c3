"""Running a check again leaves a file that a person wants to read."""

import pytest

from tests.ledger.helpers import open_texts, shown, states, verify


def test_a_command_is_one_code_span_as_it_would_be_typed(repo):
    script = "grep -c 'go*d' app.py | grep -v __init__.py"
    verify(repo, "it works", "--", "sh", "-c", script)
    assert f'verifier: `bash -eo pipefail -c "{script}"` (exit 0' in repo.ledger().read_text()
    assert repo.json("ledger", "recheck")[0]["result"] == "passed"


@pytest.mark.parametrize("content", ["good", "bad"])
@pytest.mark.parametrize("command", [["./t.sh"], ["env", "API_KEY=hunter22", "./t.sh"]])
def test_a_recheck_that_finds_nothing_changed_writes_nothing(repo, content, command):
    repo.write("app.py", content)
    verify(repo, "one", "--", *command, code=None)
    verify(repo, "two", "--path", "app.py", "--", *command, code=None)
    before = repo.ledger().read_text(), repo.ledger().stat().st_mtime_ns
    repo.agent("ledger", "recheck", code=int(content == "bad"))
    assert (repo.ledger().read_text(), repo.ledger().stat().st_mtime_ns) == before


def test_cycles_of_edits_failures_and_passes_add_one_line(repo):
    for claim in "abc":
        verify(repo, claim)
    before = repo.ledger().read_text().splitlines()
    for content in ("good 1", "bad", "good 2", "good 3"):
        repo.write("app.py", content)
        repo.agent("ledger", "recheck", code=None)
    (added,) = [line for line in repo.ledger().read_text().splitlines() if line not in before]
    assert added.startswith("- ran again: `sh t.sh` (exit 0")
    assert states(repo) == dict.fromkeys("abc", "verified")


@pytest.mark.parametrize("claim", ["one", "new"])
def test_a_verify_serves_every_claim_with_its_command(repo, claim):
    verify(repo, "one")
    verify(repo, "by path", "--path", "app.py", "--", "sh", "t.sh")
    verify(repo, "other", "--", "true")
    repo.write("app.py", "good again")
    verify(repo, claim)
    assert [name for name, state in states(repo).items() if state != "verified"] == ["other"]
    assert repo.ledger().read_text().count("- one |") == 1
    repo.write("unrelated.py", "")
    assert [name for name, state in states(repo).items() if state == "verified"] == ["by path"]


def test_a_claim_that_is_restated_gets_a_new_line(repo):
    verify(repo)
    verify(repo, gap="refunds")
    assert shown(repo)["verified"][0]["not"] == "refunds"


def test_commands_that_differ_only_in_a_secret_share_no_pass(repo):
    verify(repo, "one", "--", "env", "API_KEY=hunter22", "true")
    repo.write("app.py", "new")
    verify(repo, "two", "--", "env", "API_KEY=hunter23", "true")
    assert states(repo) == {"one": "unchecked", "two": "verified"}


def test_another_command_for_one_claim_clears_no_failure_of_the_others(repo):
    verify(repo, "one")
    verify(repo, "two")
    repo.write("app.py", "bad")
    repo.agent("ledger", "recheck", code=1)
    verify(repo, "one", "--", "true")
    assert open_texts(repo) == ["FAILED: two"]


def test_outside_git_too(machine):
    machine.agent("ledger", "new", "task", "--goal", "A cache")
    verify(machine, "it works", "--", "true")
    machine.write("app.py", "new")
    for _ in range(2):
        machine.agent("ledger", "recheck")
    assert machine.ledger().read_text().count("ran again") == 1
    assert states(machine) == {"it works": "verified"}
