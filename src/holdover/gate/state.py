"""All that the gate keeps for a session. The flag has no timer:

    down  --request, hold word-->  up  --approval, choice, accepted plan, `gate open`-->  down
                                   up  --compaction-->  cleared

While it is cleared, edits pass, but the request still waits for its approval.
"""

from __future__ import annotations

import os
import time

from holdover.text import files, paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    from holdover.core.config import Gate
    from holdover.core.event import Event
    from holdover.core.session import Session

    Flag = Literal["down", "up", "cleared"]

_UP, _CLEARED = "_pending.flag", "cleared"
_KEPT_REQUESTS, _KEPT_SCHEDULED = 3, 50


class Turn:
    """The turn that is running."""

    def __init__(self, prompt_id: str = "", *, is_scheduled: bool = False, wraps_up: bool = False) -> None:
        self.prompt_id = prompt_id  # a prompt typed in mid-turn has the same one
        self.is_scheduled = is_scheduled
        self.wraps_up = wraps_up


def has_own_flag(session: Session) -> bool:
    """Needs neither project nor config, and so works when those are broken."""
    return session.has(_UP)


class GateState:
    def __init__(self, session: Session, root: str, config: Gate) -> None:
        self._session, self._root, self._config = session, root, config

    @classmethod
    def of(cls, event: Event) -> GateState:
        return cls(event.session, event.project.root, event.config.gate)

    # The flag

    @property
    def flag(self) -> Flag:
        if self._config.mode == "off":
            return "down"
        if has_own_flag(self._session) or self.workspace_file:
            return "up"
        return "cleared" if self._session.has(_CLEARED) else "down"

    @property
    def has_own_request(self) -> bool:
        """Whether this session, and not just the workspace flag, waits for an approval."""
        return has_own_flag(self._session) or self._session.has(_CLEARED)

    @property
    def cause(self) -> str:
        return str(self._pending.get("cause", ""))

    @property
    def requests(self) -> list[str]:
        """What the user has asked since the last approval: the first request, and the latest ones."""
        requests = self._pending.get("requests")
        return [str(request) for request in requests] if isinstance(requests, list) else []

    @property
    def _pending(self) -> dict[str, object]:
        return self._session.record(_UP) or self._session.record(_CLEARED)

    def put_up(self, cause: str, request: str = "") -> None:
        requests = self.requests
        if request and request not in requests:
            requests = [*requests[:1], *requests[1:][2 - _KEPT_REQUESTS :], request]
        since = self._session.record(_UP).get("since") or time.strftime("%Y-%m-%d %H:%M:%S")
        self._session.put(_UP, {"cause": cause, "since": since, "requests": requests})
        self._session.drop(_CLEARED)
        self._session.log("up", f"{cause}: {request}" if request else cause)

    def hold(self, cause: str, request: str = "") -> None:
        """Put the flag up, for the subagents that are running too."""
        self.put_up(cause, request)
        self._session.drop("approved-agents")

    def put_down(self, cause: str) -> bool:
        """Say whether anything was waiting for an approval."""
        was_pending = any([self._session.drop(_UP), self._session.drop(_CLEARED), self.drop_workspace_file()])
        self.withdraw_proposal()
        self._session.drop("told-of-schedule")
        if was_pending:
            self._session.log("down", cause)
        return was_pending

    def clear(self) -> None:
        self._session.put(_CLEARED, self._pending)
        self._session.drop(_UP)
        self.drop_workspace_file()
        self._session.log("cleared", "compaction; the request is still not approved")

    def changes(self) -> list[dict[str, object]]:
        return [row for row in self._session.history() if row["kind"] in ("up", "down", "cleared")]

    # The workspace flag: a file in the project that holds all of its sessions

    @property
    def workspace_file(self) -> str:
        """Its path, if it is there. Behind a link that leaves the project, it is not ours to delete."""
        path = os.path.join(self._root, self._config.workspace_flag)
        is_there = self._config.workspace_flag and os.path.lexists(path) and not os.path.isdir(path)
        return path if is_there and paths.is_inside(os.path.realpath(os.path.dirname(path)), self._root) else ""

    def drop_workspace_file(self) -> bool:
        path = self.workspace_file
        try:
            return bool(path) and files.remove(path)
        except OSError as error:
            raise files.write_error(path, error) from error

    # Subagents

    def holds(self, agent_id: str) -> bool:
        return self.flag == "up" and not (agent_id and self._session.has(_approval(agent_id)))

    def admit(self, agent_id: str) -> None:
        """A subagent that starts under an approval keeps it."""
        if self.flag == "down":
            self._session.claim(_approval(agent_id))
        else:
            self._session.drop(_approval(agent_id))

    # The conversation

    @property
    def proposal(self) -> str:
        return self._session.get("proposal", "")

    def keep_proposal(self, reply: str) -> None:
        self._session.put("proposal", reply)

    def withdraw_proposal(self) -> None:
        self._session.drop("proposal")

    @property
    def turn(self) -> Turn:
        kept = self._session.record("turn")
        is_scheduled = kept.get("kind") == "scheduled"
        return Turn(str(kept.get("id", "")), is_scheduled=is_scheduled, wraps_up=bool(kept.get("wraps_up")))

    def keep_turn(self, turn: Turn) -> None:
        if turn.prompt_id != self.turn.prompt_id:
            self._session.drop("denied")
        kind = "scheduled" if turn.is_scheduled else "request"
        self._session.put("turn", {"id": turn.prompt_id, "kind": kind, "wraps_up": turn.wraps_up})

    def note_denial(self) -> None:
        self._session.claim("denied")

    def end_turn(self) -> bool:
        """Say whether a write was denied in it."""
        self._session.drop("turn")
        return self._session.drop("denied")

    # Scheduled prompts

    @property
    def scheduled(self) -> list[str]:
        return self._session.texts("scheduled")

    def keep_scheduled(self, prompts: list[str]) -> None:
        if prompts or self._session.has("scheduled"):
            self._session.put("scheduled", prompts[-_KEPT_SCHEDULED:])

    def first_word_of_schedule(self) -> bool:
        """True once for each time that the flag is up."""
        return self._session.claim("told-of-schedule")


def _approval(agent_id: str) -> str:
    return os.path.join("approved-agents", paths.safe_name(agent_id))
