"""digest: what needs the user, and what was done, on one screen."""

import re
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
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
from holdover.overview import links
from holdover.questions import views
from holdover.questions.block import Block
from holdover.questions.store import RegistryFile
from holdover.text import dates
from holdover.text.display import one_line
from holdover.text.errors import HoldoverError
from holdover.text.phrases import phrase_in

Data = dict[str, Any]
_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
_DURATION = re.compile(r"(\d{1,4}) ?([mhdw])(?:in|inutes?|ours?|ays?|eeks?)?")
_ROWS = 6
_CLAIMS = 3
_WIDTH = 110
_PROPOSAL_WIDTH = 160  # with room for the command that resumes its session


@click.command()
@click.option("--since", default="24h", metavar="12h|DATE", help="How far back; by default 24h.")
@click.option("--all-projects", is_flag=True, help="Every project in which Holdover has run.")
@output.json_option
def digest(since: str, all_projects: bool, as_json: bool) -> None:
    """Show what needs you, then what was done.

    \b
    Example:
      holdover digest --since 12h --all-projects
    """
    here = Place().project
    start = _moment(since)
    projects = _known_projects() if all_projects else []
    recent = [session for session in sessions() if session.last_active >= start.timestamp()]
    found = [_gather(each, start, recent) for each in projects or [here]]
    if as_json:
        output.say_json({"since": start.isoformat(timespec="seconds"), "projects": found})
    else:
        _show(found, start, here.config.language)


def _moment(text: str) -> datetime:
    if found := _DURATION.fullmatch(text.strip().lower()):
        return datetime.now().astimezone() - timedelta(**{_UNITS[found[2]]: int(found[1])})
    with suppress(ValueError):
        return datetime.fromisoformat(text.strip()).astimezone()
    days = dates.readings(text)
    if len(days) == 1:
        return datetime.fromisoformat(str(days[0])).astimezone()
    problem = "could be either of two days" if days else "is neither a duration nor a date"
    raise HoldoverError(f'"{text}" {problem}.', "give --since as 12h, 3d or 2026-03-04")


def _known_projects() -> list[Project]:
    mains = {main for _, main in project.remembered() if Path(main).is_dir()}
    return [discovery.find(main) for main in sorted(mains)]


def _gather(here: Project, start: datetime, recent: list[Session]) -> Data:
    data: Data = {"project": here.root, "questions": [], "settled_by_agent": [], "problems": []}
    try:
        block = Block(RegistryFile(here).load(), here)
        for entry in block.entries:
            row = {"id": entry.id, "question": entry["question"], "overdue": entry.is_overdue}
            data["questions"].append(row)
        settled = block.on_agents_word(start.date())
        data["settled_by_agent"] = [views.as_data(entry, here) for entry in settled]
        data["problems"] += block.warnings()
    except HoldoverError as error:
        data["problems"].append(str(error))
    data["proposals"] = [proposal for session in recent if (proposal := _proposal(session, here))]
    state = LedgerState(Session(""), here)
    own, errors = shelf.survey(state)
    ledgers = [(state, ledger) for ledger in own] + shelf.in_lanes(here)
    data["problems"] += map(str, errors)
    data["problems"] += [report.conflict_note(ledger) for _, ledger in ledgers if ledger.conflict]
    rows = [_ledger(owner, ledger, start) for owner, ledger in ledgers]
    unfinished = ("active", "conflict")
    data["ledgers"] = [row for row in rows if row["state"] in unfinished or row["changed"]]
    return data


def _proposal(session: Session, here: Project) -> Data | None:
    """A question that was simply answered also leaves the flag up, but waits for nothing."""
    if here.root not in (session.root, session.snapshot.get("main")):
        return None
    gate = GateState(session, session.root, here.config.gate)
    if gate.has_own_request and pending.is_waiting(gate):
        return {
            "session": session.id,
            "requests": list(gate.record.requests),
            "proposal": gate.record.proposal,
        }
    return None


