"""A failure stands, in every view, until its check passes."""

from pathlib import Path

import pytest

from tests.ledger.helpers import (
    CI,
    DONE,
    clone,
    open_texts,
    shown,
    states,
    verify,
    verify_arguments,
)


def fail(machine, claim="it works", *verifier, **options):
    machine.write("app.py", "bad\n")
    verify(machine, claim, *verifier, code=1, **options)


@pytest.fixture
def broken_outside_the_code(repo):
    """The claim passed and then failed, with the same fingerprint."""
    service = repo.write("../service", "")
    verify(repo, "it works", "--", "test", "-f", service)
    service.unlink()
    repo.agent("ledger", "recheck", code=1)
    return repo


@pytest.mark.parametrize(
    ("view", "says"),
    [
        ("ledger show", "[FAILING] it works"),
        ("ledger report", "Failing · it works\n    - Why: its last run exited 1"),
        ("ledger check", 'the check of "it works" is failing'),
        ("status", "0 verified, 1 failing"),
        ("digest", "Failing in task: it works"),
    ],
)
def test_after_a_pass_and_a_failure_each_view_says_failing(broken_outside_the_code, view, says):
    printed = broken_outside_the_code.cli(*view.split())
    assert says in printed
    assert "Verified:" not in printed
    assert "Verified ·" not in printed


def test_a_new_session_is_told_that_it_fails(broken_outside_the_code):
    context = broken_outside_the_code.start(session="new").context
    assert "1 claim FAILING" in context
    assert "[FAILING] it works" in context


def test_deferring_a_failure_does_not_make_it_hold(broken_outside_the_code):
    machine = broken_outside_the_code
    machine.agent("ledger", "defer", "O1", "--reason", "the service is down")
    assert states(machine) == {"it works": "failing"}
    assert "  Failing: it works" in machine.cli("digest")
    assert "no fresh claim" in machine.agent(*DONE, "--accept-gaps", code=1)


def test_ticking_a_failure_by_hand_does_not_make_it_hold(broken_outside_the_code):
    file = broken_outside_the_code.ledger()
    file.write_text(file.read_text().replace("\n\n## Next", " | resolved: fine\n\n## Next"))
    assert states(broken_outside_the_code) == {"it works": "failing"}


def test_the_digest_calls_only_what_holds_verified(repo):
    verify(repo, "old", "--", "true")
    repo.write("app.py", "good, and new\n")
    verify(repo, "new")
    verify(repo, "read", "--review", "the diff")
    assert repo.cli("digest").splitlines()[3:6] == [
        "  Verified: new",
        "  Asserted, not run: read",
        "  Not rechecked: old",
    ]


def test_ci_fails_while_a_check_that_never_passed_fails(repo):
    fail(repo)
    other = clone(repo)
    assert "failed: it works" in other.cli(*CI, code=1)
    other.write("app.py", "good\n")
    other.cli("ledger", "check", "--all")
    assert "1 of 1 passed" in other.cli(*CI)


def test_recheck_clears_a_failure_and_records_the_claim_as_it_was_given(repo):
    folder = repo.write("sub/x", "").parent
    fail(repo, "it works", "--path", "../app.py", "--", "grep", "good", "../app.py", cwd=folder)
    repo.write("app.py", "good\n")
    repo.agent("ledger", "recheck")
    (claim,) = shown(repo)["verified"]
    assert (claim["state"], claim["covers"], claim["not"]) == ("verified", "the API", "none")
    assert "; in sub; files app.py @" in claim["verifier"]
    assert open_texts(repo) == []


def test_recheck_runs_the_command_that_failed_and_not_an_earlier_one(repo):
    verify(repo, "it works", "--", "true")
    fail(repo)
    results = repo.json("ledger", "recheck", code=1)
    assert [(each["command"], each["result"]) for each in results] == [("sh t.sh", "failed")]


