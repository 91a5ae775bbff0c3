"""The gate's verdict on a tool call."""

import os
from fnmatch import fnmatch
from functools import partial
from itertools import pairwise

from holdover.core import config, files, store
from holdover.core.display import one_line
from holdover.core.event import Event
from holdover.core.outcome import NOTHING, Outcome, merge
from holdover.core.project import PLACES
from holdover.gate import mcp, messages
from holdover.gate.shell import command, own, plain
from holdover.gate.shell.judge import Judge
from holdover.gate.state import Gate
from holdover.gate.user_input import settle_origin
from holdover.gate.verdict import Held
from holdover.host import agent_path, client, settings, tools


def on_tool(gate: Gate, event: Event) -> Outcome:
    correction = settle_origin(gate)
    return merge(_decide(gate, event), correction)


def _decide(gate: Gate, event: Event) -> Outcome:
    payload = event.payload
    if payload.tool_name in tools.SCHEDULERS:  # Stop lists these too, but Esc skips Stop
        with gate.changing() as record:
            record.set_scheduled([*record.scheduled, payload.prompt_to_schedule])
        return NOTHING
    if event.project.is_in_scratchpad(event.edited_file):
        return Outcome("allow", "Holdover: a note in the scratchpad.")
    if _is_bookkeeping(event):
        return Outcome("allow", "Holdover: the agent's own bookkeeping.")
    held = users_own(payload.command)
    if not held and gate.holds(payload.agent_id, payload.prompt_id):
        held = verdict(event, gate.record.permit_for(payload.prompt_id))
    return _deny_or_ask(gate, event, held) if held else NOTHING


def _deny_or_ask(gate: Gate, event: Event, held: Held) -> Outcome:
    can_ask = gate.config.mode == "queries" and client.attended() and not gate.is_on_hold
    if held.is_merely_unknown and can_ask:
        shown = held.part or one_line(event.payload.command, 80)
        return Outcome("ask", messages.notice(gate, "ask_to_run", command=shown))
    if held.kind != "user only":
        with gate.changing() as record:
            record.turn.was_denied = True
            if gate.flag == "down":  # the agent will now propose it, and that needs an approval
                gate.put_up("beyond_errand")
    return Outcome("deny", messages.denial(gate, held, to_subagent=bool(event.payload.agent_id)))


def verdict(event: Event, errands: list[str]) -> Held | None:
    """Why the call does not pass while edits are held, or None."""
    payload = event.payload
    tool = payload.tool_name
    if not tool:
        return Held("a call with no tool name")
    if tool in tools.SHELLS:
        return _of_command(event, errands)
    if tool in tools.EDITS:
        return _of_edit(event)
    if tool.startswith(tools.MCP_PREFIX):
        allowed = event.project.config.gate.allow_tools
        if mcp.reads(tool) or any(fnmatch(tool, name) for name in allowed):
            return None
        return Held("its name does not say that it reads", "unknown tool", part=one_line(tool, 100))
    if tool in tools.BY_ACTION and not mcp.reads(payload.action):
        return Held("it changes something elsewhere", part=tool)
    if payload.changes_something:
        return Held("called this way, it changes a work tree or something elsewhere", part=tool)
    return None


def _of_command(event: Event, errands: list[str]) -> Held | None:
    payload = event.payload
    if not payload.has_command:
        return None if payload.only_listens else Held(f"a {payload.tool_name} call with no command")
    allowed = event.project.config.gate.allow_commands
    judge = Judge(allowed, partial(_shell_may_write, event), errands, event.cwd)
    return command.verdict(payload.command, judge, powershell=payload.tool_name == tools.POWERSHELL)


def _of_edit(event: Event) -> Held | None:
    path = event.edited_file
    shown = one_line(event.payload.file_path.removeprefix(event.project.root + os.sep), 200)
    if path and _is_protected(event, path):
        return Held("it is part of the gate itself", part=shown)
    is_memory = files.is_inside(path, files.resolve(event.project.memory))
    if is_memory or event.is_ledger(path) or _is_exempt(event, path):
        return None
    return Held(f"{event.payload.tool_name} of `{shown}`")


