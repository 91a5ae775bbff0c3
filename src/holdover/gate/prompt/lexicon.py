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
    def __init__(self, configured: dict[Sense, list[Words]], *, with_cues: bool = False) -> None:
        self._configured = configured
        self._senses = dict(_known_phrases("WORDS"))
        for sense, phrases in configured.items():
            self._add(dict.fromkeys(filter(None, phrases), frozenset([sense])))
        if with_cues:
            self._add(_known_phrases("CUES"))
        self._longest: dict[str, int] = {}  # by first word
        for phrase in sorted(self._senses, key=len):
            self._longest[phrase[0]] = len(phrase)

    @cached_property
    def for_replies(self) -> "Lexicon":
        return Lexicon(self._configured, with_cues=True)

    def terms(self, words: Words) -> list[Term]:
        found = []
        at = 0
        while at < len(words):
            found.append(self._term_at(words, at))
            at += len(found[-1].words)
        return found

    def _add(self, phrases: dict[Words, frozenset[Sense]]) -> None:
        for phrase, senses in phrases.items():
            self._senses[phrase] = senses.union(self._senses.get(phrase, ()))

    def _term_at(self, words: Words, at: int) -> Term:
        for length in range(self._longest.get(words[at], 0), 0, -1):
            phrase = words[at : at + length]
            if phrase in self._senses and not self._cuts_approval(words, at, len(phrase)):
                return Term(phrase, self._senses[phrase])
        return Term((words[at],), frozenset())

    def _cuts_approval(self, words: Words, at: int, length: int) -> bool:
        """In "let's go ahead", "let's go" must not take the first half of "go ahead"."""
        last = at + length - 1
        approvals = self._configured["approval word"] if length > 1 else []
        return any(len(word) > 1 and words[last : last + len(word)] == word for word in approvals)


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
def _known_phrases(table: str) -> dict[Words, frozenset[Sense]]:
    known: dict[Words, frozenset[Sense]] = {}
    for file in _languages():
        for sense, listed in getattr(file, table).items():
            alone = frozenset([sense])
            for phrase in fold(listed).replace("'", "").replace("-", " ").split(","):
                words = _words(phrase.strip())
                known[words] = known[words] | alone if words in known else alone
    return known


def _words(phrase: str) -> Words:
    return tuple(phrase) if phrase >= _FIRST_IDEOGRAPH else tuple(phrase.split())
