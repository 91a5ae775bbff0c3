"""One call of `holdover run`: it looks for work, and starts the command if there is any."""

import os
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from filelock import FileLock, Timeout

from holdover.core.project import Project
from holdover.cron import child, conclusion, inputs, rules
from holdover.cron.child import Exit
from holdover.cron.inputs import Inputs
from holdover.cron.rules import Decision, Reason
from holdover.runs import changes, lane, record
from holdover.runs.lane import Lane
from holdover.runs.record import Record
from holdover.text import files


@dataclass(frozen=True)
class Result:
    """Of a tick that has run the command."""

    exit: Exit
    lane: Lane


@dataclass(frozen=True)
class Tick:
    project: Project
    command: Sequence[str]
    watched: Sequence[str]
    max_runs: int
    force: bool

    def look(self) -> Decision:
        """What the tick would do. This writes nothing."""
        unclosed = self._open_records()
        if any(each.is_alive for each in unclosed):
            return rules.BUSY
        decision = self._decide(lane.load(self.project), self.inputs())
        if not decision.work and any(not each.session for each in unclosed):
            return Decision(Reason("unseen"))
        return decision

    def go(self) -> Result | None:
        """The lock ends with this process. A command that outlives it is known by its record."""
        path = Path(lane.lock_file(self.project))
        files.make_private_folder(str(path.parent))
        try:
            held = FileLock(path, timeout=0, mode=0o600).acquire()
        except Timeout:
            return None
        with held:
            return self._go_alone()

    def inputs(self) -> Inputs:
        return inputs.read(self.project, self.command, self.watched)

    def _go_alone(self) -> Result | None:
        unclosed = self._open_records()
        if any(each.is_alive for each in unclosed):
            return None
        for each in unclosed:
            if not each.session:
                self._conclude(each, None)
        known = lane.load(self.project)
        found = self.inputs()
        decision = self._decide(known, found)
        if decision.work and not decision.obstacle:
            return self._run(rules.starting(known, found, decision.work, datetime.now()))
        lane.save(self.project, rules.waiting(known, decision, self.max_runs, datetime.now()))
        return None

    def _decide(self, known: Lane, found: Inputs) -> Decision:
        if self.force:
            return rules.FORCED
        return rules.decide(known, found, self.max_runs, datetime.now())

    def _run(self, starting: Lane) -> Result:
        project = self.project
        project.remember()
        opened = Record(
            root=project.root,
            lane=project.lane,
            started=time.time(),
            tick=os.urandom(8).hex(),
            process=os.getpid(),
            baseline=changes.baseline(project.root),
        )
        record.keep_open(project, opened)
        lane.save(project, starting)

        def note_process(pid: int) -> None:
            record.keep_open(project, replace(opened, process=pid))

        ended = child.run(self.command, opened.tick, note_process)
        return Result(ended, self._conclude(opened, ended))

    def _conclude(self, opened: Record, ended: Exit | None) -> Lane:
        run = conclusion.close(self.project, opened, ended)
        learned = rules.after(lane.load(self.project), run, self.inputs(), datetime.now())
        lane.save(self.project, learned)
        return learned

    def _open_records(self) -> list[Record]:
        """Of this lane's runs, and of the sessions that they have started."""
        records = record.still_open(self.project)
        return [each for each in records if each.tick and each.is_in_lane_of(self.project)]
