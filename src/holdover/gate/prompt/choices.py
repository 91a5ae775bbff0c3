"""A clause that is nothing but a choice: "B", "選 A", "go ahead with option 2", "A+D", "the second one"."""

from __future__ import annotations

from holdover.gate.prompt import words as known
from holdover.gate.prompt.clauses import Phrases, Words

_LABELS = frozenset("abcdefgh123456789")


class Choice:
    def __init__(self) -> None:
        self.picks: list[str | int] = []  # a label, or a place in the list
        self.says_option = False

    def labels(self, offered: list[str], *, is_offer: bool) -> list[str]:
        """None at all, unless every one was on offer."""
        found = [pick if isinstance(pick, str) else "".join(offered[pick : pick + 1]) for pick in self.picks]
        return found if (is_offer or self.says_option) and all(label in offered for label in found) else []


def read(words: Words, approve_words: Phrases) -> Choice | None:
    choice, at, expects_pick = Choice(), 0, True
    while at < len(words):
        pick, length = _pick(words, at) if expects_pick else ("", 0)
        if length:
            choice.picks.append(pick)
            expects_pick = False
        elif expects_pick:
            choice.says_option |= bool(known.OPTION.at(words, at))
            length = max(table.at(words, at) for table in (known.LEAD, known.PICK, known.OPTION, approve_words))
        elif length := known.JOIN.at(words, at):
            expects_pick = True
        elif known.HOWEVER.at(words, at) and approve_words.within(words[:at]):
            break  # "go ahead with B but keep the API"
        else:
            length = max(known.AFTER_LABEL.at(words, at), approve_words.at(words, at))
        if not length:
            return None
        at += length
    return choice if choice.picks else None


def _pick(words: Words, at: int) -> tuple[str | int, int]:
    label = known.NUMERALS.get(words[at], words[at])
    if label in _LABELS and not known.LEAD.at(words, at):
        return label, 1
    for place, ordinal in enumerate(known.ORDINALS):
        if (length := ordinal.at(words, at)) and (noun := known.AFTER_ORDINAL.at(words, at + length)):
            return place, length + noun
    return "", 0