def test_recheck_runs_a_deferred_failure_and_leaves_it_deferred(repo):
    fail(repo)
    repo.agent("ledger", "defer", "O1", "--reason", "later")
    repo.agent("ledger", "recheck", code=1)
    assert shown(repo)["open"][0]["deferred"] == "later"


def test_recheck_leaves_out_a_retired_failure(repo):
    fail(repo)
    repo.agent("ledger", "retire", "it works", "--reason", "the feature is gone")
    assert "No claim has a command" in repo.cli(*CI)


def test_a_retired_claim_can_be_verified_anew(repo):
    fail(repo)
    repo.agent("ledger", "retire", "it works", "--reason", "the feature is gone")
    repo.write("app.py", "good\n")
    verify(repo)
    assert states(repo) == {"it works": "verified"}


def test_a_check_that_outlasts_the_timeout_fails_and_the_others_still_run(repo):
    repo.write("slow.sh", "exit 0")
    verify(repo, "slow", "--", "sh", "slow.sh")
    verify(repo, "quick")
    repo.write("slow.sh", "sleep 60")
    assert "failed: slow (timed out" in repo.agent("ledger", "recheck", "--timeout", "1", code=1)
    assert states(repo) == {"slow": "failing", "quick": "verified"}


def test_done_gives_advice_that_works(repo):
    fail(repo)
    refusal = repo.agent(*DONE, code=1)
    assert "resolve" not in refusal
    assert "run `holdover ledger recheck`" in refusal
    repo.write("app.py", "good\n")
    repo.agent("ledger", "recheck")
    repo.agent(*DONE)


def test_a_command_that_is_swapped_for_one_that_passes_stays_in_the_report(repo):
    fail(repo)
    verify(repo, "it works", "--", "true")
    repo.agent("ledger", "recheck")
    assert "in place of: sh t.sh, which had exited 1" in repo.agent(*DONE)


def test_every_command_that_a_claim_has_had_stays_in_the_report(repo):
    verify(repo, "it works", "--", "test", "-f", "app.py")
    fail(repo)
    fail(repo, "it works", "--", "false")
    verify(repo, "it works", "--", "echo")
    verify(repo, "it works", "--", "true")
    assert shown(repo)["verified"][0]["caveats"] == [
        "in place of: sh t.sh, which had exited 1",
        "in place of: false, which had exited 1",
        "in place of: test -f app.py",
        "in place of: echo",
    ]
    assert "Verified: it works · in place of: sh t.sh, which had exited 1" in repo.cli("digest")


def test_a_claim_that_returns_to_its_command_names_only_the_other(repo):
    fail(repo)
    verify(repo, "it works", "--", "true")
    repo.write("app.py", "good\n")
    verify(repo)
    assert shown(repo)["verified"][0]["caveats"] == ["in place of: true"]


@pytest.fixture
def reviewed_after_a_break(repo):
    verify(repo)
    repo.write("app.py", "bad\n")
    verify(repo, "it works", "--review", "looked fine")
    return repo


def test_a_review_does_not_take_a_check_out_of_ci(reviewed_after_a_break):
    assert "failed: it works" in clone(reviewed_after_a_break).cli(*CI, code=1)


def test_a_check_that_a_review_set_aside_is_a_gap(reviewed_after_a_break):
    assert "on a review (run `holdover ledger recheck`)" in reviewed_after_a_break.agent(
        *DONE, code=1
    )
    assert "in place of: sh t.sh" in reviewed_after_a_break.agent(*DONE, "--accept-gaps")


def test_a_retired_check_leaves_ci_but_not_the_report(reviewed_after_a_break):
    repo = reviewed_after_a_break
    repo.agent("ledger", "retire", "it works", "--reason", "it cannot be tested")
    verify(repo, "it works", "--review", "looked fine")
    assert "No claim has a command" in repo.cli(*CI)
    assert "in place of: sh t.sh" in repo.agent(*DONE, "--accept-gaps")


