"""The bare signal through Apprise, against a receiver on loopback and the real ntfy server."""

import json

import pytest

from holdover.jobs import services
from tests.jobs.helpers import agent, notify_findings, send
from tests.jobs.servers import Ntfy, configure, never_reply, scripted
from tests.machine import UNATTENDED


def url_of(server):
    return f"json://me:SECRET@{server.address}/SECRET"


def texts(server):
    return [json.loads(request.body)["message"] for request in server.requests]


@pytest.fixture
def receiver(machine):
    with scripted() as server:
        configure(machine, urls=[url_of(server)])
        yield server


def test_one_message_for_new_questions_that_copies_none(machine, receiver):
    machine.stop()
    machine.ask("First?")
    machine.ask("Second?")
    machine.stop(env=UNATTENDED | {"HOLDOVER": "quiet"})
    machine.stop(session="next")
    assert texts(receiver) == [
        f"project: 2 new questions wait for you. Run `holdover inbox`, or see {machine.registry}"
    ]


def test_a_new_number_is_no_news_but_new_words_are(machine, receiver):
    machine.ask()
    send(machine)
    machine.write(machine.registry, machine.registry.read_text().replace("Q1", "Q7"))
    send(machine)
    assert len(receiver.requests) == 1
    machine.cli("ask", "--id", "Q7", "Keep the v2 API?")
    send(machine)
    assert len(receiver.requests) == 2


def test_a_dead_service_loses_nothing_and_shows_in_doctor_without_its_url(machine, receiver):
    with scripted(never_reply) as silent:
        configure(machine, urls=[url_of(silent), url_of(receiver)])
        receiver.respond = lambda request: request.reply(500)
        machine.ask()
        assert "Keep the v1 API?" in machine.stop().notice
    printed = machine.cli("doctor", code=1) + machine.hook("stop", "--debug").stderr
    assert "URL 1 (json://…): the last message failed: no answer within 4 s" in printed
    receiver.respond = lambda request: request.reply()
    receiver.requests.clear()
    machine.stop(session="next")
    printed += machine.cli("notify", "--test", code=1)
    assert "URL 2 (json://…): sent" in printed
    assert "SECRET" not in printed
    assert len(receiver.requests) == 2


@pytest.mark.slow
def test_a_service_that_never_replies_gets_a_signal_twice_at_most(machine, receiver):
    receiver.respond = never_reply
    machine.ask()
    for _ in range(3):
        send(machine)
    assert len(receiver.requests) == 2


@pytest.mark.slow
def test_a_slow_start_of_apprise_is_no_failure(machine, receiver, monkeypatch):
    slow_start = "import time; time.sleep(4.2)\n"
    monkeypatch.setattr(services, "_SEND", slow_start + services._SEND)
    machine.ask()
    send(machine)
    send(machine)
    assert len(receiver.requests) == 1
    assert notify_findings(machine) == ["URL 1 (json://…)"]


def test_a_long_wait_is_signalled_without_its_cause(cron, receiver):
    cron.runs(does=agent("weekly_limit"))
    assert texts(receiver) == ["project: a job is at a standstill. `holdover digest` tells why."]


@pytest.mark.parametrize("key", ['urls = ["json://{}/SECRET"]', 'ntfy = "http://{}/SECRET"'])
def test_a_project_cannot_choose_who_is_told(machine, key):
    with scripted() as server:
        machine.configure(f"notify.{key.format(server.address)}")
        machine.ask()
        notice = machine.start().notice + machine.stop().notice
        send(machine)
    assert "notify is ignored" in notice
    assert "SECRET" not in notice
    assert server.requests == []


def test_a_real_ntfy_server(machine):
    with Ntfy(machine.root / "ntfy") as server:
        configure(machine, urls=[server.url.replace("http", "ntfy")])
        machine.ask()
        machine.stop()
        [message] = server.messages()
    assert "a new question waits for you" in message["message"]
