"""The session and the project that a command is about."""

from holdover.core import project as projects
from holdover.core import session as sessions
from holdover.core.project import Project
from holdover.core.session import Session
from holdover.gate.state import Gate


class Scope:
    def __init__(self, session: Session, project: Project) -> None:
        """In a terminal, the session is one with no id."""
        self.session = session
        self.project = project

    def gate(self, session: Session) -> Gate:
        if session.mode and not session.project:
            return Gate(session, projects.find(self.project.start, session.mode))
        return Gate.of(session, self.project)

    def sessions(self) -> list[Session]:
        """This session, or from a terminal the project's running ones, the latest first."""
        if self.session.id:
            return [self.session]
        return [each for each in sessions.in_folder(self.project.root) if each.is_alive]

    def ended_sessions(self) -> list[Session]:
        """From a terminal; the latest first."""
        if self.session.id:
            return []
        return [each for each in sessions.in_folder(self.project.root) if not each.is_alive]


def find_project(session: Session, folder: str = "") -> Project:
    """The agent's shell may be anywhere, so in a session the project is the session's."""
    start = session.root or folder or projects.current_folder()
    return session.project or projects.find(projects.find_root(start), session.mode)
