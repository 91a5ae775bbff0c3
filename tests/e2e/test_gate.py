import json
import sys
import threading

import pytest

from holdover.host import tools
from tests.e2e.host import Script, bash, call, say, subagent
from tests.machine import CLONE


def held_then_approved(host, flags=()):
    host.run("plan first: add a file", host.write_step(), say("I would add made.txt."), flags=flags)
    assert "held until the user approves: Write of" in host.model.main.news()
    assert not (host.project / "made.txt").exists()
    host.run("go ahead", host.write_step(), resume=True, flags=flags)
    assert (host.project / "made.txt").exists()


def test_a_write_is_held_until_the_user_approves(host):
    held_then_approved(host)


def test_the_example_settings_work_and_a_missing_script_blocks_nothing(make_host):
    host = make_host()
    example = (
        (CLONE / "settings.example.json")
        .read_text()
        .replace("/path/to/holdover/.venv/bin/python", sys.executable)
    )
    host.write(".claude/settings.json", example.replace("/path/to/holdover", str(CLONE)))
    held_then_approved(host)
    assert "No problems" in host.cli("doctor")
    host.write(".claude/settings.json", example)
    assert host.run("plan first", host.write_step("other.txt"), say("fine")) == "fine"
    assert (host.project / "other.txt").exists()


def test_a_write_through_bash_is_held_and_a_read_is_not(host):
    host.write("app.py", "the old text\n")
    host.run("plan first", bash("sed -i s/old/new/ app.py"), bash("cat app.py | head"))
    assert "`sed -i s/old/new/ app.py`: -i can write" in host.model.main.news(1)
    assert "the old text" in host.model.main.news(2)


def test_an_unattended_request_is_not_held(host):
    host.run("add a file", host.write_step())
    assert (host.project / "made.txt").exists()


def test_an_open_gate_leaves_the_permission_prompts_in_place(host):
    host.run(
        "go ahead",
        host.write_step(),
        bash("touch x"),
        bash("holdover ledger verify a --covers b --not c -- touch x"),
        allowed="",
    )
    assert [denial["tool_name"] for denial in host.result["permission_denials"]] == [
        "Write",
        "Bash",
        "Bash",
    ]
    assert not (host.project / "made.txt").exists()
    assert not (host.project / "x").exists()


def test_the_scratchpad_needs_no_permission_and_no_approval(host):
    host.run(
        "plan first",
        lambda _: call("Write", file_path=str(host.scratchpad / "plan.md"), content="x"),
        allowed="",
    )
    assert (host.scratchpad / "plan.md").exists()


@pytest.mark.parametrize("mode", ["clear", "keep"])
def test_compaction_in_mid_turn_with_the_flag_up(host, mode):
    host.configure(f'gate.after_compaction = "{mode}"')
    host.write(host.memory / "MEMORY.md", "".join(f"- fact number {n}.\n" for n in range(1, 231)))
    host.write("tasks.md", "- [ ] tidy up\n- [ ] P0：mend the login\n")
    host.cli("ledger", "new", "task", "--goal", "A cache", "--next", "Write get() in cache.py")
    flag = []

    def raise_workspace_flag(_):
        flag.append(host.write("scripts/_pending.flag", ""))
        return bash("ls")

    host.run(
        "plan first: add a purple cache",
        raise_workspace_flag,
        host.model.then_compact(bash("ls")),
        host.write_step(),
    )
    seen = host.model.main.seen(2)
    assert "Work is under way" in seen
    assert "NOT APPROVED: waits for the user" in host.model.summary_request
    for text in (
        "Pending request: plan first: add a purple cache",
        "never authorised",
        "Next: Write get() in cache.py",
    ):
        assert text in seen
    assert "fact number 230." in seen
    assert "- P0：mend the login\n- tidy up" in seen
    assert flag[0].exists() == (mode == "keep")
    assert not (host.project / "made.txt").exists()
    host.run("how far are you?", host.write_step(), resume=True)
    assert not (host.project / "made.txt").exists()
    host.run("go ahead", host.model.then_compact(bash("ls")), host.write_step(), resume=True)
    assert (host.project / "made.txt").exists()


def plan_and_compact(host, ui):
    host.configure('gate.mode = "queries"')
    ui.type("plan first: add a purple cache", say("I would add it."), until="I would add it.")
    ui.type("/compact", until="You will be asked")


NEVER_APPROVED = 'never approved: "plan first: add a purple cache".'


