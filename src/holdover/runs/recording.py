"""Opens a session's record at its start, and closes it at its end or once it is found dead."""

import time
from collections.abc import Callable
from dataclasses import replace

from holdover.core.event import Event
from holdover.core.project import Project
from holdover.host import client
from holdover.runs import changes, ending, records
from holdover.runs.ending import SessionFacts
from holdover.runs.records import Record

Gather = Callable[[Project, Record], SessionFacts]


def begin(event: Event, gather: Gather) -> None:
    """A process serves one session at a time, and a resumed session gets a new record."""
    project = event.project
    process = client.process_id()
    for each in records.still_open(project):
        is_replaced = each.session == event.session.id or (process and each.process == process)
        if each.session and (is_replaced or not each.is_alive):
            close(project, each, gather, ends_now=False)
    if not event.session.id:
        return
    opened = Record(
        session=event.session.id,
        root=project.root,
        lane=project.lane,
        started=time.time(),
        tick=client.tick(),
        attended=client.attended(),
        process=process,
        transcript=event.payload.transcript_path,
        baseline=changes.baseline(project.root),
    )
    records.keep_open(project, opened)


def end(event: Event, gather: Gather) -> None:
    for each in records.still_open(event.project):
        if each.session and each.session == event.session.id:
            close(event.project, each, gather, ends_now=True)


def close(project: Project, opened: Record, gather: Gather, *, ends_now: bool) -> None:
    facts = gather(project, opened)
    if facts.closed:
        facts = replace(facts, closed=_not_yet_told(project, opened, facts.closed))
    if concluded := ending.concluded(opened, facts, ends_now=ends_now):
        records.keep_ended(project, concluded)
    else:
        records.discard(project, opened)


def _not_yet_told(project: Project, opened: Record, closed: tuple[str, ...]) -> tuple[str, ...]:
    """A resumed session may have closed some of them the time before."""
    earlier = [each for each in records.ended(project) if each.session == opened.session]
    told = {question for each in earlier if each.name != opened.name for question in each.closed}
    return tuple(question for question in closed if question not in told)
