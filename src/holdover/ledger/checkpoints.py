"""Keeps the ledger before the agent's eyes while it works, and before its subagents'."""

import sys
from dataclasses import dataclass, field

from holdover.core import files, store
from holdover.core.event import NOTHING, Event, Outcome
from holdover.core.session import Session

# Hooked calls since the last checkpoint: in any case, and when the agent edits another file.
_CALLS_BETWEEN = 40
_CALLS_BETWEEN_ON_SWITCH = 25
# Whatever their cause, there are at most 5 checkpoints in any 100 calls.
_WINDOW = 100
_MOST_IN_WINDOW = 5


@dataclass
class Checkpoints:
    ledger: str = ""
    at_calls: list[int] = field(default_factory=list)


@dataclass
class Briefing:
    """What a subagent has been given."""

    agent: str = ""
    ledger: str = ""
    stamp: str = ""
    anchors: list[str] = field(default_factory=list)  # their checksums


_CHECKPOINTS = store.Table("checkpoints", Checkpoints)
_BRIEFINGS = store.Table("briefing", Briefing)


def is_due(session: Session, calls: int, has_switched: bool) -> bool:
    """Of parallel calls, it is so for one alone."""
    with store.transaction():
        regular, on_switch = next_checkpoints(session)
        if calls < (on_switch if has_switched else regular):
            return False
        _note_checkpoint(session, calls)
    return True


def is_due_on_return(session: Session) -> bool:
    """When a subagent has finished."""
    calls = store.calls(session.id).number
    if not session.ledger or calls < _earliest(session):
        return False
    _note_checkpoint(session, calls)
    return True


def on_subagent_call(event: Event) -> Outcome:
    given = _BRIEFINGS.get(event.session.id, event.payload.agent_id)
    path = event.session.ledger or given.ledger
    is_current = files.stamp(path) in ("", given.stamp)
    return NOTHING if is_current else _brief(event, path, given)


def on_subagent_start(event: Event) -> Outcome:
    """With one unfinished ledger, a subagent gets it even if the session has not bound it."""
    from holdover.ledger import locating, state

    path = event.session.ledger
    if event.session.id and not path:
        unfinished, _ = locating.offered(state.LedgerState(event.session, event.project))
        path = unfinished[0].path if len(unfinished) == 1 else ""
    return _brief(event, path, None) if files.stamp(path) else NOTHING


def next_checkpoints(session: Session) -> tuple[int, int]:
    """The call at which one is due in any case, and from which it is due on a switch of file."""
    if not session.ledger:  # this may be other work, which a reminder would only disturb
        return sys.maxsize, sys.maxsize
    past = _past(session)
    regular = max(past, default=0) + _CALLS_BETWEEN
    on_switch = max(past) + _CALLS_BETWEEN_ON_SWITCH if past else 0
    return max(regular, _earliest(session)), max(on_switch, _earliest(session))


def followed(session: Session) -> set[str]:
    """The ledgers of which the session's subagents hear each addition to Core."""
    return {session.ledger, *(given.ledger for given in _BRIEFINGS.of(session.id))} - {""}


def briefed_agents(session: Session) -> list[str]:
    """Those that have all of Core."""
    return [
        given.agent
        for given in _BRIEFINGS.of(session.id)
        if given.stamp == files.stamp(session.ledger or given.ledger)
    ]


def _past(session: Session) -> list[int]:
    checkpoints = _CHECKPOINTS.get(session.id)
    return checkpoints.at_calls if checkpoints.ledger == session.ledger else []


def _earliest(session: Session) -> int:
    past = _past(session)
    return past[0] + _WINDOW if len(past) == _MOST_IN_WINDOW else 0


def _note_checkpoint(session: Session, calls: int) -> None:
    latest = [*_past(session), calls][-_MOST_IN_WINDOW:]
    _CHECKPOINTS.put(session.id, Checkpoints(session.ledger, latest))


def _brief(event: Event, path: str, given: Briefing | None) -> Outcome:
    """The anchors that this subagent does not have yet, and at its start the known failures."""
    from holdover.ledger import handover, locating

    stamp = files.stamp(path)
    ledger = locating.load(path)
    agent = event.payload.agent_id
    anchors = {files.checksum(anchor): anchor for anchor in ledger.core}
    _BRIEFINGS.put(event.session.id, Briefing(agent, path, stamp, list(anchors)), agent)
    if ledger.ending:
        return NOTHING
    if given is None:
        return Outcome(context=handover.first_briefing(ledger, is_bound=bool(event.session.ledger)))
    added = [anchor for checksum, anchor in anchors.items() if checksum not in given.anchors]
    return Outcome(context=handover.additions(added, path))
