"""One firing of a hook: its payload, its session and its project, and what comes of it."""

import os
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from holdover.core import files
from holdover.core.display import Render
from holdover.core.project import Project
from holdover.core.session import Session
from holdover.host import tools
from holdover.host.payload import Payload


@dataclass(eq=False)
class Event:
    payload: Payload
    session: Session
    project: Project

    @property
    def cwd(self) -> str:
        return self.payload.cwd if files.is_possible(self.payload.cwd) else self.project.start

    @cached_property
    def edited_file(self) -> str:
        return self.resolve(self.payload.file_path) if self.payload.tool_name in tools.EDITS else ""

    def resolve(self, path: str) -> str:
        """The path with `..` and links resolved.

        It is "" for an impossible path, and for one whose end depends on which is resolved first.
        """
        if not files.is_possible(path):
            return ""
        path = os.path.join(self.cwd, os.path.expanduser(path))
        real = files.resolve(path)
        if ".." in path and real != files.resolve(os.path.normpath(path)):
            return ""
        return real

    def is_ledger(self, real: str) -> bool:
        return bool(real) and (self.project.is_thread_ledger(real) or real == self.session.ledger)


Decision = Literal["", "allow", "ask", "deny"]
_WEAKEST_FIRST = ("", "allow", "ask", "deny")


@dataclass(frozen=True)
class Outcome:
    decision: Decision = ""
    reason: str = ""
    context: str = ""  # for the agent
    notice: str = ""  # for the user
    parts: dict[str, Render] = field(default_factory=dict)  # context for a start's budget
    watch: list[str] = field(default_factory=list)  # files whose changes are to fire FileChanged
    tool_input: dict[str, object] = field(default_factory=dict)  # in the place of the call's own


NOTHING = Outcome()


def merge(*outcomes: Outcome) -> Outcome:
    """The strictest decision wins, and the texts add up."""
    winner = max(outcomes, key=lambda each: _WEAKEST_FIRST.index(each.decision), default=NOTHING)
    return Outcome(
        winner.decision,
        winner.reason,
        context="\n\n".join(each.context for each in outcomes if each.context),
        notice="\n".join(each.notice for each in outcomes if each.notice),
        parts={name: part for each in outcomes for name, part in each.parts.items()},
        watch=[path for each in outcomes for path in each.watch],
        tool_input=winner.tool_input,
    )
