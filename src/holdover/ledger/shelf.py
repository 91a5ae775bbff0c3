"""A project's ledgers: finding them, and the one that a session is bound to."""

import os
import re
from contextlib import suppress

from holdover.core.project import LEDGER_IN_THREAD, Project
from holdover.core.session import sessions
from holdover.ledger.reader import Ledger
from holdover.ledger.state import LedgerState
from holdover.text.document import Document
from holdover.text.errors import HoldoverError

_ID = re.compile(r"\w[\w.-]{0,99}")
_DEVICE = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\..*)?")  # no folder on Windows can have these names


def load(path: str) -> Ledger:
    if not os.path.exists(path):
        raise _gone(path)
    return Ledger(Document.load(path))


def path_of(project: Project, ledger_id: str) -> str:
    if not _ID.fullmatch(ledger_id) or _DEVICE.fullmatch(ledger_id) or ledger_id.endswith("."):
        raise HoldoverError(f'"{ledger_id}" is not a ledger id.', "use letters, digits, - _ and . as in fix-login")
    path = project.own_file(os.path.join(project.ledger_root, ledger_id, LEDGER_IN_THREAD))
    if not project.is_thread_ledger(path):
        raise HoldoverError(f"A link leads ledger {ledger_id} out of {project.ledger_root}.", "remove the link")
    return path


def name_of(project: Project, path: str) -> str:
    """What `use` takes: the id, or for a ledger elsewhere its path."""
    if project.is_thread_ledger(path):
        return os.path.basename(path[: -len(LEDGER_IN_THREAD) - 1])
    return os.path.relpath(path, project.root)


def all_paths(state: LedgerState) -> list[str]:
    """The most recently changed first."""
    project = state.project
    root = project.own_file(project.ledger_root)
    threads = [
        project.own_file(os.path.join(root, name, LEDGER_IN_THREAD))
        for name in (os.listdir(root) if os.path.isdir(root) else [])
    ]
    elsewhere = map(project.own_file, state.elsewhere)
    found = {path for path in (*filter(project.is_thread_ledger, threads), *elsewhere) if os.path.isfile(path)}
    return sorted(found, key=lambda path: (-os.path.getmtime(path), path))


def survey(state: LedgerState) -> tuple[list[Ledger], list[HoldoverError]]:
    """Every ledger that can be read, and why the others cannot."""
    ledgers, errors = [], []
    for path in all_paths(state):
        try:
            ledgers.append(load(path))
        except HoldoverError as error:
            errors.append(error)
    return ledgers, errors


def resolve(project: Project, name: str) -> str:
    """The path for an id, or for the path of a ledger that lives elsewhere in the project."""
    if _ID.fullmatch(name) and os.path.exists(path := path_of(project, name)):
        return path
    source = next(
        (path for path in (os.path.abspath(name), os.path.join(project.root, name)) if os.path.isfile(path)), ""
    )
    if not source:
        raise HoldoverError(f'There is no ledger "{name}".', "`holdover ledger list` shows them")
    if not (path := project.own_file(source)):
        raise HoldoverError(f"{name} is outside the project.", f"move it under {project.root}")
    # The gate lets the bound ledger be edited, so not just any file may be bound.
    if not is_ledger_file(project, load(path)):
        raise HoldoverError(f"{name} is not a ledger.", "that is a .md file with Goal, Core, Verified, Open and Next")
    return path


def is_ledger_file(project: Project, ledger: Ledger) -> bool:
    """A README with "Goals", "Core concepts" and "Next steps" is none."""
    name = os.path.basename(ledger.path).lower()
    is_other = not name.endswith(".md") or name.startswith(("readme", "claude.", "agents.", "contributing"))
    return project.is_thread_ledger(ledger.path) or (ledger.has_own_headings and not is_other)


def unbind_impostors(state: LedgerState) -> list[str]:
    """The first release could bind any document with such headings."""
    found = []
    for path in state.elsewhere:
        with suppress(HoldoverError):
            if not is_ledger_file(state.project, load(path)):
                state.unbind(path, sessions(state.project.root))
                found.append(path)
    return found


def bound(state: LedgerState) -> str:
    path = state.binding
    return path if path and state.project.own_file(path) and os.path.exists(path) else ""


def current(state: LedgerState) -> str:
    """The bound ledger, or else the only unfinished one."""
    if path := bound(state):
        return path
    if lost := state.sessions_binding:  # the one that is left is another task's
        raise _gone(lost)
    ledgers, errors = survey(state)
    unfinished = [ledger.path for ledger in ledgers if not ledger.ending]
    if errors and not unfinished:
        raise errors[0]
    if not unfinished:
        raise HoldoverError("There is no unfinished ledger here.", 'start one: holdover ledger new ID --goal "…"')
    if len(unfinished) + len(errors) > 1:
        names = ", ".join(name_of(state.project, path) for path in unfinished)
        raise HoldoverError(f"There are several ledgers: {names}.", "pick one: holdover ledger use ID")
    return unfinished[0]


def _gone(path: str) -> HoldoverError:
    return HoldoverError(f"The ledger {path} is gone.", "`holdover ledger list`, then `use` or `new`")
