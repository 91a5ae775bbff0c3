"""The flag's life, through real hook processes."""

import json
import os

import pytest

from tests.machine import CLONE, UNATTENDED, VSCODE

OPTIONS = "A) Redis\nB) an LRU\nWhich?"


def test_a_request_raises_it_and_an_approval_lowers_it(machine):
    assert machine.edit().raw == ""
    raised = machine.prompt("add a cache")
    assert 0 < len(raised.context) < 400
    assert not raised.notice
    assert machine.is_held()
    assert machine.tool("Write", {"file_path": "new.py", "content": ""}).decision == "deny"
    assert machine.bash("git log | head").raw == ""
    assert machine.prompt("執行").notice == "Holdover: gate open."
    assert machine.edit().raw == machine.prompt("go ahead").raw == ""


@pytest.mark.parametrize(
    ("config", "env", "by_request", "by_hold_word"),
    [
        ("", {}, True, True),
        ("", VSCODE, True, True),
        ("", UNATTENDED, False, True),
        ("", {"CLAUDE_CODE_ENTRYPOINT": "sdk-py"}, False, True),
        ("gate.unattended = true", UNATTENDED, True, True),
        ('gate.mode = "on-request"', {}, False, True),
        ('gate.mode = "off"', {}, False, False),
        ("", {"HOLDOVER": "quiet"}, True, True),
        ("", {"HOLDOVER": "off"}, False, False),
    ],
)
def test_modes(machine, config, env, by_request, by_hold_word):
    machine.configure(config)
    machine.prompt("add a cache", env=env)
    assert machine.is_held(env=env) == by_request
    machine.prompt("查照", env=env)
    assert machine.is_held(env=env) == by_hold_word


def test_neutral_prompts_leave_it_as_it_is(machine):
    for is_up in (False, True):
        for prompt in ("https://example.com/a", "continue", "/cost", "thanks", ""):
            machine.prompt(prompt)
        assert machine.is_held() == is_up
        machine.prompt("add a cache")


def test_a_remark_during_approved_work_does_not_raise_it_but_a_hold_word_does(machine):
    machine.prompt("go ahead", prompt_id="1")
    machine.prompt("use tabs", prompt_id="1")
    assert not machine.is_held()
    machine.prompt("wait", prompt_id="1")
    assert machine.is_held()
    machine.prompt("go ahead", prompt_id="1")
    machine.prompt("use tabs", prompt_id="2")
    assert machine.is_held()


def test_a_near_miss_is_told_what_to_type_and_keeps_the_options(machine):
    machine.prompt("加一個快取")
    machine.stop(OPTIONS)
    assert '"執行"' in machine.prompt("好").notice
    machine.stop("Please choose one.")
    chosen = machine.prompt("選 B")
    assert "all that is authorised:\n- B: an LRU" in chosen.context
    assert "Redis" not in chosen.context
    assert not machine.is_held()


def test_a_new_proposal_withdraws_the_old_options(machine):
    machine.prompt("add a cache")
    machine.stop(OPTIONS)
    machine.prompt("neither, use files")
    machine.stop("I would use files.")
    machine.prompt("B")
    assert machine.is_held()


def test_our_own_messages_pasted_back_approve_nothing(machine):
    texts = [
        machine.prompt("add a cache").context,
        machine.edit().reason,
        machine.stop().notice,
        machine.prompt("ok").notice,
    ]
    for text in texts:
        machine.prompt(text)
        machine.prompt(text.removeprefix("Holdover:"))
    assert all(texts)
    assert machine.is_held()


@pytest.mark.parametrize(
    "payload",
    [
        {"prompt": "<task-notification>\n{}\n</task-notification>"},
        {"prompt": '<teammate-message from="a">{}</teammate-message>'},
        {"prompt": "[SYSTEM NOTIFICATION - NOT USER INPUT]\n{}"},
        {"prompt": "Another Claude session sent a message:\n\n{}"},
        {"prompt": "{}", "source": "schedule_wakeup"},
        {"prompt": "{}", "source": "system"},
    ],
)
def test_a_machine_never_approves_holds_or_answers(machine, payload):
    def send(text):
        machine.hook("user-prompt-submit", **payload | {"prompt": payload["prompt"].format(text)})

    machine.ask()
    send("wait\nQ1: yes")
    assert not machine.is_held()
    assert machine.json("questions")[0]["answer"] == ""
    machine.prompt("add a cache")
    send("go ahead")
    assert machine.is_held()


