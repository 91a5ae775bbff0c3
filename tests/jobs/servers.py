"""Servers on loopback: the real ntfy, and a scripted one for what ntfy cannot be made to do."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.request import Request, urlopen

import pytest

from tests.jobs.helpers import wait_until
from tests.machine import HOLDOVER

TOPIC = "night-SECRET"


def configure(machine, **keys):
    lines = [f"notify.{key} = {json.dumps(value)}\n" for key, value in keys.items()]
    machine.write(machine.home / ".claude/holdover.toml", "".join(lines))


@contextmanager
def listening(machine):
    """Runs `notify --listen`, and gives a function that waits until it has printed a text."""
    log = machine.root / "listener.log"
    with log.open("w") as file:
        process = subprocess.Popen(
            [*HOLDOVER, "notify", "--listen"],
            cwd=machine.home,
            env=machine.env,
            stdout=file,
            stderr=file,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
    try:
        yield lambda text, times=1: wait_until(lambda: log.read_text().count(text) == times)
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 0
    finally:
        process.kill()
        process.wait()


def _binary():
    beside = Path(sys.prefix, "ntfy", "bin")
    found = shutil.which("ntfy") or shutil.which("ntfy", path=beside)
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("ntfy is not installed")
    return found


class Ntfy:
    """The real server. Its `messages` and `tap` do what the phone's app would."""

    def __init__(self, folder, **settings):
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.address = f"127.0.0.1:{self.port}"
        self.url = f"http://{self.address}/{TOPIC}"
        self.token = ""
        self._folder = Path(folder)
        self._folder.mkdir()
        self._config = self._folder / "server.yml"
        usual = {
            "listen_http": self.address,
            "cache_file": str(self._folder / "cache.db"),
            "visitor_request_limit_burst": 10_000,
        }
        lines = [f"{k.replace('_', '-')}: {json.dumps(v)}\n" for k, v in (usual | settings).items()]
        self._config.write_text("".join(lines))

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        command = [_binary(), "serve", "--config", self._config]
        env = {"HOME": str(self._folder)}
        self._process = subprocess.Popen(command, env=env, stderr=subprocess.DEVNULL)
        wait_until(self._is_up)

    def stop(self):
        self._process.kill()
        self._process.wait()

    def admin(self, command, *arguments):
        env = {"HOME": str(self._folder), "NTFY_PASSWORD": "a-password"}
        line = [_binary(), command, "--config", self._config, *arguments]
        done = subprocess.run(line, env=env, capture_output=True, text=True, check=True)
        return done.stdout + done.stderr

    def messages(self):
        return [each for each in self.events() if each["event"] == "message"]

    def on_screen(self):
        """The titles of those that were not withdrawn."""
        gone = [each["sequence_id"] for each in self.events() if each["event"] == "message_delete"]
        return [each["title"] for each in self.messages() if each.get("sequence_id") not in gone]

    def events(self):
        headers = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        with urlopen(Request(f"{self.url}/json?poll=1", headers=headers)) as reply:
            return [json.loads(line) for line in reply]

    def tap(self, label, message=-1):
        [action] = [each for each in self.messages()[message]["actions"] if label in each["label"]]
        urlopen(action["url"], action["body"].encode()).close()

    def post_to_answers(self, text):
        urlopen(f"{self.url}-answers", text.encode()).close()

    def _is_up(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.body = self.rfile.read(int(self.headers.get("content-length", 0)))
        self.server.requests.append(self)
        self.server.respond(self)

    do_GET = do_DELETE = do_POST

    def reply(self, status=200, body=b'{"id": "a"}\n', **headers):
        self.send_response(status)
        for name, value in ({"content_type": "application/json"} | headers).items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def scripted(respond=_Handler.reply):
    """`respond` gets each request. `ended` is set when the test is over."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.requests = []
        server.respond = respond
        server.ended = threading.Event()
        server.address = f"127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.ended.set()
            server.shutdown()


def never_reply(request):
    request.server.ended.wait()
