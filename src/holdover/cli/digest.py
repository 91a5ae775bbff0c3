"""digest: the morning after, on one screen. It is a view of the files and of our state, and stores nothing."""

import os
import re
from datetime import datetime, timedelta
from functools import partial
from typing import Any

import click

from holdover.cli import output
from holdover.cli.output import Say
from holdover.cli.place import Place
from holdover.core import discovery, project
from holdover.core.project import Project
from holdover.core.session import Session, sessions
from holdover.gate import pending
from holdover.gate.state import GateState
from holdover.ledger import report, shelf, standing
from holdover.ledger.reader import Ledger
from holdover.ledger.standing import ClaimState
from holdover.ledger.state import LedgerState
from holdover.ledger.wording import Wording
from holdover.questions import views
from holdover.questions.block import Block
from holdover.questions.store import RegistryFile
from holdover.text import dates
from holdover.text.display import one_line
from holdover.text.errors import HoldoverError
from holdover.text.phrases import phrase_in

Data = dict[str, Any]
_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
_ROWS, _CLAIMS, _WIDTH = 6, 3, 110


@click.command()
@click.option("--since", default="24h", metavar="12h|DATE", help="How far back to look. By default, 24 hours.")
@click.option("--all-projects", is_flag=True, help="Every project in which Holdover has run.")
@output.json_option
def digest(since: str, all_projects: bool, as_json: bool) -> None:
    """Show what needs you, then what was done.

    \b
    Example:
      holdover digest --since 12h --all-projects
    """
    here, start = Place().project, _moment(since)
    mains = sorted({main for _, main in project.remembered() if os.path.isdir(main)}) if all_projects else []
    recent = [session for session in sessions() if session.last_active >= start.timestamp()]
    found = [_gather(each, start, recent) for each in [discovery.find(main) for main in mains] or [here]]
    if as_json:
        output.say_json({"since": start.isoformat(timespec="seconds"), "projects": found})
    else:
        _show(found, start, partial(phrase_in, here.config.language), Wording(here.config.language))


def _moment(text: str) -> datetime:
    if found := re.fullmatch(r"(\d{1,4}) ?([mhdw])(?:in|inutes?|ours?|ays?|eeks?)?", text.strip().lower()):
        return datetime.now().astimezone() - timedelta(**{_UNITS[found[2]]: int(found[1])})
    try:
        return datetime.fromisoformat(text.strip()).astimezone()
    except ValueError:
        if len(days := dates.readings(text)) == 1:
            return datetime.fromisoformat(str(days[0])).astimezone()
        cause = f'"{text}" could be either of two days.' if days else f'"{text}" is neither a duration nor a date.'
        raise HoldoverError(cause, "give --since as 12h, 3d or 2026-03-04") from None


def _gather(here: Project, start: datetime, recent: list[Session]) -> Data:
    data: Data = {"project": here.root, "questions": [], "settled_by_agent": [], "problems": []}
    try:
        block = Block(RegistryFile(here).load(), here)
        data["questions"] = [{"id": e.id, "question": e["question"], "overdue": e.is_overdue} for e in block.entries]
        data["settled_by_agent"] = [views.as_data(entry, here) for entry in block.on_agents_word(start.date())]
        data["problems"] += block.warnings()
    except HoldoverError as error:
        data["problems"].append(str(error))
    data["proposals"] = [proposal for session in recent if (proposal := _proposal(session, here))]
    state = LedgerState(Session(""), here)
    own, errors = shelf.survey(state)
    ledgers = [(state, ledger) for ledger in own] + shelf.in_lanes(here)
    data["problems"] += [*map(str, errors), *(report.conflict_note(ledger) for _, ledger in ledgers if ledger.conflict)]
    rows = (_ledger(owner, ledger, start) for owner, ledger in ledgers)
    data["ledgers"] = [row for row in rows if row["state"] in ("active", "conflict") or row["changed"]]
    return data


def _proposal(session: Session, here: Project) -> Data | None:
    """A question that was simply answered also leaves the flag up, but waits for nothing."""
    if here.root not in (session.root, session.snapshot.get("main")):
        return None
    gate = GateState(session, session.root, here.config.gate)
    if gate.has_own_request and pending.is_waiting(gate):
        return {"session": session.id, "requests": list(gate.record.requests), "proposal": gate.record.proposal}
    return None


