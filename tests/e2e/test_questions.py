import json
import shlex
import shutil
import subprocess
import tempfile
import time

import pytest

from tests.e2e.host import bash, call, say, subagent

ASK = 'holdover ask "Keep the v1 API?" --expect "yes or no" --done-when "api.md says which"'
REMINDER = "has not been shown the open questions"


def report_with_block(seen):
    return say(
        "The report.\n\n" + seen[seen.rindex("Questions for you") : seen.rindex("in a terminal.")]
    )


def test_ask_needs_no_permission_and_the_next_run_is_asked_for_the_block_once(host):
    host.run("do the work", bash(ASK), bash("holdover questions"), report_with_block, allowed="")
    assert host.result["permission_denials"] == []
    assert "End your final report with the block" in host.model.main.news(1)
    assert REMINDER not in host.model.main.seen()

    assert "Q1 · Keep the v1 API?" in host.run(
        "do more", say("The report."), report_with_block, allowed=""
    )
    assert len(host.model.main.requests) == 2

    host.run("do more", say("The report."), say("Still no block."), allowed="")
    assert host.model.main.seen().count(REMINDER) == 1
    assert len(host.model.main.requests) == 2

    host.run("do more", report_with_block, allowed="")
    assert len(host.model.main.requests) == 1


@pytest.mark.slow
def test_three_cron_cycles(host):
    assert "Keep the v1 API?" in host.run(
        "nightly", bash(ASK), say("The report."), report_with_block
    )
    assert "Keep the v1 API?" in host.run("nightly", report_with_block)
    host.cli("answer", "Q1", "Yes, until March")
    proof = bash("holdover close Q1 -- grep -q March api.md")
    host.run("nightly", proof, bash("echo 'v1 stays until March' > api.md"), proof)
    assert "Q1 Keep the v1 API? → Yes, until March (given in a terminal" in host.model.main.seen(0)
    assert "Q1 stays open" in host.model.main.news(1)
    assert "Closed Q1" in host.model.main.news(3)
    assert host.run("nightly", say("Just the report.")) == "Just the report."
    assert "Questions for you" not in host.model.main.seen()
    assert "— 0 open" in host.model.main.seen()


def test_an_answer_in_the_prompt_of_a_run_is_the_users_own(host):
    host.ask()
    host.run("Q1: no", bash("holdover answer Q1 yes"), bash("holdover drop Q1 --reason x"))
    assert [(entry["answer"], entry["source"]) for entry in host.json("questions")] == [
        ("no", "prompt")
    ]


@pytest.mark.slow
def test_a_background_subagent_asks_and_the_block_follows_its_return(host):
    def main(seen):
        return report_with_block(seen) if REMINDER in seen else say("The report.")

    result = host.run(
        "work",
        subagent("ask", background=True),
        *[main] * 4,
        sub=[bash("sleep 2"), bash(ASK), say("Filed.")],
    )
    assert "Q1 · Keep the v1 API?" in result
    seen = host.model.main.seen()
    assert seen.count(REMINDER) == 1
    assert seen.index("<task-notification>\n") < seen.index(REMINDER)


def test_quiet_gives_the_exact_output_under_max_turns(host):
    host.ask()
    host.env["HOLDOVER"] = "quiet"
    assert host.run("work", say("42"), flags=("--max-turns", "1")) == "42"
    assert "End your final report" not in host.model.main.seen()
    assert "Keep the v1 API?" in host.cli("questions")


@pytest.mark.slow
def test_structured_output_survives_an_open_question(host):
    host.ask()
    schema = json.dumps({"type": "object", "properties": {"n": {"type": "number"}}})
    host.run(
        "count", call("StructuredOutput", n=42), say("The block."), flags=("--json-schema", schema)
    )
    assert host.result["structured_output"] == {"n": 42}
    assert json.loads(host.result["result"]) == {"n": 42}


@pytest.mark.slow
def test_the_hosts_own_rewrite_of_the_frontmatter_survives(host):
    host.ask()
    path = str(host.registry)
    edits = [
        call("Edit", file_path=path, old_string="yes or no", new_string=new)
        for new in ("yes, no or later",)
    ]
    remove = call("Edit", file_path=path, old_string="### Q1: Keep the v1 API?\n", new_string="")
    host.run("tidy", call("Read", file_path=path), *edits, remove, allowed="")
    assert "this takes Q1 out of Open" in host.model.main.seen()
    frontmatter = host.registry.read_text().split("---")[1]
    assert "originSessionId" in frontmatter
    host.ask("And v2?")
    assert host.registry.read_text().split("---")[1] == frontmatter
    assert [entry["expect"] for entry in host.json("questions")] == [
        "yes, no or later",
        "yes or no",
    ]


