"""SHIM: deleted once its importers use the new names."""

from holdover.questions.block import find_faults  # SHIM

__all__ = ["find_faults"]
