"""The hooks' one boundary.

A hook never prints a traceback or invalid JSON, and exits 2 only to wake a session. If it fails
while edits are held, the write is denied with a remedy. Otherwise work goes on, with one warning.
"""

import os
import shlex
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from holdover.core import config, files, processes, project, session, store
from holdover.core.display import clip, count, one_line, plain
from holdover.core.event import NOTHING, Event, Outcome, merge
from holdover.core.session import SNAPSHOTS, Session
from holdover.errors import HoldoverError
from holdover.gate.state import Gate, workspace_file
from holdover.host import agent_path, client, payload, reply
from holdover.host.payload import Payload
from holdover.host.table import EVENTS, WAKE_BY_SHELL

Step = Callable[[], Outcome]
# The module and the function of each event. A hook loads only its own.
_HANDLERS = {
    "session-start": "start.on_start",
    "subagent-start": "start.on_subagent_start",
    "pre-compact": "start.before_compaction",
    "user-prompt-submit": "prompt.on_prompt",
    "pre-tool-use": "tool.before_call",
    "pre-skill-shell-command": "tool.before_inline_command",
    "post-tool-use": "tool.after_call",
    "stop": "stop.on_stop",
    "stop-failure": "stop.on_failure",
    "session-end": "stop.on_end",
    "file-changed": "stop.on_file_changed",
    "cwd-changed": "stop.on_cwd_changed",
}
_WRITES = ("pre-tool-use", "pre-skill-shell-command")
_TURN_STARTS = ("session-start", "user-prompt-submit")


def main(arguments: list[str], head: bytes = b"") -> int:
    """`arguments` follow `hook`, and `head` is what has been read of the payload."""
    name = next((word for word in arguments if not word.startswith("-")), "")
    if name not in EVENTS or sys.stdin is None:
        names = "|".join(EVENTS)
        print(f"usage: holdover hook {{{names}}} [--debug] < payload.json", file=sys.stderr)
        return 1
    sent = payload.read(sys.stdin.buffer, head)
    if name in _WRITES:
        store.patience = 3.0  # enough on a busy machine, and a stuck writer must not stall a turn
    outcome = _guarded(sent, lambda: _handle(name, sent, "--debug" in arguments), name in _WRITES)
    if name != "file-changed":
        return _answer(name, outcome)
    # This hook runs in the background, where exit 2 blocks nothing.
    if not outcome.context:
        return 0
    print(plain(outcome.context), end="", file=sys.stderr)
    return WAKE_BY_SHELL if "--by-shell" in arguments else 2


def attempt(event: Event, *steps: Step) -> Outcome:
    """Each step on its own, so that a broken registry spares the gate and the ledger."""
    return merge(*(_guarded(event.payload, step) for step in steps))


def _handle(name: str, sent: Payload, explains: bool) -> Outcome:
    if sent.fault:
        cause = f"The hook's payload cannot be read: {sent.fault}."
        raise HoldoverError(cause, "try again, with a smaller input")
    if store.needs_migration():
        import_module("holdover.migration").run()
    event, problems = _begin(name, sent)
    module, _, function = _HANDLERS[name].partition(".")
    outcome: Outcome = getattr(import_module(f"holdover.events.{module}"), function)(event)
    if outcome.decision:
        event.session.log(outcome.decision, outcome.reason)
    if explains:
        _explain(name, event, outcome)
    notices = [f"Holdover: {problem}" for problem in problems]
    if name in _TURN_STARTS and client.attended() and (loss := store.take_loss()):
        notices.append(f"Holdover: {loss}")
    trouble = store.trouble()
    warning = _warning(trouble, sent, "state") if trouble else NOTHING
    return merge(outcome, Outcome(notice=clip("\n".join(notices), 700)), warning)


def _begin(name: str, sent: Payload) -> tuple[Event, list[str]]:
    """Note that the session is running. Also returns what is newly wrong with the config."""
    current = session.load(sent.session_id)
    before = here = current.project
    if name in _TURN_STARTS or not here:
        folder = sent.cwd if files.is_possible(sent.cwd) else "."
        start = client.start_folder() or (before.start if before else folder)
        here = project.find(start, current.mode)
    noted: dict[str, object] = {"root": here.root, "main": here.main}
    if name != "file-changed":  # which fires in a window that nobody is using
        noted["last_hook"] = time.time()
    if os.path.isfile(sent.transcript_path):  # or a new window would be pruned as a deleted one
        noted["transcript"] = sent.transcript_path
    if name in _TURN_STARTS:
        noted |= {"is_closed": False, "is_attended": client.attended()}
        if name == "session-start" or current.process.id != client.process_id():
            noted["process"] = processes.find(client.process_id())
    with store.transaction():
        current.update(**noted)
        SNAPSHOTS.put(current.id, here)
        here.remember()
        store.note_seen(here.root, "hook", name, time.strftime("%Y-%m-%d %H:%M"))
    problems = here.settings.problems
    is_new_window = name == "session-start" and sent.source != "compact"
    is_news = is_new_window or not before or before.settings.problems != problems
    return Event(sent, current, here), problems if is_news else []


