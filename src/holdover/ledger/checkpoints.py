"""The ledger's part in the frequent hooks. It parses the ledger only when that has changed and there is a need."""

from __future__ import annotations

import os

from holdover.core.event import Event
from holdover.core.outcome import NOTHING, Outcome
from holdover.text import paths

_AFTER_CHAIN, _AFTER_SWITCH = 40, 25  # hooked calls since the last checkpoint
_WINDOW, _PER_WINDOW = 100, 5  # and whatever the cause, at most 5 in any 100 calls


def on_tool(event: Event) -> Outcome:
    edited = event.edited_file
    if event.is_ledger(edited):
        from holdover.ledger.handover import on_edit

        return on_edit(event, edited)
    if not (path := event.session.get("ledger", "")):
        return NOTHING
    if event.payload.agent_id:
        return _brief(event, path, is_start=False)
    last_file = event.session.get("last-file", "") if edited else ""
    if edited:
        event.session.put("last-file", edited)
    return _checkpoint(event, path, "switch" if last_file not in ("", edited) else "chain")


def on_subagent_start(event: Event) -> Outcome:
    path = event.session.get("ledger", "")
    return _brief(event, path, is_start=True) if path else NOTHING


def on_subagent_return(event: Event) -> Outcome:
    path = event.session.get("ledger", "")
    return _checkpoint(event, path, "return") if path and not event.payload.agent_id else NOTHING


def _brief(event: Event, path: str, *, is_start: bool) -> Outcome:
    key, stamp = os.path.join("briefed", paths.safe_name(event.payload.agent_id)), paths.stamp(path)
    if not stamp or (not is_start and stamp == event.session.get(f"{key}.stamp", "")):
        return NOTHING
    from holdover.ledger.handover import brief

    outcome = brief(event, path, key, is_start=is_start)
    event.session.put(f"{key}.stamp", stamp)
    return outcome


def _checkpoint(event: Event, path: str, cause: str) -> Outcome:
    session = event.session
    calls = session.append("calls", b".")
    past = [at for at in session.get("checkpoints", list[object]()) if isinstance(at, int) and at <= calls]
    since = calls - max(past, default=0)
    is_due = cause == "return" or since >= _AFTER_CHAIN or (cause == "switch" and (since >= _AFTER_SWITCH or not past))
    if not is_due or sum(calls - at < _WINDOW for at in past) >= _PER_WINDOW:
        return NOTHING
    if not session.claim(os.path.join("checkpoint-after", f"{max(past, default=0)}-{calls // _AFTER_CHAIN}")):
        return NOTHING  # a parallel hook has it
    session.put("checkpoints", [*past[-_PER_WINDOW:], calls])
    stamp, known = paths.stamp(path), session.get("checkpoint", dict[str, object]())
    if stamp and known.get("stamp") != stamp:
        from holdover.ledger.handover import checkpoint_text

        known = {"stamp": stamp, "text": checkpoint_text(path)}
        session.put("checkpoint", known)
    return Outcome(context=str(known.get("text", ""))) if stamp else NOTHING
