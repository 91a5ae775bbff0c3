"""The agent's calls of `holdover`: granted if they are plain bookkeeping, denied if they are the user's to make."""

import os

from holdover.core.event import Event
from holdover.core.outcome import NOTHING, Outcome
from holdover.core.shell import plain
from holdover.gate.commands import own
from holdover.host import client
from holdover.text import paths


def verdict(event: Event) -> Outcome:
    command = event.payload.command
    words = plain.words(command) or []
    if words[:1] == ["holdover"] and not own.inner_command(words[1:]):
        reason = own.reserved(words[1:])
        if not reason and event.payload.tool_name == "Bash" and _is_granted(event, words[1:]):
            return Outcome("allow", "Holdover: the agent's own bookkeeping.")
    elif any(word in command for word in own.TELLTALES):
        from holdover.gate.commands.shell import why_reserved  # loads the parser

        reason = why_reserved(command)
    else:
        reason = ""
    return Outcome("deny", f"Holdover: {reason}.") if reason else NOTHING


def _is_granted(event: Event, arguments: list[str]) -> bool:
    """A grant must not also lift the sandbox, nor let --plan copy a file that the agent may not read."""
    if event.payload.tool_input.get("dangerouslyDisableSandbox") or not own.is_bookkeeping(arguments):
        return False
    plans = [arguments[at + 1] for at, word in enumerate(arguments[:-1]) if word == "--plan"]
    plans += [word.removeprefix("--plan=") for word in arguments if word.startswith("--plan=")]
    folders = (event.project.scratchpad, event.resolve(os.path.join(client.config_dir(), "plans")))
    return all(any(paths.is_inside(event.resolve(plan), folder) for folder in folders) for plan in plans)
