"""A transcript's rows as Claude Code writes them, a cron line, and the passing of time."""

import json
import shlex
import subprocess
import sys
import time
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

from tests.machine import HOLDOVER

CLI = shlex.join(HOLDOVER)
AGENT = (sys.executable, str(Path(__file__).with_name("agent.py")))
CHOICE = ("--option", "Keep it", "--option", "Delete it", "--recommend", "2")
ASK = f"{CLI} ask 'Keep the v1 API?' --expect 'yes or no' --done-when 'docs say which'"

PROMPT = {"type": "user", "turnOrigin": "sdk", "message": {"content": "work"}}
CALL = {"type": "assistant", "message": {"stop_reason": "tool_use", "content": []}}
STOPPED = {"type": "system", "subtype": "stop_hook_summary"}
MAX_TURNS = {"type": "attachment", "attachment": {"type": "max_turns_reached"}}


def said(text, stop_reason="end_turn"):
    content = [{"type": "text", "text": text}]
    return {"type": "assistant", "message": {"stop_reason": stop_reason, "content": content}}


def api_error(kind, text):
    return said(text, "stop_sequence") | {"isApiErrorMessage": True, "error": kind}


def refusal(command, why="This command requires approval"):
    call = {"type": "tool_use", "id": "call", "name": "Bash", "input": {"command": command}}
    result = {"content": [{"type": "tool_result", "tool_use_id": "call"}]}
    return [
        {"type": "assistant", "message": {"content": [call]}},
        {"type": "user", "message": result, "toolUseResult": why, "toolDenialKind": "rejected"},
    ]


def add_rows(transcript, *rows):
    now = (datetime.now(UTC) + timedelta(milliseconds=1)).isoformat()
    with open(transcript, "a") as file:
        file.writelines(json.dumps({"timestamp": now} | row) + "\n" for row in rows)


def agent(ending="finished", script="true"):
    """A shell command that stands for `claude -p`."""
    return shlex.join([*AGENT, ending, script])


@contextmanager
def later(**span):
    """For the commands of a machine that forks."""
    real = time.time
    with mock.patch("time.time", lambda: real() + timedelta(**span).total_seconds()):
        yield


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "still waiting"
        time.sleep(0.02)


def recent(machine, since="2020-01-01"):
    [project] = machine.json("digest", "--since", since)["projects"]
    return [SimpleNamespace(**run) for run in project["runs"]]


def send(machine, cwd=None):
    """A turn ends."""
    machine.stop(session=f"s{time.monotonic_ns()}", cwd=cwd)


def collect(machine, cwd=None):
    """The answers that a digest has recorded in that project."""

    def answers():
        found = machine.json("questions", "--answered", cwd=cwd)
        return {(each["id"], each["answer"]) for each in found if each["source"] == "phone"}

    before = answers()
    machine.cli("digest", cwd=cwd)
    return dict(answers() - before)


def notify_findings(machine):
    findings = machine.json("doctor", code=None)
    return [finding["text"] for finding in findings if finding["topic"] == "notify"]


def new_ledger(machine, name="task", by="cli", **options):
    getattr(machine, by)(
        "ledger", "new", name, "--goal", "A cache", "--next", "Write it", **options
    )


def finish(name="task"):
    """A shell command by which an agent ends that task."""
    verify = f"{CLI} ledger verify works --covers all --not none -- true"
    return f"{CLI} ledger use {name}; {verify}; {CLI} ledger done --covers-goal all"


class Cron:
    """Always the same command line. What it does is in a script outside the project."""

    def __init__(self, machine):
        self.machine = machine
        self.script = machine.root / "script"
        self.command = ["sh", str(self.script)]

    def tick(self, *flags, does="", code=None, **options):
        self.script.write_text(f"echo ran\n{does}\n")
        return self.machine.cli("run", *flags, "--", *self.command, code=code, **options)

    def runs(self, *flags, **options):
        printed = self.tick(*flags, **options)
        assert printed == "" or printed.startswith("ran\n")
        return bool(printed)

    def why(self, *flags, **options):
        return self.tick("--dry-run", *flags, code=0, **options)

    def start(self, does, *flags):
        """A real process, once its command is under way. Also returns the command's id."""
        self.script.write_text(f"sleep 0.5; echo $$\n{does}\n")
        process = subprocess.Popen(
            [*HOLDOVER, "run", *flags, "--", *self.command],
            cwd=self.machine.project,
            env=self.machine.env,
            stdout=subprocess.PIPE,
        )
        with process.stdout:
            return process, int(process.stdout.readline())

    @property
    def job(self):
        [job] = self.machine.json("digest", "--since", "2020-01-01")["projects"][0]["jobs"]
        return SimpleNamespace(**job)

    @property
    def stall(self):
        """The one open question, which the job has filed."""
        [question] = self.machine.json("questions")
        assert (self.job.state, self.job.question) == ("needs_you", question["id"])
        return json.dumps(question, ensure_ascii=False)

    def minutes_to_wait(self):
        return round((datetime.fromisoformat(self.job.until).timestamp() - time.time()) / 60)
