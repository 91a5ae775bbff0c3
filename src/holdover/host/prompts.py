"""What a prompt holds besides a person's words: Claude Code's messages, IDE context, pastes."""

import os
import re

from holdover.errors import HoldoverError
from holdover.host import settings
from holdover.host.payload import Payload, objects, text

MAX_PROMPT = 1_000_000  # with its marked pastes
MAX_TYPED = 50_000  # without them
# Stands for words that are not the user's own, so that what is beside them keeps its place.
QUOTED = "▯"
WRAPPERS = (  # a prompt that begins with one of these comes from no person
    "<task-notification",
    "<agent-message",
    "<cross-session-message",
    "<teammate-message",
    "<channel",
    "<scheduled-task",
    "[SYSTEM NOTIFICATION",
    "Another Claude session sent a message",
    "Your claude.ai usage limit has reset",
)
_CONTEXT_TAGS = ("system-reminder", "ide_opened_file", "ide_selection", "ide_diagnostics")
_KEPT_AT_EACH_END = 2000  # of a prompt that is past the limits
_LONGEST_LISTED = 1000  # Stop lists a scheduled text cut to this length
_EXPANDED = {"<<autonomous-loop": "# Autonomous loop"}  # a scheduled text, and how it arrives

Pieces = list[tuple[str, bool]]  # each piece of text, and whether it is a marked paste


def is_scheduled(payload: Payload, scheduled: list[str]) -> bool:
    """A scheduled prompt arrives bare, so without `source` only its text gives it away."""
    if payload.source:
        return payload.source.endswith("wakeup")
    prompt = payload.prompt.strip()
    return any(_is_arrival_of(cron_text, prompt) for cron_text in scheduled)


def _is_arrival_of(cron_text: str, prompt: str) -> bool:
    if prompt == cron_text.strip():
        return True
    beginning = _known_beginning(cron_text)
    return bool(beginning) and prompt.startswith(beginning.strip())


def _known_beginning(cron_text: str) -> str:
    """How a scheduled text begins when it arrives, if we do not know all of it. Otherwise ""."""
    for name, expanded in _EXPANDED.items():
        if cron_text.startswith(name):
            return expanded
    if cron_text.endswith(" chars]"):  # as in "… [+120 chars]"
        return cron_text.rpartition("… [+")[0]
    if len(cron_text) >= _LONGEST_LISTED:
        return cron_text
    return ""


def durable_crons(start: str) -> list[str]:
    """The prompts of the crons that outlive a session, and that Stop does not list."""
    try:
        stored = settings.load(os.path.join(start, ".claude", "scheduled_tasks.json"))
    except HoldoverError:
        return []
    return [text(task, "prompt") for task in objects(stored, "tasks")]


def is_notification(payload: Payload) -> bool:
    if payload.source not in ("", "user", "sdk"):
        return True
    return _without_context(payload.prompt).startswith(WRAPPERS)


def our_command(prompt: str) -> list[str] | None:
    """The words after `/holdover`, or None for any other prompt."""
    if "/holdover" not in prompt[:MAX_TYPED]:
        return None
    match _without_context(prompt).lower().split():
        case ["/holdover" | "/holdover:holdover", *words]:  # the second is the plugin's
            return words
    return None


def reports_subagent(prompt: str) -> bool:
    """Whether a notification is of a subagent's return, not of a command's end or a monitor."""
    summary = prompt.partition("<task-notification")[2].partition("<summary>")[2]
    return bool(re.match(r"\s*(?:Agent|(?:Dynamic )?[Ww]orkflow)\b", summary))


def pieces(prompt: str) -> tuple[Pieces, bool]:
    """What the person sent, and whether that is all of it. Past the limits, it is the two ends."""
    sent = _without_context(prompt.replace("\r\n", "\n").replace("\r", "\n"))
    if len(sent) <= MAX_PROMPT:
        found = _split_pastes(sent)
        if sum(len(piece) for piece, is_paste in found if not is_paste) <= MAX_TYPED:
            return found, True
    ends = f"{sent[:_KEPT_AT_EACH_END]}\n{QUOTED}\n{sent[-_KEPT_AT_EACH_END:]}"
    return [(ends, False)], False


def _without_context(prompt: str) -> str:
    for tag in _CONTEXT_TAGS:
        prompt = _without_tag(prompt, tag)
    return prompt.strip()


def _without_tag(prompt: str, tag: str) -> str:
    """Cut from the first opening tag to the last closing one, since a selection may hold one."""
    before, opened, rest = prompt.partition(f"<{tag}>")
    if not opened:
        return prompt
    inside, closed, after = rest.rpartition(f"</{tag}>")
    if not closed:
        after = ""
    between = _between_reminders(inside) if tag == "system-reminder" else ""
    return f"{before}\n{between}\n{after}"


def _between_reminders(inside: str) -> str:
    """The person's words may stand between the first reminder and the second."""
    _, _, after_first = inside.partition("</system-reminder>")
    between, has_second, _ = after_first.partition("<system-reminder>")
    return between if has_second else ""


def _split_pastes(prompt: str) -> Pieces:
    found = []
    end = 0
    while (start := prompt.find("<pasted_content", end)) >= 0:
        found.append((prompt[end:start], False))
        tag_end = prompt.find(">", start)
        if tag_end < 0:
            return [*found, ("", True)]
        body = tag_end + 1
        # The closing tag repeats the id, so a paste cannot close itself early.
        closing = "</" + prompt[start + 1 : body]
        stop = prompt.find(closing, body)
        if stop < 0:
            return [*found, (prompt[body:], True)]
        found.append((prompt[body:stop].strip("\n"), True))
        end = stop + len(closing)
    return [*found, (prompt[end:], False)]
