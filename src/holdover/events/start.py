"""A start: clears a stale flag, and gives back what compaction or a restart took away."""

import os
import shutil
from functools import partial

from holdover import links
from holdover.core import display, files, session, store
from holdover.core.display import clip, size
from holdover.core.event import NOTHING, Event, Outcome
from holdover.core.project import Project
from holdover.core.tree import Tree
from holdover.events import reminders
from holdover.events.boundary import attempt
from holdover.gate import lifecycle, messages
from holdover.gate.state import RECORDS, Gate
from holdover.host import agent_path, client, registration, settings
from holdover.host.table import EVENTS
from holdover.jobs import job as jobs
from holdover.jobs import runs
from holdover.ledger import checkpoints, handover
from holdover.questions import delivery, seen

BUDGET = 8_800
# Each part's guaranteed share. What one leaves unused goes to the others, in this order.
SHARES = {
    "teaching": 900,
    "rules": 450,
    "gate": 900,
    "answers": 470,
    "job": 400,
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
  `holdover questions` lists them.
- A long task (many files, sessions or subagents): \
holdover ledger new ID --goal "…" --next "…", then
  holdover ledger core | verify | open | next | done. Quick work needs none.
  `ledger recheck` runs its checks again; `ledger retire` ends an outdated claim.
- Plans and notes go in the scratchpad; give the user the path: {}"""


def on_start(event: Event) -> Outcome:
    if event.payload.agent_id:  # a subagent has compacted; its parent has lost nothing
        return checkpoints.on_subagent_start(event)
    project = event.project
    gate = Gate(event.session, project)
    tree = Tree(project.root, saves_index=True)
    outcome = attempt(
        event,
        lambda: _teach(event),
        lambda: _begin_run(event, tree),  # before the gate forgets what a resumed session left
        lambda: _check_registration(event, gate),
        lambda: lifecycle.on_start(gate, event.payload),
        lambda: handover.on_start(
            event,
            tree,
            links.look_up(project),
            partial(_last_reply, project),
            jobs.may_offer(project),
        ),
        lambda: _close_questions_of_removed_jobs(project),
        lambda: delivery.on_start(event),  # it mends MEMORY.md's line, so before the reload
        lambda: reminders.memory_index(event),
        lambda: reminders.open_tasks(event),
        lambda: seen.watch(event),
        lambda: _equip(event),
    )
    # What the agent can act on comes first.
    parts = dict(sorted(outcome.parts.items(), key=lambda part: part[0] != "answers"))
    notice = clip(outcome.notice, _NOTICES)  # other clients get it as context too
    room = BUDGET - size(notice) - (_NOTICES if project.settings.problems else 0)
    return Outcome(context=display.fit(parts, SHARES, room), notice=notice, watch=outcome.watch)


def on_subagent_start(event: Event) -> Outcome:
    """The subagent keeps the approval in force, and is briefed from the ledger."""
    return attempt(
        event,
        lambda: lifecycle.on_subagent_start(Gate(event.session, event.project), event.payload),
        lambda: checkpoints.on_subagent_start(event),
    )


def before_compaction(event: Event) -> Outcome:
    if event.payload.agent_id:
        return NOTHING
    return lifecycle.before_compaction(Gate(event.session, event.project))


def _teach(event: Event) -> Outcome:
    text = _TEACHING.format(event.project.scratchpad)
    # What we add to the PATH reaches only Bash.
    if client.has_powershell_tool() and not shutil.which("holdover"):
        command = agent_path.own_powershell_command()
        text += f"\n- In PowerShell, type this for `holdover`: {command}"
    return Outcome(parts={"teaching": display.whole(text)})


def _begin_run(event: Event, tree: Tree) -> Outcome:
    parts = {"job": display.whole("\n".join(jobs.on_start(event)))}
    if event.payload.source != "compact":
        runs.on_start(event, tree)
        parts["runs"] = display.whole("\n".join(runs.briefing(event.project)))
    return Outcome(parts=parts)


def _close_questions_of_removed_jobs(project: Project) -> Outcome:
    for job in jobs.in_use(project, with_removed=True):
        if job.question and not os.path.isdir(job.root):
            from holdover.jobs import stall

            stall.close(project, job, job.question)
    return NOTHING


def _check_registration(event: Event, gate: Gate) -> Outcome:
    """The user is told once that `install` would add to their hooks, but not if nobody watches."""
    project = event.project
    event.session.update(hears_dialog=registration.hears_dialog(project.start, project.main))
    file = client.attended() and registration.outdated_file(project.start, project.main)
    if not file or not store.note_seen(
        store.MACHINE, "upgrade", file, files.checksum(repr(EVENTS))
    ):
        return NOTHING
    command = f"holdover install{settings.install_flag(file)}"
    return Outcome(notice=messages.notice(gate, "upgrade", command=command))


def _equip(event: Event) -> Outcome:
    session.close_others_of(event.session)
    if event.payload.source != "compact":
        session.prune(event.session)
    folder = store.folder("bin", files.checksum(agent_path.own_command()))
    launcher = os.path.join(folder, "holdover")
    if not os.access(launcher, os.X_OK) or not os.path.isfile(launcher):
        files.delete(launcher)
        files.write_private(launcher, agent_path.launcher(), 0o700)
    agent_path.add(folder)
    event.project.open_scratchpad()
    return NOTHING


def _last_reply(project: Project, since: float) -> str:
    active = [each for each in session.in_folder(project.root) if each.last_active > since]
    return next(filter(None, (RECORDS.get(each.id).reply for each in active)), "")
