"""Does a message approve, or hold? When in doubt, it does not approve."""

from __future__ import annotations

from holdover.gate.prompt import words as known
from holdover.gate.prompt.clauses import Clause, Phrases, Words


def says(clause: Clause, wanted: Phrases, lead: Phrases, trail: Phrases) -> bool:
    """Whether the clause is one of those phrases, give or take polite words around it."""
    words = clause.words
    ends = (start + length for start in lead.starts(words) if (length := wanted.at(words, start)))
    return any(trail.cover(words, end) for end in ends)


def holds(clauses: list[Clause], hold_words: Phrases) -> bool:
    """Not so "if the build is running, wait": that instruction must not cost an unattended run its night."""
    conditional = None  # the sentence in which an "if" has been opened
    for clause in clauses:
        if known.IF.at(clause.words):
            conditional = clause.sentence
        elif clause.sentence != conditional and says(clause, hold_words, known.HOLD_LEAD, known.HOLD_TRAIL):
            return True
    return False


def stops(clauses: list[Clause]) -> bool:
    """Only as the message's opening clause: "stop the server" and "fix the tests, then stop" are work to do."""
    for at, clause in enumerate(clauses):
        words = clause.words
        for start in known.STOP_LEAD.starts(words):
            end = known.STOP.starts(words, start)[-1]
            if negation := known.DO_NOT.at(words, start):
                ends = known.CHANGE_ANYTHING.starts(words, start + negation)
                end = ends[-1] if ends[1:] else start
            rest = known.STOP_TRAIL.after(words[end:])
            if end > start and (not rest or (known.AND.at(rest) and known.LOOKS.at(rest, known.AND.at(rest)))):
                following = [c.words for c in clauses[at + 1 : at + 2] if c.sentence == clause.sentence]
                return not any(map(known.IF.at, following))
        if not known.STOP_LEAD.cover(words):
            break
    return False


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
    """Whether nothing around the approval in clauses[at] asks, reports, negates, conditions or takes it back."""
    clause, before, after = clauses[at], clauses[:at], clauses[at + 1 :]
    leading = [c.words for c in before if c.sentence == clause.sentence]
    following = [c for c in after if c.sentence == clause.sentence]
    trailing = [c.words for c in following]

    is_asked = any("?" in c.end or known.ASKS.ends(c.words) for c in (clause, *following))
    is_reported = ":" in clause.end or any(map(_introduces, before[-1:])) or any(map(_reports, leading + trailing))
    is_negated = any(
        _refuses(words, approve_words) and known.NOT.within(words)
        for words in leading or [c.words for c in before[-1:]]
    )
    is_conditional = (
        any(_is_conditional(words) or _comes_first(words) for words in leading)
        or any(map(_is_short_question, before[-1:]))
        or any(map(_is_conditional, without_report_requests([rest, *trailing])))
        or any(map(only_conditions, sentences(before[-1:]) + sentences(after)))
    )
    is_taken_back = (
        takes_back(rest, approve_words)
        or known.ONLY_LOOKS.at(rest)
        or hold_words.at(rest, known.AND.at(rest))
        or any(takes_back(c.words, approve_words) for c in after)
    )
    return not (is_asked or is_reported or is_negated or is_conditional or is_taken_back)


def _is_short_question(clause: Clause) -> bool:
    """As in "CI green? Go ahead"."""
    return "?" in clause.end and len(clause.words) < 3 and not known.FILLER.cover(clause.words)


def without_report_requests(sentence: list[Words]) -> list[Words]:
    """In "tell me if it breaks" and "if it breaks, tell me", the condition is on the telling alone."""
    return [
        words
        for words, following in zip(sentence, [*sentence[1:], ()], strict=True)
        if not known.REPORT_BACK.within(words) and not known.REPORT_BACK.at(following)
    ]


def _reports(words: Words) -> bool:
    return known.SAID.within(words) and not known.FILLER.cover(words)


def _introduces(clause: Clause) -> bool:
    """Whether what comes next is somebody else's: "the log says: …"."""
    return not known.FILLER.cover(clause.words) and (":" in clause.end or known.SAYS.ends(clause.words))


def _is_conditional(words: Words) -> bool:
    return known.CONDITION.within(words) and not known.FILLER.cover(words)


def _comes_first(words: Words) -> bool:
    return bool(known.OPENS_CONDITION.at(words)) or known.ENDS_CONDITION.ends(words)


def sentences(clauses: list[Clause]) -> list[list[Words]]:
    found: dict[int, list[Words]] = {}
    for clause in clauses:
        found.setdefault(clause.sentence, []).append(clause.words)
    return list(found.values())


def only_conditions(sentence: list[Words]) -> bool:
    """ "But only if the tests pass." conditions the approval; "If they fail, revert." is an instruction of its own."""
    first = sentence[0]
    if without_report_requests(sentence)[:1] != [first] or known.FILLER.cover(first):
        return False
    opens_with_condition = any(known.CONDITION.at(first, start) for start in known.BUT.starts(first))
    return opens_with_condition and (len(sentence) == 1 or bool(known.BUT.at(first) or known.LATER.at(first)))


def takes_back(words: Words, approve_words: Phrases) -> bool:
    if known.FILLER.cover(words):
        return False
    return (
        known.RETRACTION.within(words)
        or any(known.SECOND_THOUGHT.at(words, start) for start in known.BUT.starts(words))
        or _refuses(words, approve_words)
        or (known.NOT.within(words) and (approve_words.within(words) or known.YET.within(words)))
        or (bool(known.HOWEVER.at(words)) and known.NOT_YET.within(words))
    )


def _refuses(words: Words, approve_words: Phrases) -> bool:
    """A negation with no object of its own: "don't", "not today", 不要. "Don't touch the tests" has one."""
    at = 0
    while step := max(table.at(words, at) for table in (known.NOT, known.NOTHING_YET, approve_words)):
        at += step
    return at == len(words) and (known.NOT.within(words) or known.NO.within(words))
