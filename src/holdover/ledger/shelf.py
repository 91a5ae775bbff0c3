"""A project's ledgers: finding them, and the one that a session is bound to."""

import os
import re
from collections.abc import Callable, Container
from contextlib import suppress
from typing import TypeVar

from holdover.core import discovery
from holdover.core.project import LEDGER_IN_THREAD, Project
from holdover.core.session import Session, sessions
from holdover.host import worktree
from holdover.ledger import merge
from holdover.ledger.reader import Ledger
from holdover.ledger.state import LedgerState
from holdover.ledger.writer import Writer
from holdover.text import conflicts, files, paths
from holdover.text.document import Document
from holdover.text.errors import HoldoverError

T = TypeVar("T")
_ID = re.compile(r"\w[\w.-]{0,99}")
_DEVICE = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\..*)?")  # no folder on Windows can have these names


def load(path: str) -> Ledger:
    if not os.path.exists(path):
        raise _gone(path)
    return merge.read(Document.load(path))


def change(project: Project, path: str, edit: Callable[[Writer], T], *, may_be_ended: bool = False) -> T:
    from holdover.text.update import update  # filelock is slow to load, and hooks only read

    def apply(document: Document) -> T:
        if document.is_blank:
            raise HoldoverError(f"The ledger {document.path} is empty, or gone.", "start it with `holdover ledger new`")
        refuse_conflict(path, conflicts.first_line(document.lines))
        writer = Writer(document)
        if not is_ledger_file(project, writer.ledger):
            raise HoldoverError(f"{document.path} is not a ledger, and is left alone.", "`holdover ledger unbind`")
        if not may_be_ended:
            refuse_ended(writer.ledger)
        return edit(writer)

    return update(path, apply)


def refuse_conflict(path: str, line: int) -> None:
    if line:
        raise HoldoverError(f"{path} has a merge conflict at line {line}.", "`holdover repair` resolves it")


def refuse_ended(ledger: Ledger) -> None:
    if ledger.ending:
        raise HoldoverError(f"{ledger.path} is {ledger.ending}.", '`holdover ledger next "…"` reopens it')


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


def all_paths(state: LedgerState, but: Container[str] = ()) -> list[str]:
    """The most recently changed first."""
    project = state.project
    root = project.own_file(project.ledger_root)
    names = (
        f"{root}{os.sep}{name}{os.sep}{LEDGER_IN_THREAD}" for name in (os.listdir(root) if os.path.isdir(root) else [])
    )
    threads = filter(project.is_thread_ledger, (project.own_file(name) for name in names if name not in but))
    found = {path for path in (*threads, *map(project.own_file, state.elsewhere)) if os.path.isfile(path)}
    return sorted((path for path in found if path not in but), key=lambda path: (-os.path.getmtime(path), path))


def survey(state: LedgerState, *, unfinished_only: bool = False) -> tuple[list[Ledger], list[HoldoverError]]:
    """The ledgers that can be read, and why the others cannot. One with a conflict counts as unfinished."""
    ended = {path: stamp for path, stamp in state.ended.items() if unfinished_only and stamp == paths.stamp(path)}
    ledgers, errors = [], []
    for path in all_paths(state, but=ended):
        try:
            stamp = paths.stamp(path)
            ledgers.append(load(path))
            ended |= {path: stamp} if ledgers[-1].ending and not ledgers[-1].conflict else {}
        except HoldoverError as error:
            errors.append(error)
    unfinished = [ledger for ledger in ledgers if ledger.path not in ended]
    with suppress(HoldoverError):  # it only saves time
        state.note_survey([ledger.path for ledger in unfinished], ended)
    return unfinished if unfinished_only else ledgers, errors


def in_lanes(project: Project) -> list[tuple[LedgerState, Ledger]]:
    """For the main work tree: the ledgers of its linked worktrees, less those that are only a checkout of its own."""
    found = []
    for folder in filter(os.path.isdir, worktree.linked_trees(project.main) if project.root == project.main else ()):
        state = LedgerState(Session(""), discovery.find(folder))
        for ledger in survey(state)[0]:
            own = os.path.join(project.root, os.path.relpath(ledger.path, folder))
            if not os.path.isfile(own) or files.read_bytes(own) != files.read_bytes(ledger.path):
                found.append((state, ledger))
    return found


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
    ledgers, errors = survey(state, unfinished_only=True)
    unfinished = [ledger.path for ledger in ledgers]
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
