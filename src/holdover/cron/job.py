"""What a cron line asks for, and what that calls for now. This only reads."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from holdover.core.project import Project
from holdover.cron import inputs, schedule
from holdover.cron.inputs import Inputs
from holdover.cron.schedule import Decision, Reason
from holdover.runs import lane, records
from holdover.runs.lane import Lane
from holdover.runs.records import Record


@dataclass(frozen=True)
class Job:
    project: Project
    command: Sequence[str]
    watched: Sequence[str]
    max_runs: int
    force: bool

    def foresee(self) -> Decision:
        """For --dry-run."""
        unclosed = self.open_records()
        if any(each.is_alive for each in unclosed):
            return schedule.BUSY
        decision = self.decide(lane.load(self.project), self.read_inputs())
        if not decision.work and any(not each.session for each in unclosed):
            return Decision(Reason("unseen"))
        return decision

    def is_idle(self) -> bool:
        """Whether there is nothing to start, and nothing to note either."""
        if unclosed := self.open_records():
            return any(each.is_alive for each in unclosed)
        known = lane.load(self.project)
        decision = self.decide(known, self.read_inputs())
        if decision.work and not decision.obstacle:
            return False
        return schedule.waiting(known, decision, self.max_runs, datetime.now()) == known

    def decide(self, known: Lane, found: Inputs) -> Decision:
        if self.force:
            return schedule.FORCED
        return schedule.decide(known, found, self.max_runs, datetime.now())

    def read_inputs(self) -> Inputs:
        return inputs.read(self.project, self.command, self.watched)

    def open_records(self) -> list[Record]:
        """Of this lane's runs, and of the sessions that they have started."""
        unclosed = records.still_open(self.project)
        return [each for each in unclosed if each.tick and each.is_in_lane_of(self.project)]
