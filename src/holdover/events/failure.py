"""When a hook fails: with the flag up the write is denied with a remedy; otherwise work goes on, with one warning."""

import os
from contextlib import suppress

from holdover.core import config, project
from holdover.core.outcome import NOTHING, Outcome
from holdover.core.session import FLAG, Session, sessions
from holdover.core.store import Store, state_dir
from holdover.host import agent_path, client
from holdover.host.payload import Payload
from holdover.text import paths
from holdover.text.display import one_line
from holdover.text.errors import HoldoverError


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
        which = f" --session {paths.quote(held.id)}" if held.id.isprintable() and held.id else ""
        remedy = f"To open the gate, the user can run this in a terminal: {agent_path.own_command()} gate open{which}"
        return Outcome("deny", f"Holdover: {cause} The flag is up, so the call is held: {hint}. {remedy}")
    is_state = bool(session.folder) and f"write {state_dir()}" in cause
    effect = "Work goes on, but a request may not hold edits" if is_state else "Work goes on"
    is_news = _is_news(session, "warned-state" if is_state else f"warned-{paths.checksum(cause)}")
    return Outcome(notice=f"Holdover: {cause} {effect}; {hint}.") if is_news else NOTHING


def _held_session(sent: Payload, session: Session) -> Session | None:
    """From the files alone, since whatever else has just failed. A payload that names no session could be any here."""
    known = project.restore(session)
    if known and known.config.gate.mode == "off":
        return None
    if session.has(FLAG):
        return session
    with suppress(HoldoverError, OSError, ValueError):
        root = known.root if known else project.find_root(os.path.realpath(client.start_folder() or sent.cwd))
        name = known.config.gate.workspace_flag if known else config.Gate.workspace_flag
        if name and os.path.isfile(os.path.join(root, name)):
            return session
        if sent.fault and not sent.session_id:
            candidates = [Session(client.session_id())] if client.session_id() else sessions(root)
            return next((other for other in candidates if other.has(FLAG)), None)
    return None


def _is_news(session: Session, key: str) -> bool:
    """The temp folder remembers for a session whose own state cannot be written."""
    spare = Store(session.folder and os.path.join(project.private_temp(), "warned", paths.checksum(session.folder)))
    for store in (session, spare):
        with suppress(HoldoverError):
            return store.claim(key)
    return True
