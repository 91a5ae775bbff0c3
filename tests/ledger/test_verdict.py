"""A finished task is verified, or done with named gaps."""

import pytest

from tests.ledger.helpers import DONE, shown, verify


def deferred_failure(repo):
    verify(repo, "x", "--", "false", code=1)
    repo.agent("ledger", "defer", "O1", "--reason", "later")


def retired_failure(repo):
    verify(repo, "x", "--", "false", code=1)
    repo.agent("ledger", "retire", "x", "--reason", "too hard")


def typed_by_hand(repo):
    line = "- x | verifier: I looked | covers: all | not: none\n"
    text = repo.ledger().read_text()
    repo.write(repo.ledger(), text.replace("## Verified\n", f"## Verified\n{line}"))


def stale(repo):
    verify(repo, "x", "--path", "app.py", "--", "true")
    repo.write("app.py", "good again")


@pytest.mark.parametrize(
    ("cause", "kind"),
    [
        (deferred_failure, "failing"),
        (retired_failure, "withdrawn"),
        (typed_by_hand, "written"),
        (stale, "stale"),
        (lambda repo: verify(repo, "x", "--review", "the diff"), "asserted"),
        (lambda repo: verify(repo, "x", gap="refunds"), "not_covered"),
    ],
)
def test_a_gap_stops_done_and_is_named_in_the_same_words_everywhere(repo, cause, kind):
    cause(repo)
    verify(repo)
    refusal = repo.agent(*DONE, code=1)
    printed = repo.agent(*DONE, "--accept-gaps")
    verdict = shown(repo)["verdict"]
    (gap,) = verdict["gaps"]
    assert (verdict["kind"], verdict["accepted_by"]) == ("gaps", "agent")
    assert (gap["kind"], gap["subject"]) == (kind, "x")
    assert gap["words"] in refusal
    markdown = repo.cli("ledger", "report", "--markdown").replace("**", "")
    for view in (printed, markdown, repo.agent("ledger", "show"), repo.cli("ledger", "report")):
        assert verdict["words"] in view


def test_it_is_verified_only_while_every_claim_holds(repo):
    verify(repo)
    repo.agent(*DONE, "--accept-gaps")
    assert shown(repo)["verdict"]["kind"] == "verified"
    repo.write("app.py", "good again")
    verdict = shown(repo)["verdict"]
    assert (verdict["kind"], verdict["accepted_by"]) == ("gaps", None)


def test_a_task_that_was_ended_by_hand_with_no_claim_is_not_verified(repo):
    repo.write(repo.ledger(), repo.ledger().read_text().replace("Edit app.py", "Done."))
    assert [gap["kind"] for gap in shown(repo)["verdict"]["gaps"]] == ["no_claims"]
