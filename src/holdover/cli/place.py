"""Where a command runs: in which session, if any, and in which project."""

from __future__ import annotations

import os

from holdover.core import discovery, project
from holdover.core.project import Project
from holdover.core.session import Session, running, sessions
from holdover.gate.state import GateState
from holdover.gate.storage import has_flag
from holdover.host import client
from holdover.ledger.state import LedgerState
from holdover.text.errors import HoldoverError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from holdover.ledger.reader import Ledger


class Place:
    def __init__(self, session_id: str = "", folder: str = "") -> None:
        """The agent's shell may be anywhere, so in a session the project is the session's."""
        self.session = Session(session_id or client.session_id())
        self.project: Project = project.restore(self.session) or discovery.find(
            discovery.find_root(folder or cwd())
        )
        self.ledgers = LedgerState(self.session, self.project)

    def ledger(self, name: str | None = None) -> Ledger:
        """The one with that id or path, or else the one in use, with the state of the questions that it names."""
        from holdover.ledger import shelf  # the status line seldom needs it

        return self.linked(
            shelf.load(shelf.resolve(self.project, name) if name else shelf.current(self.ledgers))
        )

    def linked(self, ledger: Ledger) -> Ledger:
        from holdover.overview import links

        return links.link(ledger, self.project)

    def identified(self) -> Project:
        """The project, once its repository is known, which decides whose a question from elsewhere is."""
        from holdover.core import repository  # it runs git, which the status line must not

        repository.identify(self.project)
        return self.project

    def gate(self, session: Session) -> GateState:
        """A session may have a mode of its own, from `/holdover mode` or from the plugin's option."""
        return GateState(
            session, self.project.root, (project.restore(session) or self.project).config.gate
        )

    def sessions(self) -> list[Session]:
        """This session, or from a terminal the project's running ones, the latest first."""
        return (
            [self.session]
            if self.session.folder
            else running(list(filter(self._is_here, sessions())))
        )

    def ended_sessions(self) -> list[Session]:
        """From a terminal; the latest first."""
        live = {session.id for session in self.sessions()}
        ended = [
            s
            for s in sessions()
            if s.id not in live and self._is_here(s) and not self.session.folder
        ]
        return sorted(ended, key=lambda session: -session.last_active)

    def _is_here(self, session: Session) -> bool:
        """A held session whose state is corrupt could be any project's, and must stay within reach of `gate open`."""
        return session.root == self.project.root or (not session.root and has_flag(session))


def cwd() -> str:
    try:
        return os.path.realpath(os.getcwd())
    except FileNotFoundError as error:
        raise HoldoverError(
            "The current folder has been deleted.", "cd to the project, or to any folder"
        ) from error
