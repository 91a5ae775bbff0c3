"""demo: a day and a night with Holdover, played through the real hook processes."""

import json
import shlex
import shutil
import sys
import textwrap

import click

from holdover.cli import output
from holdover.cli.scratch import SESSION, Scratch, scratch
from holdover.text.errors import HoldoverError

_HOLDOVER = (sys.executable, "-EP", "-m", "holdover")
_VERIFY = 'ledger verify "hits skip the database" --covers "one process" --not expiry'
_QUESTION = (
    'ask "How stale may a profile be?" --context "Profiles change about once a week." --option "1 minute" '
    '--option "1 hour" --recommend "1 hour" --if-unanswered "entries never expire" --expect "a duration" '
    '--done-when "TTL is set in src/cache.py"'
)


@click.command()
@click.option("--verbose", is_flag=True, help="Also show what the agent runs and is told.")
def demo(verbose: bool) -> None:
    """Play a short story through the real hooks, in a temp folder. It needs no Claude Code and no key."""
    with scratch() as stage:
        story = _Story(stage, verbose=verbose)
        story.scene("You ask, it proposes, you say yes")
        story.hook("session-start", source="startup")
        story.type("add a cache")
        story.edit()
        story.reply("The lookup runs once per row. Want me to add an LRU in src/cache.py?")
        story.type("yes")
        story.scene("It works through the night, and files a question instead of stopping")
        story.agent(
            'ledger new cache --goal "GET /users is served from a cache" --next "Add expiry to src/cache.py"'
        )
        story.edit()
        story.agent(f"{_VERIFY} -- {shlex.quote(sys.executable)} -V")
        story.agent(_QUESTION)
        story.reply("The cache is in.")
        story.scene("In the morning")
        story.terminal("digest")
        story.scene("One key to answer, and the work goes on")
        story.type("Q1: 2")
        story.edit()
        story.reply("Entries now expire after an hour.")


class _Story:
    def __init__(self, stage: Scratch, *, verbose: bool) -> None:
        self._stage, self._verbose = stage, verbose

    def scene(self, title: str) -> None:
        output.say(f"\n{title}", bold=True)

    def type(self, prompt: str) -> None:
        _quote("you", prompt, "cyan")
        self.hook("user-prompt-submit", prompt=prompt)

    def reply(self, text: str) -> None:
        _quote("Claude", text)
        self.hook("stop", last_assistant_message=text)

    def edit(self) -> None:
        is_held = self.hook(
            "pre-tool-use", tool_name="Edit", tool_input={"file_path": "src/cache.py"}
        )
        _quote("Claude", f"Edit(src/cache.py){': held' * is_held}", "red" if is_held else None)

    def hook(self, event: str, **payload: object) -> bool:
        """Says whether it denied the call."""
        done = self._stage.hook([*_HOLDOVER, "hook", event], **payload)
        if done.returncode:
            raise HoldoverError(
                f"The {event} hook failed: {done.stderr.strip()}", "install Holdover again"
            )
        reply = json.loads(done.stdout or "{}")
        specific = reply.get("hookSpecificOutput", {})
        for key in ("permissionDecisionReason", "additionalContext") if self._verbose else ():
            _quote("to the agent", specific.get(key, ""), "yellow")
        _quote("Holdover", reply.get("systemMessage", "").removeprefix("Holdover: "), "green")
        return bool(specific.get("permissionDecision") == "deny")

    def agent(self, line: str) -> None:
        done = self._stage.run(
            [*_HOLDOVER, *shlex.split(line)], CLAUDECODE="1", CLAUDE_CODE_SESSION_ID=SESSION
        )
        if self._verbose:
            _quote("it runs", f"holdover {line}", "yellow")
            _quote("and reads", (done.stdout + done.stderr).strip(), "yellow")

    def terminal(self, line: str) -> None:
        _quote("you", f"$ holdover {line}", "cyan")
        _quote(
            "Holdover", self._stage.run([*_HOLDOVER, *shlex.split(line)]).stdout.strip(), "green"
        )


def _quote(label: str, text: str, colour: str | None = None) -> None:
    width = max(shutil.get_terminal_size((120, 24)).columns - 16, 40)
    lines = [
        part
        for line in text.splitlines()
        for part in textwrap.wrap(line, width, break_on_hyphens=False) or [""]
    ]
    for at, line in enumerate(lines):
        output.say(f"{'' if at else label:>12} │ {line}".rstrip(), colour)
