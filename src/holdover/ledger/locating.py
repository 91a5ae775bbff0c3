"""Finds a project's ledgers, and the one that a session works in."""

import os
import re
import time
from collections.abc import Callable, Container
from contextlib import suppress
from pathlib import Path

from holdover.core import files, git, session, store
from holdover.core import project as projects
from holdover.core.document import Document
from holdover.core.project import LEDGER_IN_THREAD, PLACES, Project
from holdover.errors import HoldoverError
from holdover.ledger.parsing import OUR_ENDING, Ledger
from holdover.ledger.state import LedgerState

Found = tuple[list[Ledger], list[HoldoverError]]

_ID = re.compile(r"\w[\w.-]{0,99}")
_WINDOWS_DEVICE = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\..*)?")  # no folder is named so
_OTHER_DOCUMENTS = ("readme", "claude.", "agents.", "contributing")


def load(path: str) -> Ledger:
    if not Path(path).exists():
        raise _gone(path)
    return Ledger(Document.load(path))


def path_of(project: Project, ledger_id: str) -> str:
    is_id = _ID.fullmatch(ledger_id) and not ledger_id.endswith(".")
    if not is_id or _WINDOWS_DEVICE.fullmatch(ledger_id):
        hint = "use letters, digits, - _ and . as in fix-login"
        raise HoldoverError(f'"{ledger_id}" is not a ledger id.', hint)
    path = project.own_file(str(Path(project.ledger_root, ledger_id, LEDGER_IN_THREAD)))
    if not project.is_thread_ledger(path):
        cause = f"A link leads ledger {ledger_id} out of {project.ledger_root}."
        raise HoldoverError(cause, "remove the link")
    return path


def name_of(project: Project, path: str) -> str:
    """What `use` takes: the id, or for a ledger elsewhere its path."""
    if project.is_thread_ledger(path):
        return Path(path.removesuffix(LEDGER_IN_THREAD)).name
    return os.path.relpath(path, project.root)


def all_paths(project: Project, but: Container[str] = ()) -> list[str]:
    """The most recently changed first. Plain strings are quicker, and there may be thousands."""
    root = project.own_file(project.ledger_root)
    ids = os.listdir(root) if os.path.isdir(root) else []
    expected = [os.sep.join([root, ledger_id, LEDGER_IN_THREAD]) for ledger_id in ids]
    resolved = [project.own_file(path) for path in expected if path not in but]
    candidates = {
        *filter(project.is_thread_ledger, resolved),
        *map(project.own_file, PLACES.get(project.root).other_ledgers),
    }
    found = [path for path in candidates if path not in but and os.path.isfile(path)]
    return sorted(found, key=lambda path: (-os.path.getmtime(path), path))


def find_ledgers(project: Project, *, unfinished_only: bool = False) -> Found:
    """The ledgers that can be read, and why the others cannot. It writes nothing."""
    return _find_unfinished(project)[0] if unfinished_only else _load_each(all_paths(project))


def offered(state: LedgerState, may_offer: Callable[[str], bool] | None = None) -> Found:
    """The unfinished ledgers that a session may take up unasked.

    Its start gives `may_offer`. What that withholds is remembered for its subagents and commands,
    and so are the ledgers that have ended, which the next start need not read.
    """
    root, session_id = state.project.root, state.session.id
    (ledgers, errors), ended = _find_unfinished(state.project)
    withheld = store.seen(session_id, "withheld ledger")
    if may_offer:
        withheld = {ledger.path: "" for ledger in ledgers if not may_offer(ledger.path)}
        _remember(session_id, "withheld ledger", withheld)
        _remember(root, "ended ledger", ended)
    return [ledger for ledger in ledgers if ledger.path not in withheld], errors


def _remember(audience: str, topic: str, versions: dict[str, str]) -> None:
    if versions != store.seen(audience, topic):
        with store.transaction():
            store.forget_seen(audience, topic)
            for path, version in versions.items():
                store.note_seen(audience, topic, path, version)


def _find_unfinished(project: Project) -> tuple[Found, dict[str, str]]:
    """Also the stamp of each that has ended."""
    known = store.seen(project.root, "ended ledger")
    ended = {path: stamp for path, stamp in known.items() if stamp == files.stamp(path)}
    stamps = {path: files.stamp(path) for path in all_paths(project, but=ended)}
    ledgers, errors = _load_each(list(stamps))
    ended |= {ledger.path: stamps[ledger.path] for ledger in ledgers if ledger.ending}
    return ([ledger for ledger in ledgers if not ledger.ending], errors), ended


def _load_each(ledger_paths: list[str]) -> Found:
    ledgers = []
    errors = []
    for path in ledger_paths:
        try:
            ledgers.append(load(path))
        except HoldoverError as error:
            errors.append(error)
    return ledgers, errors


