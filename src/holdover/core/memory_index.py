"""Reloads MEMORY.md, of which the host loads only the beginning."""

import os

from holdover.core import display, files
from holdover.core.display import size
from holdover.core.event import Event
from holdover.core.outcome import NOTHING, Outcome
from holdover.host import memory

_TITLE = "MEMORY.md, reloaded:"
_SURELY_LOADED = 8_000  # characters; even at three bytes each, they are within the host's limit


def on_start(event: Event) -> Outcome:
    path = os.path.join(event.project.memory, memory.INDEX)
    text = files.read_text(path).rstrip()
    if not text:
        return NOTHING
    whole = f"{_TITLE}\n{text}"
    excerpt = _excerpt(text, path)

    def render(room: int) -> str:
        fits = len(whole) <= room and size(whole) <= room
        return whole if fits else excerpt(room)

    return Outcome(parts={"memory": render})


def _excerpt(text: str, path: str) -> display.Render:
    """The lines that the host does not load come first."""
    lines = text.split("\n")
    loaded = memory.loaded_lines(lines)
    is_short = len(lines) <= memory.LOADED_LINES and len(text) <= _SURELY_LOADED
    if is_short or loaded == len(lines):
        return display.excerpt(_TITLE, lines, path)
    title = (
        f"MEMORY.md from line {loaded + 1}, where Claude Code stops loading it, then from its top:"
    )
    return display.excerpt(title, lines[loaded:] + lines[:loaded], path)
