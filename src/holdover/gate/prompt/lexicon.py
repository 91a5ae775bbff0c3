"""Cuts a text into words, and gives each phrase the senses that locales/words/ lists for it."""

from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from typing import Any, Literal, NamedTuple
from unicodedata import category, normalize

from holdover.core import config
from holdover.core.messages import LOCALES
from holdover.host.prompts import QUOTED

# locales/words/en.toml says what each means, in this order.
Sense = Literal[
    "firm", "yes", "agree", "okay", "fine", "thanks",
    "trust", "consult", "away",
    "no", "not", "without", "decline", "object", "stop",
    "hands off", "edit", "anything", "code", "yet", "discuss",
    "if", "when", "when last", "later", "own step", "first", "report",
    "wh", "asks", "asks last", "auxiliary", "look", "probe", "draft", "plan",
    "change", "do", "run", "that", "polite", "bid", "wish",
    "subject", "is", "seems", "denial", "past", "trouble", "says",
    "pick", "option", "which", "favour", "all", "1st", "2nd", "3rd", "4th", "last",
    "filler", "little", "article", "and", "also", "now", "but", "or", "with", "preposition",
    "etcetera", "because", "wrap up",
    "stage", "commit", "amend", "push", "pull request", "branch", "merge", "pull",
    "make", "git", "work", "message",
    "invite", "check", "propose", "recommend", "no offer",
    "approval word", "hold word",  # from the config, and so in no language's file
]  # fmt: skip
Words = tuple[str, ...]
Index = dict[str, tuple[str, ...]]  # each phrase, folded, and its senses

URL = "§"
SENTENCE_ENDS = ".!?\n"
_MARKS = str.maketrans("’‘ʼ。、❓❔¿—–*【】", "'''!,???,, ()")
_SMILEYS = (":)", ":-)", ";)", ":d", ":+1:", ":rocket:")
_NO_SIGNS = "❌❎🚫⛔👎🙅✋🛑"
_CLAUSE_ENDS = ",;:()[]~"
_ACCENTS = range(0x300, 0x370)
_FIRST_IDEOGRAPH = "\u2e80"
_LONGEST = 8  # words in a phrase


class Term(NamedTuple):
    """A known phrase, or one unknown word, which has no senses."""

    words: Words
    senses: frozenset[str] = frozenset()

    def means(self, *senses: Sense) -> bool:
        return not self.senses.isdisjoint(senses)

    @property
    def is_past(self) -> bool:
        endings = [ending for file in _languages() for ending in file.get("past_endings", ())]
        return not self.senses and self.words[0].endswith(tuple(endings))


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
    """The words of all languages, and the user's own. Nothing is read until it is needed."""

    def __init__(self, approve_words: Words, hold_words: Words) -> None:
        self._configured = {"approval word": approve_words, "hold word": hold_words}

    def terms(self, words: Words, *, with_cues: bool = False) -> list[Term]:
        """The agent's reply is also read for cues, such as "want me to"."""
        index = self._words_and_cues if with_cues else self._words
        found = []
        at = 0
        while at < len(words):
            found.append(_first_term(words[at : at + _LONGEST], index))
            at += len(found[-1].words)
        return found

    @cached_property
    def _words(self) -> Index:
        configured = [
            (sense, _phrase(words))
            for sense, phrases in self._configured.items()
            for phrase in phrases
            if not phrase.startswith("/") and (words := words_in(phrase))
        ]
        return _extended({}, configured + _listed("words"))

    @cached_property
    def _words_and_cues(self) -> Index:
        return _extended(self._words, _listed("cues"))


def _first_term(words: Words, index: Index) -> Term:
    for length in range(len(words), 0, -1):
        senses = index.get(_phrase(words[:length]))
        if senses and not _cuts_approval(words, length, index):
            return Term(words[:length], frozenset(senses))
    return Term(words[:1])


def _cuts_approval(words: Words, length: int, index: Index) -> bool:
    """In "let's go ahead", "let's go" must not take the first half of "go ahead"."""
    if length in (1, len(words)):
        return False
    return "approval word" in index.get(_phrase(words[length - 1 : length + 1]), ())


def _phrase(words: Words) -> str:
    return "".join(words) if words[0] >= _FIRST_IDEOGRAPH else " ".join(words)


