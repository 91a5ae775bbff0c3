"""All that Holdover keeps of ledgers outside their files. The frequent hooks load this module."""

from __future__ import annotations

import json
import os
import time

from holdover.core import files
from holdover.core.project import Project
from holdover.core.session import Session
from holdover.errors import HoldoverError

_MAX_TRAIL_BYTES = 40_000
_FILES_KEPT_IN_TRAIL = 60
_KEPT_LISTINGS = 30


class LedgerState:
    def __init__(self, session: Session, project: Project) -> None:
        self._session = session
        self.project = project
        self.in_session = bool(session.folder)
        # Each session has a binding of its own. All of a project's terminals share one.
        self._binding_store = session if self.in_session else project.store

    # The binding

    @property
    def binding(self) -> str:
        """The path of the ledger in use, even if that file is gone."""
        return self._binding_store.get("ledger", "")

    @property
    def sessions_binding(self) -> str:
        """For a hook: one that names no session must not get the terminal's."""
        return self._session.get("ledger", "")

    @property
    def in_use(self) -> str:
        """The session's ledger, or else the only unfinished one."""
        if not self.in_session:
            return ""
        return self.sessions_binding or self.project.store.get("only-unfinished", "")

    @property
    def ended(self) -> dict[str, str]:
        """The file stamp of each ledger that has ended, so that a start need not read it."""
        return self.project.store.get("ended-ledgers", dict[str, str]())

    def note_unfinished(self, unfinished: list[str], ended: dict[str, str]) -> None:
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
        stores = [self._binding_store]
        if path in self.elsewhere:
            remaining = [other for other in self.elsewhere if other != path]
            self.project.store.put("ledgers-elsewhere", remaining)
            stores += [self.project.store, *others]
        for store in stores:
            if store.get("ledger", "") == path:
                store.drop("ledger")

    def bind(self, path: str) -> None:
        self._binding_store.put("ledger", path)
        if not self.project.is_thread_ledger(path) and path not in self.elsewhere:
            self.project.store.put("ledgers-elsewhere", [*self.elsewhere, path])

    # What the user asked for, which stays out of the committed file

    def note_request(self, text: str, *, replaces: bool) -> None:
        if replaces or not self._session.has("request"):
            self._session.put("request", text)

    def keep_request(self, path: str) -> None:
        self.project.store.put(_key("requests", path), self._session.get("request", ""))

    def request(self, path: str) -> str:
        return self.project.store.get(_key("requests", path), "")

    # What a check writes

    def written_by(self, folder: str, command: str) -> list[str]:
        """The untracked files that changed during the command's last run."""
        return self.project.store.texts(_key("outputs", f"{folder}\n{command}"))

    def note_written_by(self, folder: str, command: str, names: list[str]) -> None:
        if names or self.written_by(folder, command):
            self.project.store.put(_key("outputs", f"{folder}\n{command}"), names)

    # The files on which claims were made

    def listing(self, fingerprint: str) -> dict[str, str]:
        return self._large_record(_key("listings", fingerprint))

    def keep_listing(self, fingerprint: str, listing: dict[str, str]) -> None:
        self.project.store.put(_key("listings", fingerprint), listing)
        self.project.store.keep_newest("listings", _KEPT_LISTINGS)

    def private_fingerprint(self, path: str, claim: str, verifier: str) -> str:
        """Outside git, where nothing says which files another machine would have."""
        kept = self.project.store.record(_key("fingerprints", f"{path}\n{claim}"))
        return str(kept.get(verifier, ""))

    def keep_private_fingerprint(self, path: str, claim: str, verifier: str, value: str) -> None:
        self.project.store.put(_key("fingerprints", f"{path}\n{claim}"), {verifier: value})

    def file_hashes(self, kind: str) -> dict[str, str]:
        return self._large_record(f"hashes-{kind}")

    def keep_file_hashes(self, kind: str, hashes: dict[str, str]) -> None:
        self.project.store.put(f"hashes-{kind}", hashes)

    def last_fingerprint(self, inputs: str) -> str:
        """Empty unless it was made from the same inputs."""
        return str(self.project.store.record("last-fingerprint").get(inputs, ""))

    def keep_last_fingerprint(self, inputs: str, fingerprint: str) -> None:
        self.project.store.put("last-fingerprint", {inputs: fingerprint})

    def comparisons(self, fingerprint: str) -> dict[str, list[str] | None]:
        """For each older fingerprint that was compared with this one, the files that differ."""
        kept = self.project.store.record("comparisons").get(fingerprint)
        return kept if isinstance(kept, dict) else {}

    def keep_comparisons(self, fingerprint: str, changes: dict[str, list[str] | None]) -> None:
        self.project.store.put("comparisons", {fingerprint: changes})

    def _large_record(self, key: str) -> dict[str, str]:
        """One with a line for each of a project's files may be past the store's usual limit."""
        try:
            data = files.read_bytes(self.project.store.path(key), files.MAX_RESCUED)
            value = json.loads(data or b"{}")
        except (HoldoverError, ValueError, RecursionError):
            return {}
        is_sound = isinstance(value, dict) and all(isinstance(v, str) for v in value.values())
        return value if is_sound else {}

    # The trail: what was edited and said since the ledger last changed

    def add_to_trail(self, path: str, file: str) -> None:
        key = _key("trails", path)
        row = (int(time.time()), files.stamp(path), file)
        if self.project.store.append(key, f"{json.dumps(row)}\n".encode()) > _MAX_TRAIL_BYTES:
            last_of_each = list({edit[2]: edit for edit in self._trail(path)}.values())
            lines = [f"{json.dumps(edit)}\n" for edit in last_of_each[-_FILES_KEPT_IN_TRAIL:]]
            files.write_private(self.project.store.path(key), "".join(lines).encode())

    def edited_since_change(self, path: str) -> list[str]:
        """The files edited since the ledger last changed, the latest first."""
        now = files.stamp(path)
        edited = [file for _, stamp, file in self._trail(path) if stamp == now]
        return list(dict.fromkeys(reversed(edited)))

    def edited_after(self, path: str, moment: float) -> list[str]:
        edited = [file for when, _, file in self._trail(path) if when >= moment]
        return list(dict.fromkeys(reversed(edited)))

    def _trail(self, path: str) -> list[tuple[int, str, str]]:
        """Each edit's time, the ledger's file stamp at that time, and the edited file."""
        edits = []
        for row in self.project.store.rows(_key("trails", path)):
            match row:
                case [int(when), str(stamp), str(file)]:
                    edits.append((when, stamp, file))
        return edits

    def keep_last_words(self, path: str, text: str) -> None:
        self.project.store.put(_key("last-words", path), {"stamp": files.stamp(path), "text": text})

    def last_words(self, path: str) -> str:
        kept = self.project.store.record(_key("last-words", path))
        return str(kept.get("text", "")) if kept.get("stamp") == files.stamp(path) else ""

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
        kept = self._session.get("checkpoints", list[object]())
        return [calls for calls in kept if isinstance(calls, int)]

    def claim_checkpoint(self, name: str, checkpoints: list[int]) -> bool:
        """Of parallel hooks that all find the same checkpoint due, only one gets it."""
        if is_ours := self._session.claim(os.path.join("checkpoint-after", name)):
            self._session.put("checkpoints", checkpoints)
        return is_ours

    def checkpoint_text(self, stamp: str) -> str | None:
        """None if none was kept for the ledger as it is now."""
        kept = self._session.record("checkpoint")
        return str(kept.get("text", "")) if kept.get("stamp") == stamp else None

    def keep_checkpoint_text(self, stamp: str, text: str) -> None:
        self._session.put("checkpoint", {"stamp": stamp, "text": text})

    # Subagents

    def is_briefed(self, agent_id: str, stamp: str) -> bool:
        return stamp == self._session.get(f"{_briefing(agent_id)}.stamp", "")

    def anchors_given(self, agent_id: str) -> set[str]:
        """The checksum of each anchor that the subagent has been given."""
        return set(self._session.texts(_briefing(agent_id)))

    def note_briefing(self, agent_id: str, stamp: str, anchors: list[str]) -> None:
        self._session.put(_briefing(agent_id), anchors)
        self._session.put(f"{_briefing(agent_id)}.stamp", stamp)


def _key(kind: str, name: str) -> str:
    return os.path.join(kind, files.checksum(name))


def _briefing(agent_id: str) -> str:
    return os.path.join("briefed", files.safe_name(agent_id))
