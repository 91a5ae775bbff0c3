"""The agent's calls of `holdover`: granted if they are plain bookkeeping, denied if they are the user's to make."""

from __future__ import annotations

import os

from holdover.core.event import Event
from holdover.gate.shell import own, plain
from holdover.gate.verdict import Held
from holdover.host import agent_path, client, tools
from holdover.text import paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from holdover.gate.verdict import Ledgers


def users_own(command: str) -> Held | None:
    if (arguments := _plain_call(command)) is not None:
        return own.users_own(arguments)
    if not any(word in command for word in own.TELLTALES):
        return None
    from holdover.gate.shell.command import users_own_part  # loads the parser

    return users_own_part(command)


def _plain_call(command: str, *, powershell: bool = False) -> list[str] | None:
    """The arguments, if the command is one call of ours that runs no other."""
    if powershell:
        in_full = f"{agent_path.own_powershell_command()} "
        command = (
            f"holdover {command.removeprefix(in_full)}" if command.startswith(in_full) else command
        )
    words = (plain.powershell_words if powershell else plain.words)(command) or []
    return words[1:] if words[:1] == ["holdover"] and not own.inner_command(words[1:]) else None


def is_granted(event: Event, ledgers: Ledgers) -> bool:
    """A grant must not lift the sandbox, bind a new file, or let --plan copy one that the agent may not read."""
    arguments = _plain_call(
        event.payload.command, powershell=event.payload.tool_name == tools.POWERSHELL
    )
    if arguments is None or own.users_own(arguments) or not own.is_bookkeeping(arguments):
        return False
    if event.payload.tool_name == tools.MONITOR or event.payload.lifts_sandbox:
        return False
    if name := own.file_to_bind(
        arguments
    ):  # the CLI looks for it from the shell's folder, then from the root
        places = [event.resolve(name), event.resolve(os.path.join(event.project.root, name))]
        return ledgers.has_been_bound(next(filter(os.path.isfile, places), ""))
    plans = [arguments[at + 1] for at, word in enumerate(arguments[:-1]) if word == "--plan"]
    plans += [word.removeprefix("--plan=") for word in arguments if word.startswith("--plan=")]
    folders = (event.project.scratchpad, event.resolve(os.path.join(client.config_dir(), "plans")))
    return all(
        any(paths.is_inside(event.resolve(plan), folder) for folder in folders) for plan in plans
    )
