"""The hooks around a tool call: the gate, the guards on hand edits, the dialog, and checkpoints."""

import os
import time

from holdover.core import files, session, store
from holdover.core.event import NOTHING, Event, Outcome, merge
from holdover.errors import HoldoverError
from holdover.events import fast
from holdover.events.boundary import attempt
from holdover.gate import calls, user_input
from holdover.gate.state import Gate
from holdover.host import dialog, tools
from holdover.ledger import checkpoints
from holdover.questions import seen


def before_call(event: Event) -> Outcome:
    gate = Gate(event.session, event.project)
    verdict = calls.on_tool(gate, event)  # not attempted: if it fails, the boundary must deny
    if verdict.decision == "deny":
        return merge(verdict, attempt(event, lambda: _tell_answers(event)))
    if event.payload.tool_name == tools.DIALOG:
        event.session.update(prefilled=dialog.prefilled(event.payload))
    others = attempt(
        event,
        lambda: _guard_questions(event, in_conversation=gate.flag != "down"),
        lambda: _keep_to_ledger(event),
        lambda: _note_ledger(event),
        lambda: _tell_answers(event),
        lambda: note_quiet(event),
    )
    return merge(verdict, others)


def before_inline_command(event: Event) -> Outcome:
    """A skill's, for which no PreToolUse fires. Here Claude Code cannot ask."""
    verdict = calls.on_tool(Gate(event.session, event.project), event)
    return Outcome("deny", verdict.reason) if verdict.decision in ("deny", "ask") else NOTHING


def after_call(event: Event) -> Outcome:
    payload = event.payload
    gate = Gate(event.session, event.project)
    if payload.tool_name == tools.ACCEPT_PLAN and not payload.is_between_agents:
        return user_input.on_plan_accepted(gate)
    if payload.tool_name == tools.DIALOG:
        return _after_dialog(gate, event)
    if payload.tool_name == tools.AGENT and not payload.only_launched:
        return on_subagent_return(event)
    return NOTHING


def on_subagent_return(event: Event) -> Outcome:
    if event.payload.agent_id or not checkpoints.is_due_on_return(event.session):
        return NOTHING
    return _checkpoint(event)


def _guard_questions(event: Event, *, in_conversation: bool) -> Outcome:
    if event.payload.tool_name == tools.DIALOG:
        from holdover.questions import chat

        return chat.before_dialog(event, in_conversation=in_conversation)
    if event.edited_file and event.edited_file == files.resolve(event.project.registry):
        from holdover.questions import guard

        return guard.on_edit(event)
    return NOTHING


def _keep_to_ledger(event: Event) -> Outcome:
    number, has_switched = _count(event)
    if event.is_ledger(event.edited_file):
        from holdover.ledger import rules

        return rules.on_edit(event, event.edited_file)
    if event.payload.agent_id:
        return checkpoints.on_subagent_call(event)
    is_due = checkpoints.is_due(event.session, number, has_switched)
    return _checkpoint(event) if is_due else NOTHING


def _checkpoint(event: Event) -> Outcome:
    from holdover import links
    from holdover.ledger import handover, locating

    if not files.stamp(event.session.ledger):
        return NOTHING
    ledger = links.link(locating.load(event.session.ledger), event.project)
    return Outcome(context=handover.checkpoint_text(event.project, ledger))


def _note_ledger(event: Event) -> Outcome:
    if event.is_ledger(event.edited_file):
        from holdover.jobs import job

        job.note_use(event.project, event.session, event.edited_file, sets_next=True)
    return NOTHING


def _tell_answers(event: Event) -> Outcome:
    if not seen.has_news(event):
        return NOTHING
    from holdover.questions import answers

    return answers.tell(event)


def _after_dialog(gate: Gate, event: Event) -> Outcome:
    """An answer to a filed question is that and no more, even if its label reads "Go ahead"."""
    from holdover.questions import chat

    answers = dialog.answered(event.payload, event.session.prefilled)
    try:
        recorded, filed = chat.after_dialog(event, answers)
    except HoldoverError as error:  # a broken registry must not keep the gate shut
        recorded = Outcome(notice=f"Holdover: {error}")
        filed = []
    permitted = user_input.on_answer(gate) if recorded.context else NOTHING
    others = [pair for pair in answers if pair[0] not in filed]
    return merge(recorded, permitted, user_input.on_dialog(gate, others))


def _count(event: Event) -> tuple[int, bool]:
    """The number of this call among the agent's own, and whether it turns to another file."""
    if event.payload.agent_id or not event.session.id:
        return 0, False
    with store.transaction():
        before = store.calls(event.session.id)
        file = files.checksum(event.edited_file) if event.edited_file else before.last_file
        now = store.Calls(before.number + 1, file, time.time())
        store.note_calls(event.session.id, now, quiet=None)
    return now.number, before.last_file not in ("", file)


def note_quiet(event: Event) -> Outcome:
    """If the next calls need no thought, tell the fast path for how long that holds."""
    project = event.project
    with store.transaction():
        current = session.load(event.session.id)
        followed = checkpoints.followed(current)
        watched = [current.flag_file, project.registry, *followed]
        if name := project.config.gate.workspace_flag:
            watched.append(os.path.join(project.root, name))
        stamps = {path: fast.stamp(path) for path in watched}  # first, lest a change slip between
        gate = Gate(current, project)
        is_open = gate.flag == "down" and not (gate.undo or gate.record.turn.permit)
        if not (current.id and is_open and seen.is_quiet_until_a_change(event)):
            return NOTHING
        guarded = [project.scratchpad, project.registry, project.ledger_root, current.ledger]
        regular, on_switch = checkpoints.next_checkpoints(current)
        quiet: dict[str, object] = {
            "stamps": stamps,
            "guarded": [files.resolve(path) for path in guarded if path],
            "briefed": checkpoints.briefed_agents(current) if followed else None,
            "checkpoint": regular,
            "checkpoint_on_switch": on_switch,
        }
        store.note_calls(current.id, store.calls(current.id), quiet)
    return NOTHING
