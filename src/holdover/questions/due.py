"""Whether the block may be due. This light half settles most Stops from the registry's stamp alone."""

from holdover.core.event import Event
from holdover.core.outcome import NOTHING, Outcome
from holdover.host import client
from holdover.questions.state import QuestionsState
from holdover.text import paths


def on_stop(event: Event, *, flag_is_up: bool) -> Outcome:
    stamp = paths.stamp(event.project.registry)
    if not stamp or client.is_quiet() or event.payload.subagent_is_running:
        return NOTHING
    if QuestionsState(event.session).has_nothing_to_show(stamp, flag_is_up=flag_is_up):
        return NOTHING
    from holdover.questions.delivery import deliver

    return deliver(event, stamp, flag_is_up=flag_is_up)
