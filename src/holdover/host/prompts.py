"""What Claude Code puts in a prompt besides a person's words: its own messages, IDE context, and marked pastes."""

from __future__ import annotations

import json
import os
import re

from holdover.host.payload import Payload, objects, text
from holdover.text import files
from holdover.text.errors import HoldoverError

MAX_PROMPT = 1_000_000  # with its marked pastes
MAX_TYPED = 50_000  # without them
QUOTED = (
    "▯"  # stands for words that are not the user's own, so that what is beside them keeps its place
)
WRAPPERS = (
    *(
        "<task-notification",
        "<agent-message",
        "<cross-session-message",
        "<teammate-message",
        "<channel",
    ),
    *("<scheduled-task", "[SYSTEM NOTIFICATION", "Another Claude session sent a message"),
)
_CONTEXT_TAGS = ("system-reminder", "ide_opened_file", "ide_selection", "ide_diagnostics")
_CLIPPED = "… [+"
_EXPANDED = {"<<autonomous-loop": "# Autonomous loop"}  # a scheduled text, and how it arrives

Pieces = list[tuple[str, bool]]  # each piece of text, and whether it is a marked paste


def is_scheduled(payload: Payload, scheduled: list[str]) -> bool:
    """A scheduled prompt arrives bare, so without `source` only its text gives it away."""
    if payload.source:
        return payload.source.endswith("wakeup")
    prompt = payload.prompt.strip()
    for known in scheduled:
        head = (
            known.rpartition(_CLIPPED)[0]
            if known.endswith(" chars]")
            else known
            if len(known) >= 1000
            else ""
        )
        head = next(
            (arrives for name, arrives in _EXPANDED.items() if known.startswith(name)), head
        )
        if prompt == known.strip() or (head and prompt.startswith(head.strip())):
            return True
    return False


def durable_crons(start: str) -> list[str]:
    """The prompts of the crons that outlive a session, and that Stop does not list."""
    try:
        stored = json.loads(
            files.read_text(os.path.join(start, ".claude", "scheduled_tasks.json")) or "{}"
        )
    except (HoldoverError, ValueError, RecursionError):
        return []
    return (
        [text(task, "prompt") for task in objects(stored, "tasks")]
        if isinstance(stored, dict)
        else []
    )


def is_notification(payload: Payload) -> bool:
    return payload.source not in ("", "user", "sdk") or _without_context(payload.prompt).startswith(
        WRAPPERS
    )


def our_command(prompt: str) -> list[str] | None:
    """The words after `/holdover`, or None for any other prompt. The plugin's is `/holdover:holdover`."""
    words = _without_context(prompt).lower().split() if "/holdover" in prompt[:MAX_TYPED] else []
    return words[1:] if words[:1] in (["/holdover"], ["/holdover:holdover"]) else None


def reports_subagent(prompt: str) -> bool:
    """A background command's end and a monitor's event come in the same wrapper."""
    summary = prompt.partition("<task-notification")[2].partition("<summary>")[2]
    return bool(re.match(r"\s*(?:Agent|(?:Dynamic )?[Ww]orkflow)\b", summary))


def pieces(prompt: str) -> tuple[Pieces, bool]:
    """What the person sent, and whether that is all of it: of a prompt past the limits, only the two ends are."""
    sent = _without_context(prompt.replace("\r\n", "\n").replace("\r", "\n"))
    found = _split_pastes(sent) if len(sent) <= MAX_PROMPT else [(sent, False)]
    if sum(len(piece) for piece, is_paste in found if not is_paste) <= MAX_TYPED:
        return found, True
    return [(f"{sent[:2000]}\n{QUOTED}\n{sent[-2000:]}", False)], False


def _without_context(prompt: str) -> str:
    """Up to the last closing tag, since a selection may itself contain one."""
    for tag in _CONTEXT_TAGS:
        head, opened, rest = prompt.partition(f"<{tag}>")
        if opened:
            inside, closed, tail = rest.rpartition(f"</{tag}>")
            between = (
                inside.partition(f"</{tag}>")[2].partition(f"<{tag}>")
                if tag == "system-reminder"
                else ("", "")
            )
            prompt = f"{head}\n{between[0] if between[1] else ''}\n{tail if closed else ''}"
    return prompt.strip()


def _split_pastes(prompt: str) -> Pieces:
    found, end = [], 0
    while (start := prompt.find("<pasted_content", end)) >= 0:
        found.append((prompt[end:start], False))
        body = prompt.find(">", start) + 1 or len(prompt)
        closing = (
            "</" + prompt[start + 1 : body]
        )  # it repeats the id, so a paste cannot close itself early
        stop = prompt.find(closing, body)
        if stop < 0:
            return [*found, (prompt[body:], True)]
        found.append((prompt[body:stop].strip("\n"), True))
        end = stop + len(closing)
    return [*found, (prompt[end:], False)]
