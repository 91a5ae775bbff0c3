"""Approving with one word or one key, direct orders, and mode `once`, through the hooks."""

import pytest

from tests.machine import UNATTENDED

OFFER = "Want me to add the cache?"


@pytest.fixture
def offered(machine):
    machine.prompt("add a cache")
    machine.stop(OFFER)
    return machine


@pytest.mark.parametrize(
    ("config", "opens"),
    [
        ("", True),
        ('gate.consent = "words"', False),
        ('gate.approve_words = ["engage"]', False),
        ('gate.approve_words = ["engage"]\ngate.consent = "plain"', True),
    ],
)
def test_yes_opens_it_under_plain_consent_only(offered, config, opens):
    offered.configure(config)
    assert ("gate open" if opens else "still held") in offered.prompt("yes").notice
    assert offered.is_held() != opens


def test_yes_to_an_offer_made_after_approved_work_raises_nothing(offered):
    offered.prompt("yes")
    offered.stop("Done. Should I add a test too?")
    offered.prompt("yes, and update the docs")
    assert not offered.is_held()


def test_yes_answers_the_last_reply_or_the_proposal_before_a_remark(offered):
    offered.prompt("<task-notification>done</task-notification>")
    offered.stop("Is production on Postgres?")
    offered.prompt("yes")
    assert offered.is_held()
    offered.stop(OFFER)
    offered.prompt("<task-notification>done</task-notification>")
    offered.stop("The build has ended.")
    offered.prompt("yes")
    assert not offered.is_held()


def test_a_held_write_makes_an_offer_of_a_reply_in_any_language(machine):
    machine.prompt("add a cache")
    machine.edit()
    machine.stop("Ich würde einen Cache ergänzen.")
    machine.prompt("ok")
    assert not machine.is_held()


def test_a_question_about_the_options_leaves_them_on_offer(machine):
    machine.prompt("add a cache")
    machine.stop("A) Redis\nB) an LRU\nWhich?")
    machine.prompt("which is faster?")
    machine.stop("The second.")
    assert "B (an LRU)" in machine.prompt("B").notice


@pytest.mark.parametrize(
    ("wording", "answer", "more", "opens"),
    [
        (OFFER, "Go ahead", {}, True),
        (OFFER, "Go ahead: Redis", {}, True),
        (OFFER, "yes please", {}, True),
        (OFFER, "Go ahead later", {}, False),
        (OFFER, "Redis", {}, False),
        (OFFER, "no, don't go ahead", {}, False),
        ("Is this on Postgres?", "Yes", {}, False),
        ("Is this on Postgres?", "yes, 16", {}, False),
        (OFFER, "Go ahead", {"afkTimeoutMs": 60_000}, False),
        (OFFER, "Go ahead", {"annotations": {OFFER: {"unanswered": True}}}, False),
        (OFFER, "Go ahead", {"prefilled": "Go ahead"}, False),
        (OFFER, "Go ahead", {"answers": {}}, False),
    ],
)
def test_the_dialog(offered, wording, answer, more, opens):
    reply = offered.dialog(
        wording, ["Go ahead", "Go ahead: Redis", "Go ahead later", "Redis", "Yes"], answer, **more
    )
    assert offered.is_held() != opens
    assert ("Redis" in reply.context) == (answer == "Go ahead: Redis")


def test_an_errand_passes_for_its_turn_and_leaves_the_proposal_unapproved(offered):
    assert "commit, push" in offered.prompt("commit this and push").context
    assert offered.bash("git add -A && git commit -m x && git push").raw == ""
    assert offered.is_held()
    assert offered.bash("git push -f").decision == "deny"
    offered.stop("Pushed.")
    assert offered.bash("git commit -m y").decision == "deny"
    assert OFFER in offered.start("resume").context


