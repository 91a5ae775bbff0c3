"""What a cron line asks for, and what that calls for now. This only reads."""

import shutil
import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from holdover.core import files
from holdover.core.project import Project
from holdover.cron import inputs, schedule
from holdover.cron.inputs import Inputs
from holdover.cron.schedule import Decision, Reason
from holdover.questions.entry import Entry
from holdover.runs import lane, records
from holdover.runs.lane import CronLine
from holdover.runs.records import Record

_QUIET_MINUTES = 30  # after which a person is taken to have left their session


@dataclass(frozen=True)
class Job:
    project: Project
    command: Sequence[str]
    watched: Sequence[str]
    max_runs: int
    force: bool

    @cached_property
    def checksum(self) -> str:
        """With the program that it finds, so that a mended PATH makes it a new command."""
        return files.checksum(repr([*self.command, shutil.which(self.command[0])]))

    def foresee(self, tapped: list[Entry]) -> Decision:
        """For --dry-run, which collects no tap."""
        if self.is_busy():
            return schedule.BUSY
        found = inputs.with_taps(self.project, self.read_inputs(), tapped)
        decision = self.decide(self.load_line(), found)
        if not decision.work and any(not each.session for each in self.open_records()):
            return Decision(Reason("unseen"))
        return decision

    def is_busy(self) -> bool:
        return any(each.is_alive for each in self.open_records())

    def is_idle(self) -> bool:
        """Whether there is nothing to start, and nothing to note either."""
        if self.open_records():
            return self.is_busy()
        line = self.load_line()
        decision = self.decide(line, self.read_inputs())
        return not decision.is_due and schedule.waiting(line, decision, datetime.now()) == line

    def decide(self, line: CronLine, found: Inputs) -> Decision:
        if self.force:
            return schedule.FORCED
        work = schedule.work_for(line, found)
        if not work:
            return Decision()
        if work == schedule.LEDGER_CHANGED and self._is_person_at_work():
            return Decision(work, Reason("person_at_work", {"minutes": str(_QUIET_MINUTES)}))
        runs = lane.runs_today(self.project)
        return Decision(work, schedule.obstacle(line, work, runs, self.max_runs, datetime.now()))

    def load_line(self) -> CronLine:
        return lane.load(self.project, self.checksum)

    def read_inputs(self) -> Inputs:
        return inputs.read(self.project, self.watched)

    def open_records(self) -> list[Record]:
        """Of this lane's runs, and of the sessions that they have started."""
        unclosed = records.still_open(self.project)
        return [each for each in unclosed if each.tick and each.is_in_lane_of(self.project)]

    def _is_person_at_work(self) -> bool:
        lately = time.time() - 60 * _QUIET_MINUTES
        here = [each for each in records.still_open(self.project) if each.root == self.project.root]
        return any(each.attended and each.is_alive and each.last_active > lately for each in here)
