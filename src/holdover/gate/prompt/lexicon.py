"""Looks words up in the files of all languages, and gives each phrase its senses."""

import os
from collections.abc import Iterable, Sequence
from functools import cache
from importlib import import_module
from types import ModuleType
from unicodedata import normalize

from holdover.gate.prompt import languages
from holdover.gate.prompt.languages import Sense

Words = tuple[str, ...]
Index = dict[str, str]  # each phrase, folded, and its senses, parted by commas
_LONGEST = 8  # words in a phrase
_ACCENTS = range(0x300, 0x370)
_FIRST_IDEOGRAPH = "\u2e80"


class Term:
    """A known phrase, or one unknown word, which has no senses."""

    def __init__(self, words: Words, senses: Iterable[str]) -> None:
        self.words = words
        self.senses = frozenset(senses)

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


def words_of(terms: Iterable[Term]) -> Words:
    return tuple(word for term in terms for word in term.words)


class Lexicon:
    def __init__(self, index: Index) -> None:
        self._index = index

    def terms(self, words: Words) -> list[Term]:
        found = []
        at = 0
        while at < len(words):
            found.append(self._first_term(words[at : at + _LONGEST]))
            at += len(found[-1].words)
        return found

    def _first_term(self, words: Words) -> Term:
        for length in range(len(words), 0, -1):
            senses = self._index.get(_phrase(words[:length]))
            if senses and not self._cuts_approval(words, length):
                return Term(words[:length], senses.split(","))
        return Term(words[:1], ())

    def _cuts_approval(self, words: Words, length: int) -> bool:
        """In "let's go ahead", "let's go" must not take the first half of "go ahead"."""
        overlap = words[length - 1 : length + 1]
        if length == 1 or len(overlap) < 2:
            return False
        return "approval word" in self._index.get(_phrase(overlap), "")


def index(table: str, configured: Iterable[tuple[Sense, Words]] = ()) -> Index:
    """Of that table in every language's file, and of the words from the config."""
    pairs = [(sense, _phrase(words)) for sense, words in configured if words]
    for language in _languages():
        for sense, phrases in getattr(language, table).items():
            text = fold(phrases).replace("'", "").replace("-", " ")
            pairs += [(sense, phrase) for phrase in " ".join(text.split()).split(", ")]
    senses: dict[str, list[str]] = {}
    for sense, phrase in pairs:
        senses.setdefault(phrase, []).append(sense)
    return {phrase: ",".join(found) for phrase, found in senses.items()}


def language_files() -> list[str]:
    folder = languages.__path__[0]
    names = [name for name in os.listdir(folder) if name[0].isalpha() and name.endswith(".py")]
    return [os.path.join(folder, name) for name in sorted(names)]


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
    names = [os.path.basename(file).removesuffix(".py") for file in language_files()]
    return [import_module(f"{languages.__name__}.{name}") for name in names]


@cache
def _past_endings() -> tuple[str, ...]:
    return tuple(ending for file in _languages() for ending in getattr(file, "PAST_ENDINGS", ()))


@cache
def _plain_letters() -> dict[str, str]:
    table = dict.fromkeys(map(chr, _ACCENTS), "")
    for language in _languages():
        table.update(zip(*getattr(language, "SAME_LETTERS", ()), strict=True))
    return table


def _phrase(words: Words) -> str:
    return "".join(words) if words[0] >= _FIRST_IDEOGRAPH else " ".join(words)
