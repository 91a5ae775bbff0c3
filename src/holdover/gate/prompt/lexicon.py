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


class Tables:
    """The phrases of some senses. Every prompt pays for this, so all text is folded in one go."""

    def __init__(self, listed: list[tuple[Sense, str]]) -> None:
        text = fold(", |, ".join(phrases for _, phrases in listed))
        text = " ".join(text.replace("'", "").replace("-", " ").split())
        self.phrases = set(text.split(", ")) - {"|"}
        self._senses = [sense for sense, _ in listed]
        self._texts = f", {text},".split("|")

    def senses_of(self, phrase: str) -> list[Sense]:
        if phrase not in self.phrases:
            return []
        item = f", {phrase},"
        return [sense for sense, text in zip(self._senses, self._texts, strict=True) if item in text]


class Lexicon:
    def __init__(self, tables: list[Tables]) -> None:
        self._tables = tables
        self._phrases = set[str]().union(*(table.phrases for table in tables))
        self._met: dict[str, frozenset[Sense]] = {}

    @classmethod
    def with_words(cls, approve: list[Words], hold: list[Words]) -> "Lexicon":
        """The words of all languages, and those from the config."""
        configured = Tables([("approval word", _listed(approve)), ("hold word", _listed(hold))])
        return cls([configured, _tables("WORDS")])

    @cached_property
    def for_replies(self) -> "Lexicon":
        return Lexicon([*self._tables, _tables("CUES")])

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
            senses = [sense for tables in self._tables for sense in tables.senses_of(phrase)]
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
    return normalize("NFKD", text).casefold().translate(_plain_letters())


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
def _plain_letters() -> dict[int, int | None]:
    table: dict[int, int | None] = dict.fromkeys(_ACCENTS)
    for file in _languages():
        table.update(str.maketrans(*getattr(file, "SAME_LETTERS", ("", ""))))
    return table


@cache
def _tables(name: str) -> Tables:
    return Tables([table for file in _languages() for table in getattr(file, name).items()])


def _listed(phrases: list[Words]) -> str:
    return ", ".join(_phrase(words) for words in phrases if words and "|" not in words)


def _phrase(words: Words) -> str:
    return "".join(words) if words[0] >= _FIRST_IDEOGRAPH else " ".join(words)
