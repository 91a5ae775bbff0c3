# SHIM
from holdover.ledger.parsing import Ledger as read

__all__ = ["read"]
