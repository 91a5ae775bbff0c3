"""Looks words up in the files of all languages, and gives each phrase its senses."""

import os
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from importlib import import_module
from types import ModuleType
from typing import NamedTuple
from unicodedata import normalize

from holdover.gate.prompt import languages
from holdover.gate.prompt.languages import Sense

Words = tuple[str, ...]
Table = tuple[Sense, set[str]]
_LONGEST = 8  # words in a phrase
_ACCENTS = range(0x300, 0x370)
_FIRST_IDEOGRAPH = "\u2e80"


class Term(NamedTuple):
    """A known phrase, or one unknown word, which has no senses."""

    words: Words
    senses: frozenset[Sense]

    def means(self, *senses: Sense) -> bool:
        return not self.senses.isdisjoint(senses)


Terms = Sequence[Term]


def has(terms: Iterable[Term], *senses: Sense) -> bool:
    return any(term.means(*senses) for term in terms)


def only(terms: Iterable[Term], *senses: Sense) -> bool:
    return all(term.means(*senses) for term in terms)


def skip(terms: Terms, *senses: Sense, until: Sequence[Sense] = ()) -> Terms:
    """Leave out the terms of those senses at the start, but keep one that also means `until`."""
    for at, term in enumerate(terms):
        if not term.means(*senses) or term.means(*until):
            return terms[at:]
    return ()


class Lexicon:
    def __init__(self, tables: list[Table]) -> None:
        self._tables = tables
        self._phrases = set[str]().union(*(phrases for _, phrases in tables))
        self._met: dict[str, frozenset[Sense]] = {}

    @classmethod
    def with_words(cls, approve: list[Words], hold: list[Words]) -> "Lexicon":
        """The words of all languages, and those from the config."""
        approvals = {_phrase(words) for words in approve if words}
        holds = {_phrase(words) for words in hold if words}
        return cls([("approval word", approvals), ("hold word", holds), *_tables("WORDS")])

    @cached_property
    def for_replies(self) -> "Lexicon":
        return Lexicon([*self._tables, *_tables("CUES")])

    def terms(self, words: Words) -> list[Term]:
        found = []
        at = 0
        while at < len(words):
            found.append(self._first_term(words[at : at + _LONGEST]))
            at += len(found[-1].words)
        return found

    def _first_term(self, words: Words) -> Term:
        for length in range(len(words), 0, -1):
            phrase = _phrase(words[:length])
            if phrase in self._phrases and not self._cuts_approval(words, length):
                return Term(words[:length], self._senses_of(phrase))
        return Term(words[:1], frozenset())

    def _senses_of(self, phrase: str) -> frozenset[Sense]:
        if phrase not in self._met:
            senses = [sense for sense, phrases in self._tables if phrase in phrases]
            self._met[phrase] = frozenset(senses)
        return self._met[phrase]

    def _cuts_approval(self, words: Words, length: int) -> bool:
        """In "let's go ahead", "let's go" must not take the first half of "go ahead"."""
        overlap = words[length - 1 : length + 1]
        if length == 1 or len(overlap) < 2:
            return False
        return "approval word" in self._senses_of(_phrase(overlap))


def fold(text: str) -> str:
    """The text without its case, width and accents, in one Chinese script."""
    if text.isascii():
        return text.lower()
    text = normalize("NFKD", text).casefold()
    letters = _plain_letters()
    for letter in letters.keys() & text:  # on the tables, several times faster than `translate`
        text = text.replace(letter, letters[letter])
    return text


def is_ideograph(char: str) -> bool:
    """Each of these is a word of its own, since no blanks part such words."""
    return char >= _FIRST_IDEOGRAPH and char.isalnum()


def is_past(term: Term) -> bool:
    return not term.senses and term.words[0].endswith(_past_endings())


@cache
def _languages() -> list[ModuleType]:
    names = [name for name in sorted(os.listdir(languages.__path__[0])) if name[0].isalpha()]
    modules = [name.removesuffix(".py") for name in names if name.endswith(".py")]
    return [import_module(f"{languages.__name__}.{name}") for name in modules]


@cache
def _past_endings() -> tuple[str, ...]:
    return tuple(ending for file in _languages() for ending in getattr(file, "PAST_ENDINGS", ()))


@cache
def _plain_letters() -> dict[str, str]:
    table = dict.fromkeys(map(chr, _ACCENTS), "")
    for file in _languages():
        table.update(zip(*getattr(file, "SAME_LETTERS", ()), strict=True))
    return table


@cache
def _tables(name: str) -> list[Table]:
    """Every prompt pays for this, so each file's text is folded in one go."""
    merged: dict[Sense, set[str]] = {}
    for file in _languages():
        listed = getattr(file, name)
        text = fold("|".join(listed.values())).replace("'", "").replace("-", " ")
        for sense, phrases in zip(listed, " ".join(text.split()).split("|"), strict=True):
            merged.setdefault(sense, set()).update(phrases.split(", "))
    return list(merged.items())


def _phrase(words: Words) -> str:
    return "".join(words) if words[0] >= _FIRST_IDEOGRAPH else " ".join(words)
