"""What a feature has to say about an event."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:  # most hooks need not load these
    from holdover.host.reply import Extra
    from holdover.text.budget import Render


class Outcome:
    def __init__(
        self,
        decision: Literal["", "allow", "ask", "deny"] = "",
        reason: str = "",
        *,
        context: str = "",
        notice: str = "",
        parts: dict[str, Render] | None = None,
        extra: Extra | None = None,
    ) -> None:
        self.decision = decision
        self.reason = reason
        self.context = context  # for the agent
        self.notice = notice  # for the user
        self.parts = parts or {}  # context that is still to be fitted to SessionStart's budget
        self.extra = extra or {}


NOTHING = Outcome()


def merge(*outcomes: Outcome) -> Outcome:
    """Deny beats allow, and the texts add up."""
    denials = [outcome for outcome in outcomes if outcome.decision == "deny"]
    decisions = denials or [outcome for outcome in outcomes if outcome.decision]
    winner = decisions[0] if decisions else NOTHING
    merged = Outcome(
        winner.decision,
        winner.reason,
        context="\n\n".join(outcome.context for outcome in outcomes if outcome.context),
        notice="\n".join(outcome.notice for outcome in outcomes if outcome.notice),
    )
    for outcome in outcomes:
        merged.parts.update(outcome.parts)
        merged.extra.update(outcome.extra)
    return merged
