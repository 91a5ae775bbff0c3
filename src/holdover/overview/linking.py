# SHIM
from holdover.links import could_be_used, note_blocker, resolve_waiting

__all__ = ["could_be_used", "note_blocker", "resolve_waiting"]
