"""Where a command runs: in which session, if any, and in which project."""

from holdover.core import repository, session
from holdover.core.project import Project
from holdover.host import client
from holdover.ledger.state import LedgerState


class Workspace:
    def __init__(self, session_id: str = "") -> None:
        """In a terminal, the session is one with no id."""
        self.session = session.load(session_id or client.session_id())
        self.project = session.project_of(self.session)
        self.ledgers = LedgerState(self.session, self.project)

    def identified(self) -> Project:
        """The project, once its repository is known, which decides whose a question is."""
        repository.identify(self.project)
        return self.project
