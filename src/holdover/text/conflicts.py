"""The markers that git leaves in a file that it could not merge."""

import re

_MARKER = re.compile(r"([<|=>])\1{6}(?: .*|\s*)")
_NEXT = {
    ("", "<"): "ours",
    ("ours", "|"): "base",
    ("ours", "="): "theirs",
    ("base", "="): "theirs",
    ("theirs", ">"): "",
}


def first_line(lines: list[str]) -> int:
    """The number of the line at which the first conflict begins, or 0. One whose end was deleted still counts."""
    return next(
        (at for at, line in enumerate(lines, 1) if line.startswith(("<<<<<<<", ">>>>>>>")) and _MARKER.fullmatch(line)),
        0,
    )


def sides(lines: list[str]) -> tuple[list[str], list[str]]:
    """The whole file as each side has it. The common ancestor, which diff3 style shows, is left out."""
    ours, theirs, side = list[str](), list[str](), ""
    for line in lines:
        sign = found[1] if (found := _MARKER.fullmatch(line)) else ""
        if (side, sign) in _NEXT or sign in ("<", ">"):
            side = _NEXT.get((side, sign), side)
            continue
        ours += [line] * (side in ("", "ours"))
        theirs += [line] * (side in ("", "theirs"))
    return ours, theirs
