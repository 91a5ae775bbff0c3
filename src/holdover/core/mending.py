# SHIM
from holdover.core.merge import Mender

__all__ = ["Mender"]