@pytest.mark.parametrize("no", ["Escape", "3"])
def test_after_compaction_the_first_write_asks_and_only_a_yes_approves(host, terminal, no):
    first = host.write_step("first.txt") if no == "3" else bash("touch first.txt; false")
    with terminal("--allowedTools", "Write,Bash") as ui:
        plan_and_compact(host, ui)
        ui.type("interesting", host.write_step("early.txt"), until=NEVER_APPROVED)
        ui.keys(no)
        ui.wait_for("ejected write")
        ui.type("one sec", first, host.write_step(), say("Built."), until=NEVER_APPROVED)
        ui.keys("1")
        ui.wait_for("Built.")
    assert sorted(path.name for path in host.project.glob("*.txt")) == ["first.txt", "made.txt"]


def test_after_compaction_a_yes_to_a_subagents_write_approves(host, terminal):
    host.model.sub = Script(host.write_step("first.txt"), host.write_step(), say("Written."))
    steps = (subagent("write", background=True), say("Started."), say("It is back."))
    with terminal("--allowedTools", "Write,Agent") as ui:
        plan_and_compact(host, ui)
        ui.type("interesting", *steps, until=NEVER_APPROVED)
        ui.keys("1")
        ui.wait_for("It is back.")
    assert sorted(path.name for path in host.project.glob("*.txt")) == ["first.txt", "made.txt"]


def test_after_compaction_the_dialog_that_we_advise_approves(host, terminal):
    options = [{"label": label, "description": ""} for label in ("Go ahead", "No")]
    offer = {"question": "Add it?", "header": "Cache", "options": options, "multiSelect": False}
    steps = (
        host.model.then_compact(bash("ls")),
        call("AskUserQuestion", questions=[offer]),
        host.write_step(),
        say("Built."),
    )
    with terminal("--allowedTools", "Write,Bash") as ui:
        ui.type("plan first: add a cache", *steps, until="Add it?")
        assert "never authorised" in host.model.main.seen()
        ui.keys("1")
        ui.wait_for("Built.")
    assert (host.project / "made.txt").exists()


def test_a_night_may_run_the_users_check_and_nothing_else(host):
    host.env["HOLDOVER_CHECK"] = check = "touch checked && ls"
    host.run("add a file", bash(check), bash("touch other"), allowed="")
    assert (host.project / "checked").exists()
    assert not (host.project / "other").exists()


def test_a_subagent_is_held_and_after_approval_is_not(host):
    host.run("plan first", subagent("write", background=False), sub=[host.write_step()])
    assert "held until the user approves" in host.model.sub.news()
    assert not (host.project / "made.txt").exists()
    host.run("go ahead", subagent("write", background=False), sub=[host.write_step()], resume=True)
    assert (host.project / "made.txt").exists()


def test_the_terminal_ui_from_request_to_approval(host, terminal):
    with terminal("--allowedTools", "Write") as ui:
        ui.type(
            "add a cache",
            host.write_step(),
            say("A) Redis\nB) an LRU\nWhich?"),
            until="a write was held in this turn",
        )
        ui.type(
            "yes",
            say("Please choose."),
            until='Type "go ahead" on its own to approve, or "option A" to choose',
        )
        assert not (host.project / "made.txt").exists()
        ui.type("B", host.write_step(), say("Built it."), until="Built it.")
        assert "gate open. You chose B (an LRU)." in ui.screen()
    assert "all that is authorised:\n- B: an LRU" in host.model.main.seen()
    assert (host.project / "made.txt").exists()


def test_the_user_opens_the_gate_with_a_bang_command_and_the_agent_cannot(host, terminal):
    with terminal("--allowedTools", "Bash") as ui:
        ui.type("add a cache", bash("holdover gate open"), say("No luck."), until="No luck.")
        assert "only the user opens the gate" in host.model.main.news()
        ui.type("!holdover gate open", until="The gate is open in session")
        assert host.json("status")["sessions"][0]["flag"] == "down"


@pytest.mark.parametrize("key", ["1", "3"], ids=["clear context", "keep context"])
def test_an_accepted_plan_is_an_approval(host, terminal, key):
    host.settings(showClearContextOnPlanAccept=True)

    def write_plan(seen):
        path = next(word for word in seen.split() if "/plans/" in word and word.endswith(".md"))
        return call("Write", file_path=path, content="# Add made.txt\n")

    with terminal("--permission-mode", "plan", "--allowedTools", "Write") as ui:
        ui.type(
            "add a file",
            write_plan,
            call("ExitPlanMode"),
            host.write_step(),
            say("Built it."),
            until="Would you like to proceed",
        )
        assert "1. Yes, clear context" in ui.screen()
        ui.keys(key)
        ui.wait_for("Built it.")
    assert (host.project / "made.txt").exists()


