"""Kinds of argument that several commands share."""

import re

import click

from holdover.core import dates
from holdover.errors import HoldoverError


class RunsCommand(click.Command):
    """Takes `-- COMMAND…`.

    It splits at the first `--`, as the gate does, so that what runs is what was judged.
    """

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        at = args.index("--") if "--" in args else len(args)
        command = args[at + 1 :]
        rest = super().parse_args(ctx, args[:at])
        ctx.params["command"] = command
        return rest

    def collect_usage_pieces(self, ctx: click.Context) -> list[str]:
        return [*super().collect_usage_pieces(ctx), "[-- COMMAND...]"]


def number(text: str, letter: str) -> int:
    """The number in an id such as O7, o-007, #7 or 7."""
    found = re.fullmatch(rf"(?:{letter}-?|[#?])?0*([1-9]\d{{0,8}})", text.strip(), re.IGNORECASE)
    if not found:
        raise HoldoverError(f'"{text}" is not an id.', f"an id looks like {letter}3")
    return int(found[1])


def _seconds(context: click.Context, parameter: click.Parameter, text: str | None) -> float | None:
    if text is None:
        return None
    seconds = 0.0 if text.strip() == "0" else dates.duration(text)
    if seconds is None:
        raise click.BadParameter(
            f'"{text}" is no duration. Give 90s, 30m or 2h, or 0 for no limit.'
        )
    return seconds


timeout = click.option(
    "--timeout",
    callback=_seconds,
    metavar="DURATION",
    help="The time limit of each run; by default 2h, and 0 for none.",
)
max_runs = click.option(
    "--max-runs",
    type=click.IntRange(min=1),
    metavar="N",
    help="The most runs in one day; by default 12.",
)
