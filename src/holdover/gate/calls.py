"""The gate's verdict on a tool call."""

import os
import re
from fnmatch import fnmatch
from functools import partial
from itertools import pairwise

from holdover.core import files
from holdover.core.display import one_line
from holdover.core.event import NOTHING, Event, Outcome, merge
from holdover.core.project import PLACES
from holdover.gate import messages, paths
from holdover.gate.shell import own
from holdover.gate.state import Gate
from holdover.gate.user_input import settle_asked, settle_origin
from holdover.gate.verdict import Held
from holdover.host import agent_path, client, tools, transcript

_KEPT_ASKED = 20


def on_tool(gate: Gate, event: Event) -> Outcome:
    corrections = [settle_origin(gate), settle_asked(gate)]
    return merge(_decide(gate, event), *corrections)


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
    if held := refused(payload.command):
        return Outcome("deny", f"Holdover: {messages.reason(held)}.")
    if not gate.holds(payload.agent_id, payload.prompt_id):
        is_granted = _runs_users_check(event)
        return Outcome("allow", "Holdover: the user's own check.") if is_granted else NOTHING
    held = verdict(event, gate.record.permit_for(payload.prompt_id))
    return _deny_or_ask(gate, event, held) if held else NOTHING


def _deny_or_ask(gate: Gate, event: Event, held: Held) -> Outcome:
    payload = event.payload
    if held.is_merely_unknown and (client.attended() or gate.flag == "cleared"):
        shown = held.part or one_line(payload.command, 80)
        return Outcome("ask", messages.notice(gate, "ask_to_run", command=shown))
    with gate.changing() as record:
        # What goes beyond an errand is denied, whether or not there was a compaction.
        if gate.flag == "cleared" and not record.permit_for(payload.prompt_id):
            if payload.call_id:
                earlier = list(record.asked.items())[-_KEPT_ASKED:]
                record.asked = dict(
                    [*earlier, (payload.call_id, transcript.transcript_of(payload))]
                )
            return Outcome("ask", messages.never_approved(gate))
        record.turn.was_denied = True
        if gate.flag == "down":  # the agent will now propose it, and that needs an approval
            gate.put_up("beyond_errand")
    return Outcome("deny", messages.denial(gate, held, to_subagent=bool(payload.agent_id)))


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
        if name_reads(tool) or any(fnmatch(tool, name) for name in allowed):
            return None
        return Held("its name does not say that it reads", "unknown tool", part=one_line(tool, 100))
    if tool in tools.BY_ACTION and not name_reads(payload.action):
        return Held("it changes something elsewhere", part=tool)
    if payload.changes_something:
        return Held("called this way, it changes a work tree or something elsewhere", part=tool)
    return None


def _of_command(event: Event, errands: list[str]) -> Held | None:
    from holdover.gate.shell import command  # an edit has no time to load the judge
    from holdover.gate.shell.judge import Judge

    payload = event.payload
    if not payload.has_command:
        return None if payload.only_listens else Held(f"a {payload.tool_name} call with no command")
    allowed = event.project.config.gate.allow_commands
    judge = Judge(allowed, partial(paths.shell_may_write, event), errands, event.cwd)
    return command.verdict(payload.command, judge, powershell=payload.tool_name == tools.POWERSHELL)


def _of_edit(event: Event) -> Held | None:
    path = event.edited_file
    shown = one_line(event.payload.file_path.removeprefix(event.project.root + os.sep), 200)
    if path and paths.is_protected(event.project, path):
        return Held("it is part of the gate itself", part=shown)
    if paths.may_edit(event, path):
        return None
    return Held(f"{event.payload.tool_name} of `{shown}`")


# An MCP tool passes only if its name says that it reads.

_READS = """get list read search find fetch view show describe inspect lookup grep glob count browse
    explain whoami screenshot""".split()
# These read if they come first, or after a subject. After an unknown verb they are its object.
_READING_NOUNS = "stat status info tree diff logs snapshot".split()
_SUBJECTS = "git browser directory server file".split()
# These say "write" wherever they stand in the name.
_WRITES = """create write edit update delete remove replace rename move insert append upsert upload
    send execute exec modify destroy drop purge erase overwrite save set put add apply and or then
    mark clear reset revert restore fix""".split()
# These are nouns after a reading verb (get_commit), and verbs before it (commit_diff).
_WRITES_FIRST = """commit push merge run post patch comment deploy publish build install start stop
    kill close open cancel approve assign copy sync import export download generate make new change
    toggle enable disable archive empty reorder sort truncate rotate flush store record submit
    checkout format""".split()
_LONGEST_NAME = 500


def name_reads(tool_name: str) -> bool:
    name = tool_name[:_LONGEST_NAME].split("__", 2)[-1]
    words: list[str] = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    if any(word in _WRITES for word in words):
        return False
    for at, word in enumerate(words):
        if word in _WRITES_FIRST:
            return False
        if word in _READS:
            return True
        if word in _READING_NOUNS:
            return at == 0 or words[0] in _SUBJECTS
        if word == "resolve":  # resolve_library_id, but not resolve_thread
            return words[-1] == "id"
        if word == "log":  # git_log, but not log_event
            return words[:at] == ["git"]
    return False


# The agent's calls of `holdover`


def refused(line: str) -> Held | None:
    """A call of `holdover` in the command line that the agent may not make, held or not."""
    if "holdover" not in line or not any(word in line for word in own.TELLTALES):
        return None
    if (arguments := _plain_call(own.plain_words(line))) is not None:
        return own.users_own(arguments)
    from holdover.gate.shell import command

    return command.refused_part(line)


def _is_bookkeeping(event: Event) -> bool:
    """A grant must not lift the sandbox, bind a new file, or copy one that may not be read."""
    payload = event.payload
    if "holdover" not in payload.command:
        return False
    is_powershell = payload.tool_name == tools.POWERSHELL
    words = (
        _powershell_words(payload.command) if is_powershell else own.plain_words(payload.command)
    )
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


def _runs_users_check(event: Event) -> bool:
    """`holdover night` names the user's check. The agent may run it, bare or for its books."""
    payload = event.payload
    check = os.environ.get(client.CHECK_VARIABLE, "").strip()
    if not check or payload.tool_name != tools.BASH or payload.lifts_sandbox:
        return False
    match own.plain_words(payload.command):
        case ["holdover", "ledger", "recheck"]:
            return True
        case ["holdover", *arguments] if inner := own.inner_command(arguments):
            return inner in (own.plain_words(check), ["bash", "-c", check], ["sh", "-c", check])
    return payload.command.strip() == check


def _plain_call(words: list[str] | None) -> list[str] | None:
    """The arguments, if the words are one call of ours that runs no other."""
    if not words or words[0] != "holdover" or own.inner_command(words[1:]):
        return None
    return words[1:]


def _powershell_words(line: str) -> list[str] | None:
    in_full = f"{agent_path.own_powershell_command()} "
    if line.startswith(in_full):
        line = f"holdover {line.removeprefix(in_full)}"
    return own.powershell_words(line)


def _has_been_bound(event: Event, name: str) -> bool:
    """The file is found as the CLI finds it: from the shell's folder, then from the root."""
    project = event.project
    candidates = [event.resolve(name), event.resolve(os.path.join(project.root, name))]
    path = next(filter(os.path.isfile, candidates), "")
    return project.is_thread_ledger(path) or path in PLACES.get(project.root).other_ledgers


def _is_agents_own(event: Event, plan: str) -> bool:
    folders = (event.project.scratchpad, event.resolve(os.path.join(client.config_dir(), "plans")))
    return any(files.is_inside(event.resolve(plan), folder) for folder in folders)
