"""What passes while the flag is up."""

from __future__ import annotations

import os
from fnmatch import fnmatch

from holdover.core import config
from holdover.core.event import Event
from holdover.core.outcome import NOTHING, Outcome
from holdover.core.store import state_dir
from holdover.gate import messages
from holdover.gate.state import GateState
from holdover.gate.verdict import Held
from holdover.host import settings, tools
from holdover.text import paths
from holdover.text.display import one_line
from holdover.text.errors import HoldoverError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from holdover.gate.verdict import Ledgers


def decide(event: Event, ledgers: Ledgers, *, is_held: bool) -> Outcome:
    if "holdover" in event.payload.command:
        from holdover.gate import own_calls

        if own_calls.is_granted(event, ledgers):
            return Outcome("allow", "Holdover: the agent's own bookkeeping.")
    if not (held := verdict(event, ledgers, is_held=is_held)):
        return NOTHING
    state = GateState.of(event)
    try:
        if held.kind != "user only":
            state.note_denial()
            if state.flag == "down":  # the agent will now propose it, and that needs an approval
                state.put_up("a change beyond the errand")
    except HoldoverError:
        pass  # it only feeds one line at Stop
    word = messages.word(event.config, scheduled=state.scheduled)
    return Outcome("deny", messages.denial(held, word, event.project.scratchpad))


def verdict(event: Event, ledgers: Ledgers, *, is_held: bool) -> Held | None:
    """None if the call passes."""
    payload, tool = event.payload, event.payload.tool_name
    if "holdover" in payload.command:
        from holdover.gate import own_calls

        if held := own_calls.users_own(payload.command):
            return held
    if not is_held:
        return None
    if tool in tools.EDITS:
        return _of_edit(event, ledgers)
    if tool in tools.SHELLS:
        return _of_command(event, ledgers)
    if tool.startswith(tools.MCP_PREFIX):
        from holdover.gate import mcp

        passes = mcp.reads(tool[:500]) or _matches(tool, event.config.gate.allow_tools)
        return None if passes else Held("its name does not say that it reads", "unknown tool", part=one_line(tool, 100))
    if payload.changes_something:
        return Held("called this way, it makes or removes a work tree, or changes something elsewhere", part=tool)
    return None if tool else Held("a call with no tool name")


def _of_edit(event: Event, ledgers: Ledgers) -> Held | None:
    path, shown = event.edited_file, one_line(event.payload.file_path.removeprefix(event.project.root + os.sep), 200)
    if path and _is_protected(event, path):
        return Held("it is part of the gate itself", part=shown)
    if ledgers.is_ledger(path) or _is_exempt(event, path, event.project.memory):
        return None
    return Held(f"{event.payload.tool_name} of `{shown}`")


def _of_command(event: Event, ledgers: Ledgers) -> Held | None:
    payload = event.payload
    if not payload.has_command:
        return None if payload.only_listens else Held(f"a {payload.tool_name} call with no command")
    from holdover.gate.shell import command  # loads the parser, which an edit does not need
    from holdover.gate.shell.judge import Judge

    def may_write(target: str) -> bool:  # not in the memory folder or the ledger: their guards see only edits
        path = event.resolve(target)
        return _is_exempt(event, path) and not _is_protected(event, path) and not ledgers.is_ledger(path)

    judge = Judge(event.config.gate.allow_commands, may_write, GateState.of(event).errands, event.cwd)
    return command.verdict(payload.command, judge, powershell=payload.tool_name == tools.POWERSHELL)


def _is_exempt(event: Event, path: str, *more: str) -> bool:
    project = event.project
    if not path:
        return False
    if any(paths.is_inside(path, os.path.realpath(folder)) for folder in more):
        return True
    if project.is_in_scratchpad(path):
        return True
    if path.endswith(".md") and os.path.dirname(path) == os.path.realpath(project.plans):
        return True
    patterns = [os.path.join(project.root, os.path.expanduser(p)) for p in event.config.gate.allow_paths]
    if any(paths.is_inside(path, os.path.realpath(pattern)) for pattern in patterns):
        return True
    relative = os.path.relpath(path, project.root) if paths.is_inside(path, project.root) else ""
    globs = [os.path.expanduser(p) for p in event.config.gate.allow_paths if "*" in p or "?" in p]
    return any(_matches(path if os.path.isabs(glob) else relative, [os.path.normpath(glob)]) for glob in globs)


def _is_protected(event: Event, path: str) -> bool:
    """The flag, the state, the config and the hooks' registration: no exemption reaches these."""
    project = event.project
    guarded = [state_dir(), config.user_file(), config.project_file(project.root), config.project_file(project.main)]
    guarded += settings.in_force(project.start, project.main)
    if name := event.config.gate.workspace_flag:
        guarded.append(os.path.join(project.root, name))
    return any(paths.is_inside(path, os.path.realpath(place)) for place in guarded)


def _matches(name: str, patterns: Sequence[str]) -> bool:
    return bool(name) and any(fnmatch(name, pattern) for pattern in patterns)
