"""What the gate tells the user. What it tells the agent is in `messages`."""

from holdover.core.display import one_line
from holdover.core.messages import Wording


def wording(language: str) -> Wording:
    return Wording("gate", language)


def notice(language: str, key: str, **blanks: str) -> str:
    return f"Holdover: {wording(language)(key, **blanks)}"


def opened(language: str, chosen: dict[str, str]) -> str:
    if not chosen:
        return notice(language, "opened")
    options = " + ".join(f"{label} ({one_line(text, 60)})" for label, text in chosen.items())
    return notice(language, "opened_for", options=options)


def near_miss(language: str, word: str, labels: list[str]) -> str:
    if not labels:
        return notice(language, "near_miss", word=word)
    return notice(language, "near_miss_with_options", word=word, label=labels[0].upper())


def still_held(language: str, word: str, why: str) -> str:
    return notice(language, "to_approve", why=wording(language)(why), word=word)
