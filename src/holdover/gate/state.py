"""All that the gate keeps for a session. The flag has no timer:

    down  --request, hold word-->  up  --approval, choice, accepted plan, `gate open`-->  down
                                   up  --compaction-->  cleared

While it is cleared, edits pass, but the request still waits for its approval.
"""

from __future__ import annotations

import os
import time

from holdover.host import client
from holdover.text import files, paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Literal

    from holdover.core.config import Gate
    from holdover.core.event import Event
    from holdover.core.session import Session

    Flag = Literal["down", "up", "cleared"]

_UP, _CLEARED = "_pending.flag", "cleared"
_MOVED_BY_A_PROMPT = (_UP, _CLEARED, "proposal", "reply", "permit", "task-approved")
_KEPT_REQUESTS, _KEPT_SCHEDULED = 3, 50


class Turn:
    """The turn that is running."""

    def __init__(self, prompt_id: str = "", *, is_aside: bool = False, wraps_up: bool = False) -> None:
        self.prompt_id = prompt_id  # a prompt typed in mid-turn has the same one
        self.is_aside = is_aside  # its reply is about something else than the proposal: a wake-up, or an errand
        self.wraps_up = wraps_up


class OriginCheck:
    """Where to look for a prompt's row, once the transcript has it."""

    def __init__(self, transcript: str, size: int, prompt_id: str, taken_for_scheduled: str) -> None:
        self.transcript, self.size, self.prompt_id = transcript, size, prompt_id
        self.taken_for_scheduled = taken_for_scheduled  # its text, if that is the text of a cron


def requests_raise(config: Gate) -> bool:
    return config.mode in ("always", "once") and (config.unattended or client.attended())


def has_own_flag(session: Session) -> bool:
    """Needs neither project nor config, and so works when those are broken."""
    return session.has(_UP)


