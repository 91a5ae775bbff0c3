"""status: the gate, the questions and the ledger at a glance."""

from typing import Any

import click

from holdover.cli import output, status_line
from holdover.cli.place import Place
from holdover.core.session import Session
from holdover.gate.state import GateState
from holdover.ledger import freshness, report, shelf
from holdover.questions.block import Block
from holdover.questions.store import RegistryFile
from holdover.text.display import count, one_line
from holdover.text.errors import HoldoverError

_CHANGES, _ROWS = 5, 8


@click.command()
@click.option("--line", is_flag=True, help="One line, for Claude Code's statusLine.")
@output.json_option
def status(line: bool, as_json: bool) -> None:
    """Show the gate, the questions and the ledger at a glance.

    \b
    Example, for settings.json:
      "statusLine": {"type": "command", "command": "holdover status --line"}
    """
    place = Place()
    if line:
        output.say(status_line.line(place))
        return
    data = _gather(place)
    if as_json:
        output.say_json(data)
        return
    output.table(
        ("", ""), [("Project", data["project"]), *_gate_rows(data), *_question_rows(data), *_ledger_rows(data)]
    )
    for problem in data["problems"]:
        output.warn(problem)


def _gather(place: Place) -> dict[str, Any]:
    project = place.project
    found = place.sessions()
    shown = [session for session in found if session is found[0] or place.gate(session).has_own_request]
    data: dict[str, Any] = {
        "project": project.root,
        "mode": project.config.gate.mode,
        "workspace_flag": place.gate(place.session).workspace_file,
        "sessions": [_session(session, place.gate(session)) for session in shown],
        "questions": [],
        "awaiting_proof": 0,
        "ledgers": [],
        "problems": list(project.problems),
    }
    try:
        block = Block(RegistryFile(project).load(), project)
        data["questions"] = [{"id": entry.id, "question": entry["question"]} for entry in block.entries]
        data["awaiting_proof"] = len(block.unproved)
    except HoldoverError as error:
        data["problems"].append(str(error))
    ledgers, errors = shelf.survey(place.ledgers)
    data["problems"] += map(str, errors)
    for ledger in ledgers:
        if not ledger.ending:
            counts = {"claims": len(ledger.claims), "stale": len(freshness.stale_claims(ledger, project))}
            counts["open"] = sum(entry.blocks_done for entry in ledger.open)
            data["ledgers"].append({**report.summary(ledger, shelf.name_of(project, ledger.path)), **counts})
    return data


def _session(session: Session, gate: GateState) -> dict[str, Any]:
    return {
        "id": session.id,
        "flag": gate.flag,
        "cause": gate.cause,
        "requests": gate.requests,
        "changes": gate.changes()[-_CHANGES:],
    }


def _gate_rows(data: dict[str, Any]) -> list[tuple[str, str]]:
    states = {"up": "edits held", "down": "gate open", "cleared": "edits pass since compaction; request not approved"}
    rows = [("Gate", f"mode {data['mode']}{'' if data['sessions'] else '; no session is running'}")]
    if data["workspace_flag"]:
        rows.append(("", f"workspace flag up: {data['workspace_flag']}"))
    for session in data["sessions"][:_ROWS]:
        raised_by = f" (raised by {session['cause']})" if session["cause"] else ""
        rows.append(("Session", f"{session['id']}: {states[session['flag']]}{raised_by}"))
        rows += [("", f"{row['time']} {row['kind']}: {one_line(str(row['cause']), 70)}") for row in session["changes"]]
    return rows


def _question_rows(data: dict[str, Any]) -> list[tuple[str, str]]:
    unproved = f", {data['awaiting_proof']} answered and awaiting proof" if data["awaiting_proof"] else ""
    listed = [("", f"{entry['id']} {one_line(entry['question'], 80)}") for entry in data["questions"][:_ROWS]]
    return [("Questions", f"{len(data['questions'])} open{unproved}"), *listed]


def _ledger_rows(data: dict[str, Any]) -> list[tuple[str, str]]:
    rows = []
    for ledger in data["ledgers"][:_ROWS]:
        stale = f" ({ledger['stale']} stale)" if ledger["stale"] else ""
        rows.append(("Ledger", f"{ledger['id']}: {count(ledger['claims'], 'claim')}{stale}, {ledger['open']} open"))
        rows += [("", f"{name}: {one_line(ledger[name.lower()], 100)}") for name in ("Goal", "Next")]
    return rows or [("Ledger", "none unfinished")]
