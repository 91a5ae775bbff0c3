"""One line of `doctor`'s report."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    level: Literal["ok", "note", "PROBLEM"]
    topic: str
    text: str
    cure: str = ""


def problem(topic: str, text: str, cure: str) -> Finding:
    return Finding("PROBLEM", topic, text, cure)
