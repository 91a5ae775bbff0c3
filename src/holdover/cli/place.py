"""Where a command runs: in which session, if any, and in which project."""

import os

from holdover.core import project
from holdover.core.project import Project
from holdover.core.session import FLAG, Session, sessions
from holdover.core.store import Store
from holdover.host import client
from holdover.text.errors import HoldoverError


class Place:
    def __init__(self, session_id: str = "", folder: str = "") -> None:
        """The agent's shell may be anywhere, so in a session the project is the session's."""
        self.session = Session(session_id or client.session_id())
        self.project: Project = project.restore(self.session) or project.find(project.find_root(folder or cwd()))

    @property
    def holder(self) -> Store:
        """What a ledger is bound to. A person's terminal has one binding for each project."""
        return self.session if self.session.folder else self.project.store

    def sessions(self) -> list[Session]:
        """This session, or from a terminal those of the project, the latest first."""
        if self.session.folder:
            return [self.session]
        return sorted([s for s in sessions() if self._is_here(s)], key=lambda session: -session.last_active)

    def _is_here(self, session: Session) -> bool:
        """A held session whose state is corrupt could be any project's, and must stay within reach of `gate open`."""
        return session.root == self.project.root or (not session.root and session.has(FLAG))


def cwd() -> str:
    try:
        return os.path.realpath(os.getcwd())
    except FileNotFoundError as error:
        raise HoldoverError("The current folder has been deleted.", "cd to the project, or to any folder") from error
