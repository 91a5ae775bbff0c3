"""All that can give a lane work, as it is now. This only reads."""

import re
import time
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from holdover.core import files
from holdover.core.project import Project
from holdover.core.session import Session
from holdover.errors import HoldoverError
from holdover.ledger import locating, question_links
from holdover.ledger.state import LedgerState
from holdover.questions.answers import for_runs, is_left_to_runs, take_for_runs
from holdover.questions.entry import Entry
from holdover.questions.projects import belongs
from holdover.questions.registry import RegistryFile
from holdover.runs import changes

TaskState = Literal["active", "waiting", "ended"]
_NOBODY = Session("")
_LARGEST_READ = 2**22
_DAY = 86_400
_WAITS = re.compile(r"(?i)\W*(?:a?wait|blocked|attend|en attente|等)")


@dataclass(frozen=True)
class Inputs:
    answers: dict[str, Entry]  # by a name that changes with the answer
    open_questions: dict[str, Entry]  # by id
    ledgers: dict[str, str]  # the checksum of each, by its path
    watched: dict[str, str]  # likewise

    def changed_ledgers(self, before: dict[str, str]) -> list[str]:
        return [path for path, checksum in self.ledgers.items() if before.get(path) != checksum]

    def task_states(self, ledgers: Iterable[str]) -> set[TaskState]:
        return {self.task_state(path) for path in ledgers}

    def leave_nothing_to_do(self, ledgers: list[str]) -> bool:
        """A task that ended over a day ago says nothing of the work that is being done now."""
        states = {path: self.task_state(path) for path in ledgers}
        telling = {state for path, state in states.items() if state != "ended" or _is_fresh(path)}
        return bool(telling) and "active" not in telling

    def task_state(self, path: str) -> TaskState:
        """A task waits if its Next says so, as in "Wait for Q1", and those questions are open."""
        try:
            ledger = locating.load(path)
        except HoldoverError:
            return "active"  # the agent is told what is wrong with it
        if ledger.ending and not ledger.conflict:
            return "ended"
        named = question_links.ids_in(ledger.next)
        if _WAITS.match(ledger.next) and named and self.open_questions.keys() >= set(named):
            return "waiting"
        return "active"


def read(project: Project, watched: Sequence[str]) -> Inputs:
    entries = _entries(project)
    ledgers = locating.all_paths(LedgerState(_NOBODY, project))
    return Inputs(
        answers=_answers(project, entries),
        open_questions={entry.id: entry for entry in entries if entry.waits_for_user},
        ledgers={path: _checksum(Path(path)) for path in ledgers},
        watched={path: _checksum(Path(path)) for path in watched},
    )


def with_taps(project: Project, found: Inputs, tapped: list[Entry]) -> Inputs:
    """As it would be once those questions are answered."""
    ours = for_runs(project, [entry.with_values({"answer": ["tapped"]}) for entry in tapped])
    return replace(found, answers=found.answers | {entry.key: entry for entry in ours})


def runs_have_asked(project: Project, found: Inputs) -> bool:
    """Whether a question that the runs of this lane have filed is open."""
    in_lane = [entry for entry in found.open_questions.values() if entry["lane"] == project.lane]
    return any(is_left_to_runs(project, entry) for entry in in_lane)


def claim_answers(project: Project) -> None:
    """Before a run starts for them, lest a session that is open take them meanwhile."""
    take_for_runs(project, _entries(project))


def _entries(project: Project) -> list[Entry]:
    try:
        return RegistryFile(project).load().entries
    except HoldoverError:  # the block, the digest and `doctor` say why
        return []


def _answers(project: Project, entries: list[Entry]) -> dict[str, Entry]:
    """Those that a new session of this lane would act on. To drop a question is to answer it."""
    answered = for_runs(project, entries)
    dropped = [
        entry
        for entry in entries
        if entry.state == "dropped" and entry["lane"] == project.lane and belongs(entry, project)
    ]
    return {_name_of_answer(entry): entry for entry in answered + dropped}


def _name_of_answer(entry: Entry) -> str:
    said = [entry.key, entry["answer"], entry["dropped"], entry.all_of("earlier")]
    return files.checksum(repr(said))


def _checksum(path: Path) -> str:
    """Of a file's content. The files in a folder are known by their names, sizes and times."""
    try:
        if path.is_dir():
            stamps = [(name, _stamp(path / name)) for name in changes.walk(str(path))]
            return files.checksum(repr(stamps))
        if path.is_file() and path.stat().st_size <= _LARGEST_READ:
            return f"{zlib.crc32(path.read_bytes()):08x}"
    except OSError:
        return "unreadable"
    return _stamp(path)


def _is_fresh(path: str) -> bool:
    try:
        return time.time() - Path(path).stat().st_mtime < _DAY
    except OSError:
        return False


def _stamp(path: Path) -> str:
    try:
        info = path.stat()
    except OSError:
        return ""
    return f"{info.st_size}:{info.st_mtime_ns}"
