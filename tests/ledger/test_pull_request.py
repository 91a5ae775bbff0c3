"""`ledger report --markdown`."""

import re
from typing import get_args

import pytest
from markdown_it import MarkdownIt

from holdover.core.messages import LANGUAGES, catalogue
from holdover.core.tree import Cause
from holdover.ledger.standing import Kind
from tests.ledger.helpers import DONE, clone, verify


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
    verify(repo, "the page exists", "--", "ls", "page.html", gap="its looks", cwd=folder)
    repo.agent("ledger", "open", "Is it fast?", "--probe", "a load test")
    repo.agent("ledger", "defer", "O1", "--reason", "no traffic yet")
    decide(repo)
    repo.agent("close", "Q1", "--", "true")
    repo.agent(*DONE, "--accept-gaps")
    expected = """\
## Goal

Payments work

**Done** · all

The agent finished with gaps. That was its own choice, not the user's.

## Claims

- **Not rechecked** · cards are charged
  - Why: not rechecked since the code changed: web/page.html
  - Command: `sh -c "grep -q 'good' app.py"`
  - Last run: NOW, on commit C
  - Covers: the API
- **Verified** · the page exists
  - Command: `cd web && ls page.html`
  - Last run: NOW, on commit C plus uncommitted changes
  - Covers: the API
  - Does not cover: its looks (accepted by the agent, as its own choice)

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
    claims = report(repo).partition("## Claims\n\n")[2]
    assert claims.startswith("- **Failing** · never passed\n")
    assert "  - End of its output:\n    ```\n    one\n    two\n    ```\n" in claims


def test_a_gap_is_marked_only_by_whoever_accepted_it(repo):
    verify(repo, gap="refunds")
    assert "accepted" not in report(repo)
    repo.cli(*DONE, "--accept-gaps")
    assert "refunds (accepted in a terminal)" in report(repo)


def test_an_answer_that_the_agent_passed_on_is_marked(repo):
    repo.agent("ask", "TTL?", "--expect", "a", "--done-when", "b", "--blocks", "expiry")
    repo.agent("answer", "Q1", "a day", "--via", "mail")
    repo.agent("ledger", "open", "Colour?", "--owner", "the user")
    repo.agent("ledger", "resolve", "O2", "blue")
    assert report(repo).count("Answer, on the agent's word") == 2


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
    assert catalogue("en")["ledger"].keys() >= {*get_args(Kind), *get_args(Cause)}
