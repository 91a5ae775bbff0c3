"""When the block falls due. This light half settles most Stops from the registry's stamp alone."""

from __future__ import annotations

from holdover.core.event import Event
from holdover.core.outcome import NOTHING, Outcome
from holdover.core.session import Session
from holdover.host import client
from holdover.text import paths

SETTLED = "block-settled"  # the registry's stamp when Stop last found nothing more to show
PUT_OFF = "block-put-off"  # the same, while questions wait for the flag to come down
SHOWN = "block-shown"  # fingerprints of the questions that this session has been shown
INHERITED = "block-inherited"  # and of those that it began with


def is_quiet() -> bool:
    return client.switch() == "quiet"


def renew(session: Session) -> None:
    """Every unanswered question is due again."""
    for key in (SETTLED, PUT_OFF, SHOWN, INHERITED):
        session.drop(key)


def on_stop(event: Event, *, flag_is_up: bool) -> Outcome:
    stamp = paths.stamp(event.project.registry)
    if not stamp or is_quiet() or event.payload.subagent_is_running:
        return NOTHING
    if stamp == event.session.get(SETTLED, "") or (flag_is_up and stamp == event.session.get(PUT_OFF, "")):
        return NOTHING
    from holdover.questions.delivery import deliver

    return deliver(event, stamp, flag_is_up=flag_is_up)