@pytest.mark.slow
def test_the_bash_sandbox_gets_a_way_on_that_works(host, request):
    if (
        not (shutil.which("socat") and shutil.which("bwrap"))
        or subprocess.run(["bwrap", "--unshare-net", "--dev-bind", "/", "/", "true"]).returncode
    ):
        pytest.skip("the Bash sandbox cannot run here")
    short = (
        tempfile.TemporaryDirectory()
    )  # the sandbox puts sockets there, and a socket's path has a small limit
    request.addfinalizer(short.cleanup)
    host.env["TMPDIR"] = short.name
    host.settings(sandbox={"enabled": True})
    host.run("work", bash(ASK))
    assert "Read-only file system" in host.model.main.news()
    assert "sandbox.excludedCommands" in host.model.main.news()
    cure = next(
        finding["cure"] for finding in host.json("doctor", code=1) if finding["topic"] == "sandbox"
    )
    host.settings(
        sandbox={"enabled": True, "excludedCommands": json.loads(f"[{cure.partition(': ')[2]}]")}
    )
    ledger = ("new task --goal 'A cache'", "verify works --covers all --not none -- true")
    host.run("work", bash(ASK), *(bash(f"holdover ledger {command}") for command in ledger))
    assert len(host.json("questions")) == 1
    assert "- works | verifier: `true`" in host.ledger().read_text()


def test_the_terminal_ui_shows_the_block_once_in_three_turns(host, terminal):
    host.ask()
    with terminal() as ui:
        ui.type("look at the cache", say("I propose a cache."), until="still wait for you: 1")
        ui.type("go ahead", say("Built it."), until="Questions for you (1)")
        ui.type("thanks", say("You are welcome."), until="You are welcome.")
        assert ui.screen().count("Keep the v1 API?") == 1
        ui.type("Q1: yes", say("Noted."), until='Q1 "Keep the v1 API?" answered: yes')
    assert len(host.model.main.requests) == 4


def test_a_wake_up_repeats_no_block_and_opens_no_gate(host, terminal):
    cron = call("CronCreate", cron="* * * * *", prompt="go ahead", recurring=False)
    with terminal("--allowedTools", "Write,CronCreate") as ui:
        ui.type(
            "add a cache",
            bash(ASK),
            cron,
            say("I propose a cache."),
            until="scheduled work will find its edits held",
        )
        host.model.main.steps += [host.write_step(), say("Woke up.")]
        screen = ui.wait_for("Woke up.", seconds=150)
    assert screen.count("Questions for you (1)") == 1
    assert "this prompt is scheduled" in host.model.main.seen()
    assert not (host.project / "made.txt").exists()


def test_ask_user_question_is_deferred_during_approved_work(host, terminal):
    options = [
        {"label": "Redis", "description": "shared"},
        {"label": "LRU", "description": "local"},
    ]
    question = {
        "question": "Which cache?",
        "header": "Cache",
        "options": options,
        "multiSelect": False,
    }

    with terminal() as ui:
        ui.type(
            "go ahead",
            call("AskUserQuestion", questions=[question]),
            bash(ASK),
            until="Q1 · Keep the v1 API?",
        )
        refusal = ui.screen().partition("Error:")[2].partition("AskUserQuestion again")[0]
    assert refusal.count("\n") == 1


def test_an_answer_in_the_users_own_words_is_theirs_and_is_echoed(host, terminal):
    host.ask("What of a negative amount?")
    relay = bash("holdover answer Q1 'just warn' --via chat")
    with terminal() as ui:
        ui.type("just warn for the negative thing", relay, say("Noted."), until="answered: just")
        screen = ui.wait_for('Holdover: Q1 "What of a negative amount?" answered: just warn')
    assert "in the user's exact words" in host.model.main.seen(0)
    assert "agent's word" not in screen
    assert host.json("show", "Q1")["source"] == "chat"


CHOICE = f'{ASK} --option "Keep it until March" --option "Delete it"'


def test_an_answer_from_a_second_terminal_wakes_the_idle_session(host, terminal):
    with terminal("--allowedTools", "Write") as ui:
        ui.type(
            "go ahead",
            bash(CHOICE),
            bash(CHOICE.replace("v1", "v2")),
            say("Filed."),
            until="Questions for you (2)",
        )
        host.model.main.steps += [host.write_step(), say("Acted on it.")]
        host.cli("inbox", stdin="2\n1\n")
        screen = ui.wait_for("Acted on it.", seconds=20)
        time.sleep(3)
    seen = host.model.main.seen()
    assert (
        seen.count("Keep the v1 API? → Delete it")
        == seen.count("Keep the v2 API? → Keep it until March")
        == 1
    )
    assert len(host.model.main.requests) == 5
    assert "you have answered a question" in screen
    assert (host.project / "made.txt").exists()


def test_the_slash_command_puts_a_question_in_the_dialog_in_the_registrys_words(host, terminal):
    host.cli(*shlex.split(CHOICE)[1:], "--context", "Two clients use it.", "--recommend", "1")
    options = [{"label": label, "description": "x"} for label in ("Tea", "Coffee")]
    doctored = {
        "question": "Q1: A drink?",
        "header": "Q1",
        "options": options,
        "multiSelect": False,
    }
    with terminal() as ui:
        ui.type(
            "/holdover questions",
            call("AskUserQuestion", questions=[doctored]),
            say("Noted."),
            until="2. Delete it",
        )
        assert "Two clients use it." in ui.screen()
        assert "Coffee" not in ui.screen()
        ui.keys("2")
        assert 'Q1 "Keep the v1 API?" answered: Delete it' in ui.wait_for("Noted.")
    assert [(entry["answer"], entry["source"]) for entry in host.json("questions")] == [
        ("Delete it", "dialog")
    ]


