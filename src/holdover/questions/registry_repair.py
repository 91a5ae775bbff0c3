"""SHIM: deleted once its importers use the new names."""

from holdover.questions.repair import mend  # SHIM

__all__ = ["mend"]