def _answer(name: str, outcome: Outcome) -> int:
    host_event, _ = EVENTS[name]
    context = outcome.context
    # At Stop, context costs a turn whose message replaces the report. No notice is worth that.
    if outcome.notice and name not in ("stop", "pre-compact") and not client.shows_notices():
        context += f"\n\nPass this on to the user, who cannot see it: {outcome.notice}"
    text = reply.render(
        host_event,
        decision=outcome.decision,
        reason=plain(clip(outcome.reason, reply.MAX_TEXT)),
        context=plain(clip(context.lstrip("\n"), reply.MAX_TEXT)),
        notice=plain(clip(outcome.notice, reply.MAX_TEXT)),
        watch=outcome.watch,
        tool_input=outcome.tool_input,
    )
    data = text.encode()
    try:
        while data:
            data = data[os.write(1, data) :]
    except OSError:
        return 1  # the host has stopped listening
    return 0


# When a hook fails


def _guarded(sent: Payload, step: Step, is_a_write: bool = False) -> Outcome:
    try:
        return step()
    except HoldoverError as error:
        explained = error
    except ImportError as error:
        explained = HoldoverError(f"A package is missing ({error}).", "install Holdover again")
    except Exception as error:  # noqa: BLE001
        cause = f"Internal error ({one_line(repr(error), 200)})."
        explained = HoldoverError(cause, "run `holdover doctor`")
    with suppress(HoldoverError):  # with no home, there is no state to look in
        Session(sent.session_id).log("error", explained.cause)
        if is_a_write and (held := _held_session(sent)):
            return _denial(explained, held)
    return _warning(explained, sent, files.checksum(explained.cause))


def _held_session(sent: Payload) -> Session | None:
    """By the flag files, since anything else may be what failed.

    A payload that names no session could be that of any session here.
    """
    current = session.load(sent.session_id)
    root = ""
    with suppress(OSError, ValueError):
        root = project.find_root(files.resolve(client.start_folder() or sent.cwd))
    if here := current.project:
        return current if Gate(current, here).flag == "up" else None
    if workspace_file(root, config.WORKSPACE_FLAG):
        return current
    candidates = [current]
    if sent.fault and not current.id:
        named = client.session_id()
        candidates = [Session(named)] if named else session.in_folder(root)
    return next((each for each in candidates if os.path.lexists(each.flag_file)), None)


def _denial(error: HoldoverError, held: Session) -> Outcome:
    command = f"{agent_path.own_command()} gate open"
    if held.id and held.id.isprintable():
        command += f" --session {shlex.quote(held.id)}"
    reason = (
        f"Holdover: {error.cause} Edits are held, so this call is too: {error.hint}. "
        f"To open the gate, the user can run this in a terminal: {command}"
    )
    return Outcome("deny", reason)


def _warning(error: HoldoverError, sent: Payload, topic: str) -> Outcome:
    """Once for each topic. The temp folder remembers it, since the store may be what failed."""
    if sent.session_id:
        name = files.checksum(f"{sent.session_id}\n{topic}")
        told = Path(project.private_temp(), "warned", name)
        if told.exists():
            return NOTHING
        with suppress(HoldoverError):
            files.write_private(str(told), b"")
    return Outcome(notice=f"Holdover: {error.cause} Work goes on; {error.hint}.")


def _explain(name: str, event: Event, outcome: Outcome) -> None:
    """`--debug`: the decision and its grounds, on stderr."""
    sent = event.payload
    gate = Gate(event.session, event.project)
    decision = f"{outcome.decision}: {outcome.reason}" if outcome.decision else "none"
    if sent.tool_name and not outcome.decision:
        is_judged = gate.holds(sent.agent_id, sent.prompt_id)
        decision += " (it is known to read, or exempt)" if is_judged else " (edits are not held)"
    cause = gate.record.cause.replace("_", " ") or "the workspace flag"
    rows = {
        "event": f"{name} {sent.tool_name or sent.source}".strip(),
        "session": event.session.folder or "none: without session_id, no state is read or kept",
        "project": event.project.root,
        "memory": event.project.memory,
        "client": f"attended: {client.attended()}, shows notices: {client.shows_notices()}",
        "config": "; ".join([f"gate.mode is {gate.config.mode}", *event.project.settings.problems]),
        "prompt": sent.prompt and f"as a person's words: {gate.reader().read(sent.prompt).kind}",
        "flag": "down" if gate.flag == "down" else f"{gate.flag} ({cause})",
        "decision": decision,
        "context": count(len(outcome.context), "character"),
        "notice": outcome.notice,
    }
    for key, value in rows.items():
        if value:
            print(plain(f"{key:>8}  {value}"), file=sys.stderr)
