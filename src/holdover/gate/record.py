"""All that the gate knows of a session, as one value. Nothing here reads or writes.

    down  --request, hold word-->  up  --approval, choice, accepted plan, `gate open`-->  down
    up  --compaction-->  cleared  --any approval, or a yes to a write-->  down

The flag has no timer. While it is cleared, the request is still unapproved. Nothing is denied then,
but the user is asked about each write, until they let one run.
"""

from dataclasses import dataclass, field
from typing import Literal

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

EVERYTHING = ["everything"]  # the permit of a slash command or an answer
_KEPT_REQUESTS = 3
_KEPT_SCHEDULED = 50


@dataclass
class Turn:
    """What came of one prompt. Under `/goal`, and after a Stop hook, it goes on past its Stop."""

    prompt_id: str = ""  # a prompt typed in mid-turn has the same one
    is_aside: bool = False  # its reply is not about the proposal: a wake-up, an errand, an answer
    wraps_up: bool = False
    permit: list[str] = field(default_factory=list)  # the errands that pass in it, or EVERYTHING
    was_denied: bool = False
    has_stopped: bool = False


@dataclass
class Record:
    flag: Flag = "down"
    cause: Cause | Literal[""] = ""
    # Since the last approval: the first one, and the latest ones
    requests: list[str] = field(default_factory=list)
    orders_change: bool = False  # whether one of them does, which it cannot have had while held
    proposal: str = ""
    reply: str = ""  # the last one, which is kept with the flag down too
    wanted_to_write: bool = False  # whether a write was held in the turn of that reply
    task_is_approved: bool = False  # in mode `once`, an approval lasts
    approved_agents: list[str] = field(default_factory=list)
    scheduled: list[str] = field(default_factory=list)  # the texts of the session's crons
    was_told_of_schedule: bool = False
    # The writes that the user was asked about while it is cleared: each one's id and transcript
    asked: dict[str, str] = field(default_factory=dict)
    turn: Turn = field(default_factory=Turn)

    @property
    def is_on_hold(self) -> bool:
        """Whether the user asked for the hold, so that only an approval ends it."""
        return self.flag != "down" and self.cause in ("hold_word", "stop_word", "hold_command")

    def permit_for(self, prompt_id: str) -> list[str]:
        """After its Stop, a turn's permit holds only for calls that name its prompt."""
        is_same_turn = bool(prompt_id) and prompt_id == self.turn.prompt_id
        return self.turn.permit if is_same_turn or not self.turn.has_stopped else []

    def lower(self) -> None:
        self.flag = "down"
        self.cause = ""
        self.was_told_of_schedule = False
        self.asked = {}
        self.turn.permit = []
        self.forget_requests()
        self.forget_proposal()

    def forget_requests(self) -> None:
        self.requests = []
        self.orders_change = False

    def forget_proposal(self) -> None:
        self.proposal = self.reply = ""
        self.wanted_to_write = False

    def add_request(self, request: str) -> None:
        if request and request not in self.requests:
            latest = [*self.requests[1:], request][1 - _KEPT_REQUESTS :]
            self.requests = self.requests[:1] + latest

    def set_scheduled(self, prompts: list[str]) -> None:
        self.scheduled = list(dict.fromkeys(prompts))[-_KEPT_SCHEDULED:]


@dataclass
class Undo:
    """Kept from a prompt's arrival until its row in the transcript tells who really sent it."""

    previous: Record
    had_workspace_flag: bool
    transcript: str
    size: int  # of the transcript, when the prompt arrived
    taken_for_scheduled: str  # the prompt's text, if that is the text of a cron
