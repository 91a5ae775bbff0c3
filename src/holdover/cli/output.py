"""All that the CLI prints goes through here, so that users' text stays text."""

import json
import os
import re
import sys
from collections.abc import Iterable, Sequence

import click

from holdover.core.display import plain
from holdover.core.messages import Wording

_CONTROLS = re.compile(r"[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def say(
    text: str = "",
    colour: str | None = None,
    *,
    bold: bool = False,
    error: bool = False,
) -> None:
    text = plain(text)
    if (colour or bold) and _wants_colour():
        text = click.style(text, fg=colour, bold=bold)
    click.echo(text, err=error)


def say_wrapped(text: str) -> None:
    """On a terminal, lines break between words and keep their indent."""
    if not sys.stdout.isatty():
        say(text)
        return
    from rich.console import Console  # it knows how wide a Chinese character is
    from rich.text import Text

    console = Console()
    for line in plain(text).split("\n"):
        indent = " " * (len(line) - len(line.lstrip(" ")))
        for piece in Text(line.strip()).wrap(console, max(console.width - len(indent) - 1, 20)):
            say(indent + piece.plain.rstrip())


def warn(text: str, language: str = "en") -> None:
    say(Wording("views", language)("warning", text=text), "yellow", error=True)


def say_json(value: object) -> None:
    """JSON itself lets some control characters through."""
    text = json.dumps(value, ensure_ascii=False, indent=2)
    click.echo(_CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", text))


def table(titles: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Wrapped to the terminal. In a pipe, a row is one line."""
    from rich.console import Console  # slow to load, and the agent's commands print no table
    from rich.table import Table
    from rich.text import Text

    grid = Table(box=None, pad_edge=False, show_header=any(titles))
    for title in titles:
        grid.add_column(title, overflow="fold")
    for row in rows:
        grid.add_row(*(Text(plain(" ".join(cell.split()))) for cell in row))
    is_terminal = sys.stdout.isatty()
    console = Console(
        width=None if is_terminal else 100_000,
        color_system="auto" if is_terminal and _wants_colour() else None,
    )
    with console.capture() as captured:
        console.print(grid)
    click.echo("\n".join(line.rstrip() for line in captured.get().splitlines()))


def _wants_colour() -> bool:
    return not os.environ.get("NO_COLOR")
