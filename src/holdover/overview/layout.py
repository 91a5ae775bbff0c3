"""Lines for a screen, in columns of the terminal, where a Chinese character takes two."""

from dataclasses import dataclass

from rich.cells import cell_len, set_cell_size

from holdover.core.display import one_line, plain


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


def columns(rows: list[tuple[str, str]]) -> list[str]:
    width = max(cell_len(label) for label, _ in rows)
    return [f"{set_cell_size(label, width)}  {text}" for label, text in rows]
