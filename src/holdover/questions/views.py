"""SHIM: deleted once its importers use the new names."""

from holdover.questions.registry import entries_of as linkable  # SHIM

__all__ = ["linkable"]
