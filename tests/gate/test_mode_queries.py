"""Mode `queries`, and the one key that ends a hold, through real hook processes."""

import json

import pytest

from holdover.host import registration
from tests.machine import UNATTENDED


@pytest.fixture
def asked(machine):
    machine.configure('gate.mode = "queries"')
    machine.prompt("why does it crash?")
    machine.stop("The list is empty. Want me to add a check?")
    return machine


def test_an_order_raises_nothing_and_a_question_does(machine):
    machine.configure('gate.mode = "queries"')
    assert machine.prompt("add a cache").raw == ""
    assert not machine.is_held()
    assert "this is a question" in machine.prompt("is it on?").context
    assert machine.is_held()
    assert "edits held after a question" in machine.cli("status")


@pytest.mark.parametrize(
    "prompt", ["yes", "add a test", "the login is broken too", "can you add one?", "commit"]
)
def test_what_lowers_a_questions_flag(asked, prompt):
    asked.prompt(prompt)
    assert not asked.is_held()


@pytest.mark.parametrize(
    "prompt", ["no", "no, leave it", "fix it later", "thanks", "yep, already done", "why?"]
)
def test_what_does_not(asked, prompt):
    asked.prompt(prompt)
    assert asked.is_held()


def test_after_a_hold_word_an_order_needs_an_approval(asked):
    for prompt in ("plan first", "why?", "add a cache"):
        asked.prompt(prompt)
        assert asked.is_held()
    asked.prompt("go ahead")
    assert not asked.is_held()


def test_a_question_in_mid_turn_or_with_nobody_there_holds_nothing(machine):
    machine.configure('gate.mode = "queries"')
    machine.prompt("add a cache", prompt_id="1")
    machine.prompt("how is it going?", prompt_id="1")
    machine.prompt("why does it crash?", env=UNATTENDED)
    assert not machine.is_held()


UNKNOWN = [
    "python -c 'import shop; shop.run()'",
    "./repro.sh",
    "bash repro.sh",
    "node -e 'x()'",
    "cargo run",
]
WRITERS = [
    *(
        "rm x",
        "frobnicate && rm x",
        "python repro.py > out.txt",
        "git commit -m x",
        "git stash",
        "npm install",
    ),
    *(
        "pip install x",
        "black .",
        "python -c \"import shop; open('a', 'w')\"",
        "python -c 'import x, os; os.remove(x)'",
    ),
]


@pytest.mark.parametrize("command", UNKNOWN)
def test_a_command_that_is_merely_unknown_costs_one_key(asked, command):
    assert asked.bash(command).decision == "ask"
    assert asked.is_held()


@pytest.mark.parametrize("command", WRITERS)
def test_a_known_writer_is_denied(asked, command):
    assert asked.bash(command).decision == "deny"


def test_nobody_is_asked_where_nobody_can_be(asked):
    assert asked.bash("./repro.sh", env=UNATTENDED).decision == "deny"
    skill = asked.hook(
        "pre-skill-shell-command", tool_name="Bash", tool_input={"command": "./repro.sh"}
    )
    assert skill.decision == "deny"


@pytest.mark.parametrize("mode", ["always", "once", "queries", "on-request"])
@pytest.mark.parametrize("prompt", ["plan first", "stop"])
def test_the_user_is_asked_in_every_mode_and_under_a_hold_word(machine, mode, prompt):
    machine.configure(f'gate.mode = "{mode}"')
    machine.prompt(prompt)
    assert machine.bash("./repro.sh").decision == "ask"
    assert machine.bash("./repro.sh; rm app.py").decision == "deny"


def test_under_a_hold_word_no_note_says_that_an_order_needs_no_approval(asked):
    assert "needs no approval" in asked.start("resume").context
    notes = [asked.prompt("plan first"), asked.start("resume"), asked.start("compact")]
    assert not any("needs no approval" in note.context for note in notes)


def test_the_paragraph_comes_once_a_session_and_after_compaction(machine):
    for _ in range(2):
        assert "AskUserQuestion" in machine.prompt("add a cache").context
        line = machine.prompt("add a log").context
        assert "held" in line
        assert len(line) < 100
        machine.start("compact")
    assert "AskUserQuestion" in machine.prompt("add a cache", session="other").context


def test_the_prompt_at_a_usage_limits_reset_is_a_machines(machine):
    reset = "Your claude.ai usage limit has reset. Continue the task you were working on."
    assert machine.prompt(reset).raw == ""
    assert not machine.is_held()
    machine.configure('gate.mode = "queries"')
    machine.prompt("why does it crash?")
    machine.stop("Want me to continue the task?")
    machine.prompt(reset)
    assert machine.is_held()


def test_the_agent_is_sent_to_the_dialog_where_there_is_one(machine):
    for text in (machine.prompt("add a cache").context, machine.edit().reason):
        assert "AskUserQuestion in this same turn" in text
        assert "end your turn" not in text
    assert "end your turn" in machine.edit(env=UNATTENDED).reason
    assert "in your report" in machine.edit(agent_id="sub").reason


def test_with_the_first_releases_settings_there_is_none(machine):
    hooks = registration.by_name()
    hooks["PostToolUse"][0]["matcher"] = "^(Agent|ExitPlanMode)$"
    machine.write(".claude/settings.json", json.dumps({"hooks": hooks}))
    machine.start()
    assert "end your turn" in machine.prompt("add a cache").context


@pytest.mark.parametrize("prompt", ["stop", "just asking, no code changes"])
def test_after_the_users_own_stop_nobody_prompts_them(machine, prompt):
    for text in (machine.prompt(prompt).context, machine.edit().reason):
        assert "do not ask for approval" in text
        assert "AskUserQuestion" not in text
    assert machine.stop().raw == ""
    assert "AskUserQuestion" in machine.prompt("now add a cache").context


@pytest.mark.parametrize("mode", ["always", "once", "queries", "on-request"])
def test_in_every_mode_handing_over_opens_and_dont_edit_yet_holds(machine, mode):
    machine.configure(f'gate.mode = "{mode}"')
    machine.prompt("off to lunch, do these four things, dont wait for me")
    assert not machine.is_held()
    machine.prompt("分析一下登录的问题，先不要改代码")
    assert machine.is_held()
