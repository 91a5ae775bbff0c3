"""What a feature has to say about an event."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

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
    decided = (
        [o for o in outcomes if o.decision == "deny"]
        or [o for o in outcomes if o.decision]
        or [NOTHING]
    )
    extra: Extra = {}
    for outcome in outcomes:
        extra.update(outcome.extra)
    return Outcome(
        decided[0].decision,
        decided[0].reason,
        context="\n\n".join(o.context for o in outcomes if o.context),
        notice="\n".join(o.notice for o in outcomes if o.notice),
        parts={name: render for o in outcomes for name, render in o.parts.items()},
        extra=extra,
    )
