"""Why a call does not pass, and the errands for which it may."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal, Protocol

    class Ledgers(Protocol):
        """What the gate must know of the ledgers, which stay writable while edits are held."""

        def is_ledger(self, real: str) -> bool: ...

        def has_been_bound(self, real: str) -> bool: ...

    Errand = Literal["stage", "commit", "amend", "push", "pull request", "branch", "merge", "pull"]
    Kind = Literal[
        "writes",  # or runs something that we cannot see
        "unknown command",  # it may well be harmless, but no table says so
        "unknown tool",
        "unreadable",  # it cannot be parsed with certainty
        "user only",  # one of our own commands that the agent may never run
    ]


class Held(Exception):
    """Raised within the shell walker, and a plain value from there on. `messages` puts it into words."""

    def __init__(self, why: str, kind: Kind = "writes", *, part: str = "") -> None:
        super().__init__(why)
        self.why, self.kind = why, kind
        self.part = part  # the call or the path that is at fault


def unknown_command(part: str = "") -> Held:
    return Held("it is not known to only read", "unknown command", part=part)
