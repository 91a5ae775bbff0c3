"""What a prompt does to the gate. Nothing here reads or writes; `prompts` applies the result."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    from holdover.gate.prompt.reading import Reading
    from holdover.gate.state import Flag

    Transition = Literal[
        "stay",
        "raise",  # the flag goes up for a new request, which withdraws the proposal
        "hold",  # the same, and for running subagents too
        "approve",  # the flag comes down
        "permit",  # the flag stays as it is, and for this turn just what was ordered passes
        "move on",  # it comes down with no approval: the user has left the request that compaction cleared
        "near miss",  # it stays up, and the user is told what would approve
        "not the user",  # it stays up, and the agent is told that a scheduled prompt approves nothing
    ]


class Situation:
    def __init__(self, flag: Flag, *, in_mid_turn: bool, requests_raise: bool, on_hold: bool, proposal_waits: bool):
        self.flag = flag
        self.in_mid_turn = in_mid_turn
        self.requests_raise = requests_raise  # by the mode, and by who is there
        self.on_hold = on_hold  # the user has said a hold word, and approved nothing since
        self.proposal_waits = proposal_waits


def after_prompt(now: Situation, reading: Reading) -> Transition:
    flag = now.flag
    match reading.kind:
        case "scheduled" if flag == "up":
            return "not the user"
        case "hold":
            return "hold"
        case "approval":
            return "approve"
        case "request" | "errand" if flag == "down" and now.in_mid_turn:  # a remark on approved work
            return "stay"
        case "errand" if now.on_hold:
            return "near miss"
        case "errand" if flag == "up" or now.requests_raise:
            return "permit"
        case "command" if flag == "up" and not now.on_hold:
            return "permit"
        case "answer" if flag == "up" and not (now.on_hold or now.proposal_waits or now.in_mid_turn):
            return "permit"
        case "request" | "neutral" if flag == "up" and reading.near_miss:
            return "near miss"
        case "request" if flag == "up" or now.requests_raise:
            return "raise"
        case "request" if flag == "cleared" and not now.in_mid_turn:
            return "move on"
    return "stay"
