"""The end of a turn or of a session, and what can happen while a session is idle."""

from holdover.core import store
from holdover.core.event import NOTHING, Event, Outcome, merge
from holdover.events.boundary import attempt
from holdover.gate import lifecycle
from holdover.gate.state import Gate
from holdover.questions import seen


def on_stop(event: Event) -> Outcome:
    """The single question block, the signals, and the gate's one line."""
    gate = Gate(event.session, event.project)
    if store.has_seen(event.session.id, seen.KNOWS_A_SECRET, ""):
        from holdover.questions.registry import learn_secrets

        learn_secrets(event.project)
    # The gate is first, since it may find that a scheduled prompt has moved the flag.
    said = attempt(event, lambda: lifecycle.on_stop(gate, event.payload))
    shown = attempt(
        event,
        lambda: _signal(event),  # first, so that the block has nothing that a tap has answered
        lambda: _show_block(event, flag_is_up=gate.flag == "up"),
    )
    return merge(shown, said)


def _signal(event: Event) -> Outcome:
    """No other hook touches the network."""
    if event.project.settings.destinations and not event.payload.subagent_is_running:
        from holdover.jobs import signals

        signals.on_stop(event)
    return NOTHING


def _show_block(event: Event, *, flag_is_up: bool) -> Outcome:
    if not event.payload.subagent_is_running:
        seen.change_turn(event.session.id, runs_skill=False)
    if not seen.block_may_be_due(event, flag_is_up=flag_is_up):
        return NOTHING
    from holdover.questions import delivery

    return delivery.on_stop(event, flag_is_up=flag_is_up)


def on_failure(event: Event) -> Outcome:
    """An API error has ended the turn."""
    from holdover.jobs import runs

    if not event.payload.agent_id:
        runs.on_failure(event)
    return NOTHING


def on_end(event: Event) -> Outcome:
    """Claude Code may kill this hook at any moment, so the end is noted before more is loaded."""
    event.session.update(is_closed=True)
    from holdover.jobs import runs

    runs.on_end(event)
    return NOTHING


def on_file_changed(event: Event) -> Outcome:
    """A new answer in the registry wakes the session that waits for it."""
    from holdover.questions import answers

    return answers.wake(event)


def on_cwd_changed(event: Event) -> Outcome:
    """The agent's `cd` has ended the watch on the registry, so ask for it again."""
    return seen.watch(event)
