# SHIM
from holdover.ledger import standing
from holdover.ledger.parsing import Ledger


def who_accepted_gaps(ledger: Ledger) -> standing.Acceptor | None:
    return standing.verdict(ledger, []).accepted_by


def reason_for_ending(ledger: Ledger) -> str:
    return standing.verdict(ledger, []).reason
