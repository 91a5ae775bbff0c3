"""What passes while the flag is up."""

import os
from collections.abc import Sequence
from fnmatch import fnmatch

from holdover.core import config
from holdover.core.event import Event
from holdover.core.outcome import NOTHING, Outcome
from holdover.core.store import state_dir
from holdover.gate import mcp, messages
from holdover.gate.state import GateState
from holdover.gate.verdict import Held, Ledgers
from holdover.host import client, settings, tools
from holdover.text import paths
from holdover.text.display import one_line
from holdover.text.errors import HoldoverError


def decide(event: Event, state: GateState, ledgers: Ledgers, *, is_held: bool) -> Outcome:
    if "holdover" in event.payload.command:
        from holdover.gate import own_calls

        if own_calls.is_granted(event, ledgers):
            return Outcome("allow", "Holdover: the agent's own bookkeeping.")
    held = verdict(event, ledgers, is_held=is_held)
    if held is None:
        return NOTHING
    if held.is_merely_unknown and _user_can_be_asked(state):
        return Outcome("ask", messages.ask_to_run(event, held))
    if held.kind != "user only":
        _note_denial(state)
    return Outcome("deny", messages.denial(event, state, held))


def _user_can_be_asked(state: GateState) -> bool:
    return state.mode == "queries" and client.attended() and not state.is_on_hold


def _note_denial(state: GateState) -> None:
    try:
        with state.changing():
            state.record = state.record._replace(turn=state.record.turn._replace(was_denied=True))
            if state.flag == "down":  # the agent will now propose it, and that needs an approval
                state.put_up("beyond_errand")
    except HoldoverError:
        pass  # the denial stands even if the state cannot be written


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
        passes = mcp.reads(tool[:500]) or _matches(tool, event.config.gate.allow_tools)
        return (
            None
            if passes
            else Held(
                "its name does not say that it reads", "unknown tool", part=one_line(tool, 100)
            )
        )
    if tool in tools.BY_ACTION and not mcp.reads(payload.action[:500]):
        return Held("it changes something elsewhere", part=tool)
    if payload.changes_something:
        return Held("called this way, it changes a work tree or something elsewhere", part=tool)
    return None if tool else Held("a call with no tool name")


def _of_edit(event: Event, ledgers: Ledgers) -> Held | None:
    path, shown = (
        event.edited_file,
        one_line(event.payload.file_path.removeprefix(event.project.root + os.sep), 200),
    )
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

    def may_write(
        target: str,
    ) -> bool:  # not in the memory folder or the ledger: their guards see only edits
        path = event.resolve(target)
        return (
            _is_exempt(event, path)
            and not _is_protected(event, path)
            and not ledgers.is_ledger(path)
        )

    errands = GateState.of(event).record.permit_for(payload.prompt_id)
    judge = Judge(event.config.gate.allow_commands, may_write, errands, event.cwd)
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
    patterns = [
        os.path.join(project.root, os.path.expanduser(p)) for p in event.config.gate.allow_paths
    ]
    if any(paths.is_inside(path, os.path.realpath(pattern)) for pattern in patterns):
        return True
    relative = os.path.relpath(path, project.root) if paths.is_inside(path, project.root) else ""
    globs = [os.path.expanduser(p) for p in event.config.gate.allow_paths if "*" in p or "?" in p]
    return any(
        _matches(path if os.path.isabs(glob) else relative, [os.path.normpath(glob)])
        for glob in globs
    )


def _is_protected(event: Event, path: str) -> bool:
    """The flag, the state, the config and the hooks' registration: no exemption reaches these."""
    project = event.project
    guarded = [
        state_dir(),
        config.user_file(),
        config.project_file(project.root),
        config.project_file(project.main),
    ]
    guarded += settings.in_force(project.start, project.main)
    if name := event.config.gate.workspace_flag:
        guarded.append(os.path.join(project.root, name))
    return any(paths.is_inside(path, os.path.realpath(place)) for place in guarded)


def _matches(name: str, patterns: Sequence[str]) -> bool:
    return bool(name) and any(fnmatch(name, pattern) for pattern in patterns)
