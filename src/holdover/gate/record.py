"""All that the gate knows of a session, as one value. Nothing here reads or writes.

    down  --request, hold word-->  up  --approval, choice, accepted plan, `gate open`-->  down
                                   up  --compaction-->  cleared

The flag has no timer. While it is cleared, edits pass, but the request still waits for approval.
"""

from typing import Literal, NamedTuple

Flag = Literal["down", "up", "cleared"]
Cause = Literal[
    # Why the flag went up
    "request",
    "question",
    "beyond_errand",
    "hold_word",
    "stop_word",
    "hold_command",
    # Why it came down, or changed otherwise
    "approval",
    "plan",
    "open_command",
    "new_request",
    "compaction",
    "left_over",
    "undone",
    "fork",
]
EVERYTHING = ("everything",)  # the permit of a slash command or an answer
_KEPT_REQUESTS = 3
_KEPT_SCHEDULED = 50
_KEPT_AGENTS = 1_000


class Turn(NamedTuple):
    """What came of one prompt. Under `/goal`, and after a Stop hook, it goes on past its Stop."""

    prompt_id: str = ""  # a prompt typed in mid-turn has the same one
    is_aside: bool = False  # its reply is not about the proposal: a wake-up, an errand, an answer
    wraps_up: bool = False
    permit: tuple[str, ...] = ()  # the errands that pass in it, or EVERYTHING
    was_denied: bool = False
    has_stopped: bool = False


class Record(NamedTuple):
    flag: Flag = "down"
    cause: Cause | Literal[""] = ""
    requests: tuple[str, ...] = ()  # since the last approval: the first one, and the latest ones
    orders_change: bool = False  # whether one of them does, which it cannot have had while held
    proposal: str = ""
    reply: str = ""  # the last one, which is kept with the flag down too
    wanted_to_write: bool = False  # whether a write was held in the turn of that reply
    task_is_approved: bool = False  # in mode `once`, an approval lasts
    approved_agents: tuple[str, ...] = ()
    scheduled: tuple[str, ...] = ()  # the texts of the session's crons
    was_told_of_schedule: bool = False
    turn: Turn = Turn()

    @property
    def is_on_hold(self) -> bool:
        """Whether the user asked for the hold, so that only an approval ends it."""
        return self.flag != "down" and self.cause in ("hold_word", "stop_word", "hold_command")

    def permit_for(self, prompt_id: str) -> tuple[str, ...]:
        """After its Stop, a turn's permit holds only for calls that name its prompt."""
        is_same_turn = bool(prompt_id) and prompt_id == self.turn.prompt_id
        return self.turn.permit if is_same_turn or not self.turn.has_stopped else ()

    def raised(self, cause: Cause, request: str = "") -> "Record":
        """A request that follows a hold word leaves the hold in place."""
        if self.is_on_hold:
            stays_stopped = self.cause == "stop_word" and cause == "question"
            cause = "stop_word" if stays_stopped else "hold_word"
        return self._replace(flag="up", cause=cause, requests=self._requests_with(request))

    def held(self, cause: Cause, request: str = "") -> "Record":
        """Raised for the running subagents, and for what was ordered in this turn, too."""
        return self._replace(
            flag="up",
            cause=cause,
            requests=self._requests_with(request),
            task_is_approved=False,
            approved_agents=(),
            turn=self.turn._replace(permit=()),
        )

    def lowered(self) -> "Record":
        settled = self.without_requests().without_proposal()
        turn = self.turn._replace(permit=())
        return settled._replace(flag="down", cause="", was_told_of_schedule=False, turn=turn)

    def without_requests(self) -> "Record":
        return self._replace(requests=(), orders_change=False)

    def without_proposal(self) -> "Record":
        return self._replace(proposal="", reply="", wanted_to_write=False)

    def with_agent(self, agent_id: str, *, is_approved: bool) -> "Record":
        agents = [agent for agent in self.approved_agents if agent != agent_id]
        if is_approved:
            agents.append(agent_id)
        return self._replace(approved_agents=tuple(agents[-_KEPT_AGENTS:]))

    def with_scheduled(self, prompts: list[str]) -> "Record":
        return self._replace(scheduled=tuple(dict.fromkeys(prompts))[-_KEPT_SCHEDULED:])

    def _requests_with(self, request: str) -> tuple[str, ...]:
        if not request or request in self.requests:
            return self.requests
        latest = (*self.requests[1:], request)[1 - _KEPT_REQUESTS :]
        return (*self.requests[:1], *latest)


class Undo(NamedTuple):
    """Kept from a prompt's arrival until its row in the transcript tells who really sent it."""

    previous: Record = Record()
    had_workspace_flag: bool = False
    transcript: str = ""
    size: int = 0  # of the transcript, when the prompt arrived
    taken_for_scheduled: str = ""  # the prompt's text, if that is the text of a cron
