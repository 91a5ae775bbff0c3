"""The session and the project that a command is about. The status line loads this on each run."""

import os

from holdover.core import discovery, project
from holdover.core.project import Project
from holdover.core.session import Session, running, sessions
from holdover.errors import HoldoverError
from holdover.gate.state import GateState
from holdover.gate.storage import has_flag


class Scope:
    def __init__(self, session: Session, project: Project) -> None:
        """In a terminal, the session is one with no id."""
        self.session = session
        self.project = project

    def gate(self, session: Session) -> GateState:
        """A session may have a mode of its own, from `/holdover mode` or the plugin's option."""
        config = (project.restore(session) or self.project).config
        return GateState(session, self.project.root, config.gate)

    def sessions(self) -> list[Session]:
        """This session, or from a terminal the project's running ones, the latest first."""
        if self.session.id:
            return [self.session]
        return running(self._all_sessions())

    def ended_sessions(self) -> list[Session]:
        """From a terminal; the latest first."""
        if self.session.id:
            return []
        live = {session.id for session in self.sessions()}
        ended = [session for session in self._all_sessions() if session.id not in live]
        return sorted(ended, key=lambda session: -session.last_active)

    def _all_sessions(self) -> list[Session]:
        return [session for session in sessions() if self._is_here(session)]

    def _is_here(self, session: Session) -> bool:
        """A held session with corrupt state could be any project's; `gate open` must reach it."""
        if session.root:
            return session.root == self.project.root
        return has_flag(session)


def find_project(session: Session, folder: str = "") -> Project:
    """The agent's shell may be anywhere, so in a session the project is the session's."""
    return project.restore(session) or discovery.find(discovery.find_root(folder or cwd()))


def cwd() -> str:
    try:
        return os.path.realpath(os.getcwd())
    except FileNotFoundError as error:
        hint = "cd to the project, or to any folder"
        raise HoldoverError("The current folder has been deleted.", hint) from error
