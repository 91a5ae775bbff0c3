"""SHIM: deleted once its importers use the new names."""

from holdover.questions.replies import typed_id as from_typed  # SHIM

__all__ = ["from_typed"]
