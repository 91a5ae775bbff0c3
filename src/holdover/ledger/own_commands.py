# SHIM
from holdover.ledger.state import VERIFIERS, Verifier

__all__ = ["VERIFIERS", "Verifier"]
