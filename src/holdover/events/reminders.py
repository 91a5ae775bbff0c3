"""Two files that a start gives back: tasks.md, and the MEMORY.md that the host cuts short."""

import os
import re
from collections.abc import Iterator
from itertools import pairwise

from holdover.core import display, files, markdown
from holdover.core.display import one_line, size
from holdover.core.document import Document
from holdover.core.event import NOTHING, Event, Outcome
from holdover.host import memory

_UNCHECKED = re.compile(r"(?:\[\s?\](?!\()|[⬜☐□◻◽▢🔲🔳⚪]\ufe0f?|:white_large_square:)\s*(\S.*)")
_PRIORITY = re.compile(r"(?<![A-Za-z0-9])[Pp](\d)(?:[*\s]{0,4}[:：(（\]]|\s*$)")
_NO_PRIORITY = 10  # after P9
_MAX_LENGTH = 1_000


def open_tasks(event: Event) -> Outcome:
    if event.payload.source != "compact":
        return NOTHING
    for name in event.project.config.gate.tasks_files:
        path = event.project.own_file(name)
        if path and (tasks := unchecked(Document.load(path))):
            title = f"Unchecked tasks in {name} (a list, not an approval):"
            lines = [f"- {task}" for task in tasks]
            return Outcome(parts={"tasks": display.excerpt(title, lines, path)})
    return NOTHING


def unchecked(document: Document) -> list[str]:
    """The tasks by priority, which a task states itself or has from its heading."""
    found = [
        (task, section.title)
        for section in markdown.sections(document)
        for task in _unchecked_in(section, document.lines)
    ]
    found.sort(key=lambda task_and_heading: _priority(*task_and_heading))
    return [one_line(task, _MAX_LENGTH) for task, _ in found]


def _unchecked_in(section: markdown.Section, lines: list[str]) -> Iterator[str]:
    """A task runs on to the next bullet."""
    for item in (block for block in section.blocks if block.kind == "item"):
        starts = [at for at in range(item.start, item.stop) if markdown.BULLET.match(lines[at])]
        for start, stop in pairwise([*starts, item.stop]):
            if task := _UNCHECKED.match(markdown.unwrap(lines[start:stop])):
                yield task[1]


def _priority(task: str, heading: str) -> int:
    found = _PRIORITY.search(task[:_MAX_LENGTH]) or _PRIORITY.search(heading[:_MAX_LENGTH])
    return int(found[1]) if found else _NO_PRIORITY


# Reloads MEMORY.md, of which the host loads only the beginning.


_TITLE = "MEMORY.md, reloaded:"
_SURELY_LOADED = 8_000  # characters; even at three bytes each, they are within the host's limit


def memory_index(event: Event) -> Outcome:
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
