"""`ledger report --markdown`."""

import os
import re
from typing import get_args

import pytest
from markdown_it import MarkdownIt

from holdover.core.messages import LANGUAGES, texts
from holdover.core.tree import Cause
from holdover.ledger.standing import Kind
from tests.ledger.helpers import DONE, clone, commit, verify


def report(machine):
    text = machine.cli("ledger", "report", "task", "--markdown")
    return re.sub(r"commit \w{10}", "commit C", re.sub(r"[\d-]{10} [\d:]{5} UTC", "NOW", text))


def decide(machine, question="Which TTL?", answer="2"):
    options = ("--option", "a minute", "--option", "an hour", "--blocks", "expiry")
    machine.agent("ask", question, "--expect", "a time", "--done-when", "it is set", *options)
    machine.cli("answer", "Q1", answer)


def test_a_finished_task(repo):
    verify(repo, "cards are charged", "--", "sh", "-c", "grep -q 'good' app.py")
    folder = repo.write("web/page.html", "").parent
    verify(repo, "it is named well", "--", "ls", "page.html", cwd=folder)
    verify(repo, "the page exists", "--", "ls", "page.html", gap="its looks", cwd=folder)
    repo.agent("ledger", "open", "Is it fast?", "--probe", "a load test")
    repo.agent("ledger", "defer", "O1", "--reason", "no traffic yet")
    decide(repo)
    repo.agent("close", "Q1", "--", "true")
    repo.agent(*DONE, "--accept-gaps")
    expected = """\
## Goal

Payments work

**Done with 2 gaps**: "cards are charged" was not rechecked; "the page exists" does not cover its \
looks. The agent accepted gaps when it finished.

How the checks cover the goal: all

## Changed since the task began

- Not committed: `web/page.html`

## Checks

- `sh -c "grep -q 'good' app.py"`
  - **Not rechecked** · cards are charged
    - Why: not rechecked since the code changed: web/page.html
    - Covers: the API
  - Last run: NOW, on commit C
- `cd web && ls page.html`
  - **Verified** · it is named well
    - Covers: the API
  - **Verified** · the page exists
    - Covers: the API
    - Does not cover: its looks
  - Last run: NOW, on commit C plus uncommitted changes

## Deferred

- Is it fast?
  - Reason: no traffic yet

## The user's decisions

- Which TTL?
  - Answer: an hour
"""
    assert report(repo) == expected


def test_a_failure_comes_first_with_its_output(repo):
    verify(repo, "passes")
    verify(repo, "never passed", "--", "sh", "-c", "echo one; echo two; exit 3", code=3)
    claims = report(repo).partition("## Checks\n\n")[2]
    assert claims.splitlines()[1] == "  - **Failing** · never passed"
    assert "  - End of its output:\n    ```\n    one\n    two\n    ```\n" in claims


def test_a_gap_is_marked_only_by_whoever_accepted_it(repo):
    verify(repo, gap="refunds")
    assert "accepted" not in report(repo)
    repo.cli(*DONE, "--accept-gaps")
    assert report(repo).count("accepted") == report(repo).count("accepted in a terminal") == 1


def test_an_answer_that_the_agent_passed_on_is_marked(repo):
    repo.agent("ask", "TTL?", "--expect", "a", "--done-when", "b", "--blocks", "expiry")
    repo.agent("answer", "Q1", "a day", "--via", "mail")
    repo.agent("ledger", "open", "Colour?", "--owner", "the user")
    repo.agent("ledger", "resolve", "O2", "blue")
    assert report(repo).count(", on the agent's word") == 2


def test_another_machine_shows_the_ledgers_answer_and_not_its_own_questions(repo):
    decide(repo)
    repo.agent("close", "Q1", "--", "true")
    other = clone(repo)
    other.ask("Which licence?")
    other.cli("answer", "Q1", "MIT")
    assert report(other).endswith("- Which TTL?\n  - Answer: an hour\n")


def test_nothing_private_is_in_it(repo):
    decide(repo, answer="use password=hunter22")
    repo.ask("An unrelated matter?")
    repo.cli("answer", "Q2", "yes")
    assert "hunter22" not in report(repo)
    assert "unrelated" not in report(repo)


