"""All that the gate says. An approval word is always in quotes, so that pasting a message back approves nothing."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from holdover.core.config import Config
    from holdover.core.event import Event

_USUAL_WORD = {"en": "go ahead", "fr": "vas-y", "zh-TW": "執行"}


def word(config: Config, prompt: str = "", scheduled: Sequence[object] = ()) -> str:
    """An approval word that will work: one in force, in the user's language, and no scheduled prompt's text."""
    language = "zh-TW" if any("一" <= char <= "鿿" for char in prompt[:200]) else config.language
    words = [word for word in config.gate.approve_words if word not in scheduled] or config.gate.approve_words
    return f'"{_USUAL_WORD[language] if _USUAL_WORD[language] in words else words[0]}"'


def word_for(event: Event, prompt: str = "") -> str:
    return word(event.config, prompt, event.session.get("scheduled", list[object]()))


def raised(word: str) -> str:
    return (
        "Holdover: edits are held until the user approves. Reading, searching and running tests pass. If this needs "
        "changes, propose them (label any options A, B, …) and end your turn; the user approves by typing "
        f"{word} or an option. If it needs none, just answer."
    )


def denial(word: str, what: str, scratchpad: str) -> str:
    return (
        f"Holdover: held until the user approves: {what}. Do not look for another way to make the change. "
        f"Propose it and end your turn; the user approves by typing {word}. Notes can go in {scratchpad}"
    )


def approved(chosen: dict[str, str]) -> str:
    if not chosen:
        return "Holdover: the user approved, and edits pass."
    options = "\n".join(f"- {label}: {text}" for label, text in chosen.items())
    return f"Holdover: the user chose this, and it is all that is authorised:\n{options}"


def opened(chosen: dict[str, str]) -> str:
    return f"Holdover: gate open{', for option ' + ' + '.join(chosen) + ' only' if chosen else ''}."


def near_miss(word: str, labels: list[str]) -> str:
    choose = f', or "option {labels[0].upper()}" to choose' if labels else ""
    return f"Holdover: edits are still held. Type {word} on its own to approve{choose}."


def still_held(word: str, why: str) -> str:
    return f"Holdover: {why}. Type {word} to approve."


def after_compaction(is_up: bool) -> str:
    state = "Edits are still held." if is_up else "Compaction cleared the flag, but clearing is not approving."
    return (
        f"Holdover: the request below was never authorised. {state} "
        "Restate the request and your proposal first, and wait for the user's approval before you build it."
    )


NOT_APPROVED = "Holdover: that was not an approval, and edits are still held."
SCHEDULED = "Holdover: this prompt is scheduled, not the user's. It approves nothing, and edits are still held."
CLEARED = "Holdover: compaction lowered the flag. Your request is still unapproved, and the agent must restate it."
KEPT = "Holdover: edits are still held after compaction."
LEFT_OVER = "Holdover: removed the left-over {}. That approves nothing."
