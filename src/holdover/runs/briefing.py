"""Tells a session what the last run of its lane did, lest it take those edits for the user's."""

from holdover.core.display import one_line
from holdover.core.project import Project
from holdover.host import client
from holdover.runs import history, records
from holdover.runs.records import Record

_SHOWN_FILES = 12
_UNDER_RUN = (
    "`holdover run` started you, and starts another run if this one changes anything. If all that "
    'is left in a ledger waits for the user, say so: holdover ledger next "Wait for Q1". While a '
    "question is open, only a change to a ledger keeps the runs coming."
)


def text(project: Project) -> str:
    """A person who has just left a session knows what it did, so their next one is not told."""
    earlier = [each for each in records.ended(project) if each.is_in_lane_of(project)]
    lines = []
    if earlier and not (client.attended() and earlier[-1].attended):
        last = earlier[-1]
        lines += _describe("The last session here", last)
        with_edits = [each for each in earlier if each.files]
        if with_edits and not last.files:
            lines += _describe("The last one that changed files", with_edits[-1])
    if client.tick():
        lines.append(_UNDER_RUN)
    return "\n".join(lines)


def _describe(title: str, kept: Record) -> list[str]:
    run = history.as_run(kept, "en")
    ending = run.ending.replace("_", " ")
    cause = f" ({one_line(run.cause, 100)})" if run.cause else ""
    lines = [f"{title}, {run.started:%Y-%m-%d %H:%M}: {ending}{cause}."]
    if run.files:
        names = ", ".join(one_line(name, 80) for name in run.files[:_SHOWN_FILES])
        others = len(run.files[_SHOWN_FILES:]) + run.more_files
        more = f" and {others} more" if others else ""
        lines.append(f"- Changed while it ran: {names}{more}")
    if run.closed:
        lines.append(f"- It closed {', '.join(run.closed)}")
    if run.reply:
        lines.append(f"- Its last reply began: {one_line(run.reply, 160)}")
    return lines
