"""Questions on a phone and the taps that answer them, against the real ntfy server."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.jobs.helpers import CHOICE, collect, later, notify_findings, send


def labels(message):
    return [action["label"] for action in message.get("actions", [])]


def options(*texts):
    return [word for text in texts for word in ("--option", text)]


def rewrite(machine, old, new):
    machine.write(machine.registry, machine.registry.read_text().replace(old, new))


@pytest.fixture
def asked(machine, phone):
    machine.ask("Keep the v1 API?", *CHOICE, "--context", "Two clients use it.")
    send(machine)


def test_a_question_is_sent_once_with_its_context_and_the_recommended_button_first(
    machine, phone, asked
):
    send(machine)
    machine.stop()
    [message] = phone.messages()
    assert message["title"] == "project · Q1"
    assert message["message"].startswith(
        "Keep the v1 API?\n\nTwo clients use it.\n\n1. Keep it\n2. Delete it\n\nRecommended: "
    )
    assert labels(message) == ["2. Delete it", "1. Keep it"]


def test_a_tap_is_the_users_own_answer(machine, phone, asked):
    phone.tap("Keep it")
    assert collect(machine) == {"Q1": "Keep it"}
    assert collect(machine) == {}
    assert "Keep it (given on a phone" in machine.start().context
    assert "only the user can change it" in machine.agent(
        "answer", "Q1", "2", "--via", "mail", code=1
    )


def test_of_two_taps_the_first_counts(machine, phone, asked):
    phone.tap("Keep it")
    phone.tap("Delete it")
    assert collect(machine) == {"Q1": "Keep it"}


def test_senders_and_collectors_at_once_act_once(machine, phone):
    machine.ask("Keep the v1 API?", *CHOICE)
    machine.forks = False
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(send, [machine] * 3))
        assert len(phone.messages()) == 1
        phone.tap("Keep it")
        phone.tap("Delete it")
        list(pool.map(machine.cli, ["digest"] * 3))
    assert machine.json("show", "Q1")["answer"] == "Keep it"
    assert machine.registry.read_text().count("given on a phone") == 1


@pytest.mark.parametrize(
    "change",
    [("Keep the v2 API?",), ("--context", "Nobody uses it."), options("Delete it", "Keep it")],
)
def test_a_changed_question_voids_its_buttons_and_is_sent_anew(machine, phone, asked, change):
    phone.tap("Keep it")
    machine.cli("ask", "--id", "Q1", *change)
    assert collect(machine) == {}
    send(machine)
    phone.tap("Delete it")
    assert collect(machine) == {"Q1": "Delete it"}


def test_a_used_button_does_not_answer_the_reopened_question(machine, phone, asked):
    phone.tap("Keep it")
    collect(machine)
    machine.cli("ask", "--id", "Q1")
    send(machine)
    phone.tap("Keep it", message=0)
    assert collect(machine) == {}
    phone.tap("Delete it", message=1)
    assert collect(machine) == {"Q1": "Delete it"}


def test_a_tap_follows_its_question_to_a_new_number(machine, phone, asked):
    rewrite(machine, "Q1", "Q7")
    send(machine)
    assert len(phone.messages()) == 1
    phone.tap("Keep it")
    assert collect(machine) == {"Q7": "Keep it"}


@pytest.mark.parametrize(
    "command", [("answer", "Q1", "Neither"), ("drop", "Q1", "--reason", "No matter")]
)
def test_a_tap_changes_nothing_that_was_settled_elsewhere(machine, phone, asked, command):
    phone.tap("Keep it")
    machine.cli(*command)
    before = machine.registry.read_text()
    assert collect(machine) == {}
    assert machine.registry.read_text() == before


@pytest.mark.parametrize("command", ["digest", "inbox"])
def test_a_command_collects_the_taps(machine, phone, asked, command):
    phone.tap("Keep it")
    machine.cli(command)
    assert "given on a phone" in machine.cli("show", "Q1")


def test_a_question_that_was_written_by_hand_can_be_answered(machine, phone):
    machine.write(machine.registry, "## Open\n\n### Which port?\n- Option: 2\n- Option: 1\n")
    send(machine)
    phone.tap("1. 2")
    assert collect(machine) == {"Q1": "2"}


def test_whoever_collects_does_so_for_all_projects(machine, phone, asked):
    other = machine.root / "other"
    other.mkdir()
    machine.ask("Keep the logo?", *CHOICE, cwd=other)
    send(machine, cwd=other)
    phone.tap("Keep it", message=0)
    phone.tap("Delete it", message=1)
    machine.cli("run", "--", "true", cwd=other)
    assert machine.json("show", "Q1", cwd=other)["answer"] == "Delete it"
    assert machine.json("show", "Q1")["answer"] == "Keep it"


def test_stop_collects_before_it_shows_the_block(machine, phone, asked):
    phone.tap("Keep it")
    machine.ask("Keep the logo?")
    block = machine.stop().notice
    assert "Keep the logo?" in block
    assert "Keep the v1 API?" not in block


@pytest.mark.parametrize("way", ["tap", "terminal", "chat", "reworded"])
def test_a_notification_is_withdrawn_once_its_question_is_settled(machine, phone, asked, way):
    assert phone.on_screen() == ["project · Q1"]
    if way == "tap":
        phone.tap("Keep it")
        collect(machine)
    elif way == "terminal":
        machine.cli("answer", "Q1", "1")
    elif way == "chat":
        machine.prompt("Q1: neither")
        machine.stop()
    else:
        machine.cli("ask", "--id", "Q1", "Keep the v2 API?")
        machine.stop()
    assert phone.on_screen() == ["project · Q1"] * (way == "reworded")


def test_the_same_question_from_two_lanes_is_sent_once_and_answered_for_both(machine, phone):
    lanes = [machine.worktree("api"), machine.worktree("web")]
    for lane in lanes:
        machine.ask("Keep the v1 API?", *CHOICE, cwd=lane)
        send(machine, cwd=lane)
    assert [message["title"] for message in phone.messages()] == ["project [api] · Q1"]
    phone.tap("Keep it")
    collect(machine, cwd=lanes[1])
    assert machine.registry.read_text().count("given on a phone") == 2


def test_a_question_without_options_has_no_buttons_and_says_where_to_answer(machine, phone):
    machine.ask("Which port?")
    send(machine)
    [message] = phone.messages()
    assert labels(message) == []
    assert "To answer, run `holdover inbox`" in message["message"]


def test_a_recommendation_alone_can_be_accepted(machine, phone):
    machine.ask("Which port?", "--recommend", "8080")
    send(machine)
    phone.tap("As recommended")
    assert collect(machine) == {"Q1": "8080"}


def test_of_many_options_three_get_a_button(machine, phone):
    machine.ask("Which day?", *options("Mon", "Tue", "Wed", "Thu", "Fri"), "--recommend", "Fri")
    send(machine)
    [message] = phone.messages()
    assert labels(message) == ["5. Fri", "1. Mon", "2. Tue"]
    assert "4. Thu" in message["message"]
    assert "For any other answer" in message["message"]


@pytest.mark.parametrize("filler", ["問題", '"\\', "🙂", "\x1b"])
def test_a_long_question_fits_and_its_answer_is_whole(machine, phone, filler):
    machine.configure('language = "fr"')
    long = filler * 600
    many = options(*(f"{letter}x{long}" for letter in "abcdefghijkl"))
    more = ("--context", long, "--recommend", f"12, {long}", "--if-unanswered", long)
    machine.ask(f"Why {long}?", *many, *more)
    send(machine)
    phone.tap("12. ")
    assert collect(machine) == {"Q1": f"lx{long}"}


def test_secrets_are_masked(machine, phone):
    machine.env["DEPLOY_TOKEN"] = "hunter2hunter2"
    question = "Use postgres://app:hunter2@db/app?"
    machine.ask(question, *options("With API_KEY=hunter2", "No"), "--context", "hunter2hunter2")
    send(machine)
    [message] = phone.messages()
    assert "hunter2" not in json.dumps(message)


def test_junk_on_the_answers_topic_is_never_stored(machine, phone, asked):
    token = phone.messages()[0]["actions"][0]["body"]
    for junk in ("Q1: JUNK", f"{token} JUNK", "JUNK" * 1000, "holdover-" + "0" * 32):
        phone.post_to_answers(junk)
    assert collect(machine) == {}
    phone.tap("Keep it")
    assert collect(machine) == {"Q1": "Keep it"}
    stored = [path for path in machine.home.rglob("*") if path.is_file()]
    assert [path for path in stored if b"JUNK" in path.read_bytes()] == []


def test_a_dead_server_loses_nothing_and_shows_in_doctor(machine, phone, asked):
    phone.tap("Keep it")
    phone.stop()
    machine.ask("Keep the logo?", *CHOICE)
    send(machine)
    assert collect(machine) == {}
    assert notify_findings(machine) == [
        "notify.ntfy: the last message failed: the server cannot be reached",
        "notify.ntfy: taps could not be collected: the server cannot be reached",
    ]
    phone.start()
    assert collect(machine) == {"Q1": "Keep it"}
    send(machine)
    assert [message["title"] for message in phone.messages()] == ["project · Q1", "project · Q2"]
    assert notify_findings(machine) == ["notify.ntfy"]


def test_a_tap_that_cannot_be_recorded_is_read_again(machine, phone, asked):
    phone.tap("Keep it")
    machine.registry.chmod(0o400)
    assert collect(machine) == {}
    assert "is read-only" in notify_findings(machine)[0]
    machine.registry.chmod(0o600)
    assert collect(machine) == {"Q1": "Keep it"}


def test_after_a_gap_in_which_a_tap_may_have_expired_the_question_is_sent_once_more(
    machine, phone, asked
):
    for hours, sent in [(11, 1), (22, 1), (35, 2), (48, 2)]:
        with later(hours=hours):
            send(machine)
        assert len(phone.messages()) == sent
    assert "please tap once more" in phone.messages()[1]["message"]
    phone.tap("Keep it", message=0)
    assert collect(machine) == {"Q1": "Keep it"}


def test_a_deleted_registry_voids_the_buttons(machine, phone, asked):
    phone.tap("Keep it")
    shutil.rmtree(machine.memory)
    assert collect(machine) == {}
    assert not machine.registry.exists()
