"""demo: a short story, played through the real hook processes."""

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
_EDIT = {"tool_name": "Edit", "tool_input": {"file_path": "src/cache.py"}}


@click.command()
def demo() -> None:
    """Play a short story through the real hooks, in a temp folder. It needs no Claude Code and no key."""
    with scratch() as stage:
        _hook(stage, "", "session-start", source="startup")
        _hook(stage, '1. Held. You type "add a cache".', "user-prompt-submit", prompt="add a cache")
        _hook(stage, "   The agent tries to edit src/cache.py.", "pre-tool-use", **_EDIT)
        _hook(stage, "", "stop", last_assistant_message="Which one?\nA) Redis\nB) an in-process LRU")
        _hook(
            stage,
            '2. Approved. It offers A) Redis or B) an in-process LRU, and you type "B".',
            "user-prompt-submit",
            prompt="B",
        )
        _hook(stage, "   It tries the edit again.", "pre-tool-use", **_EDIT)
        output.say("\n3. Asked. It starts a ledger, and files a question instead of stopping.", bold=True)
        _command(
            stage, 'ledger new cache --goal "GET /users is served from a cache" --next "Add expiry to src/cache.py"'
        )
        _command(
            stage, 'ask "How stale may a profile be?" --expect "a duration" --done-when "TTL is set in src/cache.py"'
        )
        _hook(stage, "4. Compacted, in mid-turn.", "session-start", source="compact")
        _hook(stage, "5. Resumed the next day.", "session-start", source="resume")
        _hook(stage, "6. The block. The agent ends its turn.", "stop", last_assistant_message="The cache is in.")
        _hook(stage, "   And its next turn.", "stop", last_assistant_message="Anything else?")


def _hook(stage: Scratch, scene: str, event: str, **payload: object) -> None:
    done = stage.hook([*_HOLDOVER, "hook", event], **payload)
    if done.returncode:
        raise HoldoverError(f"The {event} hook failed: {done.stderr.strip()}", "install Holdover again")
    if not scene:
        return
    output.say(f"\n{scene}", bold=True)
    reply = json.loads(done.stdout or "{}")
    specific = reply.get("hookSpecificOutput", {})
    _quote("denied", specific.get("permissionDecisionReason", ""), "red")
    _quote("to the agent", specific.get("additionalContext", ""))
    _quote("to you", reply.get("systemMessage", ""), "green")
    _quote("nothing", "" if reply else "(the hook is silent)")


def _command(stage: Scratch, line: str) -> None:
    done = stage.run([*_HOLDOVER, *shlex.split(line)], CLAUDECODE="1", CLAUDE_CODE_SESSION_ID=SESSION)
    _quote("it runs", f"holdover {line}", "cyan")
    _quote("and reads", (done.stdout + done.stderr).strip())


def _quote(label: str, text: str, colour: str | None = None) -> None:
    width = max(shutil.get_terminal_size((120, 24)).columns - 19, 40)
    lines = [part for line in text.splitlines() for part in textwrap.wrap(line, width, break_on_hyphens=False) or [""]]
    for at, line in enumerate(lines):
        output.say(f"{'' if at else label:>15} │ {line}".rstrip(), colour)
