"""Cuts a text into clauses, at its punctuation."""

from typing import NamedTuple

from holdover.gate.prompt.lexicon import (
    SENTENCE_ENDS,
    Lexicon,
    Terms,
    Words,
    is_punctuation,
    tokens,
    words_of,
)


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


def split(text: str, lexicon: Lexicon, *, with_cues: bool = False) -> list[Clause]:
    clauses: list[Clause] = []
    pending: list[str] = []
    sentence = 0
    for token in tokens(text):
        if not is_punctuation(token):
            pending.append(token)
            continue
        if pending:
            terms = lexicon.terms(tuple(pending), with_cues=with_cues)
            clauses.append(Clause(terms, token, sentence))
            pending = []
        elif clauses and token not in clauses[-1].end:
            clauses[-1] = clauses[-1]._replace(end=clauses[-1].end + token)
        if token in SENTENCE_ENDS:
            sentence += 1
    return clauses
