"""The work that `holdover run` has left, and for which it will start nothing."""

import time
from dataclasses import dataclass
from pathlib import Path

from holdover.core import files
from holdover.core import project as projects
from holdover.core.project import Project
from holdover.errors import HoldoverError
from holdover.ledger import locating
from holdover.questions import answers
from holdover.questions.entry import Entry
from holdover.runs import lane, records
from holdover.runs.lane import CronLine

_LONGEST_WAIT = 3_600  # seconds. An answer that no tick has seen by then has no cron line


@dataclass(frozen=True)
class Stall:
    lane: str
    question: str = ""  # the id of one that is answered
    ledger: str = ""  # or else the name of one that could go on
    text: str = ""  # the question, or the ledger's Next


def find(project: Project, answered: list[Entry]) -> list[Stall]:
    """In all lanes. One that is running, will run or has stopped is not stalled."""
    lines = lane.in_use(project)
    running = {each.lane for each in records.still_open(project) if each.tick and each.is_alive}
    busy = running | {line.lane for line in lines if line.has_work_left}
    passed_over = [entry for entry in answered if _is_passed_over(project, entry, lines)]
    found = [
        Stall(entry["lane"], question=entry.id, text=entry["question"]) for entry in passed_over
    ]
    found += [
        _of_ledger(line, path)
        for line in lines
        for path, stamp in line.unfinished.items()
        if files.stamp(path) == stamp
    ]
    busy |= {entry["lane"] for entry in answered if entry not in passed_over}
    return [each for each in dict.fromkeys(found) if each.lane not in busy]


def _of_ledger(line: CronLine, path: str) -> Stall:
    name = locating.name_of(projects.find(line.root), path)
    try:
        return Stall(line.lane, ledger=name, text=locating.load(path).next)
    except HoldoverError:  # the views warn of it
        return Stall(line.lane, ledger=name)


def _is_passed_over(project: Project, entry: Entry, lines: list[CronLine]) -> bool:
    if not answers.is_left_to_runs(project, entry):
        return False
    if any(entry.key in line.answers.values() for line in lines):
        return True
    return time.time() - Path(project.registry).stat().st_mtime > _LONGEST_WAIT