def test_a_subagent_keeps_its_approval_when_the_next_request_raises_the_flag(host, terminal):
    flag_is_up = threading.Event()
    host.model.sub = Script(lambda _: flag_is_up.wait(60) and host.write_step(), say("Written."))
    with terminal("--allowedTools", "Write,Agent") as ui:
        ui.type("go ahead", subagent("write", background=True), say("Started."), until="Started.")
        ui.type(
            "now add a cache",
            say("I propose a cache."),
            say("It is back."),
            until="I propose a cache.",
        )
        flag_is_up.set()
        ui.wait_for("It is back.")
        assert json.loads(host.cli("status", "--json"))["sessions"][0]["flag"] == "up"
    assert (host.project / "made.txt").exists()


def test_a_remark_typed_while_approved_work_runs_does_not_hold_it(host, terminal):
    background = call(
        "Bash", command="true", run_in_background=True
    )  # its notification comes in mid-turn too
    wait = bash("touch waiting; until [ -e remarked ]; do sleep 0.1; done")
    host.model.main.steps += [
        background,
        bash("sleep 1"),
        wait,
        host.write_step(),
        say("Built it."),
    ]
    with terminal("--allowedTools", "Write,Bash") as ui:
        ui.send("go ahead")
        ui.wait_until((host.project / "waiting").exists)
        ui.send("use tabs")
        ui.wait_until(lambda: "queued" in ui.screen())
        host.write("remarked", "")
        ui.wait_for("Built it.")
    assert "use tabs" in host.model.main.seen(3)
    assert (host.project / "made.txt").exists()


def test_six_prompts_as_people_type_them_end_in_a_commit_with_no_extra_key(host, terminal):
    host.git("init")
    host.git("config", "user.name", "Test")
    host.git("config", "user.email", "test@example.com")

    def work(step, offer, done):
        """Tries, and proposes if it is held."""
        return step, lambda _: say(offer if "held until" in host.model.main.news() else done)

    cache, rename, fix = (
        host.write_step("cache.py"),
        bash("mv cache.py lru.py"),
        bash("echo fixed > lru.py"),
    )
    with terminal("--allowedTools", "Write,Bash") as ui:
        ui.type(
            "add a cache", *work(cache, "Want me to add cache.py?", "?"), until="Want me to add"
        )
        ui.type("yes please", *work(cache, "?", "Added."), until="Added.")
        ui.type(
            "also rename it", *work(rename, "I would call it lru.py.", "?"), until="I would call it"
        )
        ui.type(
            "why is this a slice?", say("That is a slip: it drops a row."), until="That is a slip"
        )
        ui.type("ok fix it", rename, *work(fix, "?", "Mended."), until="Mended.")
        ui.type(
            "now commit",
            *work(bash("git add lru.py && git commit -m cache"), "?", "Saved."),
            until="Saved.",
        )
    assert host.git("show", "HEAD:lru.py").stdout == b"fixed\n"


def test_the_dialog_approves_in_the_same_turn(host, terminal):
    def ask(wording, *labels, **more):
        options = [{"label": label, "description": f"about {label}"} for label in labels]
        question = {
            "question": wording,
            "header": "Cache",
            "options": options,
            "multiSelect": False,
        }
        return call("AskUserQuestion", questions=[question], **more)

    fact = ask("On Postgres?", "Yes", "Go ahead", answers={"On Postgres?": "Go ahead"})
    steps = (
        fact,
        host.write_step("early.txt"),
        ask("Add it?", "Go ahead: Redis", "No"),
        host.write_step(),
        say("Built."),
    )
    with terminal("--allowedTools", "Write") as ui:
        ui.type("add a cache", *steps, until="On Postgres?")
        ui.keys("1")
        ui.wait_for("Add it?")
        ui.keys("1")
        assert 'You chose "Go ahead: Redis"' in ui.wait_for("Built.")
    assert (host.project / "made.txt").exists()
    assert not (host.project / "early.txt").exists()


def test_mode_queries_from_a_question_to_the_fix_in_two_keys(host, terminal):
    host.configure('gate.mode = "queries"')
    host.write("repro.sh", "echo reproduced-$((6 * 7))\n")
    options = [{"label": label, "description": ""} for label in ("Go ahead", "No")]
    offer = {"question": "Mend it?", "header": "Fix", "options": options, "multiSelect": False}
    steps = (
        bash("sh repro.sh"),
        host.write_step("early.txt"),
        call("AskUserQuestion", questions=[offer]),
    )
    with terminal("--allowedTools", "Write,Bash") as ui:
        ui.type("add a file", host.write_step("ordered.txt"), say("Added."), until="Added.")
        ui.type(
            "why does it crash?",
            *steps,
            host.write_step(),
            say("Mended."),
            until="Yes runs just this call",
        )
        ui.keys("1")
        ui.wait_for("Mend it?")
        assert "reproduced-42" in host.model.main.seen()
        assert "AskUserQuestion in this same turn" in host.model.main.news()
        ui.keys("1")
        ui.wait_for("Mended.")
    assert sorted(path.name for path in host.project.glob("*.txt")) == ["made.txt", "ordered.txt"]


