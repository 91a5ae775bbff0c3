"""demo: a day and a night with Holdover, played through the real hook processes."""

import json
import shlex
import shutil
import sys
import textwrap

import click

from holdover.cli import output
from holdover.errors import HoldoverError
from holdover.host.scratch import SESSION, Scratch, scratch

_HOLDOVER = (sys.executable, "-EP", "-m", "holdover")
_CRON_PATH = "PATH=/home/you/.local/bin:/usr/bin:/bin"
_NIGHTLY = 'claude -p "Carry on." --permission-mode acceptEdits --allowedTools Bash'
_NEW_LEDGER = """ledger new cache --goal "GET /users is served from a cache"
    --next "Add expiry to src/cache.py" """
_VERIFY = 'ledger verify "hits skip the database" --covers "one process" --not expiry'
_QUESTION = """ask "How stale may a profile be?" --context "Profiles change about once a week."
    --option "1 minute" --option "1 hour" --recommend "1 hour"
    --if-unanswered "entries never expire" --expect "a duration"
    --done-when "TTL is set in src/cache.py" """


@click.command()
@click.option("--verbose", is_flag=True, help="Also show what the agent runs and is told.")
def demo(verbose: bool) -> None:
    """Play a short story through the real hooks. It needs no Claude Code and no key."""
    with scratch() as stage:
        if shutil.which("git"):
            stage.run(["git", "init"])
        stage.run([*_HOLDOVER, "install", "--gate", "queries"])
        story = _Story(stage, verbose=verbose)
        story.hook("session-start", source="startup")
        _day(story)
        _night(story)
        _morning(story)


def _day(story: "_Story") -> None:
    story.scene("After `holdover install --gate queries`, a question never changes your code")
    story.type("why is GET /users so slow?")
    story.edit()
    story.reply("The lookup runs once per row. Want me to add an LRU in src/cache.py?")
    story.type("yes")
    story.edit()
    story.reply("The cache is in.")
    story.scene("An order needs no second yes, and the agent's questions do not stop it")
    story.type("add expiry too, and keep a ledger")
    story.agent(_NEW_LEDGER)
    story.edit()
    story.agent(f"{_VERIFY} -- {shlex.quote(sys.executable)} -V")
    story.agent(_QUESTION)
    story.reply("All is ready but the duration.")


def _night(story: "_Story") -> None:
    story.scene("One cron line carries on through the night, whenever there is work")
    _quote("crontab", f"{_CRON_PATH}\n*/5 * * * * cd ~/shop && holdover run -- {_NIGHTLY}", "cyan")
    story.terminal(f"run --dry-run -- {_NIGHTLY}")


def _morning(story: "_Story") -> None:
    story.scene("In the morning")
    story.terminal("digest")
    story.scene("One tap or one key answers, and the work goes on")
    _quote("phone", "With notify.ntfy set, Q1 is here, with a button for each option.", "cyan")
    story.type("Q1: 2")
    story.edit()
    story.reply("Entries now expire after an hour.")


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
        edit = {"file_path": "src/cache.py"}
        if self.hook("pre-tool-use", tool_name="Edit", tool_input=edit):
            _quote("Claude", "Edit(src/cache.py): held", "red")
        else:
            _quote("Claude", "Edit(src/cache.py)")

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

    def agent(self, line: str) -> None:
        words = shlex.split(line)
        done = self._stage.run([*_HOLDOVER, *words], CLAUDECODE="1", CLAUDE_CODE_SESSION_ID=SESSION)
        if self._verbose:
            _quote("it runs", f"holdover {shlex.join(words)}", "yellow")
            _quote("and reads", (done.stdout + done.stderr).strip(), "yellow")

    def terminal(self, line: str) -> None:
        _quote("you", f"$ holdover {line}", "cyan")
        done = self._stage.run([*_HOLDOVER, *shlex.split(line)])
        _quote("Holdover", done.stdout.strip(), "green")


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
