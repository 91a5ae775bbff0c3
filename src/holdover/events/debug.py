"""`--debug`: the decision and its grounds, on stderr."""

import sys

from holdover.core.display import count, plain
from holdover.core.event import Event
from holdover.core.outcome import NOTHING, Outcome
from holdover.gate.prompt.reading import Reader
from holdover.gate.state import GateState
from holdover.host import client
from holdover.host.payload import Payload


def explain(name: str, sent: Payload, outcome: Outcome) -> Outcome:
    event = Event(sent)
    gate = GateState.of(event)
    rows = {
        "event": f"{name} {sent.tool_name or sent.source} {sent.fault}".strip(),
        "session": event.session.folder or "none: without session_id, no state is read or kept",
        "project": event.project.root,
        "memory": event.project.memory,
        "client": f"attended: {client.attended()}, shows notices: {client.shows_notices()}",
        "config": _config(event),
        "prompt": _prompt(event),
        "flag": _flag(gate),
        "decision": _decision(sent, gate, outcome),
        "context": count(len(outcome.context), "character"),
        "notice": outcome.notice,
    }
    for key, value in rows.items():
        if value:
            print(plain(f"{key:>8}  {value}"), file=sys.stderr)
    return NOTHING


def _config(event: Event) -> str:
    """Without the `notify` keys, which hold secrets."""
    if event.project.problems:
        return "; ".join(event.project.problems)
    values = event.project.snapshot["config"]
    shown = {key: value for key, value in values.items() if not key.startswith("notify.")}
    return str(shown or "the defaults")


def _prompt(event: Event) -> str:
    if not event.payload.prompt:
        return ""
    reading = Reader(event.config.gate).read(event.payload.prompt)
    return f"as a person's words, with no options on offer: {reading.kind}"


def _flag(gate: GateState) -> str:
    if gate.flag == "down":
        return "down"
    cause = gate.record.cause.replace("_", " ") or "the workspace flag"
    return f"{gate.flag} ({cause})"


def _decision(sent: Payload, gate: GateState, outcome: Outcome) -> str:
    if outcome.decision:
        return f"{outcome.decision}: {outcome.reason}"
    if not sent.tool_name:
        return "none"
    if gate.holds(sent.agent_id, sent.prompt_id):
        return "none (every part is known to read, or exempt)"
    return "none (the flag does not hold it)"
