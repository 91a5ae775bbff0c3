"""What a prompt does to the gate. Nothing here reads or writes; `user_input` applies it."""

from typing import Literal, NamedTuple

from holdover.gate.record import Flag
from holdover.gate.verdict import Reading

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
    is_attended: bool

    @property
    def is_amid_approved_work(self) -> bool:
        return self.flag == "down" and self.in_mid_turn

    @property
    def orders_need_no_approval(self) -> bool:
        return self.raises == "questions" and not (self.on_hold or self.in_mid_turn)


def after_prompt(now: Situation, reading: Reading) -> Transition:
    match reading.kind:
        case "hold" | "stop":
            return "hold"
        case "approval":
            return "approve"
        case "request" | "question" | "remark":
            return _after_new_words(now, reading)
        case "errand":
            return _after_errand(now)
    return "stay" if now.flag == "down" else _while_unapproved(now, reading)


def _after_new_words(now: Situation, reading: Reading) -> Transition:
    if now.is_amid_approved_work:
        return "stay"
    if reading.kind == "request" and now.orders_need_no_approval:
        return "move on"
    if now.flag == "up":
        return "near miss" if reading.near_miss else "raise"
    if now.raises == "requests" or (now.raises == "questions" and reading.kind == "question"):
        return "raise"
    if now.flag == "cleared" and reading.kind == "request" and not now.in_mid_turn:
        # It may only amend the plan. The user can say so with one key, if they are there.
        return "stay" if now.on_hold and now.is_attended else "move on"
    return "stay"


def _after_errand(now: Situation) -> Transition:
    if now.is_amid_approved_work:
        return "stay"
    if now.orders_need_no_approval:
        return "move on"
    if now.on_hold and now.flag == "up":
        return "near miss"
    if now.flag != "down" or now.raises == "requests":
        return "permit"
    return "stay"


def _while_unapproved(now: Situation, reading: Reading) -> Transition:
    match reading.kind:
        case "scheduled" if now.flag == "up":
            return "not the user"
        case "command" if not now.on_hold:
            return "permit"
        case "answer" if not (now.on_hold or now.request_waits or now.in_mid_turn):
            return "permit"
        case "neutral" if reading.near_miss and now.flag == "up":
            return "near miss"
    return "stay"
