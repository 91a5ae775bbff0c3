"""Which shell commands pass while edits are held."""

from functools import partial

from holdover.core.event import Event
from holdover.gate import exemptions
from holdover.gate.shell import command
from holdover.gate.shell.judge import Judge
from holdover.gate.state import GateState
from holdover.gate.verdict import Held, Ledgers
from holdover.host import tools


def verdict(event: Event, ledgers: Ledgers) -> Held | None:
    payload = event.payload
    if not payload.has_command:
        return None if payload.only_listens else Held(f"a {payload.tool_name} call with no command")
    errands = GateState.of(event).record.permit_for(payload.prompt_id)
    may_write = partial(_may_write, event, ledgers)
    judge = Judge(event.config.gate.allow_commands, may_write, errands, event.cwd)
    return command.verdict(payload.command, judge, powershell=payload.tool_name == tools.POWERSHELL)


def _may_write(event: Event, ledgers: Ledgers, target: str) -> bool:
    """Not in the memory folder or a ledger, since their guards see only the edit tools."""
    path = event.resolve(target)
    if not exemptions.is_exempt(event, path):
        return False
    return not exemptions.is_protected(event, path) and not ledgers.is_ledger(path)
