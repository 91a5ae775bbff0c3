"""When a hook fails: with the flag up the write is denied with a remedy; otherwise work goes on, with one warning."""

import os
import shlex
from contextlib import suppress

from holdover.core import discovery, project
from holdover.core.config import Gate
from holdover.core.outcome import NOTHING, Outcome
from holdover.core.session import Session, first_warning, sessions
from holdover.core.store import Store, state_dir
from holdover.gate.state import GateState
from holdover.gate.storage import has_flag
from holdover.host import agent_path, client
from holdover.host.payload import Payload
from holdover.text import paths
from holdover.text.display import one_line
from holdover.text.errors import HoldoverError, WriteError


def recover(sent: Payload, error: Exception, *, is_a_write: bool) -> Outcome:
    if isinstance(error, HoldoverError):
        cause, hint = error.cause, error.hint
    elif isinstance(error, ImportError):
        cause, hint = f"A package is missing ({error}).", "install Holdover again"
    else:
        cause, hint = f"Internal error ({one_line(repr(error), 200)}).", "run `holdover doctor`"
    session = Session("")
    with suppress(HoldoverError):  # with no home, there is no state to look in
        session = Session(sent.session_id)
    session.log("error", cause)
    if is_a_write and (held := _held_session(sent, session)) is not None:
        which = f" --session {shlex.quote(held.id)}" if held.id.isprintable() and held.id else ""
        remedy = f"To open the gate, the user can run this in a terminal: {agent_path.own_command()} gate open{which}"
        return Outcome(
            "deny", f"Holdover: {cause} Edits are held, so this call is too: {hint}. {remedy}"
        )
    is_state = (
        bool(session.folder)
        and isinstance(error, WriteError)
        and paths.is_inside(error.path, state_dir())
    )
    effect = "Work goes on, but a request may not hold edits" if is_state else "Work goes on"
    # The temp folder remembers for a session whose own state cannot be written.
    spare = Store(
        session.folder
        and os.path.join(discovery.private_temp(), "warned", paths.checksum(session.folder))
    )
    is_news = first_warning([session, spare], "state" if is_state else paths.checksum(cause))
    return Outcome(notice=f"Holdover: {cause} {effect}; {hint}.") if is_news else NOTHING


def _held_session(sent: Payload, session: Session) -> Session | None:
    """From the files alone, since whatever else has just failed. A payload that names no session could be any here."""
    known = project.restore(session)
    root, config = (known.root, known.config.gate) if known else ("", Gate())
    with suppress(HoldoverError, OSError, ValueError):
        root = root or discovery.find_root(os.path.realpath(client.start_folder() or sent.cwd))
    if GateState(session, root, config).flag == "up":
        return session
    with suppress(HoldoverError, OSError):
        if sent.fault and not sent.session_id:
            candidates = [Session(client.session_id())] if client.session_id() else sessions(root)
            return next(filter(has_flag, candidates), None)
    return None
