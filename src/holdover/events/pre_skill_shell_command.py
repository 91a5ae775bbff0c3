"""PreSkillShellCommand: a skill's inline command fires no PreToolUse, and is judged like any other."""

from __future__ import annotations

from holdover.core.event import Event
from holdover.core.outcome import NOTHING, Outcome
from holdover.gate import tools as gate
from holdover.ledger.state import LedgerState

TYPE_CHECKING = False
if TYPE_CHECKING:
    from holdover.events import Ask


def handle(event: Event, ask: Ask) -> Outcome:
    verdict = gate.on_tool(event, LedgerState(event.session, event.project))
    is_held = verdict.decision in ("deny", "ask")  # here Claude Code cannot ask
    return Outcome("deny", verdict.reason) if is_held else NOTHING
