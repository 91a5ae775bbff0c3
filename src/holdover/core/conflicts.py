# SHIM
from holdover.core.merge import _by_side
from holdover.core.merge import conflict_line as first_line

__all__ = ["ancestor", "first_line", "sides"]


def sides(lines: list[str]) -> tuple[list[str], list[str]]:
    return _version(lines, "ours"), _version(lines, "theirs")


def ancestor(lines: list[str]) -> list[str] | None:
    has_base = any(side == "marker" and line.startswith("|") for side, line in _by_side(lines))
    return _version(lines, "base") if has_base else None


def _version(lines: list[str], wanted: str) -> list[str]:
    return [line for side, line in _by_side(lines) if side in ("", wanted)]
