# SHIM
from holdover.core.originals import ORIGINALS, Original

__all__ = ["ORIGINALS", "Original"]
