"""All that can give a lane work, as it is now. This only reads."""

import re
import shutil
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from holdover.core.project import Project
from holdover.core.session import Session
from holdover.ledger import locating, question_links
from holdover.ledger.state import LedgerState
from holdover.questions.assignment import Assigner
from holdover.questions.entry import Entry
from holdover.questions.ownership import belongs
from holdover.questions.registry_file import RegistryFile
from holdover.runs import changes
from holdover.text import paths
from holdover.text.errors import HoldoverError

TaskState = Literal["active", "waiting", "ended"]
_NOBODY = Session("")
_LARGEST_READ = 2**22
_WAITS = re.compile(r"(?i)\W*(?:a?wait|blocked|attend|en attente|等)")


@dataclass(frozen=True)
class Inputs:
    command: str  # its checksum
    answers: dict[str, str]  # the id of each, by a name that changes with the answer
    open_questions: set[str]
    ledgers: dict[str, str]  # the checksum of each, by its path
    watched: dict[str, str]  # likewise

    def changed_ledgers(self, before: dict[str, str]) -> list[str]:
        return [path for path, checksum in self.ledgers.items() if before.get(path) != checksum]

    def task_states(self, ledgers: Iterable[str]) -> set[TaskState]:
        return {self._task_state(path) for path in ledgers}

    def _task_state(self, path: str) -> TaskState:
        """A task waits if its Next says so, as in "Wait for Q1", and those questions are open."""
        try:
            ledger = locating.load(path)
        except HoldoverError:
            return "active"  # the agent is told what is wrong with it
        if ledger.ending and not ledger.conflict:
            return "ended"
        named = question_links.ids_in(ledger.next)
        if _WAITS.match(ledger.next) and named and self.open_questions.issuperset(named):
            return "waiting"
        return "active"


def read(project: Project, command: Sequence[str], watched: Sequence[str]) -> Inputs:
    entries = _entries(project)
    ledgers = locating.all_paths(LedgerState(_NOBODY, project))
    return Inputs(
        # With the program that it finds, so that a mended PATH makes it a new command.
        command=paths.checksum(repr([*command, shutil.which(command[0])])),
        answers=_answers(project, entries),
        open_questions={entry.id for entry in entries if entry.waits_for_user},
        ledgers={path: _checksum(Path(path)) for path in ledgers},
        watched={path: _checksum(Path(path)) for path in watched},
    )


def claim_answers(project: Project) -> None:
    """Before a run starts for them, lest a session that is open take them meanwhile."""
    assigner = Assigner(project, _NOBODY, is_tick=True)
    for entry in assigner.concerning(_entries(project)):
        assigner.take(entry)


def _entries(project: Project) -> list[Entry]:
    try:
        return RegistryFile(project).load().entries
    except HoldoverError:  # the block, the digest and `doctor` say why
        return []


def _answers(project: Project, entries: list[Entry]) -> dict[str, str]:
    """Those that a new session of this lane would act on. To drop a question is to answer it."""
    assigner = Assigner(project, _NOBODY, is_tick=True)
    answered = [entry for entry in assigner.concerning(entries) if assigner.look(entry).is_ours]
    dropped = [
        entry
        for entry in entries
        if entry.state == "dropped" and entry["lane"] == project.lane and belongs(entry, project)
    ]
    return {_name_of_answer(entry): entry.id for entry in answered + dropped}


def _name_of_answer(entry: Entry) -> str:
    said = [entry.key, entry["answer"], entry["dropped"], entry.all_of("earlier")]
    return paths.checksum(repr(said))


def _checksum(path: Path) -> str:
    """Of a file's content. The files in a folder are known by their names, sizes and times."""
    try:
        if path.is_dir():
            stamps = [(name, _stamp(path / name)) for name in changes.walk(str(path))]
            return paths.checksum(repr(stamps))
        if path.is_file() and path.stat().st_size <= _LARGEST_READ:
            return f"{zlib.crc32(path.read_bytes()):08x}"
    except OSError:
        return "unreadable"
    return _stamp(path)


def _stamp(path: Path) -> str:
    try:
        info = path.stat()
    except OSError:
        return ""
    return f"{info.st_size}:{info.st_mtime_ns}"
