"""Turns a button's token into an answer, and keeps the offers in step with the registry."""

from collections.abc import Iterator

from filelock import BaseFileLock

from holdover.core import config as config_files
from holdover.core.project import Project
from holdover.questions import actions
from holdover.questions.entry import Entry
from holdover.questions.projects import belongs
from holdover.questions.registry import RegistryFile
from holdover.signals import locks, offers
from holdover.signals.offers import RECOMMENDATION, Offer
from holdover.signals.state import RETENTION, SignalState


def record(project: Project, tokens: list[str]) -> Iterator[Entry]:
    """Of several taps on one question, the first counts."""
    with _lock(project):
        standing = _refresh(project)
        for token in tokens:
            entry = next((entry for entry in standing if token in standing[entry].tokens), None)
            if not entry:
                continue
            answer = _answer(entry, standing[entry].tokens[token])
            answered = actions.answer(RegistryFile(project), entry, answer, "phone")
            if belongs(answered, project):  # two projects may share a registry
                yield answered
            standing = _refresh(project)


def tapped(project: Project, tokens: list[str]) -> list[Entry]:
    """The questions that `record` would answer."""
    registry = RegistryFile(project).load()
    standing = offers.standing(SignalState(project), registry, config_files.notify().ntfy)
    return [entry for entry, offer in standing.items() if offer.tokens.keys() & set(tokens)]


def void_stale_offers(project: Project) -> None:
    with _lock(project):
        _refresh(project)


def note_gap(project: Project, now: float) -> None:
    """Nobody has collected for longer than the server keeps a tap."""
    state = SignalState(project)
    with _lock(project):
        standing = _refresh(project)
        for offer in standing.values():
            if offer.tokens and offer.times_sent and now - offer.sent_at > RETENTION:
                offer.may_have_lost_tap = True
        offers.keep(state, standing)
        if any(offer.is_due for offer in standing.values()):
            state.make_questions_due()


def _lock(project: Project) -> BaseFileLock:
    return locks.for_destination(SignalState(project), config_files.notify().ntfy)


def _refresh(project: Project) -> dict[Entry, Offer]:
    state = SignalState(project)
    stamp = state.questions_stamp()
    standing = offers.standing(state, RegistryFile(project).load(), config_files.notify().ntfy)
    offers.keep(state, standing)
    state.note_offers_current(stamp)
    return standing


def _answer(entry: Entry, number: int) -> str:
    return "recommended" if number == RECOMMENDATION else entry.options[number - 1]
