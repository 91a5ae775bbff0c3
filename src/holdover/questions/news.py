"""Brings an answer to the agent: at the start, at its next prompt or hooked call, or by waking it."""

import time

from holdover.core.event import Event
from holdover.core.outcome import NOTHING, Outcome
from holdover.core.session import Session
from holdover.host import client
from holdover.questions import ownership
from holdover.questions.entry import Entry
from holdover.questions.registry import Registry
from holdover.questions.state import QuestionsState, RegistryState
from holdover.questions.store import RegistryFile
from holdover.text import budget, paths
from holdover.text.display import one_line

_ACT = 'Holdover: answered. Act on each, then `holdover close ID -- COMMAND` (or --evidence "…"):'
_KNOW = "Holdover: answered for other lanes or sessions, which will act on them. For your information only:"
_BUDGET = 6_000
_QUIET, _QUIET_IN_INBOX = 2.0, 30.0  # seconds without a change, after which the user has finished answering


def answered(registry: Registry, event: Event) -> list[Entry]:
    """What this session should know of. The main work tree hears of every lane's."""
    project, filed = event.project, QuestionsState(event.session).filed
    own = (entry for entry in registry.open if entry["answer"] and ownership.belongs(entry, project))
    return [entry for entry in own if project.lane in ("", entry["lane"]) or entry.id in filed]


def text(entries: list[Entry], event: Event) -> "budget.Render":
    ours, path = _to_act_on(entries, event), event.project.registry
    act = budget.excerpt(_ACT, [_job(entry) for entry in ours], path)
    others = [
        f"{entry.summary} [lane {one_line(entry['lane'], 60) or 'main'}]" for entry in entries if entry not in ours
    ]

    def render(room: int) -> str:
        first = act(room - 300 * bool(others))
        return "\n".join(filter(None, [first, budget.excerpt(_KNOW, others, path)(room - len(first) - 1)]))

    return render


def tell(event: Event, stamp: str) -> Outcome:
    state = QuestionsState(event.session)
    if not state.claim_telling(stamp):
        return NOTHING
    entries, heard = answered(RegistryFile(event.project, in_hook=True).load(), event), state.heard
    state.note_heard((entry.answer_fingerprint for entry in entries), stamp)
    return Outcome(context=text([entry for entry in entries if entry.answer_fingerprint not in heard], event)(_BUDGET))


def wake(event: Event) -> Outcome:
    """The wake-up only points at the registry. It arrives as a prompt, and then `tell` gives the answers."""
    if not (event.config.questions.wake and client.attended() and event.session.folder and _untold(event)):
        return NOTHING
    path, shared = event.project.registry, RegistryState(event.project.registry)
    stamp, since = paths.stamp(path), time.monotonic()
    while time.monotonic() - since < (_QUIET_IN_INBOX if shared.inbox_is_open else _QUIET):
        time.sleep(0.1)
        if paths.stamp(path) != stamp:
            stamp, since = paths.stamp(path), time.monotonic()
    ids = ", ".join(entry.id for entry in _untold(event) if shared.claim_wake(entry.answer_fingerprint + entry["via"]))
    return Outcome(context=f"the user has answered {ids} in {path}. That approves no pending proposal." * bool(ids))


def _untold(event: Event) -> list[Entry]:
    entries = answered(RegistryFile(event.project, in_hook=True).load(), event)
    heard = QuestionsState(event.session).heard
    return _to_act_on([entry for entry in entries if entry.answer_fingerprint not in heard], event)


def _to_act_on(entries: list[Entry], event: Event) -> list[Entry]:
    """Those that this session asked, and its lane's, unless the session that asked is still running."""
    filed, shared = QuestionsState(event.session).filed, RegistryState(event.project.registry)

    def is_taken(entry: Entry) -> bool:
        asker = Session(shared.asker(entry.id))
        return bool(asker.process) and asker.process != event.session.process and not asker.has_ended

    return [e for e in entries if e.id in filed or (e["lane"] == event.project.lane and not is_taken(e))]


def _job(entry: Entry) -> str:
    return f"{entry.summary} | done when: {one_line(entry['done_when'], 200)}"
