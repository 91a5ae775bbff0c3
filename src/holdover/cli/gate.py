"""The gate's commands."""

import os
import shlex

import click

from holdover.cli import output
from holdover.cli.workspace import Workspace
from holdover.core.event import Event
from holdover.core.messages import Wording
from holdover.core.session import Session, in_folder, in_sight
from holdover.core.session import load as load_session
from holdover.errors import HoldoverError
from holdover.gate import calls, messages
from holdover.gate.state import Gate
from holdover.host import payload

_session_option = click.option(
    "--session", "session_id", metavar="ID", help="`holdover status` lists the sessions."
)


@click.group()
def gate() -> None:
    """Hold edits, open the gate, or ask why a command is held.

    \b
    Examples:
      holdover gate open
      holdover gate explain "sed -i s/a/b/ app.py"
    """


@gate.command()
@_session_option
def hold(session_id: str | None) -> None:
    """Hold edits, as a hold word does. From a terminal, in the project's latest session."""
    workspace = _workspace(session_id)
    say = Wording("gate", workspace.project.config.language)
    found = in_sight(workspace.session, workspace.project)
    if Gate.of(found[0] if found else workspace.session, workspace.project).config.mode == "off":
        raise HoldoverError(say("cannot_hold"), 'set gate.mode to "queries" or another mode')
    if not found:
        raise HoldoverError(
            "This project has no session to hold.",
            "start Claude Code here first, or give --session",
        )
    state = Gate.of(found[0], workspace.project)
    with state.changing():
        state.hold("hold_command")
    output.say(say("held_in", session=found[0].id))


@gate.command("open")
@_session_option
def open_gate(session_id: str | None) -> None:
    """Approve what is pending and let edits pass, whatever the gate's state. For the user alone."""
    workspace = _workspace(session_id)
    say = Wording("gate", workspace.project.config.language)
    session = _session_to_open(workspace)
    state = Gate.of(session, workspace.project)
    with state.changing():
        was_pending = state.approve("open_command")
    if was_pending:
        output.say(say("open_in", session=session.id) if session.id else say("open_now"))
    elif not workspace.session.id and (
        ended := _waiting(workspace, in_folder(workspace.project.root))
    ):
        output.say(say("only_ended"))
        output.say(f"  holdover gate open --session {ended[0].id}")
    else:
        output.say(say("was_open"))


def _session_to_open(workspace: Workspace) -> Session:
    waiting = _waiting(workspace, in_sight(workspace.session, workspace.project))
    held = [
        session for session in waiting if Gate.of(session, workspace.project).flag == "up"
    ] or waiting
    if len(held) <= 1:
        return held[0] if held else workspace.session
    hint = ["open one, the latest being first:"]
    for session in held[:10]:
        request = " ".join(Gate.of(session, workspace.project).record.requests[-1:])
        hint.append(f"  holdover gate open --session {session.id}   # {request[:60]!r}")
    raise HoldoverError("Several sessions here are held.", "\n".join(hint))


def _waiting(workspace: Workspace, sessions: list[Session]) -> list[Session]:
    return [session for session in sessions if Gate.of(session, workspace.project).has_own_request]


@gate.command(context_settings={"ignore_unknown_options": True, "allow_interspersed_args": False})
@click.argument("command", nargs=-1, required=True)
def explain(command: tuple[str, ...]) -> None:
    """Say whether a shell command passes while edits are held, and why. It is not run."""
    workspace = Workspace()
    text = command[0] if len(command) == 1 else shlex.join(command)
    event = Event(
        payload.bash_call(text, os.getcwd(), workspace.session.id),
        workspace.session,
        workspace.project,
    )
    if held := calls.refused(text):
        output.say(f"Held, even with the gate open: {messages.reason(held)}", "red")
    elif held := calls.verdict(event, errands=[]):
        output.say(f"Held: {messages.reason(held)}", "red")
        if held.is_merely_unknown:
            output.say("It is not known to change anything, so if you are there, you are asked.")
    else:
        output.say(
            "Passes: every part of it is known to read, is a test or lint run, or is allowed.",
            "green",
        )


def _workspace(session_id: str | None) -> Workspace:
    if session_id is not None and not (
        load_session(session_id).root or os.path.lexists(Session(session_id).folder)
    ):
        raise HoldoverError(f'There is no session "{session_id}".', "`holdover status` lists them")
    return Workspace(session_id or "")
