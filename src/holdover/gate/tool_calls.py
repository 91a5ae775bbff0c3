"""Which calls pass while edits are held, other than shell commands."""

import os
from fnmatch import fnmatch

from holdover.core import files
from holdover.core.display import one_line
from holdover.core.event import Event
from holdover.gate import exemptions, mcp
from holdover.gate.verdict import Held, Ledgers
from holdover.host import tools


def verdict(event: Event, ledgers: Ledgers) -> Held | None:
    payload = event.payload
    tool = payload.tool_name
    if not tool:
        return Held("a call with no tool name")
    if tool in tools.EDITS:
        return _of_edit(event, ledgers)
    if tool.startswith(tools.MCP_PREFIX):
        return _of_mcp_tool(event)
    if tool in tools.BY_ACTION and not mcp.reads(payload.action):
        return Held("it changes something elsewhere", part=tool)
    if payload.changes_something:
        return Held("called this way, it changes a work tree or something elsewhere", part=tool)
    return None


def _of_edit(event: Event, ledgers: Ledgers) -> Held | None:
    path = event.edited_file
    shown = one_line(event.payload.file_path.removeprefix(event.project.root + os.sep), 200)
    if path and exemptions.is_protected(event, path):
        return Held("it is part of the gate itself", part=shown)
    is_memory = files.is_inside(path, os.path.realpath(event.project.memory))
    if is_memory or ledgers.is_ledger(path) or exemptions.is_exempt(event, path):
        return None
    return Held(f"{event.payload.tool_name} of `{shown}`")


def _of_mcp_tool(event: Event) -> Held | None:
    tool = event.payload.tool_name
    if mcp.reads(tool) or any(fnmatch(tool, name) for name in event.config.gate.allow_tools):
        return None
    return Held("its name does not say that it reads", "unknown tool", part=one_line(tool, 100))
