"""What passes while the flag is up."""

from __future__ import annotations

import os

from holdover.core import config
from holdover.core.event import Event
from holdover.core.outcome import NOTHING, Outcome
from holdover.core.store import state_dir
from holdover.gate import messages
from holdover.host import settings
from holdover.host.payload import EDIT_TOOLS, SHELL_TOOLS
from holdover.text import paths
from holdover.text.display import one_line
from holdover.text.errors import HoldoverError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


def verdict(event: Event) -> Outcome:
    if not (what := why_held(event)):
        return NOTHING
    try:
        event.session.claim("denied")
    except HoldoverError:
        pass  # it only feeds one line at Stop
    return Outcome("deny", messages.denial(messages.word_for(event), what, event.project.scratchpad))


def why_held(event: Event) -> str:
    """The offending part of the call, or "" if it passes."""
    payload, tool = event.payload, event.payload.tool_name
    if tool in EDIT_TOOLS:
        path = event.edited_file
        shown = one_line(payload.file_path.removeprefix(event.project.root + os.sep), 200)
        if path and _is_protected(event, path):
            return f"`{shown}` is part of the gate itself"
        if event.is_ledger(path) or _is_exempt(event, path, event.project.memory):
            return ""
        return f"{tool} of `{shown}`"
    if tool in (*SHELL_TOOLS, "PowerShell"):
        if not isinstance(payload.tool_input.get("command"), str):
            return "" if tool == "Monitor" and "ws" in payload.tool_input else f"a {tool} call with no command"
        from holdover.gate.commands import shell  # loads the parser, which an edit does not need

        def may_write(target: str) -> bool:  # not in the memory folder or the ledger: their guards see only edits
            path = event.resolve(target)
            return _is_exempt(event, path) and not _is_protected(event, path) and not event.is_ledger(path)

        allowed = event.config.gate.allow_commands
        return shell.why_held(payload.command, allowed, may_write, powershell=tool == "PowerShell")
    if tool.startswith("mcp__"):
        from holdover.gate import mcp

        if mcp.reads(tool[:500]) or _matches(tool, event.config.gate.allow_tools):
            return ""
        return (
            f"the name `{one_line(tool, 100)}` does not say that it reads. If it does, the user can add it to "
            "gate.allow_tools in .claude/holdover.toml"
        )
    if tool == "EnterWorktree":
        return "EnterWorktree creates a work tree"
    return "" if tool else "a call with no tool name"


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
    from fnmatch import fnmatch  # loads `re`, and most users have no patterns

    return bool(name) and any(fnmatch(name, pattern) for pattern in patterns)
