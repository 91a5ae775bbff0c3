"""A session's gate: its record, the workspace flag, and the log of changes."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from holdover.core import files
from holdover.core.config import Gate
from holdover.core.event import Event
from holdover.core.session import Session
from holdover.gate import storage
from holdover.gate.record import EVERYTHING, Cause, Flag
from holdover.host import client


def raises_by_itself(config: Gate) -> bool:
    """Whether a prompt with no hold word can raise the flag, by the mode and by who is there."""
    is_watched = config.unattended or client.attended()
    return config.mode in ("always", "once", "queries") and is_watched


class GateState:
    def __init__(self, session: Session, root: str, config: Gate) -> None:
        self.session = session
        self.config = config
        self._root = root
        self.record, self.undo = storage.load(session)

    @classmethod
    def of(cls, event: Event) -> "GateState":
        return cls(event.session, event.project.root, event.config.gate)

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Assign to `record` and `undo` within this: it locks, reads afresh, and saves once."""
        with self.session.locked(storage.KEY):
            before = storage.load(self.session)
            self.record, self.undo = before
            yield
            if (self.record, self.undo) != before:
                storage.save(self.session, self.record, self.undo)

    @property
    def mode(self) -> str:
        return self.config.mode

    @property
    def flag(self) -> Flag:
        if self.mode == "off":
            return "down"
        return "up" if self.workspace_file else self.record.flag

    @property
    def has_own_request(self) -> bool:
        """Whether this session, and not just the workspace flag, waits for an approval."""
        return self.record.flag != "down"

    @property
    def is_on_hold(self) -> bool:
        return self.record.is_on_hold or bool(self.workspace_file)

    @property
    def task_is_approved(self) -> bool:
        return self.mode == "once" and self.record.task_is_approved

    def holds(self, agent_id: str, prompt_id: str) -> bool:
        """Whether a call of that subagent, or with no id of the agent itself, must be judged."""
        permit = self.record.permit_for(prompt_id)
        if self.mode == "off" or permit == EVERYTHING:
            return False
        return (bool(permit) or self.flag == "up") and agent_id not in self.record.approved_agents

    # Each of these is for use within `changing`.

    def put_up(self, cause: Cause, request: str = "") -> None:
        self.record = self.record.raised(cause, request)
        self.log("up", cause, request)

    def hold(self, cause: Cause, request: str = "") -> None:
        self.record = self.record.held(cause, request)
        self.log("up", cause, request)

    def put_down(self, cause: Cause, words: str = "") -> bool:
        """Say whether anything was waiting for an approval."""
        was_pending = self.drop_workspace_file() or self.has_own_request
        self.record = self.record.lowered()
        if was_pending:
            self.log("down", cause, words)
        return was_pending

    def approve(self, cause: Cause, words: str = "") -> bool:
        self.record = self.record._replace(task_is_approved=self.mode == "once")
        return self.put_down(cause, words)

    def clear(self) -> None:
        self.drop_workspace_file()
        self.record = self.record._replace(flag="cleared", cause=self.record.cause or "hold_word")
        self.log("cleared", "compaction")

    def log(self, flag: Flag, cause: Cause, words: str = "") -> None:
        self.session.log(flag, words, code=cause)

    def changes(self) -> list[dict[str, str]]:
        """The log's rows about the flag. Those of earlier releases have no `code`."""
        return [row for row in self.session.history() if row["kind"] in ("up", "down", "cleared")]

    # The workspace flag: a file in the project that holds all of its sessions

    @property
    def workspace_file(self) -> str:
        """Its path, if it is there. Behind a link out of the project, it is not ours to delete."""
        path = os.path.join(self._root, self.config.workspace_flag)
        if not self.config.workspace_flag or not os.path.lexists(path) or os.path.isdir(path):
            return ""
        return path if files.is_inside(os.path.realpath(os.path.dirname(path)), self._root) else ""

    def drop_workspace_file(self) -> bool:
        path = self.workspace_file
        try:
            return bool(path) and files.remove(path)
        except OSError as error:
            raise files.write_error(path, error) from error

    def restore_workspace_file(self) -> None:
        if not self.workspace_file:
            files.write_private(os.path.join(self._root, self.config.workspace_flag), b"", 0o666)
