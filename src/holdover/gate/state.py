"""A session's gate: its record in the store, and the two flag files."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from holdover.core import files, store
from holdover.core import project as projects
from holdover.core.project import Project
from holdover.core.session import Session
from holdover.gate.record import EVERYTHING, Cause, Flag, Record, Undo
from holdover.host import client

if TYPE_CHECKING:
    from holdover.gate.prompt.reading import Reader

RECORDS = store.Table("gate", Record)
UNDOS = store.Table("undo", Undo)


class Gate:
    def __init__(self, session: Session, project: Project) -> None:
        self.session = session
        self.project = project
        self.config = project.config.gate
        self._load()

    @classmethod
    def of(cls, session: Session, project: Project) -> "Gate":
        """From outside the session, which may have a mode or a folder of its own."""
        if session.mode and not session.project:
            project = projects.find(project.start, session.mode)
        return cls(session, session.project or project)

    @contextmanager
    def changing(self) -> Iterator[Record]:
        """Reads afresh, and saves what is assigned to `record` and `undo` meanwhile."""
        with store.transaction():
            self._load()
            yield self.record
            self._save()

    def _load(self) -> None:
        """The flag file has the last word, so a hold outlasts a store that fails."""
        self.record = RECORDS.get(self.session.id)
        self.undo = UNDOS.find(self.session.id)
        has_file = os.path.lexists(self.session.flag_file)
        if has_file and self.record.flag != "up":
            self.record.flag = "up"
            self.record.cause = "hold_word"
        elif not has_file and self.record.flag == "up":
            self.record.lower()

    def _save(self) -> None:
        if not self.session.id:
            return
        if self.record.flag != "up":
            files.delete(self.session.flag_file)
        elif not os.path.lexists(self.session.flag_file):
            files.write_private(self.session.flag_file, b"")
        RECORDS.put(self.session.id, self.record)
        if self.undo:
            UNDOS.put(self.session.id, self.undo)
        else:
            UNDOS.drop(self.session.id)

    @property
    def flag(self) -> Flag:
        if self.config.mode == "off":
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
    def raises_by_itself(self) -> bool:
        """Whether a prompt with no hold word can raise the flag, by the mode and who is there."""
        is_watched = self.config.unattended or client.attended()
        return self.config.mode in ("always", "once", "queries") and is_watched

    @property
    def is_waiting(self) -> bool:
        """A prompt that ordered no change is finished once a reply leaves nothing to approve."""
        if self.flag == "down":
            return False
        return self.is_on_hold or self.record.orders_change or self.is_under_discussion

    @property
    def is_under_discussion(self) -> bool:
        """Whether the agent has yet to reply, or its reply waits for the user."""
        return not self.record.proposal or self.reader().offer.awaits_reply

    @property
    def waiting_requests(self) -> list[str]:
        return self.record.requests if self.is_waiting else []

    def reader(self, question: str = "") -> "Reader":
        """For what is said to the agent's last reply, or to that question in the dialog."""
        from holdover.gate.prompt.reading import Reader  # a tool call has no time to load it

        if question:
            return Reader(self.config, question)
        record = self.record
        return Reader(
            self.config, record.proposal, record.reply, wanted_to_write=record.wanted_to_write
        )

    def holds(self, agent_id: str, prompt_id: str) -> bool:
        """Whether a call of that subagent, or with no id of the agent itself, must be judged."""
        permit = self.record.permit_for(prompt_id)
        if self.config.mode == "off" or permit == EVERYTHING:
            return False
        return (bool(permit) or self.flag != "down") and agent_id not in self.record.approved_agents

    def note_ledger(self, ledger: str, *, is_plan: bool) -> None:
        """What this session plans in a ledger while its request waits is no work for a job."""
        if not is_plan:
            return
        if self.flag == "down" and self.session.is_attended:
            approve_ledger(self.project, ledger)
        elif self.is_waiting:
            store.note_seen(self.project.root, "unapproved ledger", ledger, self._request_name)

    @property
    def _request_name(self) -> str:
        return f"{self.session.id} {files.checksum(repr(self.record.requests[-1:]))}"

    # Each of these is for use within `changing`.

    def put_up(self, cause: Cause, request: str = "") -> None:
        """A request that follows a hold word leaves the hold in place."""
        self.log("up", cause, request)
        if self.record.is_on_hold:
            stays_stopped = self.record.cause == "stop_word" and cause == "question"
            cause = "stop_word" if stays_stopped else "hold_word"
        self.record.flag = "up"
        self.record.cause = cause
        self.record.asked = {}
        self.record.add_request(request)

    def hold(self, cause: Cause, request: str = "") -> None:
        """For the running subagents, and for what was ordered in this turn, too."""
        self.put_up(cause, request)
        self.record.cause = cause
        self.record.task_is_approved = False
        self.record.approved_agents = []
        self.record.turn.permit = []

    def put_down(self, cause: Cause, words: str = "") -> bool:
        """Say whether anything was waiting for an approval."""
        was_pending = self.drop_workspace_file() or self.has_own_request
        self.record.lower()
        if was_pending:
            self.log("down", cause, words)
        return was_pending

    def approve(self, cause: Cause, words: str = "") -> bool:
        """A ledger that was written for an earlier request may hold a plan that was turned down."""
        for ledger, request in unapproved_ledgers(self.project).items():
            if request == self._request_name:
                approve_ledger(self.project, ledger)
        self.record.task_is_approved = self.config.mode == "once"
        return self.put_down(cause, words)

    def log(self, flag: Flag, cause: Cause, words: str = "") -> None:
        self.session.log(flag, words, code=cause)

    @property
    def workspace_file(self) -> str:
        return workspace_file(self.project.root, self.config.workspace_flag)

    def drop_workspace_file(self) -> bool:
        path = self.workspace_file
        if path:
            files.delete(path)
        return bool(path)


def unapproved_ledgers(project: Project) -> dict[str, str]:
    """Each with the name of the request whose approval it waits for."""
    return store.seen(project.root, "unapproved ledger")


def approve_ledger(project: Project, ledger: str) -> None:
    store.forget_seen(project.root, "unapproved ledger", ledger)


def workspace_file(root: str, name: str) -> str:
    """The flag that holds all of a project's sessions, if it is there.

    Behind a link out of the project, it is not ours to delete.
    """
    path = os.path.join(root, name)
    if not name or not os.path.lexists(path) or os.path.isdir(path):
        return ""
    return path if files.is_inside(files.resolve(os.path.dirname(path)), root) else ""
