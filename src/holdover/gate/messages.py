"""All that the gate says. An approval word is always in quotes, so that pasting a message back approves nothing."""

from __future__ import annotations

from holdover.text.display import clip, one_line
from holdover.text.phrases import phrase

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from holdover.core.config import Config
    from holdover.gate.verdict import Held, Kind

_USUAL_WORD = {"en": "go ahead", "fr": "vas-y", "zh-TW": "執行"}
_WAY_ON: dict[Kind, str] = {
    "unknown command": ". If it does only read, the user can add it to gate.allow_commands in .claude/holdover.toml",
    "unknown tool": ". If it does, the user can add it to gate.allow_tools in .claude/holdover.toml",
    "unreadable": "; run it in simpler pieces",
}


def word(config: Config, prompt: str = "", scheduled: Sequence[str] = ()) -> str:
    """An approval word that will work: one in force, in the user's language, and no scheduled prompt's text."""
    language = "zh-TW" if any("一" <= char <= "鿿" for char in prompt[:200]) else config.language
    words = [word for word in config.gate.approve_words if word not in scheduled] or config.gate.approve_words
    return f'"{_USUAL_WORD[language] if _USUAL_WORD[language] in words else words[0]}"'


def reason(held: Held) -> str:
    return f"{f'`{held.part}`: ' if held.part else ''}{held.why}{_WAY_ON.get(held.kind, '')}"


def rules(config: Config, *, has_dialog: bool) -> str:
    """Said once, at the start."""
    gate, said = config.gate, word(config)
    begins = {"always": "A new request", "once": "The first request"}.get(gate.mode, '"plan first"')
    lasts = "the next request" if gate.mode == "always" else "a hold word"
    assent = f"{said} or an option"
    if gate.consent == "plain":
        assent = f"a yes to your offer, {assent}; not a question, condition or new request"
    dialog = f" End with an offer, or AskUserQuestion with a label that begins {said}." if has_dialog else ""
    return (
        f"The gate: {begins} holds edits until the user approves ({assent}).{dialog} An approval covers what you "
        f"proposed, until {lasts}. The user turns it off with `holdover install --gate off`"
        f"{' or `/holdover mode off`' * has_dialog}."
    )


def raised(word: str) -> str:
    return (
        "Holdover: edits are held until the user approves. Reading, searching and running tests pass. If this needs "
        "changes, propose them (label any options A, B, …) and end your turn by offering to make them; the user "
        f"approves by typing {word} or an option. If it needs none, just answer."
    )


def permitted(errands: Sequence[str], *, is_pending: bool) -> str:
    what = f"{', '.join(dict.fromkeys(errands))}, with git or gh. Edits are held" if errands else "what it calls for"
    pending = " Any earlier proposal is still not approved." if is_pending else ""
    return f"Holdover: for this turn, the user's message authorises just this: {what}.{pending}"


def for_summary(requests: Sequence[str]) -> str:
    asked = f" ({one_line(requests[0], 200)})" if requests else ""
    return (
        f"The user has NOT approved the pending request{asked}. In the summary, keep your proposal and its options, "
        'marked "NOT APPROVED: waits for the user", and do not list it as a next step to carry out.'
    )


def denial(held: Held, word: str, scratchpad: str) -> str:
    if held.kind == "user only":
        return f"Holdover: {reason(held)}."
    return (
        f"Holdover: held until the user approves: {reason(held)}. Do not look for another way to make the change. "
        f"Propose it and end your turn; the user approves by typing {word}. Notes can go in {scratchpad}"
    )


def approved(chosen: dict[str, str]) -> str:
    if not chosen:
        return "Holdover: the user approved, and edits pass."
    options = "\n".join(f"- {label}: {clip(text, 500)}" for label, text in chosen.items())
    return f"Holdover: the user chose this, and it is all that is authorised:\n{options}"


def notice(language: str, key: str, *values: str) -> str:
    """For the user. All the rest here is for the agent."""
    return f"Holdover: {phrase(key, language, *values)}"


def opened(language: str, chosen: dict[str, str]) -> str:
    options = " + ".join(f"{label} ({one_line(text, 60)})" for label, text in chosen.items())
    return notice(language, "opened_for" if chosen else "opened", options)


def near_miss(language: str, word: str, labels: list[str]) -> str:
    return notice(language, "near_miss", word, phrase("or_choose", language, labels[0].upper()) if labels else "")


def still_held(language: str, word: str, why: str) -> str:
    return notice(language, "to_approve", phrase(why, language), word)


def after_compaction(is_up: bool) -> str:
    state = "Edits are still held." if is_up else "Compaction ended the hold, but that is no approval."
    return (
        f"Holdover: the request below was never authorised. {state} "
        "Restate the request and your proposal first, and wait for the user's approval before you build it."
    )


NOT_APPROVED = (
    "Holdover: that was not an approval (it asked, set a condition, made a new request, or answered no offer), and "
    "edits are still held. If changes are needed, propose them and offer to make them."
)
SCHEDULED = "Holdover: this prompt is scheduled, not the user's. It approves nothing, and edits are still held."
SCHEDULED_AND_OPEN = "Holdover: this prompt turns out to be scheduled, so it holds nothing. Go on with it."
