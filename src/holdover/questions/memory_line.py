"""SHIM: deleted once its importers use the new names."""

from holdover.questions.registry import memory_line_is_right as is_right  # SHIM

__all__ = ["is_right"]
