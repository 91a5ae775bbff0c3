"""What the gate finds: what a prompt means, and why a call does not pass."""

from dataclasses import dataclass, field
from typing import Literal

Errand = Literal["stage", "commit", "amend", "push", "pull request", "branch", "merge", "pull"]
Meaning = Literal[
    "hold",  # "plan first"
    "stop",  # "stop", "don't edit yet": a hold after which nobody should ask for approval
    "approval",
    "errand",  # "commit and push"
    "neutral",  # "thanks"
    "remark",  # it declines, puts off or comments, and asks for no work
    "question",
    "request",
]
Kind = Literal[
    Meaning,
    "scheduled",
    "notification",
    "command",  # a slash command
    "answer",  # to a filed question, and nothing else
    "aside",  # one of our own slash commands that only shows or asks something
]
HOLDS = ("hold", "stop")


@dataclass
class Reading:
    kind: Kind
    text: str = ""  # the prompt without its answers, pastes and IDE context
    chosen: dict[str, str] = field(default_factory=dict)  # label -> the option's text
    errands: tuple[Errand, ...] = ()
    orders_change: bool = False
    wraps_up: bool = False
    near_miss: bool = False  # it does not approve, but may have been meant to
    keeps_proposal: bool = False  # it speaks of what is on offer, and asks for nothing new


Ground = Literal[
    "writes",
    "unknown command",  # it may well be harmless, but no table says so
    "unseen code",  # it runs a script or a program whose effect we cannot tell
    "unknown tool",
    "unreadable",  # it cannot be parsed with certainty
    "refused",  # a call of our own that the agent may not make, even with the gate open
]


class Held(Exception):
    """Raised within the shell walker, and a plain value from there on."""

    def __init__(self, why: str, kind: Ground = "writes", *, part: str = "") -> None:
        super().__init__(why)
        self.why = why
        self.kind = kind
        self.part = part  # the call or the path that is at fault

    @property
    def is_merely_unknown(self) -> bool:
        return self.kind in ("unknown command", "unseen code")


def unknown_command(part: str = "") -> Held:
    return Held("it is not known to only read", "unknown command", part=part)


def unseen_script() -> Held:
    return Held("it runs a script that cannot be seen from here", "unseen code")
