"""SHIM: deleted once its importers use the new names."""

from holdover.questions.replies import take  # SHIM

__all__ = ["take"]