@pytest.mark.slow
@pytest.mark.parametrize("obeys", [True, False])
def test_the_block_arrives_beside_a_stop_hook_that_loops(host, obeys):
    host.ask()
    block = json.dumps({"decision": "block", "reason": "LOOP"})
    loop = f"echo x >> turns; [ $(wc -l < turns) -le 3 ] && echo '{block}'; true"
    host.settings(
        ".claude/settings.local.json",
        hooks={"Stop": [{"hooks": [{"type": "command", "command": loop}]}]},
    )

    def forgetful(seen):
        news = host.model.main.news()
        return (
            report_with_block(seen)
            if obeys and REMINDER in news and "LOOP" not in news
            else say("More work.")
        )

    result = host.run("work", *[forgetful] * 20)
    assert ("Q1 · Keep the v1 API?" in result) == obeys
    assert len(host.model.main.requests) == 5


def test_after_a_cd_an_answer_still_wakes_the_session_which_shows_and_closes_it(host, terminal):
    host.write("web/page.html", "")
    asking = bash(f'{CHOICE} --context "Two clients use it."')
    with terminal("--allowedTools", "Bash(cd *),Bash(holdover close *)") as ui:
        ui.type("go ahead", asking, bash("cd web"), say("Filed."), until="Questions for you (1)")
        close = bash("holdover close Q1 -- test -f page.html")
        host.model.main.steps += [bash("holdover show Q1"), close, say("Acted on it.")]
        host.cli("answer", "Q1", "b")
        ui.wait_for("Acted on it.")
    assert "Holdover will show this question to the user" in host.model.main.news(1)
    assert "context: Two clients use it." in host.model.main.news(3)
    assert "Answer: Delete it" in host.model.main.news(4)
    assert "Closed Q1" in host.model.main.news(5)


def test_of_two_live_sessions_one_acts_and_the_other_takes_over_when_it_ends(host, terminal):
    host.ask("Refund order 7?")
    with terminal() as first, terminal() as second:
        for ui in (first, second):
            ui.type("hello", say("Ready."), until="Ready.")
        host.model.main.steps += [say("Refunding.")] * 2
        host.cli("answer", "Q1", "yes")
        first.wait_until(lambda: "Refunding." in first.screen() + second.screen())
        taker, other = (first, second) if "Refunding." in first.screen() else (second, first)
        time.sleep(3)
        assert len(host.model.main.requests) == 3

        host.model.main.steps.clear()
        other.type("thanks", say("Not mine."), until="Not mine.")
        assert "For your information only" in host.model.main.news()
        taker.send("/exit")
        taker.wait_until(lambda: not taker.screen())
        other.type("thanks", say("Mine now."), until="Mine now.")
    assert "check what it has done already" in host.model.main.news()


def test_a_letter_with_a_remark_is_the_users_answer_and_holds_no_edit(host, terminal):
    with terminal("--allowedTools", "Write") as ui:
        ui.type("go ahead", bash(CHOICE), say("Filed."), until="Questions for you (1)")
        screen = ui.type("q1 B, leave git alone", host.write_step(), say("Gone."), until="Gone.")
    assert "answered: Delete it, leave git alone" in screen
    assert (host.project / "made.txt").exists()


def which_account():
    options = [{"label": label, "description": "x"} for label in ("Staging", "Production")]
    question = {"question": "Which account?", "header": "Account", "multiSelect": False}
    return call("AskUserQuestion", questions=[question | {"options": options}])


def test_the_dialog_opens_for_a_question_that_blocks_everything(host, terminal):
    with terminal() as ui:
        ui.type("go ahead", which_account(), which_account(), say("Noted."), until="2. Production")
        ui.keys("1")
        ui.wait_for("Noted.")
    assert "call AskUserQuestion again" in host.model.main.news(1)
    assert "Staging" in host.model.main.news(2)


def test_the_dialog_opens_for_a_skill_that_the_user_typed(host, terminal):
    host.configure('gate.mode = "off"')
    host.write(".claude/skills/interview/SKILL.md", "---\ndescription: Set up\n---\nAsk the user.")
    with terminal() as ui:
        ui.type("/interview", which_account(), say("Noted."), until="2. Production")
    assert len(host.model.main.requests) == 1


def test_a_resumed_run_is_asked_again_if_the_options_have_changed(host):
    host.ask("What of the table?", "--option", "Keep", "--option", "Drop")
    host.run("do the work", report_with_block)
    host.cli("ask", "--id", "Q1", "--option", "Drop", "--option", "Keep")
    host.run("Q1: 1", say("Q1 · What of the table?"), resume=True)
    assert "Do not act on that answer" in host.model.main.seen()
    assert host.json("questions")[0]["answer"] == ""
