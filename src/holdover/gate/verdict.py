"""Why a call does not pass, and the errands for which it may."""

from typing import Literal

Errand = Literal["stage", "commit", "amend", "push", "pull request", "branch", "merge", "pull"]
Kind = Literal[
    "writes",
    "unknown command",  # it may well be harmless, but no table says so
    "unseen code",  # it runs a script or a program whose effect we cannot tell
    "unknown tool",
    "unreadable",  # it cannot be parsed with certainty
    "user only",  # one of our own commands that the agent may never run
]


class Held(Exception):
    """Raised within the shell walker, and a plain value from there on."""

    def __init__(self, why: str, kind: Kind = "writes", *, part: str = "") -> None:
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
