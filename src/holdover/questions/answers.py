"""Brings an answer to the agent: at the start, at a prompt or hooked call, or by waking it."""

import time

from holdover.core import display, files
from holdover.core.display import Render, one_line
from holdover.core.event import Event
from holdover.core.outcome import NOTHING, Outcome
from holdover.host import client
from holdover.questions import describe
from holdover.questions.assignment import Assigner, Assignment
from holdover.questions.entry import Entry
from holdover.questions.registry_file import RegistryFile
from holdover.questions.state import QuestionsState, RegistryState

_ACT = (
    "Holdover: answered. Act on each (`holdover show ID` gives it in full). Then close it with a "
    "check to run, which must exit 0: `holdover close ID -- COMMAND`. If no command can check it, "
    'use --evidence "…".'
)
_KNOW = "Holdover: answered, and left to another session or lane. For your information only:"
_TAKEN_OVER = "a session that has ended had this first, so check what it has done already"
_BUDGET = 6_000
_ROOM_FOR_OTHERS = 300
# Seconds without a change to the registry, after which the user has finished answering
_PAUSE = 2.0
_PAUSE_IN_INBOX = 30.0


def take_all(event: Event, entries: list[Entry], stamp: str) -> list[Assignment]:
    """For each answer in the registry, which had that stamp before it was read."""
    assigner = Assigner(event.project, event.session)
    assignments = list(map(assigner.take, assigner.concerning(entries)))
    sessions = {each.with_session for each in assignments} - {""}
    lane_folders = {each.with_lane for each in assignments} - {""}
    if stamp:
        QuestionsState(event.session).note_up_to_date(stamp, sessions, lane_folders)
    return assignments


def untold(event: Event, assignments: list[Assignment]) -> list[Assignment]:
    """Those that the agent has yet to hear of. From now on they count as told."""
    state = QuestionsState(event.session)
    return [each for each in assignments if state.claim_telling(each.news)]


def tell(event: Event, stamp: str) -> Outcome:
    assignments = take_all(event, _entries(event), stamp)
    return Outcome(context=note(untold(event, assignments), event.project.registry)(_BUDGET))


def tell_recorded(event: Event, entries: list[Entry]) -> Outcome:
    """For answers that the user has just given in this session."""
    assigner = Assigner(event.project, event.session, is_answered_here=True)
    assignments = list(map(assigner.take, entries))
    untold(event, assignments)
    return Outcome(context=note(assignments, event.project.registry)(_BUDGET))


def note(assignments: list[Assignment], registry: str) -> Render:
    """What the agent reads."""
    jobs = [_job(each) for each in assignments if each.is_ours]
    others = [_for_others(each) for each in assignments if not each.is_ours]

    def render(room: int) -> str:
        first = display.excerpt(_ACT, jobs, registry)(room - _ROOM_FOR_OTHERS if others else room)
        second = display.excerpt(_KNOW, others, registry)(room - len(first) - 1)
        return "\n".join(filter(None, [first, second]))

    return render


def _job(assignment: Assignment) -> str:
    entry = assignment.entry
    details = {
        "context": one_line(" ".join(entry.all_of("context")), 400),
        "it blocked": one_line(entry["blocks"], 150),
        "done when": one_line(entry["done_when"], 200),
        "note": _TAKEN_OVER if assignment.was_anothers else "",
    }
    said = [f"{name}: {text}" for name, text in details.items() if text]
    return " | ".join([entry.summary, *said])


def _for_others(assignment: Assignment) -> str:
    entry = assignment.entry
    if assignment.with_runs:
        return f"{entry.summary} [left to `holdover run`]"
    return f"{entry.summary} [lane {describe.lane_name(entry['lane'], 'en')}]"


def wake(event: Event) -> Outcome:
    """The wake-up only points at the registry. It arrives as a prompt, at which `tell` runs."""
    if not (event.project.config.questions.wake and client.attended() and event.session.folder):
        return NOTHING
    if not _new_jobs(event):
        return NOTHING
    _wait_for_pause(event.project.registry)
    state = QuestionsState(event.session)
    taken = map(Assigner(event.project, event.session).take, _new_jobs(event))
    ids = [each.entry.id for each in taken if each.is_ours and state.claim_waking(each.news)]
    if not ids:
        return NOTHING
    news = f"the user has answered {', '.join(ids)} in {event.project.registry}."
    return Outcome(context=f"{news} That approves no pending proposal.")


def _new_jobs(event: Event) -> list[Entry]:
    assigner = Assigner(event.project, event.session)
    state = QuestionsState(event.session)
    assignments = map(assigner.look, assigner.concerning(_entries(event)))
    return [each.entry for each in assignments if each.is_ours and not state.was_told(each.news)]


def _wait_for_pause(registry: str) -> None:
    shared = RegistryState(registry)
    stamp = files.stamp(registry)
    since = time.monotonic()
    while time.monotonic() - since < (_PAUSE_IN_INBOX if shared.inbox_is_open else _PAUSE):
        time.sleep(0.1)
        if files.stamp(registry) != stamp:
            stamp = files.stamp(registry)
            since = time.monotonic()


def _entries(event: Event) -> list[Entry]:
    return RegistryFile(event.project, in_hook=True).load().entries
