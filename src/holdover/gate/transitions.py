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
        "move on",  # it comes down with no approval: the user has left the request that compaction cleared
        "near miss",  # it stays up, and the user is told what would approve
        "not the user",  # it stays up, and the agent is told that a scheduled prompt approves nothing
    ]


def after_prompt(flag: Flag, reading: Reading, *, in_mid_turn: bool, requests_raise: bool) -> Transition:
    match reading.kind:
        case "scheduled" if flag == "up":
            return "not the user"
        case "hold":
            return "hold"
        case "approval" if flag != "down":
            return "approve"
        case "request" | "neutral" if flag == "up" and reading.near_miss:
            return "near miss"
        case "request" if flag == "down" and in_mid_turn:  # a remark on approved work
            return "stay"
        case "request" if flag == "up" or requests_raise:
            return "raise"
        case "request" if flag == "cleared" and not in_mid_turn:
            return "move on"
    return "stay"
