# SHIM
from holdover.ledger.items import question_ids as ids_in

__all__ = ["ids_in"]
