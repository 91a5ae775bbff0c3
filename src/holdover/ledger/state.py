"""All that the ledger keeps outside its file: which one a session works in, and who has been told what of it."""

from __future__ import annotations

import os

from holdover.text import paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from holdover.core.project import Project
    from holdover.core.session import Session


class LedgerState:
    def __init__(self, session: Session, project: Project) -> None:
        self._session, self.project = session, project
        self.in_session = bool(session.folder)
        self._holder = session if self.in_session else project.store  # a person's terminal has one binding a project

    # The binding

    @property
    def binding(self) -> str:
        """The path of the ledger in use, even if that file is gone."""
        return self._holder.get("ledger", "")

    @property
    def sessions_binding(self) -> str:
        """For a hook: one that names no session must not get the terminal's."""
        return self._session.get("ledger", "")

    @property
    def elsewhere(self) -> list[str]:
        """The ledgers outside the ledger root that have been bound."""
        return self.project.store.texts("ledgers-elsewhere")

    def is_ledger(self, real: str) -> bool:
        return bool(real) and (self.project.is_thread_ledger(real) or real == self.sessions_binding)

    def has_been_bound(self, real: str) -> bool:
        return self.project.is_thread_ledger(real) or real in self.elsewhere

    def unbind(self, path: str, others: list[Session]) -> None:
        """A ledger outside the ledger root is forgotten for the whole project."""
        is_elsewhere = path in self.elsewhere
        if is_elsewhere:
            self.project.store.put("ledgers-elsewhere", [other for other in self.elsewhere if other != path])
        for holder in [self._holder, *([self.project.store, *others] if is_elsewhere else [])]:
            if holder.get("ledger", "") == path:
                holder.drop("ledger")

    def bind(self, path: str) -> None:
        self._holder.put("ledger", path)
        if not self.project.is_thread_ledger(path) and path not in self.elsewhere:
            self.project.store.put("ledgers-elsewhere", [*self.elsewhere, path])

    # Checkpoints

    def switches_to(self, file: str) -> bool:
        """Note the file that is being edited, and say whether the last edit was of another."""
        last = self._session.get("last-file", "")
        self._session.put("last-file", file)
        return last not in ("", file)

    def count_call(self) -> int:
        return self._session.append("calls", b".")

    @property
    def checkpoints(self) -> list[int]:
        """The count of calls at each of the last checkpoints."""
        return [at for at in self._session.get("checkpoints", list[object]()) if isinstance(at, int)]

    def claim_checkpoint(self, name: str, checkpoints: list[int]) -> bool:
        """Of parallel hooks that all find the same checkpoint due, only one gets it."""
        if is_ours := self._session.claim(os.path.join("checkpoint-after", name)):
            self._session.put("checkpoints", checkpoints)
        return is_ours

    def checkpoint_text(self, stamp: str, make: Callable[[], str]) -> str:
        return self._session.cached("checkpoint", stamp, make)

    # Subagents

    def is_briefed(self, agent_id: str, stamp: str) -> bool:
        return stamp == self._session.get(f"{_briefing(agent_id)}.stamp", "")

    def anchors_given(self, agent_id: str) -> set[str]:
        """As checksums."""
        return set(self._session.texts(_briefing(agent_id)))

    def note_briefing(self, agent_id: str, stamp: str, anchors: list[str]) -> None:
        self._session.put(_briefing(agent_id), anchors)
        self._session.put(f"{_briefing(agent_id)}.stamp", stamp)


def _briefing(agent_id: str) -> str:
    return os.path.join("briefed", paths.safe_name(agent_id))
