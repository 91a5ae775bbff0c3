"""What each release left on a machine must open whole. make.py tells what the archives hold.

Only commands and hooks are used here, so these tests hold however the state is stored.
"""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.request import urlopen

import pytest

from tests.upgrade.places import SECRET, SETTINGS_BEFORE, tick


def since(release):
    def mark(test):
        test.first_release = release
        return test

    return mark


def digest(machine):
    (project,) = machine.json("digest", "--since", "2020-01-01")["projects"]
    return project


def claims(machine, ledger, field="state"):
    return {c["claim"]: c[field] for c in machine.json("ledger", "show", ledger)["verified"]}


def tap(machine, question, label):
    """On a message that the phone got before the upgrade."""
    messages = json.loads((machine.root / "phone.json").read_text())
    [message] = [each for each in messages if question in each["message"]]
    [action] = [each for each in message["actions"] if label in each["label"]]
    urlopen(action["url"], action["body"].encode()).close()


# Settings


def test_the_installed_hooks_still_run(old):
    old("gate").cli("doctor")


@pytest.mark.parametrize("installs_again", [False, True])
def test_uninstall_gives_the_settings_back(old, installs_again):
    m = old("gate")
    if installs_again:
        m.cli("install")
    m.cli("uninstall")
    assert (m.project / ".claude/settings.json").read_bytes() == SETTINGS_BEFORE


# The gate


def test_a_hold_holds_until_an_option_is_chosen(old):
    m = old("gate")
    assert m.is_held(session="hold")
    assert not m.is_held(session="approved")
    assert "add a cache" in m.start("resume", session="hold").context
    assert "an LRU" in m.prompt("option B", session="hold").context
    assert not m.is_held(session="hold")


def test_deleting_the_flag_still_ends_a_hold(old):
    m = old("gate")
    assert m.is_held(session="hold")
    (m.state("hold") / "_pending.flag").unlink()
    assert not m.is_held(session="hold")


def test_hooks_that_all_come_first_see_the_same(old):
    m = old("gate", forks=False)
    with ThreadPoolExecutor(4) as pool:
        held = pool.map(lambda session: m.is_held(session=session), ["hold", "approved"] * 2)
    assert list(held) == [True, False] * 2
    assert "an LRU" in m.prompt("option B", session="hold").context


def test_a_request_still_waits_after_compaction(old):
    m = old("gate")
    sessions = {each["id"]: each for each in m.json("status")["sessions"]}
    assert sessions["compacted"]["requests"] == ["rename the module"]
    assert sessions["compacted"]["changes"]
    assert not m.is_held(session="compacted")
    context = m.start("resume", session="compacted").context
    assert "rename the module" in context
    assert "store.py" in context


@since("0.2")
def test_a_session_keeps_its_own_mode(old):
    m = old("gate")
    for session, is_held in (("mode", False), ("approved", True)):
        m.prompt("add a test", session=session)
        assert m.is_held(session=session) == is_held


# Questions


def test_the_questions_keep_their_ids(old):
    m = old("questions")
    entries = m.json("questions") + m.json("questions", "--answered")
    assert {e["id"]: (e["question"], e["state"], e["answer"]) for e in entries} == {
        "Q1": ("Keep the v1 API?", "open", ""),
        "Q2": ("Is the plan right?", "open", ""),
        "Q3": ("Which font?", "open", ""),  # typed by hand, with no id
        "Q4": ("Which port?", "answered", "port 8080"),
        "Q5": ("Cache errors too?", "closed", "no"),
        "Q6": ("Log in colour?", "closed", "no"),
        "Q7": ("Which licence?", "answered", "the zlib licence"),
    }
    assert "Q8" in m.ask("Ship on Friday?")


def test_the_projects_are_known_from_anywhere(old):
    m = old("gate")
    found = {each["question"] for each in m.json("questions", "--all-projects", cwd=m.home)}
    assert found >= {"Keep the v1 API?", "Which TTL?"}


def test_a_plan_comes_back_into_an_empty_temp_folder(old):
    m = old("questions")
    m.start()
    assert Path(m.json("show", "Q2")["plan"]).read_text() == "Move the data.\n"


def test_an_untold_answer_reaches_its_session_once(old):
    m = old("questions")
    assert "the zlib licence" in m.edit(session="asker").context
    assert "the zlib licence" not in m.edit(session="asker").context


@since("0.3")  # 0.3 does not read what the earlier releases had told
def test_a_told_answer_is_not_told_again(old):
    assert "port 8080" not in old("questions").edit(session="other").context


@since("0.2")
def test_the_session_that_asked_is_the_one_to_act(old):
    m = old("questions")
    m.start("resume", session="asker", env={"CLAUDE_PID": str(os.getpid())})
    m.cli("answer", "Q1", "2")
    m.start(session="newcomer")
    code, text = m.file_changed(session="asker")
    assert code == 2
    assert "Q1" in text


def test_a_shown_block_is_not_shown_again_and_can_be_answered(old):
    m = old("questions")
    assert "Keep the v1 API?" not in m.stop(session="other").raw
    assert "Keep the v1 API?" in m.stop(session="asker").notice
    m.prompt("Q1: 2", session="other")
    assert m.json("show", "Q1")["answer"] == "Delete it"


@since("0.3")
def test_a_pick_is_for_the_options_that_were_shown(old):
    m = old("questions")
    m.ask("Keep the v1 API?", "--id", "Q1", "--option", "Freeze it", "--option", "Sell it")
    m.prompt("Q1: 2", session="other")
    assert m.json("show", "Q1")["state"] == "open"


@since("0.2")
def test_what_was_settled_is_not_reported_again(old):
    assert "Log in colour?" not in old("questions").stop(session="other").raw


