"""SessionStart: clears a stale flag, and gives back what compaction or a restart took away."""

import os
import shutil

from holdover.core import display, files, git_status, memory_index, session, tasks
from holdover.core.display import clip, size
from holdover.core.event import Event
from holdover.core.outcome import NOTHING, Outcome
from holdover.core.store import Store, state_dir
from holdover.cron import hooks as runs
from holdover.events import Attempt
from holdover.gate import notices
from holdover.gate import start as gate
from holdover.gate.storage import has_flag
from holdover.host import agent_path, client, registration, settings
from holdover.host.table import EVENTS
from holdover.ledger import handover
from holdover.ledger import hooks as ledger
from holdover.overview import links
from holdover.questions import delivery, hooks

BUDGET = 8_800
# Each part's guaranteed share. What one leaves unused goes to the others, in this order.
SHARES = {
    "teaching": 800,
    "rules": 450,
    "gate": 900,
    "answers": 470,
    "goal": 1_100,
    "runs": 200,
    "trail": 300,
    "core": 800,
    "questions": 800,
    "memory": 450,
    "open": 400,
    "closed": 300,
    "verified": 300,
    "tasks": 300,
}
_NOTICES = 700

_TEACHING = """\
Holdover keeps your questions and your place across compaction and restarts \
(more: the holdover-guide skill).
- A question for the user that can wait: do not stop for it. File it, and carry on:
  holdover ask "TEXT" --expect "what the user must provide" --done-when "observable proof"
  --context "…" [--option …]… --recommend "…" --if-unanswered "…" [--plan FILE]
- A long task (many files, sessions or subagents): \
holdover ledger new ID --goal "…" --next "…", then
  holdover ledger core | verify | open | next | done. Quick work needs none.
- Plans and notes go in the scratchpad; give the user the path: {}"""


def handle(event: Event, attempt: Attempt) -> Outcome:
    if event.payload.agent_id:  # a subagent has compacted; its parent has lost nothing
        return attempt(ledger.on_subagent_start)
    # The questions mend MEMORY.md's line, so they come before its reload.
    steps = (
        _teach,
        runs.on_start,  # before the gate's start, which forgets what a resumed session left
        gate.on_start,
        _ledger,
        delivery.on_start,
        memory_index.on_start,
        tasks.on_start,
    )
    with git_status.read_once():  # the record of runs and the ledger both ask
        outcome = attempt(*steps, hooks.watch, _equip, _tidy, _announce_upgrade)
    # What the agent can act on comes first.
    parts = dict(sorted(outcome.parts.items(), key=lambda part: part[0] != "answers"))
    notice = clip(outcome.notice, _NOTICES)  # other clients get it as context too
    room = BUDGET - size(notice) - (_NOTICES if event.project.problems else 0)
    return Outcome(context=display.fit(parts, SHARES, room), notice=notice, watch=outcome.watch)


def _teach(event: Event) -> Outcome:
    text = _TEACHING.format(event.project.scratchpad)
    # What we add to the PATH reaches only Bash.
    if client.has_powershell_tool() and not shutil.which("holdover"):
        command = agent_path.own_powershell_command()
        text += f"\n- In PowerShell, type this for `holdover`: {command}"
    return Outcome(parts={"teaching": display.whole(text)})


def _announce_upgrade(event: Event) -> Outcome:
    """Once, and not to a run that nobody watches."""
    file = client.attended() and registration.outdated_file(event.project.start, event.project.main)
    if not file:
        return NOTHING
    topic = f"upgrade-{files.checksum(repr([file, EVENTS]))}"  # told anew when the hooks change
    if not session.first_warning([Store(state_dir())], topic):
        return NOTHING
    command = f"holdover install{settings.install_flag(file)}"
    return Outcome(notice=notices.notice(event.config.language, "upgrade", command=command))


def _ledger(event: Event) -> Outcome:
    return handover.on_start(event, links.look_up(event.project))


def _equip(event: Event) -> Outcome:
    folder = os.path.join(state_dir(), "bin", files.checksum(agent_path.own_command()))
    files.write_private(os.path.join(folder, "holdover"), agent_path.launcher(), 0o700)
    agent_path.add(folder)
    event.project.open_scratchpad()
    return NOTHING


def _tidy(event: Event) -> Outcome:
    if event.payload.source != "compact":
        event.project.remember()
        session.prune(event.session, has_flag)
    return NOTHING
