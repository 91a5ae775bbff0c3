"""How an Open entry names a question of the registry, and takes on that question's state."""

import re
from collections.abc import Callable, Mapping

from holdover.ledger.entries import OpenEntry

# Looks up, by number, whether each question is closed, and its state in words.
QuestionStates = Callable[[], Mapping[int, tuple[bool, str]]]
_QUESTION = re.compile(r"(?<![\w/-])Q-?0*(\d{1,9})\b")


def named_questions(entry: OpenEntry) -> list[int]:
    """Those in its `question` field, or else those in its text."""
    if entry.failed_claim:
        return []
    numbers = _QUESTION.findall(entry["question"] or entry.text)
    return list(dict.fromkeys(map(int, numbers)))


def link(entries: list[OpenEntry], look_up: QuestionStates) -> None:
    """Give each entry the state of its questions. The registry is read only if one names any."""
    waiting = [entry for entry in entries if named_questions(entry) and not entry["resolved"]]
    if not waiting:
        return
    states = look_up()
    for entry in waiting:
        known = [states[number] for number in named_questions(entry) if number in states]
        entry.questions = "; ".join(words for _, words in known)
        entry.questions_are_closed = bool(known) and all(is_closed for is_closed, _ in known)