def _ledger(state: LedgerState, ledger: Ledger, start: datetime) -> Data:
    ledger.link(lambda: views.states(state.project))
    recent = _recent_claims(state, ledger, start)
    return report.summary(ledger, shelf.name_of(state.project, ledger.path)) | {
        "lane": state.project.lane,
        "changed": os.path.getmtime(ledger.path) >= start.timestamp(),
        "claims": [each.text for each in recent if each.holds],
        "other_claims": [{"claim": each.text, "state": each.kind} for each in recent if not each.holds],
        "failing": [text for text, entries in ledger.failures.items() if any(e.blocks_done for e in entries)],
        "for_user": [entry.text for entry in ledger.open if entry.waits_for_user_unasked],
        "files": state.edited_after(ledger.path, start.timestamp()),
    }


def _recent_claims(state: LedgerState, ledger: Ledger, start: datetime) -> list[ClaimState]:
    """Less those whose failure is listed under what needs the user."""
    runs = [(claim.text, claim.record.when) for claim in ledger.standing]
    runs += [(entry.failed_claim, entry.record.when) for entry in ledger.open]
    recent = {text for text, when in runs if when and when >= start}
    if not recent:
        return []  # without asking git
    states = [each for each in standing.claim_states(ledger, state) if each.text in recent]
    return [each for each in states if each.kind != "failing" or each.is_deferred]


def _show(found: list[Data], start: datetime, say: Say, wording: Wording) -> None:
    def rows(lines: list[str], limit: int, colour: str | None = None, width: int = _WIDTH) -> None:
        for line in lines[:limit] + [say("more", len(lines) - limit)] * (len(lines) > limit):
            output.say(f"  {one_line(line, width)}", colour)

    output.say(say("since", f"{start:%Y-%m-%d %H:%M}"))
    names = [f"{os.path.basename(data['project'])}: " * (len(found) > 1) for data in found]
    needs = [_needs(data, say) for data in found]
    kinds = {
        kind: [name + line for name, each in zip(names, needs, strict=True) for line in each[kind]] for kind in needs[0]
    }
    if has_needs := any(kinds.values()):
        output.say(f"\n{say('needs_you')}", "yellow", bold=True)
    for kind, lines in kinds.items():
        rows(lines, _ROWS, width=_WIDTH + 50 * (kind == "proposals"))  # room for the command that resumes it
    ledgers = [(name, row) for name, data in zip(names, found, strict=True) for row in data["ledgers"]]
    moved = [(name, row) for name, row in ledgers if row["changed"] or row["claims"] or row["files"]]
    for name, row in moved[:_ROWS]:
        output.say(f"\n{one_line(f'{name}{_title(row)}: ' + row['goal'], _WIDTH)}", bold=True)
        rows([say("verified", claim) for claim in reversed(row["claims"])], _CLAIMS, "green")
        others = [wording.labelled(each["state"], each["claim"]) for each in row["other_claims"]]
        rows(others[::-1], _CLAIMS, "yellow")
        rows([say("next", row["next"]), *[say("touched", ", ".join(row["files"]))] * bool(row["files"])], 2)
    rows([say("more", len(moved) - _ROWS)] * (len(moved) > _ROWS), 1)
    if any(data["questions"] for data in found) or not (has_needs or moved):
        output.say(f"\n{say('to_answer' if has_needs else 'nothing_new')}")
    for problem in (problem for data in found for problem in data["problems"]):
        output.say(say("warning", problem), "yellow", error=True)


def _needs(data: Data, say: Say) -> dict[str, list[str]]:
    return {
        "questions": [
            f"{q['id']} · {one_line(q['question'], 90)}" + f" ({say('overdue')})" * q["overdue"]
            for q in data["questions"]
        ],
        "proposals": [
            say("unapproved", one_line(" / ".join(p["requests"]), 60), p["session"]) for p in data["proposals"]
        ],
        "failing": [say("failing", _title(row), claim) for row in data["ledgers"] for claim in row["failing"]],
        "for_user": [say("yours", _title(row), text) for row in data["ledgers"] for text in row["for_user"]],
        "settled_by_agent": [
            say("on_agents_word", f"{e['id']} {one_line(e['question'], 50)} → {e['answer']}")
            for e in data["settled_by_agent"]
        ],
    }


def _title(row: Data) -> str:
    return f"{row['id']} [{row['lane']}]" if row["lane"] else str(row["id"])
