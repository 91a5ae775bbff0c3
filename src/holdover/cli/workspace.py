"""Where a command runs: in which session, if any, and in which project."""

from holdover import links
from holdover.core import repository
from holdover.core.project import Project
from holdover.core.session import load as load_session
from holdover.host import client
from holdover.ledger import locating
from holdover.ledger.parsing import Ledger
from holdover.ledger.state import LedgerState
from holdover.overview.scope import Scope, find_project


class Workspace(Scope):
    def __init__(self, session_id: str = "") -> None:
        session = load_session(session_id or client.session_id())
        super().__init__(session, find_project(session))
        self.ledgers = LedgerState(self.session, self.project)

    def ledger(self, name: str | None = None) -> Ledger:
        """The one with that id or path, or else the one in use."""
        path = locating.resolve(self.project, name) if name else locating.current(self.ledgers)
        return links.link(locating.load(path), self.project)

    def identified(self) -> Project:
        """The project, once its repository is known, which decides whose a question is."""
        repository.identify(self.project)
        return self.project
