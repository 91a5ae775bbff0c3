"""Sends each signal once to each destination. What fails is tried again by a later call.

This module is light, since every Stop and every idle tick of `run` calls it: it imports `sending`
only when there may be something to send.
"""

from holdover.core.project import Project
from holdover.signals.state import SignalState


def new_questions(project: Project) -> None:
    """Those of every lane."""
    if not project.settings.destinations:
        return
    state = SignalState(project)
    stamp = state.questions_stamp()
    if not state.has_sent_questions(stamp):
        from holdover.signals import sending

        if sending.questions(project):
            state.note_questions_sent(stamp)


def tasks_done(project: Project) -> None:
    if not project.settings.destinations:
        return
    state = SignalState(project)
    if changed := state.changed_ledgers():
        from holdover.signals import sending

        if sending.tasks(project, list(changed)):
            state.note_ledgers(changed)


def gave_up(project: Project, stoppage_id: str, cause: str) -> None:
    """The cause goes to the phone alone."""
    name = f"gave up:{project.root}:{project.lane}:{stoppage_id}"
    if not SignalState(project).was_sent_everywhere(name):
        from holdover.signals import sending

        sending.stoppage(project, name, cause)
