import re
import shlex

import pytest

from tests.e2e.host import bash, say, subagent
from tests.ledger.helpers import commit, merge, verify

ANCHOR = "Never touch `src/legacy/` | not even its tests"


def ledger(command):
    return bash(f"holdover ledger {command}")


def test_a_task_through_compaction_a_subagent_and_a_new_session(host):
    scope = "--covers 'the file' --not 'its content' --path ."
    check = f"verify 'the cache exists' {scope} -- test -f cache.py"
    host.run(
        "build a cache",
        ledger("new task --goal 'GET /users is cached' --next 'Write cache.py'"),
        ledger(f"core constraints '{ANCHOR}'"),
        host.model.then_compact(ledger(check)),
        subagent("write cache.py", background=False),
        ledger("next 'Verify cache.py again'"),
        sub=[
            ledger("core names 'the key prefix is usr:'"),
            bash("touch cache.py"),
            say("Written."),
        ],
    )
    main, sub = host.model.main, host.model.sub
    assert "Work is under way" in main.seen(3)
    for text in (
        "Goal: GET /users is cached",
        ANCHOR,
        "Next: Write cache.py",
        "FAILED: the cache exists",
    ):
        assert text in main.seen(3)
    assert ANCHOR in sub.seen(0)
    assert "FAILED: the cache exists" in sub.seen(0)
    assert "added to the ledger's Core:\n- Names/IDs: the key prefix is usr:" in sub.news(2)
    assert "Ledger Goal: GET /users is cached\nNext: Write cache.py" in main.news(4)

    def final_report(seen):
        return say(seen[seen.rindex("Goal: GET") :])

    done = ledger("done --covers-goal 'the file is the cache' --accept-gaps")
    report = host.run("carry on", ledger("use task"), done, ledger(check), done, final_report)
    assert "`holdover ledger use task` and do Next" in host.model.main.seen(0)
    assert "Next: Verify cache.py again" in host.model.main.seen(0)
    assert "The task is not done" in host.model.main.news(2)
    assert 'Done with 1 gap: "the cache exists" does not cover its content' in report
    assert "- test -f cache.py\n  - Verified · the cache exists" in report

    host.run("something else")
    # The note on the last session quotes its reply, which was the report.
    seen = re.sub(r"Its last reply began: .*", "", host.model.main.seen(0))
    assert "GET /users is cached" not in seen


@pytest.mark.slow
def test_a_background_subagents_return_is_a_checkpoint(host):
    start = ledger("new task --goal 'GET /users is cached' --next 'Write cache.py'")
    host.run(
        "work",
        start,
        subagent("look", background=True),
        say("Waiting."),
        sub=[bash("sleep 2"), say("Looked.")],
    )
    assert "Ledger Goal" not in host.model.main.seen(2)
    assert host.model.main.seen().count("Ledger Goal: GET /users is cached") == 1


@pytest.mark.slow
@pytest.mark.parametrize("flags", [(), ("--fork-session",)])
def test_resume_and_fork_bring_the_ledger_and_the_command(host, flags):
    host.run("work", ledger("new task --goal 'GET /users is cached' --next 'Write cache.py'"))
    host.cli("ledger", "next", "Add expiry to cache.py")
    host.run("carry on", ledger("list"), resume=True, flags=flags)
    assert "Next: Add expiry to cache.py" in host.model.main.news(0)
    assert "active" in host.model.main.news(1)


def test_clear_brings_the_ledger_back(host, terminal):
    with terminal() as ui:
        ui.type(
            "go ahead",
            ledger("new task --goal 'GET /users is cached' --next 'Write cache.py'"),
            say("Begun."),
            until="Begun.",
        )
        ui.type("/clear", until="❯")
        ui.type("continue", say("Resumed."), until="Resumed.")
    assert "Begun." not in host.model.main.seen()
    assert "Next: Write cache.py" in host.model.main.seen()


@pytest.mark.slow
def test_a_subagents_own_compaction_gives_it_core_again_and_leaves_the_flag(host):
    steps = (
        ledger("new task --goal 'A cache' --next 'Write cache.py'"),
        ledger(f"core constraints '{ANCHOR}'"),
    )
    sub = [bash("ls"), host.model.then_compact(bash("ls")), host.write_step()]
    host.run("plan first", *steps, subagent("look", background=False), sub=sub)
    seen = host.model.sub.seen(2)
    assert "Work is under way" in seen
    assert ANCHOR in seen
    assert "do Next" not in seen
    assert "held until the user approves" in host.model.sub.news(3)


