"""All that the ledger keeps outside its file: which one a session works in, and who has been told what of it."""

from __future__ import annotations

import json
import os
import time

from holdover.core.store import Store, state_dir
from holdover.text import files, paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from holdover.core.project import Project
    from holdover.core.session import Session

_MAX_TRAIL, _KEPT_IN_TRAIL, _KEPT_LISTINGS = 40_000, 60, 30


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
    def in_use(self) -> str:
        """The session's ledger, or else the only unfinished one."""
        return self.sessions_binding or (self.project.store.get("only-unfinished", "") if self.in_session else "")

    @property
    def ended(self) -> dict[str, str]:
        """The stamp of each ledger that was last seen to have ended, so that a start need not read it."""
        return self.project.store.get("ended-ledgers", dict[str, str]())

    def note_survey(self, unfinished: list[str], ended: dict[str, str]) -> None:
        if unfinished or ended or self.project.store.has("only-unfinished"):
            self.project.store.put("only-unfinished", unfinished[0] if len(unfinished) == 1 else "")
            self.project.store.put("ended-ledgers", ended)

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

    # What the user asked for, which stays out of the committed file

    def note_request(self, text: str, *, replaces: bool) -> None:
        if replaces or not self._session.has("request"):
            self._session.put("request", text)

    def keep_request(self, path: str) -> None:
        self.project.store.put(_of("requests", path), self._session.get("request", ""))

    def request(self, path: str) -> str:
        return self.project.store.get(_of("requests", path), "")

    # What `verify` ran here, and on which files

    def trust(self, folder: str, command: str) -> None:
        self._trusted.claim(self._command_key(folder, command))

    def is_trusted(self, folder: str, command: str) -> bool:
        return self._trusted.has(self._command_key(folder, command))

    @property
    def _trusted(self) -> Store:
        return Store(os.path.join(state_dir(), "verifiers"))

    def _command_key(self, folder: str, command: str) -> str:
        from hashlib import sha256  # a checksum would not stand against a ledger that was made to match one

        return sha256(json.dumps([self.project.main, folder, command]).encode()).hexdigest()

    def listing(self, digest: str) -> dict[str, str]:
        return self.project.store.get(_of("listings", digest), dict[str, str]())

    def keep_listing(self, digest: str, listing: dict[str, str]) -> None:
        if digest:
            self.project.store.put(_of("listings", digest), listing)
            self.project.store.keep_newest("listings", _KEPT_LISTINGS)

    # The trail: what was edited and said since the ledger last changed

    def add_to_trail(self, path: str, file: str) -> None:
        line = json.dumps([int(time.time()), paths.stamp(path), file]).encode() + b"\n"
        if self.project.store.append(_of("trails", path), line) > _MAX_TRAIL:
            kept = list({row[2]: row for row in self._trail(path)}.values())[-_KEPT_IN_TRAIL:]
            files.write_private(
                self.project.store.path(_of("trails", path)), "".join(f"{json.dumps(row)}\n" for row in kept).encode()
            )

    def edited_since_change(self, path: str) -> list[str]:
        """The latest first."""
        stamp = paths.stamp(path)
        return list(dict.fromkeys(file for _, then, file in reversed(self._trail(path)) if then == stamp))

    def edited_after(self, path: str, moment: float) -> list[str]:
        return list(dict.fromkeys(file for when, _, file in reversed(self._trail(path)) if when >= moment))

    def _trail(self, path: str) -> list[tuple[int, str, str]]:
        rows = self.project.store.rows(_of("trails", path))
        return [tuple(row) for row in rows if isinstance(row, list) and list(map(type, row)) == [int, str, str]]

    def keep_last_words(self, path: str, text: str) -> None:
        self.project.store.put(_of("last-words", path), {"stamp": paths.stamp(path), "text": text})

    def last_words(self, path: str) -> str:
        kept = self.project.store.record(_of("last-words", path))
        return str(kept.get("text", "")) if kept.get("stamp") == paths.stamp(path) else ""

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


def _of(kind: str, name: str) -> str:
    return os.path.join(kind, paths.checksum(name))


def _briefing(agent_id: str) -> str:
    return os.path.join("briefed", paths.safe_name(agent_id))