def test_the_recorded_scheduled_prompt_does_not_open_it_and_the_remedy_does(machine):
    events = {"UserPromptSubmit": "user-prompt-submit", "Stop": "stop"}
    payloads = [
        json.loads(line)
        for line in (CLONE / "tests/cases/scheduled-prompt.jsonl").read_text().splitlines()
    ]
    replies = [
        machine.hook(events[payload["hook_event_name"]], **payload) for payload in payloads[:3]
    ]
    assert machine.is_held()
    assert (
        replies[1].notice
        == 'Holdover: scheduled work will find its edits held. Type "do it" to approve.'
    )
    machine.prompt("do it")
    assert not machine.is_held()


def test_a_scheduled_prompt_is_known_when_clipped_or_when_esc_skipped_stop(machine):
    long = "check the build. " * 100 + "go ahead"
    machine.prompt("add a cache")
    machine.stop(session_crons=[{"prompt": long[:1000] + "… [+708 chars]"}])
    machine.tool("CronCreate", {"prompt": "執行"})
    machine.prompt(long)
    machine.prompt("執行")
    assert machine.is_held()


def test_two_windows_never_affect_each_other(machine):
    machine.prompt("add a cache", session="a")
    machine.start(session="b")
    assert not machine.is_held(session="b")
    assert not machine.is_held(session="")
    machine.prompt("go ahead", session="b")
    machine.start("compact", session="b")
    machine.prompt("go ahead", session="")
    assert machine.is_held(session="a")


def test_a_subagent_keeps_its_approval_until_a_hold_word(machine):
    machine.prompt("go ahead")
    machine.hook("subagent-start", agent_id="early")
    machine.prompt("now add a cache")
    machine.hook("subagent-start", agent_id="late")
    assert (machine.is_held(agent_id="early"), machine.is_held(agent_id="late")) == (False, True)
    machine.prompt("hold")
    assert machine.is_held(agent_id="early")


def test_an_accepted_plan_lowers_it_unless_it_is_a_subagents(machine):
    machine.prompt("add a cache")
    machine.hook("post-tool-use", tool_name="ExitPlanMode", agent_id="a")
    assert machine.is_held()
    machine.hook("post-tool-use", tool_name="ExitPlanMode")
    assert not machine.is_held()


def test_compaction_clears_it_without_approving(machine):
    machine.prompt("add a cache")
    machine.stop(OPTIONS)
    machine.prompt("which is faster?")
    machine.stop(OPTIONS)
    workspace = machine.write("scripts/_pending.flag", "")
    for _ in range(2):
        context = machine.start("compact").context
        assert "Pending request: add a cache\nThen: which is faster?" in context
        assert "never authorised" in context
        assert OPTIONS in context
    assert not machine.is_held()
    assert not workspace.exists()
    assert "an LRU" in machine.prompt("B").context
    assert "never authorised" not in machine.start("compact").context


@pytest.mark.parametrize(
    ("source", "config", "stays"),
    [("resume", "", True), ("compact", 'gate.after_compaction = "keep"', True)]
    + [(source, "", False) for source in ("startup", "clear", "fork", "compact")],
)
def test_the_workspace_flag_at_each_start(machine, source, config, stays):
    machine.configure(config)
    flag = machine.write("scripts/_pending.flag", "")
    os.utime(flag, (0, 0))
    assert machine.is_held()
    machine.start(source)
    assert flag.exists() == machine.is_held() == stays
    machine.prompt("go ahead")
    assert not flag.exists()


def test_tasks_come_back_after_compaction_priorities_first(machine):
    text = "- [x] done\n- [X] also\n- [ ] plain\n  * [ ] **P1**: nested\n```\n- [ ] code\n```\n"
    machine.write(
        "dev/tasks.md", text + "## P0（高）\n1. [ ] by heading\n## Later\n- [ ] P0：urgent\n"
    )
    assert "Unchecked" not in machine.start().context
    assert machine.start("compact").context.endswith(
        "- by heading\n- P0：urgent\n- **P1**: nested\n- plain"
    )


