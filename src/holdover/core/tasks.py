"""The unchecked items of tasks.md, which come back after compaction."""

import re

from holdover.core.event import Event
from holdover.core.outcome import NOTHING, Outcome
from holdover.text import budget, markdown
from holdover.text.display import one_line
from holdover.text.document import Document

_UNCHECKED = re.compile(r"\[\s?\](?!\()\s*(\S.*)")
_PRIORITY = re.compile(r"(?<![A-Za-z0-9])[Pp](\d)(?:[*\s]{0,4}[:：(（\]]|\s*$)")
_NO_PRIORITY = 10


def on_start(event: Event) -> Outcome:
    if event.payload.source != "compact":
        return NOTHING
    for name in event.config.gate.tasks_files:
        if (path := event.project.own_file(name)) and (tasks := unchecked(Document.load(path))):
            title = f"Unchecked tasks in {name} (a list, not an approval):"
            return Outcome(
                parts={"tasks": budget.excerpt(title, [f"- {task}" for task in tasks], path)}
            )
    return NOTHING


def unchecked(document: Document) -> list[str]:
    """By priority, which an item states itself or has from its heading."""
    found = []
    for section in markdown.sections(document):
        for block in section.blocks:
            for line in document.lines[block.start : block.stop] if block.kind == "item" else ():
                bullet = markdown.BULLET.match(line)
                if bullet and (task := _UNCHECKED.match(line, bullet.end())):
                    priority = _PRIORITY.search(task[1][:300]) or _PRIORITY.search(
                        section.title[:300]
                    )
                    found.append(
                        (int(priority[1]) if priority else _NO_PRIORITY, one_line(task[1], 300))
                    )
    return [task for _, task in sorted(found, key=lambda pair: pair[0])]
