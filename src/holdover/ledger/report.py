# SHIM
from holdover.ledger.parsing import Ledger


def conflict_note(ledger: Ledger) -> str:
    return ledger.conflict_note


def summary(ledger: Ledger, name: str) -> dict[str, str]:
    return {
        "id": name,
        "path": ledger.path,
        "state": ledger.state,
        "goal": ledger.goal,
        "next": ledger.next,
    }