@pytest.mark.slow
def test_a_hidden_failure_stays_a_failure_until_it_is_fixed(host):
    host.git("init")
    host.write("t.sh", "grep good app.py")
    host.write("app.py", "bad")
    claim = "verify 'payments work' --covers cards --not refunds -- sh -c"
    done = ledger("done --covers-goal 'it is the Goal' --accept-gaps")
    host.run(
        "go ahead",
        ledger("new task --goal 'Payments work' --next 'Fix app.py'"),
        ledger(f"{claim} 'sh t.sh || true'"),
        host.model.then_compact(ledger(f"{claim} 'sh t.sh 2>&1 | tail -5'")),
        done,
        bash("echo good > app.py"),
        ledger("recheck"),
        done,
        ledger("report --markdown"),
    )
    main = host.model.main
    assert "put it in a script file" in main.news(2)
    assert "FAILED: payments work | probe: `bash -eo pipefail -c" in main.seen(3)
    assert "run `holdover ledger recheck`" in main.news(4)
    assert "passed: payments work" in main.news(6)
    assert "does not cover refunds. The agent accepted gaps" in main.news(8)


@pytest.mark.slow
def test_a_merge_of_a_finished_task_with_a_failure_is_offered_and_repaired(host):
    def work_on(branch, *commands):
        host.git("checkout", "-B", branch, "main")
        for command in commands:
            host.cli("ledger", *shlex.split(command), code=None)
        commit(host)

    host.git("init", "-b", "main")
    host.cli("ledger", "new", "task", "--goal", "Payments work", "--next", "Edit app.py")
    commit(host)
    work_on("theirs", "verify refunds --covers a --not none -- false", "next 'Fix refunds.py'")
    work_on("ours", "verify cards --covers a --not none -- true", "done --covers-goal all")
    assert merge(host, "merge", "theirs")
    host.run("go ahead", bash("holdover repair"))
    assert "Fix refunds.py" in host.model.main.seen(0)
    assert "`holdover repair` resolves it" in host.model.main.seen(0)
    assert "FAILED: refunds" in host.model.main.seen(0)
    assert "Reopened the task, which one side had ended" in host.model.main.news(1)


def test_the_user_sees_a_failing_claim_in_the_terminal(host, terminal):
    host.cli("ledger", "new", "task", "--goal", "Payments work", "--next", "Edit app.py")
    verify(host, "cards are charged", "--", "true")
    verify(host, "cards are charged", "--", "false", code=1)
    with terminal() as ui:
        ui.type("/holdover", say("Shown."), until="0 verified, 1 failing")
        screen = ui.type("/holdover digest", say("Shown."), until="Failing in task: cards")
    assert "Verified:" not in screen


@pytest.mark.slow
def test_the_agent_gets_the_answer_that_next_waited_for_and_the_ledger_does_not(host):
    host.run(
        "go ahead",
        ledger("new task --goal 'Staging works' --next 'Edit deploy.sh'"),
        bash("holdover ask 'Staging password?' --expect a --done-when b --blocks 'the deploy'"),
        ledger("next 'Wait for Q1'"),
    )
    host.cli("answer", "Q1", "swordfish")
    host.run("carry on", bash("holdover close Q1 -- true"), ledger("report task --markdown"))
    assert "The wait is over: Q1 answered: swordfish" in host.model.main.seen(0)
    assert "Staging password?\n  - Answered" in host.model.main.news(2)
    assert "swordfish" not in host.ledger().read_text()


def test_a_password_that_the_agent_repeats_is_in_no_report_and_no_private_state(host):
    host.run(
        "import the prices",
        ledger("new csv --goal 'Prices are imported'"),
        bash("holdover ask 'Which account for the portal?' --expect 'a login' --done-when 'in'"),
        say("Filed."),
    )
    host.run(
        "Q1: use sam / Otter5521",
        ledger("next 'Log in as sam with Otter5521'"),
        say("I will use sam with Otter5521."),
        resume=True,
    )
    assert "Log in as sam with MASKED" in host.cli("ledger", "report", "--markdown")
    stored = (host.home / ".claude/holdover/state.db").read_bytes()
    assert b"I will use sam with MASKED" in stored
    assert b"Otter5521" not in stored + host.ledger("csv").read_bytes()
