"""SHIM: deleted once its importers use the new names."""

from holdover.questions.registry import RegistryFile  # SHIM

__all__ = ["RegistryFile"]
