"""When a hook fails while edits are held, the write is denied with a remedy.

Otherwise work goes on, with one warning.
"""

import os
import shlex
from contextlib import suppress

from holdover.core import discovery, files, project
from holdover.core.config import Gate
from holdover.core.display import one_line
from holdover.core.outcome import NOTHING, Outcome
from holdover.core.session import Session, first_warning, sessions
from holdover.core.store import Store, state_dir
from holdover.errors import HoldoverError, WriteError
from holdover.gate.state import GateState
from holdover.gate.storage import has_flag
from holdover.host import agent_path, client
from holdover.host.payload import Payload


def recover(sent: Payload, error: Exception, *, is_a_write: bool) -> Outcome:
    explained = _explained(error)
    session = Session("")
    with suppress(HoldoverError):  # with no home, there is no state to look in
        session = Session(sent.session_id)
    session.log("error", explained.cause)
    if is_a_write and (held := _held_session(sent, session)) is not None:
        return _denial(explained, held)
    return _warning(explained, session)


def _explained(error: Exception) -> HoldoverError:
    if isinstance(error, HoldoverError):
        return error
    if isinstance(error, ImportError):
        return HoldoverError(f"A package is missing ({error}).", "install Holdover again")
    return HoldoverError(f"Internal error ({one_line(repr(error), 200)}).", "run `holdover doctor`")


def _denial(error: HoldoverError, held: Session) -> Outcome:
    command = f"{agent_path.own_command()} gate open"
    if held.id and held.id.isprintable():
        command += f" --session {shlex.quote(held.id)}"
    reason = (
        f"Holdover: {error.cause} Edits are held, so this call is too: {error.hint}. "
        f"To open the gate, the user can run this in a terminal: {command}"
    )
    return Outcome("deny", reason)


def _warning(error: HoldoverError, session: Session) -> Outcome:
    topic = files.checksum(error.cause)
    effect = "Work goes on"
    stores: list[Store] = [session]
    if session.folder:
        # The temp folder remembers for a session whose own state cannot be written.
        spare = os.path.join(discovery.private_temp(), "warned", files.checksum(session.folder))
        stores.append(Store(spare))
        if isinstance(error, WriteError) and files.is_inside(error.path, state_dir()):
            topic = "state"
            effect += ", but a request may not hold edits"
    if not first_warning(stores, topic):
        return NOTHING
    return Outcome(notice=f"Holdover: {error.cause} {effect}; {error.hint}.")


def _held_session(sent: Payload, session: Session) -> Session | None:
    """From the files alone, since anything else may be what failed.

    A payload that names no session could be that of any session here.
    """
    restored = project.restore(session)
    root = restored.root if restored else ""
    config = restored.config.gate if restored else Gate()
    with suppress(HoldoverError, OSError, ValueError):
        root = root or discovery.find_root(os.path.realpath(client.start_folder() or sent.cwd))
    if GateState(session, root, config).flag == "up":
        return session
    with suppress(HoldoverError, OSError):
        if sent.fault and not sent.session_id:
            candidates = [Session(client.session_id())] if client.session_id() else sessions(root)
            return next(filter(has_flag, candidates), None)
    return None
