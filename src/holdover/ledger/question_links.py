"""How an Open entry names a question of a registry, and what it says of that question's state.

A link is written `question: Q1 (key 3fa9c1d2e4b5) Drop Python 3.9?`. The key finds the question,
and the words are for whoever does not have that registry. Earlier releases wrote the id alone.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from holdover.core.display import one_line

Verdict = Literal["answer", "relayed", "dropped"]  # relayed: we have only the agent's word for it

_MAX_WORDS = 200
_BARE_ID = re.compile(r"(?<![\w/-])Q-?0*(\d{1,9})\b")
_WRITTEN = re.compile(r"(?s)(?P<id>Q[\w.]+) \(key (?P<key>\S+)\) ?(?P<words>.*)")
# These are stored, after `resolved:`, so they never change.
_CLOSED_AS: dict[Verdict, str] = {
    "answer": "answered and closed",
    "relayed": "answered, on the agent's word, and closed",
    "dropped": "dropped",
}
_CLOSED = re.compile(rf"(?:^|; )Q\d[\w.]* ({'|'.join(_CLOSED_AS.values())}): ")


@dataclass(frozen=True)
class Decision:
    question: str
    answer: str
    kind: Verdict


@dataclass(frozen=True)
class Question:
    """What a ledger needs to know of a question in this machine's registry."""

    id: str
    key: str
    words: str
    blocks: str
    predates_keys: bool  # an earlier release filed it, or someone typed it in
    decision: Decision | None
    is_closed: bool


# Given the keys that are wanted: the registry's questions, and the archived ones with those keys.
LookUp = Callable[[set[str]], Sequence[Question]]


@dataclass(frozen=True)
class Link:
    """As the ledger has it."""

    id: str
    key: str = ""
    words: str = ""

    @classmethod
    def to(cls, question: Question) -> "Link":
        return cls(question.id, question.key, one_line(question.words, _MAX_WORDS))

    @property
    def name(self) -> str:
        return f"{self.id} (key {self.key})"

    def __str__(self) -> str:
        return f"{self.name} {self.words}"


def ids_in(text: str) -> list[str]:
    return list(dict.fromkeys(f"Q{int(number)}" for number in _BARE_ID.findall(text)))


def parse(value: str) -> list[Link]:
    """The value of one `question` field."""
    if found := _WRITTEN.fullmatch(value):
        return [Link(found["id"], found["key"], found["words"])]
    return [Link(question_id) for question_id in ids_in(value)]


def find(link: Link, questions: Sequence[Question], entry_id: str, text: str) -> Question | None:
    """The question that the link means, in the entry with that id and text.

    An id alone may come from another registry. So it needs a question which says that it blocks
    the entry, or else one that had no key to give.
    """
    if link.key:
        return next((each for each in questions if each.key == link.key), None)
    namesakes = [each for each in questions if each.id == link.id]
    blocking = [each for each in namesakes if each.blocks in (text, entry_id)]
    renumbered = [each for each in questions if each.predates_keys and each.blocks == text != ""]
    keyless = [each for each in namesakes if each.predates_keys]
    return next(iter(blocking + renumbered + keyless), None)


def state_in_words(link: Link, question: Question | None) -> str:
    if not question and link.key:
        return f'waits for "{link.words}", which is not in the registry on this machine'
    if not question:
        return f"waits for a {link.id} with no key, which cannot be identified on this machine"
    if not question.decision:
        return f"{question.id} waits for the user"
    state = _CLOSED_AS[question.decision.kind] if question.is_closed else "answered"
    return f"{question.id} {state}: {one_line(question.decision.answer, _MAX_WORDS)}"


def verdicts_in(resolution: str) -> list[tuple[Verdict, str]]:
    """Reads back what `state_in_words` said of each closed question: its kind, and the answer."""
    kinds = {words: kind for kind, words in _CLOSED_AS.items()}
    _, *parts = _CLOSED.split(resolution)
    return [(kinds[words], answer) for words, answer in zip(parts[::2], parts[1::2], strict=True)]
