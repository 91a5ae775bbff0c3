"""Where a command runs: in which session, if any, and in which project."""

import os

from holdover.core import discovery, project
from holdover.core.project import Project
from holdover.core.session import Session, sessions
from holdover.gate.state import GateState, has_own_flag
from holdover.host import client
from holdover.ledger.state import LedgerState
from holdover.text.errors import HoldoverError


class Place:
    def __init__(self, session_id: str = "", folder: str = "") -> None:
        """The agent's shell may be anywhere, so in a session the project is the session's."""
        self.session = Session(session_id or client.session_id())
        self.project: Project = project.restore(self.session) or discovery.find(discovery.find_root(folder or cwd()))
        self.ledgers = LedgerState(self.session, self.project)

    def gate(self, session: Session) -> GateState:
        return GateState(session, self.project.root, self.project.config.gate)

    def sessions(self) -> list[Session]:
        """This session, or from a terminal those of the project, the latest first."""
        if self.session.folder:
            return [self.session]
        return sorted([s for s in sessions() if self._is_here(s)], key=lambda session: -session.last_active)

    def _is_here(self, session: Session) -> bool:
        """A held session whose state is corrupt could be any project's, and must stay within reach of `gate open`."""
        return session.root == self.project.root or (not session.root and has_own_flag(session))


def cwd() -> str:
    try:
        return os.path.realpath(os.getcwd())
    except FileNotFoundError as error:
        raise HoldoverError("The current folder has been deleted.", "cd to the project, or to any folder") from error