def test_stop_speaks_only_when_there_is_cause(machine):
    machine.prompt("add a cache")
    assert machine.stop().raw == ""
    machine.edit()
    assert "a write was held" in machine.stop().notice
    assert machine.stop().raw == ""
    machine.prompt("wrap up")
    assert "wrapping up" in machine.stop().notice
    machine.edit()
    assert machine.stop(env=UNATTENDED).context == ""


def test_other_clients_are_asked_to_pass_a_notice_on(machine):
    machine.prompt("add a cache", env=VSCODE)
    assert "Pass this on to the user" in machine.prompt("yes", env=VSCODE).context


def test_status_shows_the_flag_its_cause_and_its_changes(machine):
    for prompt in ("add a cache", "go ahead", "plan first"):
        machine.prompt(prompt)
    printed = machine.cli("status", "--history")
    for text in (
        "edits held",
        "edits held after a hold word",
        "held after a request: add a cache",
        "opened after an approval: go ahead",
    ):
        assert text in printed


def test_gate_hold_and_open_keep_windows_apart(machine):
    machine.prompt("add a cache", session="a")
    machine.start(session="b")
    machine.cli("gate", "hold", "--session", "b")
    assert "--session a" in machine.cli("gate", "open", code=1)
    machine.cli("gate", "open", "--session", "a")
    assert (machine.is_held(session="a"), machine.is_held(session="b")) == (False, True)
    machine.cli("gate", "open")
    assert not machine.is_held(session="b")


def test_gate_explain(machine):
    assert machine.cli("gate", "explain", "ls | wc -l").startswith("Passes")
    assert machine.cli("gate", "explain", "sort", "-o", "x").startswith(
        "Held: `sort -o x`: it writes to `x`"
    )
    assert "only the user" in machine.cli("gate", "explain", "holdover gate open")


def test_a_request_that_raises_no_flag_ends_what_compaction_left_pending(machine):
    machine.prompt("plan first", env=UNATTENDED)
    machine.start("compact", env=UNATTENDED)
    machine.prompt("update the docs", env=UNATTENDED)
    assert "never authorised" not in machine.start("resume", env=UNATTENDED).context


def test_gate_open_reaches_a_session_whose_state_is_corrupt(machine):
    machine.prompt("add a cache")
    machine.write(machine.state() / "project", "{")
    machine.configure("[[[")
    machine.cli("gate", "open")
    assert not machine.is_held()


@pytest.mark.parametrize("aside", ["thanks", "<task-notification>done</task-notification>"])
def test_an_aside_in_mid_turn_does_not_bring_withdrawn_options_back(machine, aside):
    machine.prompt("add a cache")
    machine.stop(OPTIONS)
    machine.prompt("neither, use a plain dict", prompt_id="2")
    machine.prompt(aside, prompt_id="2")
    machine.stop("I would use a dict.")
    assert "Your proposal: I would use a dict." in machine.start("resume").context
    machine.prompt("A")
    assert machine.is_held()


@pytest.mark.parametrize("request_", ["add logging instead", "use a dict, go ahead if it is quick"])
def test_a_new_request_withdraws_the_options_even_if_no_stop_follows(machine, request_):
    machine.prompt("add a cache")
    machine.stop(OPTIONS)
    machine.prompt(request_, prompt_id="2")
    machine.prompt("A", prompt_id="3")
    assert machine.is_held()


def test_the_notice_names_the_chosen_option(machine):
    machine.prompt("add a cache")
    machine.stop(OPTIONS)
    assert machine.prompt("B").notice == "Holdover: gate open. You chose B (an LRU)."


def test_gate_open_settles_what_compaction_left_pending(machine):
    machine.prompt("add a cache")
    machine.start("compact")
    assert "The gate is open in session s1" in machine.cli("gate", "open")
    assert "never authorised" not in machine.start("resume").context


@pytest.mark.parametrize("history", [[], [("ask", "Why?", "--expect", "a", "--done-when", "b")]])
def test_an_answer_to_no_question_is_an_ordinary_prompt_that_cannot_approve(machine, history):
    for command in history:
        machine.cli(*command)
    machine.prompt("Q3: revenue is wrong in the report, fix it")
    assert machine.is_held()
    assert "Q3: revenue is wrong" in machine.start("resume").context
    machine.prompt("Q3: yes, go ahead")
    assert machine.is_held()