def _extended(index: Index, pairs: list[tuple[str, str]]) -> Index:
    index = dict(index)
    for sense, phrase in pairs:
        index[phrase] = (*index.get(phrase, ()), sense)
    return index


def _listed(table: str) -> list[tuple[str, str]]:
    """Each sense with each of its phrases, from that table of every language's file."""
    pairs = []
    for file in _languages():
        for sense, phrases in file.get(table, {}).items():
            text = _fold(phrases).replace("'", "").replace("-", " ")
            pairs += [(sense, phrase) for phrase in " ".join(text.split()).split(", ")]
    return pairs


@cache
def _languages() -> list[dict[str, Any]]:
    paths = [path for path in (LOCALES / "words").iterdir() if path.suffix == ".toml"]
    return [config.data_file(path) for path in paths if path.name[0].isalpha()]


def words_in(text: str) -> Words:
    return tuple(token for token in tokens(text) if not is_punctuation(token))


def is_punctuation(token: str) -> bool:
    return token in SENTENCE_ENDS or token in _CLAUSE_ENDS


def tokens(text: str) -> list[str]:
    """Words and marks. Each line ends with a line break."""
    text = _fold(text.replace("…", ",").replace("...", ",")).translate(_MARKS)
    found: list[str] = []
    for line in text.split("\n"):
        before = " "
        for chunk in line.split():
            if _is_ideograph(before[-1]) and _is_ideograph(chunk[0]):  # there, a blank is a comma
                found.append(",")
            found += _chunk_tokens(chunk)
            before = chunk
        found.append("\n")
    return found


def _chunk_tokens(chunk: str) -> list[str]:
    """Of the text between two blanks."""
    if chunk.isascii() and chunk.isalnum():
        return [chunk]
    if not chunk.strip("-") or chunk in _SMILEYS:
        return [","]
    if chunk.startswith("www."):
        return [URL]
    before, scheme, address = chunk.replace("http://", "https://").partition("https://")
    if scheme:
        closing = [mark for mark in address[-1:] if mark in ",.!;"]
        return [*_pieces(before.rstrip("<")), URL, *closing]
    if chunk.startswith("--") or "()" in chunk:  # an option or a call is code, not a word
        return [chunk]
    return _pieces(chunk)


def _pieces(chunk: str) -> list[str]:
    chunk = "".join(char for char in chunk if category(char) not in ("Mn", "Me", "Cf"))
    pieces = []
    word = ""
    for at, char in enumerate(chunk):
        is_within_word = bool(word) and _is_letter(chunk[at + 1 : at + 2])
        if _is_letter(char) or (is_within_word and char in "._") or _is_query_mark(chunk, at):
            word += char
        elif not (is_within_word and char == "'"):
            pieces += [word, *_sign_tokens(char)]
            word = ""
    return [piece for piece in (*pieces, word) if piece]


def _is_query_mark(chunk: str, at: int) -> bool:
    """As in "app.js?v=2", which asks nothing."""
    return chunk[at] == "?" and "=" in chunk[at:] and chunk.isascii()


def _sign_tokens(char: str) -> list[str]:
    if char in _NO_SIGNS:
        return [",", "never", ","]
    if category(char) in ("So", "Sk") and char not in f"{QUOTED}^`":  # an emoji parts clauses
        return [","]
    return [] if char in "-_‐" else [char]


def _is_letter(char: str) -> bool:
    return char.isalnum() and not _is_ideograph(char)


def _is_ideograph(char: str) -> bool:
    """Each of these is a word of its own, since no blanks part such words."""
    return char >= _FIRST_IDEOGRAPH and char.isalnum()


def _fold(text: str) -> str:
    """The text without its case, width and accents, in one Chinese script."""
    if text.isascii():
        return text.lower()
    text = normalize("NFKD", text).casefold()
    letters = _plain_letters()
    for letter in letters.keys() & text:  # on the tables, several times faster than `translate`
        text = text.replace(letter, letters[letter])
    return text


@cache
def _plain_letters() -> dict[str, str]:
    table = dict.fromkeys(map(chr, _ACCENTS), "")
    for file in _languages():
        for letters, plain in file.get("same_letters", ()):
            table.update(zip(letters, plain, strict=True))
    return table
