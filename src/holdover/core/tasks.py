"""The unchecked items of tasks.md, which come back after compaction."""

import re
from collections.abc import Iterator
from itertools import pairwise

from holdover.core import display, markdown
from holdover.core.display import one_line
from holdover.core.document import Document
from holdover.core.event import Event
from holdover.core.outcome import NOTHING, Outcome

_UNCHECKED = re.compile(r"(?:\[\s?\](?!\()|[⬜☐□◻◽▢🔲🔳⚪]\ufe0f?|:white_large_square:)\s*(\S.*)")
_PRIORITY = re.compile(r"(?<![A-Za-z0-9])[Pp](\d)(?:[*\s]{0,4}[:：(（\]]|\s*$)")
_NO_PRIORITY = 10  # after P9
_MAX_LENGTH = 1_000


def on_start(event: Event) -> Outcome:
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
