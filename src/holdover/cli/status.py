"""status: the gate, the questions and the ledger at a glance."""

from functools import partial
from typing import Any

import click

from holdover.cli import output, status_line
from holdover.cli.output import Say
from holdover.cli.place import Place
from holdover.core.session import Session
from holdover.gate import pending
from holdover.gate.state import GateState
from holdover.ledger import report, shelf, standing
from holdover.ledger.reader import Ledger
from holdover.ledger.wording import Wording
from holdover.questions.block import Block
from holdover.questions.store import RegistryFile
from holdover.text.display import one_line
from holdover.text.errors import HoldoverError
from holdover.text.phrases import phrase_in

_CHANGES = 5
_ROWS = 8
_ENGLISH = partial(phrase_in, "en")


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
    say = partial(phrase_in, place.project.config.language)
    wording = Wording(place.project.config.language)
    rows = [*_gate_rows(data, say), *_question_rows(data, say), *_ledger_rows(data, say, wording)]
    output.table(("", ""), [(say("project"), data["project"]), *rows])
    for problem in data["problems"]:
        output.warn(problem, place.project.config.language)


def _gather(place: Place) -> dict[str, Any]:
    project = place.identified()
    found = place.sessions()
    shown = found[:1] + [session for session in found[1:] if place.gate(session).has_own_request]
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
        data["questions"] = [{"id": e.id, "question": e["question"]} for e in block.entries]
        data["awaiting_proof"] = len(block.unproved)
        data["problems"] += block.warnings()
    except HoldoverError as error:
        data["problems"].append(str(error))
    ledgers, errors = shelf.survey(place.ledgers, unfinished_only=True)
    data["problems"] += map(str, errors)
    for ledger in map(place.linked, ledgers):
        data["ledgers"].append(_ledger(place, ledger))
        if ledger.conflict:
            data["problems"].append(report.conflict_note(ledger))
    return data


def _ledger(place: Place, ledger: Ledger) -> dict[str, Any]:
    numbers = standing.count_by_kind(standing.claim_states(ledger, place.ledgers))
    return {
        **report.summary(ledger, shelf.name_of(place.project, ledger.path)),
        "claims": numbers.total() - numbers["failing"],
        "verified": numbers["verified"],
        "failing": numbers["failing"],
        "stale": numbers["stale"],
        "unchecked": numbers["unchecked"],
        "unknown": numbers["unknown"],
        "not_run": numbers["asserted"] + numbers["written"],
        "open": len([entry for entry in ledger.open if entry.blocks_done]),
        "for_user": len([entry for entry in ledger.open if entry.waits_for_user_unasked]),
    }


def _session(session: Session, gate: GateState) -> dict[str, Any]:
    return {
        "id": session.id,
        "flag": gate.flag,
        "mode": gate.mode,
        "cause": _cause({"code": gate.record.cause, "cause": ""}, _ENGLISH),
        "cause_code": gate.record.cause,
        "requests": list(pending.requests(gate)),
        "changes": [
            row | {"cause": _cause(row, _ENGLISH), "words": row["cause"]}
            for row in gate.changes()[-_CHANGES:]
        ],
    }


def _gate_rows(data: dict[str, Any], say: Say) -> list[tuple[str, str]]:
    rows = [(say("gate"), say("mode" if data["sessions"] else "mode_no_session", data["mode"]))]
    if data["workspace_flag"]:
        rows.append(("", say("workspace_flag", data["workspace_flag"])))
    for session in data["sessions"][:_ROWS]:
        raised_by = (
            say("raised_by", say(f"cause_{session['cause_code']}")) if session["cause"] else ""
        )
        summary = f"{session['id']}: {say('flag_' + session['flag'])}{raised_by}"
        if session["mode"] != data["mode"]:
            summary += f", {say('mode', session['mode'])}"
        rows.append((say("session"), summary))
        for row in session["changes"]:
            cause = one_line(_cause(row | {"cause": row["words"]}, say), 70)
            rows.append(("", f"{row['time']} {say('went_' + row['kind'], cause)}"))
    return rows


def _cause(row: dict[str, str], say: Say) -> str:
    """A row of the log has a code and the user's words. One of an earlier release has only text."""
    parts = [say(f"cause_{row['code']}") if row.get("code") else "", row["cause"]]
    return ": ".join(filter(None, parts))


def _question_rows(data: dict[str, Any], say: Say) -> list[tuple[str, str]]:
    for_user = sum(ledger["for_user"] for ledger in data["ledgers"])
    counts = {"awaiting_proof": data["awaiting_proof"], "in_ledger_only": for_user}
    summary = [say("count", len(data["questions"]))]
    summary += [say(key, number) for key, number in counts.items() if number]
    rows = [(say("questions"), ", ".join(summary))]
    for entry in data["questions"][:_ROWS]:
        rows.append(("", f"{entry['id']} {one_line(entry['question'], 80)}"))
    return rows


def _ledger_rows(data: dict[str, Any], say: Say, wording: Wording) -> list[tuple[str, str]]:
    rows = []
    for ledger in data["ledgers"][:_ROWS]:
        others = [say(kind, ledger[kind]) for kind in ("stale", "unchecked") if ledger[kind]]
        for kind in ("failing", "unknown", "not_run"):
            if ledger[kind]:
                others.append(wording(f"count_{kind}", number=ledger[kind]))
        listed = "".join(f", {text}" for text in others)
        counts = say("ledger_counts", ledger["verified"], listed, ledger["open"])
        rows.append((say("ledger"), f"{ledger['id']}: {counts}"))
        rows += [("", say(name, one_line(ledger[name], 100))) for name in ("goal", "next")]
    return rows or [(say("ledger"), say("none_unfinished"))]