def test_what_was_acknowledged_stays_so(old, release):
    settled = digest(old("questions"))["settled_by_agent"]
    assert {each["id"]: each["acknowledged"] for each in settled} == {
        "Q5": release >= "0.3",
        "Q6": False,
    }


# Ledgers


def test_each_session_keeps_its_ledger(old):
    m = old("ledgers")
    for session, ledger in (("bound", "cache"), ("elsewhere", "docs/plan.md")):
        assert json.loads(m.agent("ledger", "show", "--json", session=session))["id"] == ledger
    in_a_terminal = {each["id"]: each["bound"] for each in m.json("ledger", "list")}
    assert in_a_terminal == {"cache": True, "docs/plan.md": False}


def test_claims_keep_their_state(old, release):
    m = old("ledgers")
    expected = {"tree": "verified", "masked": "verified", "review": "asserted"}
    if release == "0.1":  # it took no fingerprint of the tree
        expected = dict.fromkeys(expected, "unknown")
    assert claims(m, "cache") == expected | {"path": "verified"}
    assert [each["failing"] for each in m.json("status")["ledgers"] if each["id"] == "cache"] == [1]
    m.write("prices.py", "x = 3\n")
    assert claims(m, "cache")["path"] == "stale"


@since("0.2")
def test_changed_files_are_named(old):
    m = old("ledgers")
    m.write("cache.py", "x = 3\n")
    assert claims(m, "cache")["tree"] == "unchecked"
    assert claims(m, "cache", "changed")["tree"] == ["cache.py"]


def test_claims_outside_git_keep_their_state(old, release):
    m = old("outside_git")
    before, after = ("verified", "unchecked") if release >= "0.3" else ("unknown", "unknown")
    assert claims(m, "notes") == {"folder": before, "path": "verified"}
    m.write("notes.txt", "two\n")
    assert claims(m, "notes") == {"folder": after, "path": "stale"}


@since("0.2")
def test_recheck_runs_the_users_own_checks_and_no_others(old, release):
    m = old("ledgers")
    m.write("expiry.py", "")
    m.write(m.ledger("cache"), m.ledger("cache").read_text().replace("-f prices.py", "-d ."))
    env = {"API_TOKEN": SECRET} if release == "0.2" else {}  # it kept no secret
    results = m.json("ledger", "recheck", "cache", env=env, code=1)
    assert {each["claims"][0]: each["result"] for each in results} == {
        "tree": "passed",
        "masked": "passed",
        "path": "not run",
        "failure": "passed" if release >= "0.3" else "not run",
    }


@since("0.2")
def test_closing_a_question_resolves_its_entry(old):
    m = old("ledgers")

    def entries():
        return [(e["id"], e["question"]) for e in m.json("ledger", "show", "cache")["open"]]

    assert entries() == [("O1", ""), ("O2", "Q1")]
    m.cli("answer", "Q1", "an hour")
    m.cli("close", "Q1", "--", "true")
    assert entries() == [("O1", "")]


# Runs


@since("0.3")
def test_the_runs_are_in_the_digest(old):
    found = digest(old("night"))
    assert [(run["lane"], run["ending"], run["files"], run["reply"]) for run in found["runs"]] == [
        ("", "finished", [], "The agent ran."),
        ("", "finished", [], "The agent ran."),
        ("lane", "finished", ["a.md", "threads/docs/artifacts/specs/ledger.md"], "The agent ran."),
    ]
    assert [stall["question"] for stall in found["stalls"]] == ["Q2"]


@since("0.3")
def test_a_resting_line_starts_nothing_until_a_new_answer(old):
    m = old("night")
    assert not tick(m)
    m.cli("answer", "Q1", "No")
    m.start(session="chat")  # which must leave that answer to the runs
    assert tick(m)
    assert not tick(m)


@since("0.3")
def test_a_line_with_work_left_runs(old):
    m = old("lane")
    assert [tick(m) for _ in range(3)] == [True, True, False]  # its agent gets nowhere
    assert [(job["ledgers"], job["state"]) for job in m.json("status")["jobs"]] == [
        (["docs"], "needs_you")
    ]


@since("0.3")
def test_a_line_that_gave_up_stays_stopped_and_asks(old, phone):
    m = old("broken", forks=False)  # a fork would keep our time zone
    assert not tick(m)
    assert ["has stopped" in each["message"] for each in phone.messages()] == [True]
    found = digest(m)
    assert [run["ending"] for run in found["runs"]] == ["failed"] * 3
    assert [each["reason"] for each in found["stoppages"]] == ["failures"]


# Signals


@since("0.3")
def test_a_tap_on_an_old_button_answers_its_question(old, phone):
    chat, night = old("questions"), old("night")
    tap(chat, "Keep the v1 API?", "Delete it")
    tap(night, "Run on Sundays?", "No")
    digest(chat)
    assert tick(night)
    for m, answer in ((chat, "Delete it"), (night, "No")):
        entry = m.json("show", "Q1")
        assert (entry["answer"], entry["source"]) == (answer, "phone")


@since("0.3")
def test_only_news_goes_to_the_phone(old, phone):
    for name in ("questions", "ledgers", "night"):
        old(name).stop(session=name)
    m = old("tasks_done")
    ledger = m.ledger("unfinished")
    m.write(ledger, ledger.read_text().replace("Edit a.py", "Done"))
    m.stop(session="finisher")
    (message,) = phone.messages()
    assert "The task unfinished" in message["message"]


@since("0.2")
def test_only_news_goes_to_notify_urls(old, phone):
    pytest.importorskip("apprise")
    phone.url = f"http://{phone.address}/bare"
    m = old("questions")
    m.stop()
    assert phone.messages() == []
    m.ask("Ship on Friday?")
    m.stop()
    assert len(phone.messages()) == 1
