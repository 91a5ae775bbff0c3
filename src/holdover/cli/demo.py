"""demo: a day and a night with Holdover, played through the real hook processes."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import textwrap
from itertools import takewhile
from pathlib import Path

import click

from holdover.cli import output
from holdover.core import files
from holdover.errors import HoldoverError
from holdover.host.scratch import Scratch, scratch

_HOLDOVER = (sys.executable, "-EP", "-m", "holdover")
_NIGHT = 'night "Make the cache expire" --check "grep -q TTL cache.py" --budget 5'
_QUESTION = """ask "How stale may a profile be?" --context "Profiles change about once a week." \
    --option "1 minute" --option "1 hour" --recommend "1 hour" \
    --expect "a duration" --done-when "TTL is set in cache.py" """
_REPORT = "Entries now expire after an hour. Mind that a restart empties the cache."
# It stands for `claude`: its first run asks, and its second finishes the task.
_AGENT = f"""#!/bin/sh
[ "$1" = auth ] && exit 0
export CLAUDECODE=1 CLAUDE_CODE_SESSION_ID=run$$ CLAUDE_CODE_SESSION_ATTENDED=0
export CLAUDE_PROJECT_DIR="$PWD"
holdover() {{ {shlex.join(_HOLDOVER)} "$@"; }}
hook() {{
    printf '{{"session_id": "run%s", "last_assistant_message": "%s"}}' $$ "$2" | holdover hook "$1"
}}
hook session-start
if holdover show Q1; then
    echo "TTL = 3600" >> cache.py
    holdover close Q1 -- grep -q TTL cache.py
    holdover ledger verify "entries expire" --covers TTL --not none -- grep -q TTL cache.py
    holdover ledger done --covers-goal "the claim is the Goal"
    hook stop "{_REPORT}"
else
    echo "def is_fresh(entry): ..." >> cache.py
    holdover {_QUESTION}
    holdover ledger next "Wait for Q1"
    hook stop "All is ready but the duration."
fi
"""


@click.command()
@click.option("--verbose", is_flag=True, help="Also show what the agent is told.")
def demo(verbose: bool) -> None:
    """Play a day and a night through the real hooks. It needs no Claude Code and no key."""
    with scratch() as stage:
        has_tools = bool(shutil.which("git")) and os.name == "posix"
        if has_tools:
            Path(stage.project, "cache.py").write_text("cache = {}\n", "utf-8")
            author = ("-c", "user.name=You", "-c", "user.email=you@example.com")
            for words in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-nm", "A cache"]):
                stage.run(["git", *author, *words])
        stage.run([*_HOLDOVER, "install", "--local", "--gate", "queries"])
        story = _Story(stage, verbose=verbose)
        _day(story)
        if has_tools:
            _night(story)
        else:
            story.scene("The night is left out, since its stand-in for Claude needs git and sh")


def _day(story: "_Story") -> None:
    story.hook("session-start", source="startup")
    story.scene("By day, a question never changes your code, and an order needs no second yes")
    story.type("why is GET /users so slow?")
    story.edit()
    story.reply("The lookup runs once per row. Want me to add a cache?")
    story.type("yes")
    story.edit()
    story.reply("The cache is in.")
    story.hook("session-end")


def _night(story: "_Story") -> None:
    story.scene("At night, one command works on a branch of its own, and asks if it must")
    with story.start(_NIGHT) as night:
        assert night.stdout
        story.show("".join(takewhile(lambda line: "holdover inbox" not in line, night.stdout)))
        story.scene("One tap on your phone answers, or one line in a terminal or a chat")
        story.terminal("answer Q1 2")
        night.communicate()
    story.scene("In the morning")
    story.terminal("digest")


class _Story:
    def __init__(self, stage: Scratch, *, verbose: bool) -> None:
        self._stage = stage
        self._verbose = verbose

    def scene(self, title: str) -> None:
        output.say(f"\n{title}", bold=True)

    def type(self, prompt: str) -> None:
        _quote("you", prompt, "cyan")
        self.hook("user-prompt-submit", prompt=prompt)

    def reply(self, text: str) -> None:
        _quote("Claude", text)
        self.hook("stop", last_assistant_message=text)

    def edit(self) -> None:
        edit = {"file_path": "cache.py"}
        if self.hook("pre-tool-use", tool_name="Edit", tool_input=edit):
            _quote("Claude", "Edit(cache.py): held", "red")
        else:
            _quote("Claude", "Edit(cache.py)")

    def hook(self, event: str, **payload: object) -> bool:
        """Says whether it denied the call."""
        done = self._stage.hook([*_HOLDOVER, "hook", event], **payload)
        if done.returncode:
            raise HoldoverError(
                f"The {event} hook failed: {done.stderr.strip()}", "install Holdover again"
            )
        reply = json.loads(done.stdout or "{}")
        specific = reply.get("hookSpecificOutput", {})
        if self._verbose:
            for key in ("permissionDecisionReason", "additionalContext"):
                _quote("to the agent", specific.get(key, ""), "yellow")
        _quote("Holdover", reply.get("systemMessage", "").removeprefix("Holdover: "), "green")
        return bool(specific.get("permissionDecision") == "deny")

    def terminal(self, line: str) -> None:
        _quote("you", f"$ holdover {line}", "cyan")
        done = self._stage.run([*_HOLDOVER, *shlex.split(line)])
        self.show(done.stdout + done.stderr)

    def start(self, line: str) -> subprocess.Popen[str]:
        """With a script in the place of `claude`."""
        _quote("you", f"$ holdover {line}", "cyan")
        stage = self._stage
        files.write_private(os.path.join(stage.folder, "claude"), _AGENT.encode(), 0o700)
        return subprocess.Popen(
            [*_HOLDOVER, *shlex.split(line)],
            cwd=stage.project,
            env=stage.env | {"PATH": os.pathsep.join([stage.folder, *os.get_exec_path()])},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )

    def show(self, printed: str) -> None:
        _quote("Holdover", printed.rstrip().replace(self._stage.folder, "~"), "green")


def _quote(label: str, text: str, colour: str | None = None) -> None:
    width = max(shutil.get_terminal_size((120, 24)).columns - 16, 40)
    lines = [
        part
        for line in text.splitlines()
        for part in textwrap.wrap(line, width, break_on_hyphens=False) or [""]
    ]
    for line in lines:
        output.say(f"{label:>12} │ {line}".rstrip(), colour)
        label = ""
