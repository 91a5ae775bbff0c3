"""Whether there is anything to show or to tell. This light half settles most hooks from the registry's stamp alone."""

from holdover.core.event import Event
from holdover.core.outcome import NOTHING, Outcome
from holdover.host import client
from holdover.questions.state import QuestionsState
from holdover.text import paths

_SIGNALS = ("[ask user]", "actions user en attente")  # how an agent that follows the prose rule marks a question


def tell_answers(event: Event) -> Outcome:
    """At a prompt or a hooked call."""
    stamp = "" if event.payload.agent_id or not event.session.folder else paths.stamp(event.project.registry)
    if not stamp or QuestionsState(event.session).has_heard(stamp):
        return NOTHING
    from holdover.questions.news import tell

    return tell(event, stamp)


def on_stop(event: Event, *, flag_is_up: bool) -> Outcome:
    payload, state, stamp = event.payload, QuestionsState(event.session), paths.stamp(event.project.registry)
    if client.is_quiet() or payload.subagent_is_running:
        return NOTHING
    is_unattended = not client.attended()
    is_unfiled = is_unattended and any(map(payload.reply.lower().__contains__, _SIGNALS)) and not state.filed
    may_be_last = is_unattended and payload.stop_hook_active  # and then it replaces a report that had the block
    if not is_unfiled and (not stamp or (not may_be_last and state.has_nothing_to_show(stamp, flag_is_up=flag_is_up))):
        return NOTHING
    from holdover.questions.delivery import deliver

    return deliver(event, stamp, flag_is_up=flag_is_up, is_unfiled=is_unfiled)


def signal(event: Event) -> Outcome:
    """At Stop, whether or not a block is shown."""
    stamp = (
        paths.stamp(event.project.registry)
        if event.config.notify.urls and not event.payload.subagent_is_running
        else ""
    )
    if stamp and QuestionsState(event.session).claim_signalling(stamp):
        from holdover.questions import notify

        notify.new_questions(event.project)
    return NOTHING
