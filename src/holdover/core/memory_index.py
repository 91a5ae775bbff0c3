"""Reloads MEMORY.md, of which the host loads only the beginning."""

import os

from holdover.core.event import Event
from holdover.core.outcome import NOTHING, Outcome
from holdover.host import memory
from holdover.text import budget, files
from holdover.text.display import size


def on_start(event: Event) -> Outcome:
    path = os.path.join(event.project.memory, memory.INDEX)
    text = files.read_text(path).rstrip()
    if not text:
        return NOTHING
    lines = text.split("\n")
    cut = (
        memory.loaded_lines(lines)
        if len(lines) > memory.LOADED_LINES or len(text) > 8_000
        else len(lines)
    )
    whole = f"MEMORY.md, reloaded:\n{text}"

    def render(room: int) -> str:
        if len(whole) <= room and size(whole) <= room:
            return whole
        if cut == len(lines):
            return budget.excerpt("MEMORY.md, reloaded:", lines, path)(room)
        title = (
            f"MEMORY.md from line {cut + 1}, where Claude Code stops loading it, then from its top:"
        )
        return budget.excerpt(title, lines[cut:] + lines[:cut], path)(room)

    return Outcome(parts={"memory": render})
