"""Lines for a screen, in columns of the terminal, where a Chinese character takes two."""

from dataclasses import dataclass

from rich.cells import cell_len, set_cell_size

from holdover.core.display import one_line, plain
from holdover.core.messages import Wording


@dataclass(frozen=True)
class Line:
    text: str = ""
    colour: str | None = None
    bold: bool = False


def fit(text: str, width: int) -> str:
    """On one line, and cut to the width."""
    text = plain(one_line(text, width))
    if cell_len(text) <= width:
        return text
    return set_cell_size(text, width - 1).rstrip() + "…"


def at_most(texts: list[str], limit: int, say: Wording) -> list[str]:
    if len(texts) <= limit:
        return texts
    return [*texts[:limit], say.count("more", len(texts) - limit)]
