"""What a prompt does to the gate. Nothing here reads or writes; `prompts` applies the result."""

from typing import Literal, NamedTuple

from holdover.gate.prompt.reading import Reading
from holdover.gate.record import Flag

Transition = Literal[
    "stay",
    "raise",  # the flag goes up for a new request, which withdraws the proposal
    "hold",  # the same, and for running subagents too
    "approve",  # the flag comes down
    "permit",  # the flag stays as it is, and for this turn just what was ordered passes
    "move on",  # it comes down with no approval, since the new request needs none
    "near miss",  # it stays up, and the user is told what would approve
    "not the user",  # it stays up, and the agent is told that a scheduled prompt approves nothing
]


class Situation(NamedTuple):
    flag: Flag
    in_mid_turn: bool
    raises: Literal["requests", "questions", "nothing"]  # by the mode, and by who is there
    on_hold: bool  # the user has said a hold word, and approved nothing since
    request_waits: bool


def after_prompt(now: Situation, reading: Reading) -> Transition:
    flag = now.flag
    needs_no_approval = now.raises == "questions" and not (now.on_hold or now.in_mid_turn)
    match reading.kind:
        case "scheduled" if flag == "up":
            return "not the user"
        case "hold" | "stop":
            return "hold"
        case "approval":
            return "approve"
        case "request" | "question" | "remark" | "errand" if flag == "down" and now.in_mid_turn:
            return "stay"  # a remark on approved work
        case "request" | "errand" if needs_no_approval:
            return "move on"
        case "errand" if now.on_hold:
            return "near miss"
        case "errand" if flag == "up" or now.raises == "requests":
            return "permit"
        case "command" if flag == "up" and not now.on_hold:
            return "permit"
        case "answer" if flag == "up" and not (now.on_hold or now.request_waits or now.in_mid_turn):
            return "permit"
        case "request" | "question" | "remark" | "neutral" if flag == "up" and reading.near_miss:
            return "near miss"
        case "request" | "question" | "remark" if flag == "up" or now.raises == "requests":
            return "raise"
        case "question" if now.raises == "questions":
            return "raise"
        case "request" | "question" | "remark" if flag == "cleared" and not now.in_mid_turn:
            return "move on"
    return "stay"
