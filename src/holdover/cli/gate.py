"""The gate's commands."""

import os
import shlex

import click

from holdover.cli import output
from holdover.cli.place import Place
from holdover.core.event import Event
from holdover.core.session import Session
from holdover.gate import held, messages
from holdover.host import payload
from holdover.text.errors import HoldoverError
from holdover.text.phrases import phrase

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
    place = _place(session_id)
    spoken, found = place.project.config.language, place.sessions()
    if place.gate(found[0] if found else place.session).mode == "off":
        raise HoldoverError(
            phrase("cannot_hold", spoken), 'set gate.mode to "on-request", "once" or "always"'
        )
    if not found:
        raise HoldoverError(
            "This project has no session to hold.",
            "start Claude Code here first, or give --session",
        )
    state = place.gate(found[0])
    with state.changing():
        state.hold("hold_command")
    output.say(phrase("held_in", spoken, found[0].id))


@gate.command("open")
@_session_option
def open_gate(session_id: str | None) -> None:
    """Approve what is pending and let edits pass, whatever state the gate is in. For the user alone."""
    place = _place(session_id)
    pending = [session for session in place.sessions() if place.gate(session).has_own_request]
    raised = [session for session in pending if place.gate(session).flag == "up"] or pending
    if len(raised) > 1:
        choices = [
            f"  holdover gate open --session {s.id}   # {' '.join(place.gate(s).record.requests[-1:])[:60]!r}"
            for s in raised[:10]
        ]
        raise HoldoverError(
            "Several sessions here are held.",
            "\n".join(["open one, the latest being first:", *choices]),
        )
    session, spoken = raised[0] if raised else place.session, place.project.config.language
    state = place.gate(session)
    with state.changing():
        was_pending = state.approve("open_command")
    if was_pending:
        output.say(phrase("open_in" if session.id else "open_now", spoken, session.id))
    elif ended := [s for s in place.ended_sessions() if place.gate(s).has_own_request]:
        output.say(phrase("only_ended", spoken))
        output.say(f"  holdover gate open --session {ended[0].id}")
    else:
        output.say(phrase("was_open", spoken))


@gate.command(context_settings={"ignore_unknown_options": True, "allow_interspersed_args": False})
@click.argument("command", nargs=-1, required=True)
def explain(command: tuple[str, ...]) -> None:
    """Say whether a shell command passes while edits are held, and why. It is not run."""
    place, text = Place(), command[0] if len(command) == 1 else shlex.join(command)
    event = Event(payload.bash_call(text, os.getcwd(), place.session.id))
    if verdict := held.verdict(event, place.ledgers, is_held=True):
        output.say(f"Held: {messages.reason(verdict)}", "red")
    else:
        output.say(
            "Passes: every part of it is known to read, is a test or lint run, or is allowed.",
            "green",
        )


def _place(session_id: str | None) -> Place:
    if session_id is not None and not os.path.lexists(Session(session_id).folder):
        raise HoldoverError(f'There is no session "{session_id}".', "`holdover status` lists them")
    return Place(session_id or "")
