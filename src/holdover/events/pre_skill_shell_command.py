"""PreSkillShellCommand: judges a skill's inline command, for which no PreToolUse fires."""

from holdover.core.event import Event
from holdover.core.outcome import NOTHING, Outcome
from holdover.events import Attempt
from holdover.gate import hooks as gate
from holdover.ledger.state import LedgerState


def handle(event: Event, attempt: Attempt) -> Outcome:
    verdict = gate.on_tool(event, LedgerState(event.session, event.project))
    is_held = verdict.decision in ("deny", "ask")  # here Claude Code cannot ask
    return Outcome("deny", verdict.reason) if is_held else NOTHING