def _ledger(state: LedgerState, ledger: Ledger, start: datetime) -> Data:
    links.link(ledger, state.project)
    recent = _recent_claims(state, ledger, start)
    others = [{"claim": each.text, "state": each.kind} for each in recent if not each.holds]
    failing = [each.failed_claim for each in ledger.open if each.failed_claim and each.blocks_done]
    return report.summary(ledger, shelf.name_of(state.project, ledger.path)) | {
        "lane": state.project.lane,
        "changed": Path(ledger.path).stat().st_mtime >= start.timestamp(),
        "claims": [each.text for each in recent if each.holds],
        "other_claims": others,
        "failing": list(dict.fromkeys(failing)),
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


def _show(found: list[Data], start: datetime, language: str) -> None:
    say = partial(phrase_in, language)
    names = [Path(data["project"]).name if len(found) > 1 else "" for data in found]
    projects = list(zip(names, found, strict=True))
    output.say(say("since", f"{start:%Y-%m-%d %H:%M}"))
    has_needs = _show_needs(projects, say)
    moved = [(name, row) for name, data in projects for row in data["ledgers"] if _has_moved(row)]
    for name, row in moved[:_ROWS]:
        _show_ledger(name, row, say, Wording(language))
    if len(moved) > _ROWS:
        output.say(f"  {say('more', len(moved) - _ROWS)}")
    if any(data["questions"] for data in found):
        output.say(f"\n{say('to_answer')}")
    elif not has_needs and not moved:
        output.say(f"\n{say('nothing_new')}")
    for data in found:
        for problem in data["problems"]:
            output.warn(problem, language)


def _show_needs(projects: list[tuple[str, Data]], say: Say) -> bool:
    """Returns whether anything needs the user."""
    by_kind: dict[str, list[str]] = {}
    for name, data in projects:
        prefix = f"{name}: " if name else ""
        for kind, lines in _needs(data, say).items():
            by_kind.setdefault(kind, []).extend(prefix + line for line in lines)
    if not any(by_kind.values()):
        return False
    output.say(f"\n{say('needs_you')}", "yellow", bold=True)
    for kind, lines in by_kind.items():
        _show_rows(lines, _ROWS, say, width=_PROPOSAL_WIDTH if kind == "proposals" else _WIDTH)
    return True


def _needs(data: Data, say: Say) -> dict[str, list[str]]:
    kinds = ("questions", "proposals", "failing", "for_user", "settled_by_agent")
    needs: dict[str, list[str]] = {kind: [] for kind in kinds}
    for entry in data["questions"]:
        overdue = f" ({say('overdue')})" if entry["overdue"] else ""
        needs["questions"].append(f"{entry['id']} · {one_line(entry['question'], 90)}{overdue}")
    for proposal in data["proposals"]:
        requests = one_line(" / ".join(proposal["requests"]), 60)
        needs["proposals"].append(say("unapproved", requests, proposal["session"]))
    for row in data["ledgers"]:
        needs["failing"] += [say("failing", _title(row), claim) for claim in row["failing"]]
        needs["for_user"] += [say("yours", _title(row), text) for text in row["for_user"]]
    for entry in data["settled_by_agent"]:
        settled = f"{entry['id']} {one_line(entry['question'], 50)} → {entry['answer']}"
        needs["settled_by_agent"].append(say("on_agents_word", settled))
    return needs


def _has_moved(row: Data) -> bool:
    return bool(row["changed"] or row["claims"] or row["other_claims"] or row["files"])


def _show_ledger(project_name: str, row: Data, say: Say, wording: Wording) -> None:
    title = _title(row)
    if project_name not in ("", row["id"]):
        title = f"{project_name}/{title}"
    heading = one_line(f"{title}: {row['goal']}", _WIDTH)
    output.say(f"\n{heading}", bold=True)
    verified = [say("verified", claim) for claim in reversed(row["claims"])]
    others = [wording.labelled(each["state"], each["claim"]) for each in row["other_claims"]]
    _show_rows(verified, _CLAIMS, say, "green")
    _show_rows(others[::-1], _CLAIMS, say, "yellow")
    _show_rows([say("next", row["next"])], 1, say)
    if row["files"]:
        _show_rows([say("touched", ", ".join(row["files"]))], 1, say)


def _show_rows(
    lines: list[str],
    limit: int,
    say: Say,
    colour: str | None = None,
    width: int = _WIDTH,
) -> None:
    for line in lines[:limit]:
        output.say(f"  {one_line(line, width)}", colour)
    if len(lines) > limit:
        output.say(f"  {say('more', len(lines) - limit)}", colour)


def _title(row: Data) -> str:
    return f"{row['id']} [{row['lane']}]" if row["lane"] else str(row["id"])
