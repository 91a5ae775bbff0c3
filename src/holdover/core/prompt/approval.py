"""Does a message approve, or hold? When in doubt, it does not approve."""

from __future__ import annotations

from holdover.core.prompt import words as known
from holdover.core.prompt.clauses import Clause, Phrases, Words


def says(clause: Clause, wanted: Phrases, lead: Phrases, trail: Phrases) -> bool:
    """Whether the clause is one of those phrases, give or take polite words around it."""
    words = clause.words
    ends = (start + length for start in lead.starts(words) if (length := wanted.at(words, start)))
    return any(trail.cover(words, end) for end in ends)


def holds(clauses: list[Clause], hold_words: Phrases) -> bool:
    return any(says(clause, hold_words, known.HOLD_LEAD, known.HOLD_TRAIL) for clause in clauses)


def tail(words: Words, approve_words: Phrases) -> Words | None:
    """What follows the approval word, as in "go ahead and fix it". None if the clause is no approval."""
    for start in known.LEAD.starts(words):
        if length := approve_words.at(words, start):
            end = known.TRAIL.starts(words, approve_words.starts(words, start + length)[-1])[-1]
            if end == len(words):
                return ()
            if known.AND.at(words, end) and not known.TAKES_NO_TAIL.at(words, start):
                return words[end:]
    return None


def stands(clauses: list[Clause], at: int, rest: Words, approve_words: Phrases, hold_words: Phrases) -> bool:
    """Whether nothing around the approval in clauses[at] asks, conditions, reports, negates or takes it back."""
    clause, before, after = clauses[at], clauses[:at], clauses[at + 1 :]
    leading = [c for c in before if c.sentence == clause.sentence]
    following = [c for c in after if c.sentence == clause.sentence]
    reports_back = any(known.REPORT_BACK.within(c.words) for c in (clause, *following))
    return not (
        any("?" in c.end for c in (clause, *following))
        or ":" in clause.end
        or (before and _introduces(before[-1]))
        or any(known.SAID.within(c.words) and not known.FILLER.cover(c.words) for c in (*leading, *following))
        or any(_refuses(c.words, approve_words) and known.NOT.within(c.words) for c in leading or before[-1:])
        or any(_is_conditional(c.words) or _comes_first(c.words) for c in leading)
        or (not reports_back and any(map(_is_conditional, (rest, *(c.words for c in following)))))
        or any(_only_conditions(sentence) for sentence in _sentences(before[-1:]) + _sentences(after))
        or (rest and (known.RETRACTION.within(rest) or hold_words.at(rest, known.AND.at(rest))))
        or any(_takes_back(c.words, approve_words) for c in after)
    )


def _introduces(clause: Clause) -> bool:
    """Whether what comes next is somebody else's: "the log says: …"."""
    return not known.FILLER.cover(clause.words) and (":" in clause.end or known.SAYS.ends(clause.words))


def _is_conditional(words: Words) -> bool:
    return known.CONDITION.within(words) and not known.FILLER.cover(words)


def _comes_first(words: Words) -> bool:
    return bool(known.OPENS_CONDITION.at(words)) or known.ENDS_CONDITION.ends(words)


def _sentences(clauses: list[Clause]) -> list[list[Words]]:
    found: dict[int, list[Words]] = {}
    for clause in clauses:
        found.setdefault(clause.sentence, []).append(clause.words)
    return list(found.values())


def _only_conditions(sentence: list[Words]) -> bool:
    """ "But only if the tests pass." conditions the approval; "If they fail, revert." is an instruction of its own."""
    first = sentence[0]
    if any(known.REPORT_BACK.within(words) for words in sentence) or known.FILLER.cover(first):
        return False
    opens_with_condition = any(known.CONDITION.at(first, start) for start in known.BUT.starts(first))
    return opens_with_condition and (len(sentence) == 1 or bool(known.BUT.at(first)))


def _takes_back(words: Words, approve_words: Phrases) -> bool:
    if known.FILLER.cover(words):
        return False
    return (
        known.RETRACTION.within(words)
        or any(known.SECOND_THOUGHT.at(words, start) for start in known.BUT.starts(words))
        or _refuses(words, approve_words)
        or (known.NOT.within(words) and approve_words.within(words))
    )


def _refuses(words: Words, approve_words: Phrases) -> bool:
    """A negation with no object of its own: "don't", "not today", 不要. "Don't touch the tests" has one."""
    at = 0
    while step := max(table.at(words, at) for table in (known.NOT, known.NOTHING_YET, approve_words)):
        at += step
    return at == len(words) and (known.NOT.within(words) or known.NO.within(words))