def test_one_check_never_both_passes_and_fails(repo):
    service = repo.write("../service", "")
    check = ("--", "test", "-f", service)
    verify(repo, "one", *check)
    verify(repo, "other")
    service.unlink()
    assert "fails too: one" in verify(repo, "two", *check, code=1)
    assert states(repo) == {"one": "failing", "other": "verified"}
    service.touch()
    verify(repo, "one", *check)
    assert states(repo) == dict.fromkeys(["one", "two", "other"], "verified")


def test_the_same_command_in_another_folder_is_another_check(repo):
    folder = repo.write("sub/x", "").parent
    verify(repo, "one", "--", "test", "-f", "app.py")
    verify(repo, "two", "--", "test", "-f", "app.py", cwd=folder, code=1)
    assert states(repo) == {"one": "verified"}


@pytest.mark.parametrize("harm", [Path.unlink, lambda file: file.chmod(0o644)])
@pytest.mark.parametrize(
    "again",
    [("recheck",), verify_arguments("it works", "--path", "app.py", "--", "./t.sh")],
)
def test_a_check_that_can_no_longer_be_started_has_failed(repo, harm, again):
    verify(repo, "it works", "--path", "app.py", "--", "./t.sh")
    harm(repo.project / "t.sh")
    repo.agent("ledger", *again, code=None)
    assert states(repo) == {"it works": "failing"}
    assert "O1 is open" in repo.agent(*DONE, code=1)


def test_a_task_is_not_done_while_a_check_fails(repo):
    verify(repo)
    repo.agent(*DONE)
    repo.write("app.py", "bad\n")
    repo.cli("ledger", "recheck", "--all", code=1)
    assert "marked done: O1 FAILED: it works" in repo.start(session="new").context
    repo.write("app.py", "good\n")
    repo.cli("ledger", "recheck")
    assert shown(repo)["state"] == "done"


@pytest.mark.parametrize(("one", "other"), [("wrong", "empty"), ("hunter22", "hunter23")])
def test_masking_never_makes_one_claim_of_two(repo, one, other):
    verify(repo, f"password={one} is rejected", "--", "false", code=1)
    verify(repo, f"password={other} is rejected", "--", "true")
    assert "O1 is open" in repo.agent(*DONE, "--accept-gaps", code=1)
    assert "hunter2" not in repo.ledger().read_text()


def test_a_masked_claim_is_found_again_by_either_of_its_texts(repo):
    fail(repo, "password=hunter22 works")
    other = clone(repo)
    other.write("app.py", "good\n")
    verify(other, "password=hunter22 works")
    assert open_texts(other) == []
    (masked,) = states(other)
    other.agent("ledger", "retire", masked, "--reason", "no passwords any more")


def test_commands_that_differ_only_in_a_secret_are_each_rechecked(repo):
    repo.write("login.sh", 'test "$PASSWORD" = "hunter$1"')
    verify(repo, "right", "--", "env", "PASSWORD=hunter22", "sh", "login.sh", "22")
    verify(repo, "other", "--", "env", "PASSWORD=hunter23", "sh", "login.sh", "22", code=1)
    results = repo.json("ledger", "recheck", code=1)
    assert [(each["claims"], each["result"]) for each in results] == [
        (["right"], "passed"),
        (["other"], "failed"),
    ]


def test_on_another_machine_a_masked_variable_comes_from_the_environment(repo):
    verify(repo, "it works", "--", "env", "API_KEY=hunter22", "true")
    other = clone(repo)
    assert "was masked" in other.cli(*CI, code=1)
    assert "1 of 1 passed" in other.cli(*CI, env={"API_KEY": "hunter22"})


def test_a_failures_output_is_short_and_has_no_home_path(repo):
    repo.write("t.sh", "seq 1000; echo $PWD/app.py $HOME/lib/a.py /Users/someone/b.py; exit 1")
    verify(repo, code=1)
    assert shown(repo)["open"][0]["output"] == "998\n999\n1000\n./app.py ~/lib/a.py ~/b.py"
