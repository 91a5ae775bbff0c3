"""What a feature has to say about an event."""

from dataclasses import dataclass, field
from typing import Literal

from holdover.core.display import Render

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
