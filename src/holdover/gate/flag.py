"""The flag's life. It has no timer.

down  --request, hold word-->  up  --approval, choice, accepted plan, `gate open`-->  down
                               up  --compaction-->  cleared
cleared: edits pass, but the request stays pending and unauthorised, until it is approved or raised again.
"""

from __future__ import annotations

import os
import time

from holdover.core.project import Project
from holdover.core.session import FLAG, Session
from holdover.text import files, paths

_CLEARED = "cleared"
_KEPT_REQUESTS = 3


class Flag:
    def __init__(self, session: Session, project: Project) -> None:
        self._session, self._project = session, project

    @property
    def is_up(self) -> bool:
        return self._project.config.gate.mode != "off" and (self._session.has(FLAG) or bool(self.workspace_file))

    @property
    def is_pending(self) -> bool:
        """Whether a request still waits for the user, be the flag up or cleared."""
        return self.is_up or (self._project.config.gate.mode != "off" and self._session.has(_CLEARED))

    @property
    def workspace_file(self) -> str:
        """The workspace flag, if it is there. Behind a link that leaves the project, it is not ours to delete."""
        name = self._project.config.gate.workspace_flag
        path = os.path.join(self._project.root, name)
        is_there = name and os.path.lexists(path) and not os.path.isdir(path)
        return path if is_there and self._project.own_file(os.path.dirname(path)) else ""

    @property
    def record(self) -> dict[str, object]:
        """Its cause, its time and the pending requests."""
        return self._session.get(FLAG, {}) or self._session.get(_CLEARED, {})

    @property
    def requests(self) -> list[str]:
        requests = self.record.get("requests")
        return [str(request) for request in requests] if isinstance(requests, list) else []

    def holds(self, agent_id: str) -> bool:
        return self.is_up and not (agent_id and self._session.has(_approval(agent_id)))

    def put_up(self, cause: str, request: str, *, for_subagents_too: bool = False) -> None:
        earlier = self.requests
        requests = (
            [*earlier[:1], *earlier[1:][2 - _KEPT_REQUESTS :], request] if request not in ("", *earlier) else earlier
        )
        since = self._session.get(FLAG, dict[str, object]()).get("since") or time.strftime("%Y-%m-%d %H:%M:%S")
        self._session.put(FLAG, {"cause": cause, "since": since, "requests": requests})
        self._session.drop(_CLEARED)
        if for_subagents_too:
            self._session.drop("approved-agents")
        self._session.log("up", f"{cause}: {request}" if request else cause)

    def lower(self, cause: str) -> bool:
        """Say whether anything was pending."""
        dropped = [self._session.drop(FLAG), self._session.drop(_CLEARED), self.drop_workspace_file()]
        for key in ("proposal", "told-of-schedule"):
            self._session.drop(key)
        if any(dropped):
            self._session.log("down", cause)
        return any(dropped)

    def clear(self) -> None:
        self._session.put(_CLEARED, self.record)
        self._session.drop(FLAG)
        self.drop_workspace_file()
        self._session.log("cleared", "compaction; the request is still not authorised")

    def drop_workspace_file(self) -> bool:
        path = self.workspace_file
        try:
            return bool(path) and files.remove(path)
        except OSError as error:
            raise files.write_error(path, error) from error

    def admit(self, agent_id: str) -> None:
        """A subagent that starts under an approval keeps it."""
        if self.is_pending:
            self._session.drop(_approval(agent_id))
        else:
            self._session.claim(_approval(agent_id))


def _approval(agent_id: str) -> str:
    return os.path.join("approved-agents", paths.safe_name(agent_id))
