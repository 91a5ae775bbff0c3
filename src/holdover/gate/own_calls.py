"""The agent's calls of `holdover`, which are granted if they are plain bookkeeping."""

import os
from itertools import pairwise

from holdover.core import files
from holdover.core.event import Event
from holdover.gate.shell import own, plain
from holdover.gate.verdict import Ledgers
from holdover.host import agent_path, client, tools


def plain_call(command: str, *, powershell: bool = False) -> list[str] | None:
    """The arguments, if the command is one call of ours that runs no other."""
    words = _powershell_words(command) if powershell else plain.words(command)
    if not words or words[0] != "holdover" or own.inner_command(words[1:]):
        return None
    return words[1:]


def is_granted(event: Event, ledgers: Ledgers) -> bool:
    """A grant must not lift the sandbox, bind a new file, or copy one that may not be read."""
    payload = event.payload
    arguments = plain_call(payload.command, powershell=payload.tool_name == tools.POWERSHELL)
    if arguments is None or own.users_own(arguments) or not own.is_bookkeeping(arguments):
        return False
    if payload.tool_name == tools.MONITOR or payload.lifts_sandbox:
        return False
    if name := own.file_to_bind(arguments):
        return ledgers.has_been_bound(_ledger_file(event, name))
    return all(_is_agents_own(event, plan) for plan in _plans(arguments))


def _powershell_words(command: str) -> list[str] | None:
    in_full = f"{agent_path.own_powershell_command()} "
    if command.startswith(in_full):
        command = f"holdover {command.removeprefix(in_full)}"
    return plain.powershell_words(command)


def _ledger_file(event: Event, name: str) -> str:
    """Found as the CLI finds it: from the shell's folder, then from the root."""
    candidates = [event.resolve(name), event.resolve(os.path.join(event.project.root, name))]
    return next(filter(os.path.isfile, candidates), "")


def _plans(arguments: list[str]) -> list[str]:
    apart = [value for option, value in pairwise(arguments) if option == "--plan"]
    joined = [word.removeprefix("--plan=") for word in arguments if word.startswith("--plan=")]
    return apart + joined


def _is_agents_own(event: Event, plan: str) -> bool:
    folders = (event.project.scratchpad, event.resolve(os.path.join(client.config_dir(), "plans")))
    return any(files.is_inside(event.resolve(plan), folder) for folder in folders)
