"""The real Claude Code, from the claude-agent-sdk wheel, against a scripted model on loopback."""

import json
import shlex
import subprocess
import threading
import time
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.machine import Machine

DUMMY_KEY = "dummy-key-for-the-scripted-model"


def say(text):
    return {"type": "text", "text": text}


def call(tool, **arguments):
    return {"type": "tool_use", "name": tool, "input": arguments}


def bash(command):
    return call("Bash", command=command)


def api_error(status, kind="api_error"):
    return {"type": "error", "status": status, "error": {"type": kind, "message": "Out of order"}}


def usage_limit(seconds):
    """A subscriber's, which needs `Host.subscribe`."""

    def reply(_):
        facts = {"status": "rejected", "representative-claim": "seven_day"}
        facts["reset"] = str(int(time.time() + seconds))
        headers = {f"anthropic-ratelimit-unified-{name}": value for name, value in facts.items()}
        return api_error(429, "rate_limit_error") | {"headers": headers}

    return reply


def subagent(task, *, background):
    return call(
        "Agent",
        description="a part",
        prompt=f"SUBAGENT {task}",
        subagent_type="general-purpose",
        run_in_background=background,
    )


def text_of(value):
    """Every string in a request, as the model reads it."""
    if isinstance(value, str):
        return value
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return "\n".join(map(text_of, items))


class Script:
    """One agent's steps and its requests. A step is a block, or a function of what was sent."""

    def __init__(self, *steps):
        self.steps, self.requests = list(steps), []

    def reply(self, request):
        self.requests.append(request)
        step = self.steps.pop(0) if self.steps else say("done")
        return step(self.seen()) if callable(step) else step

    def seen(self, index=-1):
        request = self.requests[index]
        return text_of([request.get("system"), request["messages"]])

    def news(self, index=-1):
        """What a request added since the agent last spoke."""
        messages = self.requests[index]["messages"]
        spoke = max(
            (at for at, message in enumerate(messages) if message["role"] == "assistant"),
            default=-1,
        )
        return text_of(messages[spoke + 1 :])


