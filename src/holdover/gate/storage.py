"""The gate's record in a session's folder.

It is one JSON file, with what is needed to undo the last prompt. Beside it, `_pending.flag` exists
while the flag is up, and has the last word: people and their scripts make and delete it by hand.
"""

import os
from typing import Any, TypeVar

from holdover.core.session import Session
from holdover.gate.record import EVERYTHING, Cause, Record, Turn, Undo

KEY = "gate"
FLAG = "_pending.flag"
# Formats 1 and 2 kept a file for each fact, and named a cause in English.
_OLD_KEYS = """cleared proposal reply permit task-approved turn denied scheduled told-of-schedule
    origin-check approved-agents""".split()
_OLD_CAUSES: dict[str, Cause] = {
    "a hold word": "hold_word",
    "`holdover gate hold`": "hold_command",
    "a change beyond the errand": "beyond_errand",
}

_Part = TypeVar("_Part", Record, Turn, Undo)


def has_flag(session: Session) -> bool:
    """Needs neither project nor config, and so works when those are broken."""
    return session.has(FLAG)


def load(session: Session) -> tuple[Record, Undo | None]:
    stored = session.record(KEY)
    record = _record(stored) if stored else _from_old_files(session)
    if has_flag(session) and record.flag != "up":
        record = _with_old_request(record, session.record(FLAG))._replace(flag="up")
    elif not has_flag(session) and record.flag == "up":
        record = record.lowered()
    undo = stored.get("undo")
    if not isinstance(undo, dict):
        return record, None
    return record, _filled(Undo(), undo)._replace(previous=_record(undo.get("previous")))


def save(session: Session, record: Record, undo: Undo | None) -> None:
    """In an order that leaves edits held if the hook is killed half way."""
    is_first = not session.has(KEY)
    if record.flag == "up":
        session.claim(FLAG)
    session.put(KEY, _to_json(record) | {"undo": undo and _to_json(undo)})
    if record.flag != "up":
        session.drop(FLAG)
    if is_first:
        for key in _OLD_KEYS:
            session.drop(key)


def _to_json(value: Record | Turn | Undo) -> dict[str, object]:
    fields = value._asdict()
    for name, part in fields.items():
        if isinstance(part, Record | Turn):
            fields[name] = _to_json(part)
    return fields


def _record(data: object) -> Record:
    if not isinstance(data, dict):
        return Record()
    record = _filled(Record(), data)._replace(turn=_filled(Turn(), data.get("turn")))
    return record if record.flag in ("up", "cleared") else record._replace(flag="down")


def _filled(empty: _Part, data: object) -> _Part:
    """With each text, number and list of texts that `data` has in the right type."""
    if not isinstance(data, dict):
        return empty
    fields: dict[str, Any] = {}
    for name, default in empty._asdict().items():
        value = data.get(name)
        if default == () and isinstance(value, list):
            fields[name] = tuple(map(str, value))
        elif type(value) is type(default):
            fields[name] = value
    return empty._replace(**fields)


def _from_old_files(session: Session) -> Record:
    reply = session.record("reply")
    agents = session.path("approved-agents")
    record = Record(
        proposal=session.get("proposal", ""),
        reply=str(reply.get("text", "")),
        wanted_to_write=bool(reply.get("wanted_to_write")),
        task_is_approved=session.has("task-approved"),
        approved_agents=tuple(os.listdir(agents)) if os.path.isdir(agents) else (),
        scheduled=tuple(session.texts("scheduled")),
        was_told_of_schedule=session.has("told-of-schedule"),
        turn=_old_turn(session),
    )
    if session.has("cleared"):
        return _with_old_request(record, session.record("cleared"))._replace(flag="cleared")
    return record


def _old_turn(session: Session) -> Turn:
    turn = session.record("turn")
    return Turn(
        prompt_id=str(turn.get("id", "")),
        is_aside=turn.get("kind") in ("aside", "scheduled"),
        wraps_up=bool(turn.get("wraps_up")),
        permit=EVERYTHING if session.get("permit", False) else tuple(session.texts("permit")),
        was_denied=session.has("denied"),
    )


def _with_old_request(record: Record, pending: dict[str, object]) -> Record:
    """A flag that says nothing, such as one made by hand, is taken for a hold."""
    usual: Cause = "hold_word" if pending.get("on_hold") or not pending else "request"
    cause = _OLD_CAUSES.get(str(pending.get("cause")), usual)
    requests = _filled(Record(), pending).requests
    return record._replace(cause=cause, requests=requests, orders_change=bool(requests))
