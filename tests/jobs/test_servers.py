"""Access control on the real ntfy server, and servers that misbehave."""

import json
import re
import time

import pytest

from tests.jobs.helpers import CHOICE, collect, notify_findings, send
from tests.jobs.servers import TOPIC, Ntfy, configure, never_reply, scripted


@pytest.fixture
def guarded(machine):
    """Set up as docs/phone.md says, but for the line that lets the buttons write."""
    folder = machine.root / "ntfy"
    with Ntfy(folder, auth_file=str(folder / "users.db"), auth_default_access="deny-all") as server:
        server.admin("user", "add", "me")
        server.admin("access", "me", TOPIC, "read-write")
        server.admin("access", "me", f"{TOPIC}-answers", "read-only")
        server.token = re.search(r"tk_\w+", server.admin("token", "add", "me"))[0]
        configure(machine, ntfy=server.url, ntfy_token=server.token)
        yield server


@pytest.fixture
def server(machine):
    """Scripted, and under a sub-path. It has been sent one question."""
    with scripted() as server:
        configure(machine, ntfy=f"http://{server.address}/push/{TOPIC}/", ntfy_token="tk_SECRET")
        machine.ask("Keep the v1 API?", *CHOICE)
        send(machine)
        server.button = json.loads(server.requests[0].body)["actions"][0]
        yield server


def posts(server):
    return [json.loads(each.body) for each in server.requests if each.command == "POST"]


def line(message_id, text):
    return json.dumps({"id": message_id, "event": "message", "message": text}).encode() + b"\n"


def test_the_test_proves_the_round_trip(machine, phone):
    assert machine.cli("notify", "--test").splitlines() == [
        "notify.ntfy: sent.",
        "notify.ntfy: the server takes a button's tap.",
        "notify.ntfy: the tap came back.",
    ]
    assert phone.messages()[0]["message"].startswith("This is a test.")


def test_the_test_tells_when_the_buttons_may_not_write(machine, guarded):
    cure = "ntfy access everyone TOPIC-answers write-only"
    assert cure in machine.cli("notify", "--test", code=1)
    assert cure in notify_findings(machine)[0]
    guarded.admin("access", "everyone", f"{TOPIC}-answers", "write-only")
    machine.cli("notify", "--test")
    assert notify_findings(machine) == ["notify.ntfy"]


def test_with_access_control_no_message_holds_the_credential(machine, guarded):
    guarded.admin("access", "everyone", f"{TOPIC}-answers", "write-only")
    machine.ask(f"Keep {guarded.token}?", *CHOICE)
    send(machine)
    assert guarded.token not in json.dumps(guarded.messages())
    guarded.tap("Keep it")
    assert collect(machine) == {"Q1": "Keep it"}


@pytest.mark.parametrize(("token", "status"), [("", "403"), ("tk_" + "x" * 29, "401")])
def test_a_refusal_is_named_without_topic_or_token(machine, guarded, token, status):
    configure(machine, ntfy=guarded.url, ntfy_token=token)
    printed = machine.cli("notify", "--test", code=1) + machine.cli("doctor", code=1)
    assert printed.count(f"(HTTP {status})") == 2
    assert TOPIC not in printed
    assert "tk_" not in printed


def test_the_test_tells_when_the_server_keeps_no_taps(machine):
    with Ntfy(machine.root / "ntfy", cache_duration="0") as server:
        configure(machine, ntfy=server.url)
        assert "does not keep messages" in machine.cli("notify", "--test", code=1)


def test_what_the_rate_limit_refuses_is_sent_later(machine, server):
    machine.ask("Second?")
    machine.ask("Third?")
    server.respond = lambda request: request.reply(429)
    send(machine)
    assert len(posts(server)) == 2
    assert "rate limit" in notify_findings(machine)[0]
    server.respond = lambda request: request.reply()
    send(machine)
    titles = [each["title"] for each in posts(server)]
    assert titles[2:] == ["project · Q2", "project · Q3"]


def test_a_server_under_a_sub_path(machine, server):
    collect(machine)
    paths = [request.path for request in server.requests]
    assert paths == ["/push/", f"/push/{TOPIC}-answers/json?poll=1&since=all"]
    assert server.button["url"] == f"http://{server.address}/push/{TOPIC}-answers"


def test_no_request_is_made_while_no_button_is_outstanding(machine, server):
    machine.ask("Which port?")
    send(machine)
    machine.cli("answer", "Q1", "1")
    server.requests.clear()
    collect(machine)
    send(machine)
    assert server.requests == []


def test_only_the_stop_hook_sends(machine, server):
    machine.ask("Which port?")
    server.requests.clear()
    machine.start()
    machine.prompt("go ahead")
    machine.bash("ls")
    machine.hook("session-end")
    assert server.requests == []
    machine.stop()
    assert len(posts(server)) == 1


def test_a_session_does_not_try_a_failing_server_at_every_turn(machine, server):
    machine.ask("Which port?")
    server.respond = lambda request: request.reply(500)
    machine.stop()
    server.requests.clear()
    machine.stop()
    assert server.requests == []


@pytest.mark.parametrize("status", [301, 302, 307])
def test_a_redirect_is_not_followed(machine, server, status):
    with scripted() as elsewhere:
        server.respond = lambda request: request.reply(
            status, location=f"http://{elsewhere.address}/"
        )
        machine.ask("Which port?")
        send(machine)
        collect(machine)
    assert elsewhere.requests == []
    assert ["redirects" in text for text in notify_findings(machine)] == [True, True]


def test_a_login_page_is_no_delivery(machine, server):
    server.respond = lambda request: request.reply(body=b"<p>Log in", content_type="text/html")
    assert "not that of an ntfy server" in machine.cli("notify", "--test", code=1)


def test_a_message_that_arrived_without_a_reply_is_not_sent_again(machine, server):
    machine.ask("Keep the logo?", *CHOICE)
    server.respond = never_reply
    send(machine)
    arrived = json.dumps({"id": "a"} | posts(server)[-1]).encode()
    server.respond = lambda request: request.reply(body=arrived)
    send(machine)
    send(machine)
    assert len(posts(server)) == 2
    assert notify_findings(machine) == ["notify.ntfy"]


@pytest.mark.slow
def test_a_reply_that_trickles_in_is_given_up(machine, server):
    def trickle(request):
        request.reply(body=b"")
        while not server.ended.is_set():
            request.wfile.write(b" ")
            time.sleep(0.2)

    server.respond = trickle
    assert collect(machine) == {}
    assert notify_findings(machine)[0].endswith("no answer within 4 s")


def test_a_tap_is_found_among_huge_and_broken_lines(machine, server):
    junk = [line("a", "x" * 5_000_000), b"[" * 60_000 + b"\n", b"\xff\n", b"[]\n", line("b", {})]
    body = b"".join([*junk, line("c", server.button["body"])])
    server.respond = lambda request: request.reply(body=body)
    assert collect(machine) == {"Q1": "Delete it"}


def test_a_flood_is_read_on_from_where_time_ran_out(machine, server):
    def flood(request):
        request.reply(body=line("last", "junk"))
        never_reply(request)

    server.respond = flood
    collect(machine)
    server.respond = lambda request: request.reply(body=line("next", server.button["body"]))
    assert collect(machine) == {"Q1": "Delete it"}
    assert server.requests[-2].path.endswith("since=last")
