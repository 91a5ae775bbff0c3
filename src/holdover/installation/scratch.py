# SHIM
from holdover.host.scratch import SESSION, Scratch, scratch

__all__ = ["SESSION", "Scratch", "scratch"]