def in_lanes(project: Project) -> list[tuple[Project, Ledger]]:
    """For the main work tree: the ledgers of its linked worktrees that differ from its own."""
    if project.root != project.main:
        return []
    found = []
    for folder in filter(os.path.isdir, git.linked_trees(project.main)):
        lane = projects.find(folder)
        ledgers, _ = find_ledgers(lane)
        for ledger in ledgers:
            own = Path(project.root, os.path.relpath(ledger.path, folder))
            if not own.is_file() or files.read_bytes(str(own)) != files.read_bytes(ledger.path):
                found.append((lane, ledger))
    return found


def resolve(project: Project, name: str) -> str:
    """The path for an id, or for the path of a ledger that lives elsewhere in the project."""
    if _ID.fullmatch(name) and os.path.exists(path := path_of(project, name)):
        return path
    candidates = [os.path.abspath(name), os.path.join(project.root, name)]
    source = next(filter(os.path.isfile, candidates), "")
    if not source:
        raise HoldoverError(f'There is no ledger "{name}".', "`holdover ledger list` shows them")
    path = project.own_file(source)
    if not path:
        raise HoldoverError(f"{name} is outside the project.", f"move it under {project.root}")
    if reason := why_no_ledger(project, load(path)):
        hint = "a ledger is a .md file of its own, with at least `## Goal` and `## Next`"
        raise HoldoverError(f"{name} is not a ledger: {reason}.", hint)
    return path


def why_no_ledger(project: Project, ledger: Ledger) -> str:
    """Empty if the file is a ledger. The gate lets a bound one be edited, so not any file will do.

    A README with "Goals", "Core concepts" and "Next steps" is none.
    """
    if project.is_thread_ledger(ledger.path):
        return ""
    name = Path(ledger.path).name.lower()
    if not name.endswith(".md"):
        return "its name does not end in .md"
    if name.startswith(_OTHER_DOCUMENTS):
        return "its name is that of another kind of document"
    titled = ledger.exactly_titled
    present = [name for name, part in ledger.parts.items() if part.sections]
    has_claims = "Verified" in present and len(present) > 2
    signs = ["Goal" in titled, len(titled) > 1, has_claims]
    if signs.count(True) >= 2:
        return ""
    lacking = [name for name in ("Goal", "Next") if name not in titled]
    return f"it lacks the heading {' and the heading '.join(lacking)}"


def unbind_other_documents(state: LedgerState) -> list[str]:
    """The first release could bind any document with such headings. Returns those now unbound."""
    unbound = []
    for path in state.elsewhere:
        with suppress(HoldoverError):
            if why_no_ledger(state.project, load(path)):
                state.unbind(path)
                unbound.append(path)
    return unbound


def bound(state: LedgerState) -> str:
    """The bound ledger, or "" if there is none or it is gone."""
    path = state.binding
    return path if path and state.project.own_file(path) and os.path.exists(path) else ""


def current(state: LedgerState) -> str:
    """The bound ledger, or else the only unfinished one."""
    if path := bound(state):
        return path
    if state.session.ledger:  # it is gone, and any ledger that is left is another task's
        raise _gone(state.session.ledger)
    ledgers, errors = offered(state)
    if errors and not ledgers:
        raise errors[0]
    if not ledgers:
        hint = 'name one by its id, or start one: holdover ledger new ID --goal "…"'
        raise HoldoverError("There is no unfinished ledger here.", hint)
    if len(ledgers) + len(errors) > 1:
        names = ", ".join(name_of(state.project, ledger.path) for ledger in ledgers)
        hint = "pick one: holdover ledger use ID"
        raise HoldoverError(f"There are several ledgers: {names}.", hint)
    return ledgers[0].path


def to_report(state: LedgerState) -> str:
    """The session's task, or the terminal's unfinished one. Else the one last worked on.

    An unfinished one that no session here has used, such as a teammate's, does not count.
    """
    path = bound(state)
    if path and (state.session.id or not load(path).ending):
        return path
    ledgers, _ = find_ledgers(state.project)
    if not any(ledger.ending for ledger in ledgers):
        return current(state)
    used = {each.ledger for each in session.in_folder(state.project.root)}
    ours = [ledger for ledger in ledgers if ledger.ending or ledger.path in used]
    return max(ours, key=_last_worked_on).path


def _last_worked_on(ledger: Ledger) -> tuple[str, float]:
    """An ending has only the day. A later `recheck` or a checkout changes the file's time."""
    written = os.path.getmtime(ledger.path)
    ours = OUR_ENDING.fullmatch(ledger.next)
    return ours["day"] if ours else time.strftime("%Y-%m-%d", time.localtime(written)), written


def _gone(path: str) -> HoldoverError:
    hint = "find another with `holdover ledger list` and `use` it, or start one with `new`"
    return HoldoverError(f"The ledger {path} is gone.", hint)