@pytest.mark.parametrize(
    "text",
    ["# a\n## b", "<img src=x> *a* [b](c) &amp;", "1. a", "pkg/__init__.py ``", "- a", "3+4 \\"],
)
def test_text_stays_text(repo, text):
    repo.agent("ledger", "open", "--owner", "me", "--", text)
    verify(repo, "it echoes", "--", "echo", text)
    tokens = MarkdownIt().parse(report(repo))
    assert [child.type for child in tokens[-4].children] == ["text"]
    assert tokens[-4].children[0].content == text.replace("\n", " ")
    assert [token.tag for token in tokens if token.type == "heading_open"] == ["h2"] * 3


@pytest.mark.parametrize("language", LANGUAGES[1:])
def test_it_follows_the_language(machine, language):
    machine.configure(f'language = "{language}"')
    machine.agent("ledger", "new", "task", "--goal", "α", "--next", "a.py")
    for claim, command in (("β", "true"), ("γ", "false")):
        scope = ("--covers", "δ", "--not", "ε")
        machine.agent("ledger", "verify", claim, *scope, "--", command, code=None)
    machine.write("b.py", "")
    machine.agent("ledger", "defer", "O1", "--reason", "ζ")
    machine.agent("ledger", "done", "--covers-goal", "η", "--accept-gaps")
    english = r"(?i)\b(?:the|not|its|run|done|goal|failing|covers)\b"
    assert re.findall(english, report(machine)) == []


def test_each_state_and_cause_has_words():
    assert texts("en", "ledger").keys() >= {*get_args(Kind), *get_args(Cause)}


def test_it_leads_with_what_changed_since_the_task_began(repo):
    repo.agent("ledger", "new", "second", "--goal", "A cache")
    repo.write("cache.py", "")
    repo.git("add", "-A")
    repo.git("commit", "-m", "Add the cache")
    repo.write("app.py", "changed")
    changes = repo.json("ledger", "report", "second")["changes"]
    assert [line.partition(" ")[2] for line in changes["commits"]] == ["Add the cache"]
    assert changes["uncommitted"] == ["app.py"]


@pytest.mark.parametrize("trunk", ["main", "master"])
def test_after_a_rebase_it_lists_the_branchs_own_commits(repo, trunk):
    repo.git("branch", "-M", trunk)
    repo.git("checkout", "-b", "feature")
    repo.agent("ledger", "new", "second", "--goal", "A cache")
    repo.git("add", "-A")
    repo.git("commit", "-m", "Add the cache")
    repo.git("checkout", trunk)
    repo.git("commit", "--allow-empty", "-m", "Other work")
    repo.git("rebase", trunk, "feature")
    changes = repo.json("ledger", "report", "second")["changes"]
    assert [line.partition(" ")[2] for line in changes["commits"]] == ["Add the cache"]


def test_with_no_id_it_takes_the_task_that_ended_last(repo):
    verify(repo)
    repo.agent(*DONE)
    old = repo.ledger().read_text().replace("Payments work", "Long ago")
    repo.write(repo.ledger("old"), re.sub(r"Done \([\d-]+", "Done (2020-01-02", old))
    commit(repo)
    assert repo.json("ledger", "report")["id"] == "task"
    repo.cli("ledger", "new", "in-use", "--goal", "A cache")
    assert repo.json("ledger", "report")["id"] == "in-use"


def test_a_terminal_reports_the_task_that_a_chat_has_begun_since(repo):
    repo.start()
    verify(repo)
    repo.agent(*DONE)
    repo.write(repo.ledger("pulled"), "## Goal\nA teammate's task\n\n## Next\nBegin\n")
    assert repo.json("ledger", "report")["id"] == "task"
    repo.agent("ledger", "new", "csv", "--goal", "CSV files can be imported")
    assert repo.json("ledger", "report")["id"] == "csv"
    os.utime(repo.ledger("csv"), (1e9, 1e9))
    assert repo.json("ledger", "report")["id"] == "task"


def test_an_entry_does_not_wait_for_a_question_that_has_its_answer(repo):
    decide(repo)
    assert "an hour" in report(repo)
    assert "Waits for" not in report(repo)


def test_an_entry_still_waits_when_another_question_with_its_words_is_answered(repo):
    needs = ("--expect", "yes or no", "--done-when", "it is settled")
    for table in ("users", "orders"):
        repo.agent("ask", "Delete this table?", "--context", table, "--blocks", table, *needs)
    repo.cli("answer", "Q1", "yes")
    assert "- users\n- orders\n  - Waits for the question: Delete this table?\n" in report(repo)
