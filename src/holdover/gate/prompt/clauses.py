"""Cuts a text into clauses, at its punctuation."""

from typing import NamedTuple
from unicodedata import category

from holdover.gate.prompt.lexicon import Lexicon, Terms, Words, fold, is_ideograph, words_of
from holdover.host.prompts import QUOTED

URL = "§"
_MARKS = str.maketrans("’‘ʼ。、❓❔¿—–*【】", "'''!,???,, ()")
_SMILEYS = (":)", ":-)", ";)", ":d", ":+1:", ":rocket:")
_NO_SIGNS = "❌❎🚫⛔👎🙅✋🛑"
_SENTENCE_ENDS = ".!?\n"
_CLAUSE_ENDS = ",;:()[]~"


class Clause(NamedTuple):
    terms: Terms
    end: str  # all the punctuation that follows it
    sentence: int

    @property
    def is_asked(self) -> bool:
        return "?" in self.end

    @property
    def words(self) -> Words:
        return words_of(self.terms)


def split(text: str, lexicon: Lexicon) -> list[Clause]:
    clauses: list[Clause] = []
    pending: list[str] = []
    sentence = 0
    for token in _tokens(text):
        if not _is_punctuation(token):
            pending.append(token)
            continue
        if pending:
            clauses.append(Clause(lexicon.terms(tuple(pending)), token, sentence))
            pending = []
        elif clauses and token not in clauses[-1].end:
            clauses[-1] = clauses[-1]._replace(end=clauses[-1].end + token)
        if token in _SENTENCE_ENDS:
            sentence += 1
    return clauses


def words(text: str) -> Words:
    return tuple(token for token in _tokens(text) if not _is_punctuation(token))


def _is_punctuation(token: str) -> bool:
    return token in _SENTENCE_ENDS or token in _CLAUSE_ENDS


def _tokens(text: str) -> list[str]:
    """Words and marks. Each line ends with a line break."""
    text = fold(text.replace("…", ",").replace("...", ",")).translate(_MARKS)
    tokens: list[str] = []
    for line in text.split("\n"):
        before = " "
        for chunk in line.split():
            if is_ideograph(before[-1]) and is_ideograph(chunk[0]):  # there, a blank is a comma
                tokens.append(",")
            tokens += _chunk_tokens(chunk)
            before = chunk
        tokens.append("\n")
    return tokens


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
    return char.isalnum() and not is_ideograph(char)
