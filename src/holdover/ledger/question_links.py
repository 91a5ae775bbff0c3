"""How an Open entry names a question of the registry, and takes on that question's state."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from holdover.ledger.entries import OpenEntry
from holdover.text import secrets
from holdover.text.display import one_line

# Looks up, by number, whether each question is closed, and its state in words.
QuestionStates = Callable[[], Mapping[int, tuple[bool, str]]]
_QUESTION = re.compile(r"(?<![\w/-])Q-?0*(\d{1,9})\b")
# What a resolved entry says of a question that was closed.
_CLOSED = re.compile(r"(?:^|; )Q(\d+) (answered and closed|dropped): (.*?)(?=; Q\d+ \w|$)")


@dataclass(frozen=True)
class Decision:
    question: str
    answer: str
    kind: Literal["answer", "relayed", "dropped"]  # relayed: we have only the agent's word for it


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


def decisions(entries: list[OpenEntry], settled: Mapping[int, Decision]) -> list[Decision]:
    """What the user has decided for these entries. `settled` is the registry's, by number."""
    found = [decision for entry in entries for decision in _decisions_for(entry, settled)]
    return list(dict.fromkeys(found))


def _decisions_for(entry: OpenEntry, settled: Mapping[int, Decision]) -> Iterator[Decision]:
    if not entry["resolved"]:
        yield from (settled[number] for number in named_questions(entry) if number in settled)
        return
    closed = _CLOSED.findall(entry["resolved"])
    if not closed and entry.is_the_users:
        yield Decision(entry.text, entry["resolved"], "relayed")
    for number, state, answer in closed:
        # On another machine the registry lacks the question, or has another under its number.
        known = settled.get(int(number))
        if known and secrets.mask(one_line(known.answer, 200)) == answer:
            yield known
        else:
            yield Decision(entry.text, answer, "dropped" if state == "dropped" else "answer")