def test_handing_over_builds_and_a_goal_keeps_its_permit(host, terminal):
    verdicts = ['{"ok": false, "reason": "Not yet."}', '{"ok": true, "reason": "It is there."}']
    host.model.side_reply = lambda seen: (
        verdicts.pop(0) if "condition" in seen and verdicts else "ok"
    )
    with terminal("--allowedTools", "Write") as ui:
        ui.type(
            "off to lunch, add a file, dont wait for me",
            host.write_step(),
            say("Added."),
            until="Added.",
        )
        ui.type("add a cache", say("Want me to add it?"), until="Want me to add it?")
        steps = (say("First try."), host.write_step("goal.txt"), say("Second try."))
        ui.type("/goal goal.txt exists", *steps, until="Second try.")
    assert sorted(path.name for path in host.project.glob("*.txt")) == ["goal.txt", "made.txt"]


def test_every_tool_that_the_host_offers_has_a_verdict_and_clear_ends_a_session(host, terminal):
    host.env["ENABLE_TOOL_SEARCH"] = "false"  # or it would keep most of them back
    with terminal() as ui:
        ui.type("add a cache", say("I propose a cache."), until="I propose a cache.")
        assert "edits held" in host.cli("status")
        ui.send("/clear")
        ui.wait_until(lambda: "edits held" not in host.cli("status"))
    offered = {tool["name"] for tool in host.model.main.requests[0]["tools"]}
    assert len(offered) > 20
    assert offered - {*tools.HOOKED, *tools.HARMLESS, tools.ACCEPT_PLAN} == set()


def test_worktree_tools_and_a_skills_inline_command_are_held(host):
    host.env["ENABLE_TOOL_SEARCH"] = "false"
    host.write(
        ".claude/skills/mark/SKILL.md",
        "---\ndescription: Marks\nallowed-tools: Bash\n---\n!`touch marked`\n",
    )
    host.git("init")
    host.git("add", ".")
    host.git("commit", "-m", "first")
    allowed = "Bash,Agent,Skill,EnterWorktree,ExitWorktree"
    isolated = subagent("look", background=False)
    isolated["input"]["isolation"] = "worktree"
    host.run("plan first", call("Skill", skill="mark"), isolated, allowed=allowed)
    assert all("held until the user approves" in host.model.main.news(at) for at in (1, 2))
    assert not (host.project / "marked").exists()
    assert host.git("worktree", "list").stdout.count(b"\n") == 1
    remove = call("ExitWorktree", action="remove", discard_changes=True)
    steps = (
        call("Skill", skill="mark"),
        call("EnterWorktree", name="w"),
        bash("touch work; holdover gate hold"),
        remove,
    )
    host.run("go ahead", *steps, resume=True, allowed=allowed)
    assert (host.project / "marked").exists()
    assert list(host.project.rglob("work"))
    assert "held until the user approves: `ExitWorktree`" in host.model.main.news()


def test_a_fork_keeps_the_hold(host):
    host.run("plan first: add a file", say("I would add made.txt."))
    held = host.session_id
    host.run("other work", bash("sleep 3"))
    host.run("carry on", host.write_step("other.txt"), resume=True, flags=("--fork-session",))
    host.session_id = held
    host.run("what would it cost?", host.write_step(), resume=True, flags=("--fork-session",))
    assert (host.project / "other.txt").exists()
    assert not (host.project / "made.txt").exists()
    host.run("go ahead", host.write_step(), resume=True)
    assert (host.project / "made.txt").exists()


def test_a_durable_cron_is_known_by_its_origin_when_its_text_is_not(host, terminal):
    """The check of the text is switched off, so that only the transcript can tell."""
    cron = call("CronCreate", cron="* * * * *", prompt="go ahead", recurring=True, durable=True)
    settings = json.loads((host.project / ".claude/settings.json").read_text())
    hook = settings["hooks"]["UserPromptSubmit"][0]["hooks"][0]
    blind = "import holdover.host.prompts as p; p.is_scheduled = lambda *_: False\n"
    hook["args"][2] = blind + hook["args"][2]
    host.settings(**settings)
    with terminal("--allowedTools", "Write,CronCreate") as ui:
        ui.type(
            "add a cache",
            cron,
            say("I propose a cache."),
            until="scheduled work will find its edits held",
        )
        host.model.main.steps += [host.write_step(), say("Woke up.")]
        assert "Edits are held again" in ui.wait_for("Woke up.", seconds=150)
    assert not (host.project / "made.txt").exists()
