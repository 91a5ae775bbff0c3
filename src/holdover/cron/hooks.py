"""What the hooks ask of the record of runs.

Claude Code may kill SessionEnd at any moment, so that hook notes the end before it loads the rest.
"""

from holdover.core.event import Event
from holdover.core.outcome import NOTHING, Outcome


def on_start(event: Event) -> Outcome:
    if event.payload.source == "compact":
        return NOTHING
    from holdover.core import display
    from holdover.cron import session_facts
    from holdover.runs import briefing, recording

    recording.begin(event, session_facts.gather)
    return Outcome(parts={"runs": display.whole(briefing.text(event.project))})


def on_end(event: Event) -> Outcome:
    from holdover.cron import session_facts
    from holdover.runs import recording

    recording.end(event, session_facts.gather)
    return NOTHING
