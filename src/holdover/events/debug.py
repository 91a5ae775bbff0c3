"""`--debug`: the decision and its grounds, on stderr."""

import sys

from holdover.core.event import Event
from holdover.core.outcome import NOTHING, Outcome
from holdover.gate.prompt.reading import Reader
from holdover.gate.state import GateState
from holdover.host import client
from holdover.host.payload import Payload
from holdover.text.display import count, plain
from holdover.text.phrases import phrase


def _cause(gate: GateState) -> str:
    return phrase(f"cause_{gate.record.cause}", "en") if gate.record.cause else "the workspace flag"


def explain(name: str, sent: Payload, outcome: Outcome) -> Outcome:
    event = Event(sent)
    gate = GateState.of(event)
    grounds = (
        "every part is known to read, or exempt"
        if gate.holds(sent.agent_id, sent.prompt_id)
        else "the flag does not hold it"
    )
    values = {
        key: value
        for key, value in event.project.snapshot["config"].items()
        if key != "notify.urls"
    }
    rows = {
        "event": f"{name} {sent.tool_name or sent.source} {sent.fault}".strip(),
        "session": event.session.folder or "none: without session_id, no state is read or kept",
        "project": event.project.root,
        "memory": event.project.memory,
        "client": f"attended: {client.attended()}, shows notices: {client.shows_notices()}",
        "config": "; ".join(event.project.problems) or str(values or "the defaults"),
        "prompt": sent.prompt
        and f"as a person's words, with no options on offer: {Reader(event.config.gate).read(sent.prompt).kind}",
        "flag": "down" if gate.flag == "down" else f"{gate.flag} ({_cause(gate)})",
        "decision": f"{outcome.decision}: {outcome.reason}"
        if outcome.decision
        else f"none ({grounds})"
        if sent.tool_name
        else "none",
        "context": count(len(outcome.context), "character"),
        "notice": outcome.notice,
    }
    print(
        "\n".join(plain(f"{key:>8}  {value}") for key, value in rows.items() if value),
        file=sys.stderr,
    )
    return NOTHING