class Model(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.main, self.sub = Script(), Script()
        self.context_tokens = 100
        self.side_reply = lambda seen: "ok"
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def reply(self, request):
        if not request.get("tools"):  # titles and other side requests
            return say(self.side_reply(text_of(request)))
        is_sub = "SUBAGENT" in text_of(request["messages"][0])
        if "<summary>" in text_of(
            request["messages"][-2:]
        ) and "<task-notification>" not in text_of(request["messages"][-2:]):
            self.context_tokens, self.summary_request = 100, text_of(request["messages"][-2:])
            return say(f"<summary>Work is under way.{' SUBAGENT' * is_sub}</summary>")
        return (self.sub if is_sub else self.main).reply(request)

    def then_compact(self, step):
        """After this step the context looks full, so the host compacts by itself."""

        def fill(_):
            self.context_tokens = 990_000
            return step

        return fill

    def handle_error(self, request, client_address):
        """A client that leaves in mid-reply is no fault of the test."""


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        if not self.path.split("?")[0].endswith("/messages"):
            return self._send("application/json", '{"input_tokens": 100}')
        block = self.server.reply(request)
        if block["type"] == "error":
            headers = block.pop("headers", {})
            return self._send("application/json", json.dumps(block), block["status"], **headers)
        if block["type"] == "text":
            start, delta, reason = (
                say(""),
                {"type": "text_delta", "text": block["text"]},
                "end_turn",
            )
        else:
            start = {**block, "id": f"toolu_{uuid.uuid4().hex}", "input": {}}
            delta, reason = (
                {"type": "input_json_delta", "partial_json": json.dumps(block["input"])},
                "tool_use",
            )
        usage = {"input_tokens": self.server.context_tokens, "output_tokens": 1}
        head = {
            "id": f"msg_{uuid.uuid4().hex}",
            "type": "message",
            "role": "assistant",
            "content": [],
        }
        events = [
            {
                "type": "message_start",
                "message": {**head, "model": request["model"], "usage": usage},
            },
            {"type": "content_block_start", "index": 0, "content_block": start},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {
                "type": "message_delta",
                "delta": {"stop_reason": reason},
                "usage": {"output_tokens": 9},
            },
            {"type": "message_stop"},
        ]
        return self._send(
            "text/event-stream",
            "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events),
        )

    def _send(self, kind, body, status=200, **headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.send_header("content-type", kind)
        self.send_header("content-length", str(len(body.encode())))
        self.end_headers()
        self.wfile.write(body.encode())


class Host(Machine):
    def __init__(self, binary, root, project="project"):
        super().__init__(root, project)
        self.binary, self.model, self.session_id = str(binary), Model(), ""
        self.env |= {
            "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{self.model.server_port}",
            "ANTHROPIC_API_KEY": DUMMY_KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
        }

    def subscribe(self):
        self.env["CLAUDE_CODE_OAUTH_TOKEN"] = self.env.pop("ANTHROPIC_API_KEY")

    def run(
        self,
        prompt,
        *steps,
        sub=(),
        resume=False,
        flags=(),
        cwd=None,
        allowed="Bash,Edit,Write,Read,Agent",
    ):
        """One `claude -p`. Returns what it prints as its result."""
        self.model.main, self.model.sub = Script(*steps), Script(*sub)
        command = [
            self.binary,
            "-p",
            prompt,
            "--output-format",
            "json",
            "--permission-mode",
            "default",
            *flags,
        ]
        command += ["--resume", self.session_id] if resume else []
        command += ["--allowedTools", allowed] if allowed else []
        done = self.claude(*command[1:], cwd=cwd)
        assert done.returncode == 0, done.stdout + done.stderr
        self.result = json.loads(done.stdout)
        self.session_id = self.result["session_id"]
        return self.result["result"]

    def claude(self, *arguments, cwd=None):
        options = {
            "text": True,
            "capture_output": True,
            "stdin": subprocess.DEVNULL,
            "timeout": 300,
        }
        return subprocess.run(
            [self.binary, *arguments], cwd=cwd or self.project, env=self.env, **options
        )

    def write_step(self, name="made.txt"):
        return call("Write", file_path=str(self.project / name), content="x\n")

    def settings(self, path=".claude/settings.json", **keys):
        file = self.project / path
        self.write(file, json.dumps((json.loads(file.read_text()) if file.exists() else {}) | keys))


class Terminal:
    """The terminal UI, under a tmux server of its own."""

    def __init__(self, host, *flags):
        self.host, self._socket = host, f"holdover-{uuid.uuid4().hex[:8]}"
        known = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": [DUMMY_KEY[-20:]]},
            "projects": {str(host.project): {"hasTrustDialogAccepted": True}},
        }
        host.write(host.home / ".claude.json", json.dumps(known))
        command = shlex.join([host.binary, "--permission-mode", "default", *flags])
        self._tmux("new-session", "-d", "-x", "120", "-y", "200", "-c", str(host.project), command)

    def __enter__(self):
        try:
            self.wait_for("❯")
        except AssertionError:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self._tmux("kill-server")

    def screen(self):
        return self._tmux("capture-pane", "-p", "-J", "-S", "-").rstrip()

    def keys(self, *keys):
        self._tmux("send-keys", *keys)

    def send(self, text):
        self.keys("-l", text)
        self.wait_until(lambda: self._shows(text.lstrip("!")[-30:].strip()))
        time.sleep(0.3)  # Enter right after a burst of text counts as part of a paste
        self.keys("Enter")

    def type(self, text, *steps, until):
        self.host.model.main.steps += steps
        self.send(text)
        return self.wait_for(until)

    def wait_for(self, text, seconds=60):
        """Until the text shows, and the host has been idle for a moment."""
        self.wait_until(
            lambda: self._shows(text) and not self._shows("esc to interrupt"), seconds, times=3
        )
        return self.screen()

    def wait_until(self, condition, seconds=60, times=1):
        deadline, streak = time.monotonic() + seconds, 0
        while streak < times:
            assert time.monotonic() < deadline, f"still waiting, at:\n{self.screen()}"
            streak = streak + 1 if condition() else 0
            time.sleep(0.1)

    def _shows(self, text):
        return text in " ".join(self.screen().split())

    def _tmux(self, *arguments):
        env = self.host.env | {"TERM": "xterm-256color", "SHELL": "/bin/bash"}
        command = ["tmux", "-u", "-f", "/dev/null", "-L", self._socket, *arguments]
        return subprocess.run(command, env=env, capture_output=True, text=True).stdout
