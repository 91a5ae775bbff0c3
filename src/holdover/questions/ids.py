"""The ids that people see and type. `Q7` names a question only in one registry, at one time."""

import re

from holdover.errors import HoldoverError

PREFIX = r"(?:[A-Z]{1,3}Q|[Qq])-?|#"  # Q7, Q-007, OQ-07, #7
SUFFIX = r"[a-z]|\.\d{1,3}"  # Q7b, Q7.2


def split(written_id: str) -> tuple[int, str]:
    """The number and the suffix of an id as a file has it, or (0, "") if it is none."""
    pattern = rf"[*`\s]*(?:{PREFIX})?(\d{{1,9}})({SUFFIX})?[*`.\s]*(?: \(.*\))?"
    found = re.fullmatch(pattern, written_id[:200])
    if not found:
        return 0, ""
    return int(found[1]), found[2] or ""


def from_typed(typed: str) -> str:
    """As we print it: "oq-02b" is Q2b."""
    pattern = rf"(?i:[a-z]{{0,3}}q-?|[#?])?0*([1-9]\d{{0,8}})({SUFFIX})?"
    found = re.fullmatch(pattern, typed.strip())
    if not found:
        raise HoldoverError(f'"{typed}" is not an id.', "an id looks like Q3")
    return f"Q{int(found[1])}{found[2] or ''}"