def test_an_errand_after_approved_work_holds_edits_and_leaves_no_hold_behind(machine):
    machine.prompt("commit")
    assert machine.bash("git commit -m x").raw == ""
    machine.stop()
    assert not machine.is_held()
    machine.prompt("commit")
    assert machine.is_held()
    machine.stop("The hook failed. Want me to fix the lint?")
    assert machine.is_held()
    assert "gate open" in machine.prompt("yes").notice


def test_a_slash_command_passes_for_its_turn_even_if_esc_ends_it(offered):
    offered.prompt("/format src", prompt_id="2")
    assert not offered.is_held()
    offered.prompt("thanks", prompt_id="3")
    assert offered.is_held()


@pytest.mark.parametrize(("reply", "may_act"), [("It drops the header row.", True), (OFFER, False)])
def test_an_answer_may_be_acted_on_unless_a_proposal_waits(machine, reply, may_act):
    machine.ask()
    machine.prompt("why is this a slice?")
    machine.stop(reply)
    machine.prompt("Q1: yes")
    assert machine.is_held() != may_act


@pytest.mark.parametrize("before", ["plan first", "stop", ""])
@pytest.mark.parametrize("order", ["commit", "/format", "Q1: yes"])
def test_no_direct_order_after_a_hold_word_or_under_words(machine, before, order):
    machine.ask()
    machine.configure("" if before else 'gate.consent = "words"')
    for prompt in (before, "add a cache", order):
        machine.prompt(prompt)
    assert machine.bash("git commit -m x").decision == "deny"


@pytest.mark.parametrize("end", ["hold", "wrap up"])
def test_in_mode_once_an_approval_lasts(machine, end):
    machine.configure('gate.mode = "once"')
    held = []
    for prompt in ("add a cache", "go ahead", "rename it", "add a test", end, "add logging"):
        machine.prompt(prompt)
        held.append(machine.is_held())
    assert held == [True, False, False, False, end == "hold", True]
    machine.prompt("go ahead")
    machine.prompt("add a cache", session="after-clear")
    assert machine.is_held(session="after-clear")


def test_stop_holds_in_mid_turn(machine):
    machine.prompt("go ahead", prompt_id="1")
    machine.prompt("stop", prompt_id="1")
    assert machine.is_held()


def test_the_rules_are_said_at_the_start_where_the_gate_can_be_raised(machine):
    assert all(
        text in machine.start().context
        for text in ("a yes to your offer", "AskUserQuestion", "--gate off")
    )
    assert (
        "The gate:"
        not in machine.start(env=UNATTENDED).context + machine.prompt("add a cache").context
    )
    machine.configure('gate.mode = "off"')
    assert "The gate:" not in machine.start().context


def test_the_summary_is_told_of_a_pending_proposal(offered):
    assert offered.hook("pre-compact").raw.startswith(
        "The user has NOT approved the pending request (add a cache)"
    )
    offered.prompt("yes")
    assert offered.hook("pre-compact").raw == ""


def test_the_slash_command(offered):
    assert "edits held" in offered.prompt("/holdover").notice
    assert offered.is_held()
    offered.stop("Shown.")
    assert "Not approved: add a cache" in offered.prompt("/holdover:holdover digest").notice
    assert offered.is_held()
    assert "gate open" in offered.prompt("/holdover go").notice
    assert not offered.is_held()
    assert "Edits are held" in offered.prompt("/holdover hold").notice
    assert offered.is_held()
    assert "mode always | once" in offered.prompt("/holdover mode of").notice
    assert offered.is_held()
    offered.prompt("/holdover mode off")
    assert not offered.is_held()
    for session in ("s1", "other"):
        offered.prompt("add logging", session=session)
    assert not offered.is_held()
    assert offered.is_held(session="other")


@pytest.mark.parametrize(
    ("option", "config", "is_held"),
    [("off", "", False), ("off", 'gate.mode = "once"', True), ("of", "", True)],
)
def test_the_plugins_option_sets_the_mode_unless_the_config_does(machine, option, config, is_held):
    machine.configure(config)
    machine.prompt("add a cache", env={"CLAUDE_PLUGIN_OPTION_GATE": option})
    assert machine.is_held() == is_held