# The paths that stay writable while edits are held, and those that never do


def _shell_may_write(event: Event, target: str) -> bool:
    """Not in the memory folder or a ledger, since their guards see only the edit tools."""
    path = event.resolve(target)
    return _is_exempt(event, path) and not (_is_protected(event, path) or event.is_ledger(path))


def _is_exempt(event: Event, path: str) -> bool:
    """The scratchpad, plan mode's files, and gate.allow_paths."""
    project = event.project
    if not path:
        return False
    if project.is_in_scratchpad(path):
        return True
    if path.endswith(".md") and os.path.dirname(path) == files.resolve(project.plans):
        return True
    patterns = map(os.path.expanduser, event.project.config.gate.allow_paths)
    return any(_matches(path, pattern, project.root) for pattern in patterns)


def _is_protected(event: Event, path: str) -> bool:
    """The flag, the state, the config and the hooks' registration: no exemption reaches these."""
    project = event.project
    guarded = [
        store.folder(),
        config.user_file(),
        config.project_file(project.root),
        config.project_file(project.main),
        *settings.in_force(project.start, project.main),
    ]
    if name := event.project.config.gate.workspace_flag:
        guarded.append(os.path.join(project.root, name))
    return any(files.is_inside(path, files.resolve(place)) for place in guarded)


def _matches(path: str, pattern: str, root: str) -> bool:
    """A pattern is a file, a folder or a glob. A relative one starts at the project's root."""
    if files.is_inside(path, files.resolve(os.path.join(root, pattern))):
        return True
    if "*" not in pattern and "?" not in pattern:
        return False
    glob = os.path.normpath(pattern)
    if os.path.isabs(glob):
        return fnmatch(path, glob)
    return files.is_inside(path, root) and fnmatch(os.path.relpath(path, root), glob)


# The agent's calls of `holdover`


def users_own(line: str) -> Held | None:
    """The call of `holdover` in the command line, if it is one that only the user may make."""
    if "holdover" not in line:
        return None
    if (arguments := _plain_call(plain.words(line))) is not None:
        return own.users_own(arguments)
    return command.users_own_part(line) if any(word in line for word in own.TELLTALES) else None


def _is_bookkeeping(event: Event) -> bool:
    """A grant must not lift the sandbox, bind a new file, or copy one that may not be read."""
    payload = event.payload
    if "holdover" not in payload.command:
        return False
    is_powershell = payload.tool_name == tools.POWERSHELL
    words = _powershell_words(payload.command) if is_powershell else plain.words(payload.command)
    arguments = _plain_call(words)
    if arguments is None or own.users_own(arguments) or not own.is_bookkeeping(arguments):
        return False
    if payload.tool_name == tools.MONITOR or payload.lifts_sandbox:
        return False
    if name := own.file_to_bind(arguments):
        return _has_been_bound(event, name)
    plans = [value for option, value in pairwise(arguments) if option == "--plan"]
    plans += [word.removeprefix("--plan=") for word in arguments if word.startswith("--plan=")]
    return all(_is_agents_own(event, plan) for plan in plans)


def _plain_call(words: list[str] | None) -> list[str] | None:
    """The arguments, if the words are one call of ours that runs no other."""
    if not words or words[0] != "holdover" or own.inner_command(words[1:]):
        return None
    return words[1:]


def _powershell_words(line: str) -> list[str] | None:
    in_full = f"{agent_path.own_powershell_command()} "
    if line.startswith(in_full):
        line = f"holdover {line.removeprefix(in_full)}"
    return plain.powershell_words(line)


def _has_been_bound(event: Event, name: str) -> bool:
    """The file is found as the CLI finds it: from the shell's folder, then from the root."""
    project = event.project
    candidates = [event.resolve(name), event.resolve(os.path.join(project.root, name))]
    path = next(filter(os.path.isfile, candidates), "")
    return project.is_thread_ledger(path) or path in PLACES.get(project.root).other_ledgers


def _is_agents_own(event: Event, plan: str) -> bool:
    folders = (event.project.scratchpad, event.resolve(os.path.join(client.config_dir(), "plans")))
    return any(files.is_inside(event.resolve(plan), folder) for folder in folders)
