"""The signal, against a receiver on loopback, and against a real ntfy server where one is installed."""

import json
import os
import shutil
import socket
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.request import urlopen

import pytest

from tests.machine import UNATTENDED


@pytest.fixture
def receiver():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.messages.append(
                json.loads(self.rfile.read(int(self.headers["content-length"])))["message"]
            )
            self.send_response(server.status)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.messages, server.status, server.url = (
            [],
            200,
            f"json://me:SECRET@127.0.0.1:{server.server_port}/SECRET",
        )
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield server
        server.shutdown()


def configure(machine, *urls):
    machine.write(machine.home / ".claude/holdover.toml", f"notify.urls = {json.dumps(urls)}")


def test_one_message_for_new_questions_that_copies_none(machine, receiver):
    configure(machine, receiver.url)
    machine.stop()
    machine.ask("First?")
    machine.ask("Second?")
    machine.stop(env=UNATTENDED | {"HOLDOVER": "quiet"})
    machine.stop(session="next")
    assert receiver.messages == [
        f"project: new questions wait for you: 2. Run `holdover inbox`, or see {machine.registry}"
    ]


def test_a_dead_service_loses_nothing_and_shows_in_doctor_without_its_url(machine, receiver):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        configure(machine, f"json://127.0.0.1:{silent.getsockname()[1]}/SECRET", receiver.url)
        receiver.status = 500
        machine.ask()
        assert "Keep the v1 API?" in machine.stop().notice
    printed = machine.cli("doctor", code=1) + machine.hook("stop", "--debug").stderr
    assert "URL 1 (json://…): the last message failed: no answer within 4 s" in printed
    receiver.status, receiver.messages[:] = 200, []
    machine.stop(session="next")
    printed += machine.cli("notify", "--test", code=1)
    assert (
        "URL 2 (json://…): sent" in printed
        and "SECRET" not in printed
        and len(receiver.messages) == 2
    )


def test_a_project_cannot_choose_who_is_told(machine, receiver):
    machine.configure(f'notify.urls = ["{receiver.url}"]')
    machine.ask()
    notice = machine.start().notice + machine.stop().notice
    assert "notify is ignored" in notice and "SECRET" not in notice and receiver.messages == []


@pytest.mark.skipif(not shutil.which("ntfy"), reason="ntfy is not installed")
def test_a_real_ntfy_server(machine):
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    command = [shutil.which("ntfy"), "serve", "--listen-http", address, "--config", os.devnull]
    with subprocess.Popen(command, env=machine.env, stderr=subprocess.PIPE) as server:
        try:
            server.stderr.readline()
            time.sleep(0.5)
            configure(machine, f"ntfy://{address}/night")
            machine.ask()
            machine.stop()
            with urlopen(f"http://{address}/night/json?poll=1") as reply:
                assert "new questions wait for you: 1" in json.loads(reply.read())["message"]
        finally:
            server.kill()