class GateState:
    def __init__(self, session: Session, root: str, config: Gate) -> None:
        self._session, self._root, self._config = session, root, config

    @classmethod
    def of(cls, event: Event) -> GateState:
        return cls(event.session, event.project.root, event.config.gate)

    @property
    def mode(self) -> str:
        return self._config.mode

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

    @property
    def on_hold(self) -> bool:
        """Whether the user asked for the hold. A request that follows changes the cause, but not that."""
        by_cause = self.cause in ("a hold word", "`holdover gate hold`")  # format 1 has no other sign of it
        return bool(by_cause or self._pending.get("on_hold") or self.workspace_file)

    def put_up(self, cause: str, request: str = "") -> None:
        requests = self.requests
        if request and request not in requests:
            requests = [*requests[:1], *requests[1:][2 - _KEPT_REQUESTS :], request]
        since = self._session.record(_UP).get("since") or time.strftime("%Y-%m-%d %H:%M:%S")
        self._session.put(_UP, {"cause": cause, "since": since, "requests": requests, "on_hold": self.on_hold})
        self._session.drop(_CLEARED)
        self._session.log("up", f"{cause}: {request}" if request else cause)

    def hold(self, cause: str, request: str = "") -> None:
        """Put the flag up, for the subagents that are running too."""
        self.put_up(cause, request)
        for key in ("approved-agents", "permit", "task-approved"):
            self._session.drop(key)

    def approve(self, cause: str) -> bool:
        """Say whether anything was waiting for it."""
        if self._config.mode == "once":
            self._session.claim("task-approved")
        self._session.drop("permit")
        return self.put_down(cause)

    @property
    def task_is_approved(self) -> bool:
        """In mode `once`, an approval lasts."""
        return self._config.mode == "once" and self._session.has("task-approved")

    def end_task(self) -> None:
        self._session.drop("task-approved")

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

    # A direct order, which lasts for its turn

    def permit(self, errands: Sequence[str]) -> None:
        """Only these errands pass, or with none, everything."""
        self._session.put("permit", list(errands) or True)
        self._session.log("permit", ", ".join(errands) or "a direct order")

    @property
    def errands(self) -> list[str]:
        return self._session.texts("permit")

    def holds(self, agent_id: str) -> bool:
        is_held = not self._session.get("permit", False) if self._session.has("permit") else self.flag == "up"
        return is_held and not (agent_id and self._session.has(_approval(agent_id)))

    # Subagents

    def admit(self, agent_id: str) -> None:
        """A subagent that starts under an approval keeps it."""
        if self._session.get("permit", False) or (self.flag == "down" and not self.errands):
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
        self._session.drop("reply")

    @property
    def last_reply(self) -> tuple[str, bool]:
        """Its text, and whether a write was held in its turn. It is kept with the flag down too."""
        kept = self._session.record("reply")
        return str(kept.get("text", "")), bool(kept.get("wanted_to_write"))

    def keep_reply(self, text: str, *, wanted_to_write: bool) -> None:
        self._session.put("reply", {"text": text, "wanted_to_write": wanted_to_write})

    @property
    def turn(self) -> Turn:
        kept = self._session.record("turn")
        is_aside = kept.get("kind") in ("aside", "scheduled")
        return Turn(str(kept.get("id", "")), is_aside=is_aside, wraps_up=bool(kept.get("wraps_up")))

    def keep_turn(self, turn: Turn) -> None:
        kind = "aside" if turn.is_aside else "request"
        self._session.put("turn", {"id": turn.prompt_id, "kind": kind, "wraps_up": turn.wraps_up})

    def note_denial(self) -> None:
        self._session.claim("denied")

    def end_turn(self) -> bool:
        """Say whether a write was denied in it."""
        self._session.drop("turn")
        self.end_origin_check()
        self._session.drop("permit")
        return self._session.drop("denied")

    # Scheduled prompts

    @property
    def scheduled(self) -> list[str]:
        return self._session.texts("scheduled")

    def keep_scheduled(self, prompts: list[str]) -> None:
        if prompts or self._session.has("scheduled"):
            self._session.put("scheduled", prompts[-_KEPT_SCHEDULED:])

    @property
    def awaits_origin(self) -> bool:
        return self._session.has("origin-check")

    @property
    def origin_check(self) -> OriginCheck:
        match self._session.record("origin-check").get("where"):
            case [str(transcript), int(size), str(prompt_id), str(text)]:
                return OriginCheck(transcript, size, prompt_id, text)
        return OriginCheck("", 0, "", "")

    def begin_origin_check(self, check: OriginCheck) -> None:
        """Also keeps all that `undo_prompt` needs."""
        agents = self._session.path("approved-agents")
        kept = {
            "where": [check.transcript, check.size, check.prompt_id, check.taken_for_scheduled],
            "facts": self._facts(),
            "agents": os.listdir(agents) if os.path.isdir(agents) else [],
            "workspace_file": bool(self.workspace_file),
        }
        self._session.put("origin-check", kept)

    def end_origin_check(self) -> None:
        self._session.drop("origin-check")

    def has_moved(self) -> bool:
        """Since the origin check began."""
        kept = self._session.record("origin-check")
        return (kept.get("facts"), kept.get("workspace_file")) != (self._facts(), bool(self.workspace_file))

    def undo_prompt(self) -> None:
        match self._session.record("origin-check"):
            case {"facts": dict(facts), "agents": list(agents), "workspace_file": bool(had_file)}:
                self._restore(facts)
                for name in agents:
                    self._session.claim(os.path.join("approved-agents", os.path.basename(str(name))))
                if had_file and not self.workspace_file:
                    files.write_private(os.path.join(self._root, self._config.workspace_flag), b"", 0o666)
                self._session.log(self.flag, "the last prompt was a scheduled one, and is undone")

    def inherit(self, parent: GateState) -> None:
        self._restore({key: value for key, value in parent._facts().items() if key != "permit"})
        self._session.log(self.flag, "forked from a session with a request pending")

    def _facts(self) -> dict[str, object]:
        """A fact that is only a mark, or is corrupt, is kept as a mark."""
        marks = {key: self._session.get(key, object()) for key in _MOVED_BY_A_PROMPT if self._session.has(key)}
        return {key: {} if type(value) is object else value for key, value in marks.items()}

    def _restore(self, facts: dict[str, object]) -> None:
        for key in _MOVED_BY_A_PROMPT:
            if key in facts:
                self._session.put(key, facts[key])
            else:
                self._session.drop(key)

    def first_word_of_schedule(self) -> bool:
        """True once for each time that the flag is up."""
        return self._session.claim("told-of-schedule")


def _approval(agent_id: str) -> str:
    return os.path.join("approved-agents", paths.safe_name(agent_id))
