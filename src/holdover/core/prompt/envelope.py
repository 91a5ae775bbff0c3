"""Sets the user's own words apart from what came with them: machine prompts, IDE context, pastes, code, quotations."""

from __future__ import annotations

from holdover.host.payload import Payload

QUOTED = "▯"  # stands for words that are not the user's own, so that what is beside them keeps its place

_WRAPPERS = (
    *("<task-notification", "<agent-message", "<cross-session-message", "<teammate-message", "<channel"),
    *("<scheduled-task", "[SYSTEM NOTIFICATION", "Another Claude session sent a message"),
)
_CONTEXT_TAGS = ("system-reminder", "ide_opened_file", "ide_selection", "ide_diagnostics")
_QUOTES = (("「", "」"), ("『", "』"), ("“", "”"), ("«", "»"), ('"', '"'))
_CLIPPED = "… [+"


def is_scheduled(payload: Payload, scheduled: list[str]) -> bool:
    """A scheduled prompt arrives bare, so without `source` only its text gives it away."""
    if payload.source:
        return payload.source.endswith("wakeup")
    prompt = payload.prompt.strip()
    for text in scheduled:
        head = text.rpartition(_CLIPPED)[0] if text.endswith(" chars]") else text if len(text) >= 1000 else ""
        if prompt == text.strip() or (head and prompt.startswith(head.strip())):
            return True
    return False


def is_wrapped(payload: Payload) -> bool:
    if payload.source not in ("", "user", "sdk"):
        return True
    return without_context(payload.prompt).startswith(_WRAPPERS)


def reports_subagent(prompt: str) -> bool:
    """A background command's end is announced in the same wrapper."""
    return "<task-notification" in prompt and "<summary>Background command" not in prompt


def without_context(prompt: str) -> str:
    """Up to the last closing tag, since a selection may itself contain one."""
    for tag in _CONTEXT_TAGS:
        head, opened, rest = prompt.partition(f"<{tag}>")
        if opened:
            inside, closed, tail = rest.rpartition(f"</{tag}>")
            between = inside.partition(f"</{tag}>")[2].partition(f"<{tag}>") if tag == "system-reminder" else ("", "")
            prompt = f"{head}\n{between[0] if between[1] else ''}\n{tail if closed else ''}"
    return prompt.strip()


def split_pastes(prompt: str) -> list[tuple[str, bool]]:
    """The prompt in pieces, each with whether it is a marked paste."""
    pieces, end = [], 0
    while (start := prompt.find("<pasted_content", end)) >= 0:
        pieces.append((prompt[end:start], False))
        body = prompt.find(">", start) + 1 or len(prompt)
        closing = "</" + prompt[start + 1 : body]  # it repeats the id, so a paste cannot close itself early
        stop = prompt.find(closing, body)
        if stop < 0:
            return [*pieces, (prompt[body:], True)]
        pieces.append((prompt[body:stop].strip("\n"), True))
        end = stop + len(closing)
    return [*pieces, (prompt[end:], False)]


def own_words(text: str) -> str:
    """The text with QUOTED in the place of code, quotations and our own messages pasted back."""
    for fence in ("```", "~~~"):
        text = _mask(text, fence, fence, f"\n{QUOTED}\n")
    for wrapper in _WRAPPERS:
        if wrapper.startswith("<"):
            text = _mask(text, wrapper, f"</{wrapper[1:]}>", f"\n{QUOTED}\n")
    lines = text.strip().split("\n")
    text = "\n".join(QUOTED if _is_quoted_line(line) else line.removeprefix("# ") for line in lines)
    for opening, closing in _QUOTES:
        inner = text.rstrip("!.。 ")
        if inner.startswith(opening) and inner.find(closing, 1) == len(inner) - 1 and len(inner) < 30:
            return inner[1:-1]  # 「執行」 as the whole message is emphasis, with nobody else to quote
    for opening, closing in (("`", "`"), ("~~", "~~"), ("<!--", "-->"), *_QUOTES):
        text = _mask(text, opening, closing, f" {QUOTED} ")
    return text


def _is_quoted_line(line: str) -> bool:
    return line.lstrip().startswith((">", "⎿")) or line.startswith(("    ", "\t")) or "Holdover:" in line


def _mask(text: str, opening: str, closing: str, mask: str) -> str:
    """What is opened and never closed runs to the end."""
    kept, end = [], 0
    while (start := text.find(opening, end)) >= 0:
        kept += [text[end:start], mask]
        stop = text.find(closing, start + len(opening))
        end = len(text) if stop < 0 else stop + len(closing)
    return "".join([*kept, text[end:]])
