"""The markers that git leaves in a file that it could not merge."""

import re

_MARKER = re.compile(r"([<|=>])\1{6}(?: .*|\s*)")
# (the side that we are in, a marker's sign) -> the side that begins. "" is outside any conflict.
_NEXT_SIDE = {
    ("", "<"): "ours",
    ("ours", "|"): "base",
    ("ours", "="): "theirs",
    ("base", "="): "theirs",
    ("theirs", ">"): "",
}


def first_line(lines: list[str]) -> int:
    """The number of the line at which the first conflict begins, or 0.

    A conflict of which one marker was deleted still counts.
    """
    for number, line in enumerate(lines, 1):
        if line.startswith(("<<<<<<<", ">>>>>>>")) and _MARKER.fullmatch(line):
            return number
    return 0


def sides(lines: list[str]) -> tuple[list[str], list[str]]:
    """The whole file as each side has it: ours, then theirs."""
    return _version(lines, "ours"), _version(lines, "theirs")


def ancestor(lines: list[str]) -> list[str] | None:
    """The whole file as it was before either side changed it. None unless in diff3 style."""
    has_base = any(line.startswith("|") and _MARKER.fullmatch(line) for line in lines)
    return _version(lines, "base") if has_base else None


def _version(lines: list[str], wanted: str) -> list[str]:
    kept = []
    side = ""
    for line in lines:
        marker = _MARKER.fullmatch(line)
        sign = marker[1] if marker else ""
        if (side, sign) in _NEXT_SIDE:
            side = _NEXT_SIDE[side, sign]
        elif sign not in ("<", ">") and side in ("", wanted):
            kept.append(line)
    return kept
