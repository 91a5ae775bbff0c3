"""Plain consent: does the message open by saying yes to the agent's offer?

It does with an assent ("yes"), an order that points back ("ok fix it") or a choice ("B is fine"), as long as nothing
in the rest of it objects.
"""

from __future__ import annotations

from holdover.gate.prompt import approval, clauses, preference, words
from holdover.gate.prompt import plain_words as known
from holdover.gate.prompt.clauses import Clause, Phrases, Words
from holdover.gate.prompt.offer import Offer


class Assent:
    def __init__(self, said: list[Clause], offer: Offer, proposal: Offer, approve_words: Phrases) -> None:
        """`offer` is the agent's last reply, and `proposal` the one whose options are still on offer."""
        self._said, self._offer, self._approve = said, offer, approve_words
        self._at = next((at for at, clause in enumerate(said) if not known.OPENERS.cover(clause.words)), len(said))
        self._head = said[self._at].words if self._at < len(said) else ()  # the first clause that says something
        self._body = known.OPENERS.after(self._head)
        opening = [clause.words for clause in said[: self._at]]
        lead = self._head[: len(self._head) - len(self._body)]
        if known.ORDERS.at(self._body) or words.AND.at(self._body):  # "sure, add it", but not "sure about that"
            opening.append(lead)
        self._opening = opening
        self._says_yes = any(map(known.YES.within, [*opening, lead]))
        self._agrees = self._says_yes or any(map(known.AGREES.within, opening))
        self._okays = any(map(known.OKAYS.within, [*opening, lead]))
        self._points_back = any(self._is_order(self._head[start:]) for start in known.OPENERS.starts(self._head))
        self.chosen = preference.chosen(said[: self._at + 4], self._at, proposal)

    @property
    def looks_like_one(self) -> bool:
        bodies = (known.OPENERS.after(clause.words) for clause in self._said)
        has_order = any(known.THAT.at(body, length) for body in bodies if (length := known.DOES.at(body)))
        return self._opens_with_one or has_order

    @property
    def _opens_with_one(self) -> bool:
        return bool(self._agrees or self._okays or self._points_back or self.chosen)

    @property
    def counts(self) -> bool:
        return self._opens_with_one and self._answers_the_offer() and not self._is_objected_to()

    def _answers_the_offer(self) -> bool:
        if self.chosen:
            return not all(declines(text) for text in self.chosen.values())
        stance = self._offer.stance
        if self._points_back:
            return stance not in ("asks", "absent")
        if not self._head and self._offer.needs_a_choice:
            return False
        if self._agrees:  # "looks good, now add a test" has moved on
            moves_on = any(known.NEXT.at(self._head, start) for start in known.OPENERS.starts(self._head))
            return stance in ("offers", "suggests") and (self._says_yes or not moves_on)
        return not self._head and stance == "offers" and not any(map(known.THANKS.within, self._opening))

    def _is_order(self, said: Words) -> bool:
        """ "Fix it", "apply the changes", or the offer's own words: "add the cache"."""
        if length := known.BARE_ORDERS.at(said):
            return (
                bool(known.STARTS_WITH.at(said) and self._opening)
                or words.TRAIL.cover(said, length)
                or (self._is_that(said[length:]))
            )
        if not (length := known.ORDERS.at(said)):
            return False
        if self._is_that(said[length:]):
            return bool(known.DOES.at(said)) or self._offer.uses(said[:length])
        end = next((at for at in range(length, len(said)) if words.AND.at(said, at)), len(said))
        content = tuple(w for w in said[length:end] if not known.LITTLE.at((w,)) and not words.TRAIL.at((w,)))
        if not 0 < len(content) < 7 or self._offer.stance not in ("offers", "suggests"):
            return False
        if known.TAKES_UP.at(said) or (self._okays and known.DOES.at(said)):
            return self._offer.uses(content)
        return self._offer.closes_with(said[:length] + content)

    def _is_that(self, said: Words) -> bool:
        rest = words.TRAIL.after(known.THAT.after(said))
        is_pointer = ":" in self._said[self._at].end or "▯" in "".join(w for c in self._said for w in c.words[:1])
        return bool(known.THAT.at(said)) and (not rest or bool(words.AND.at(rest))) and not is_pointer

    def _is_objected_to(self) -> bool:
        last = self._said[min(self._at, len(self._said) - 1)].sentence
        near = [clause for clause in self._said if clause.sentence <= last]  # up to the end of the head's sentence
        later, rest_of_sentence = self._said[len(near) :], [clause.words for clause in near[self._at + 1 :]]
        return (
            any(_asks(clause, is_opening=at < self._at) for at, clause in enumerate(near))
            or any(map(self._conditions, approval.without_report_requests([self._head, *rest_of_sentence])))
            or any(map(approval.only_conditions, approval.sentences(later)))
            or any(declines_here(clause.words) for clause in [*near, *later[:2]])
            or any(self._takes_back(clause.words) for clause in self._said[self._at :])
            or any(map(_opposes, [self._body, *(clause.words for clause in self._said[self._at :][:4])]))
            or self._head_objects()
        )

    def _head_objects(self) -> bool:
        """ "Yeah, that won't work", "yes, I know", "sure, show me the diff"."""
        if self._points_back or self.chosen:
            return False
        body = words.BUT.after(self._body)
        if words.LOOKS.at(body) or any(known.STATES.at(self._head, at) for at in known.OPENERS.starts(self._head)):
            return True
        is_negated = known.NEGATION.within(body)
        return is_negated and not (known.ORDERS.at(body) or known.LIMITS.at(body))

    def _conditions(self, said: Words) -> bool:
        """An "if" anywhere; "when" or "after" only at the start, since "add it after the header" is a place."""
        has_if = any(known.ONLY_IF.at(said, at) > known.NO_CONDITION.at(said, at) for at in range(len(said)))
        rest = said
        for table in (words.BUT, known.YES, self._approve, known.DOES, known.OPENERS, known.THAT, words.BUT):
            rest = rest if words.CONDITION.at(rest) else table.after(rest)
        opens_with_one = words.CONDITION.at(rest) > known.NO_CONDITION.at(rest) or words.OPENS_CONDITION.at(rest)
        return bool(has_if or opens_with_one or words.LATER.within(said))

    def _takes_back(self, said: Words) -> bool:
        rest = known.OPENERS.after(said)
        return known.REFUSES.within(said) or bool(rest and approval.takes_back(rest, self._approve))


def declines(option: str) -> bool:
    """Whether an option's text is a way of doing nothing."""
    said = clauses.phrase(option)[:6]
    return declines_here(said) or words.RETRACTION.within(said) or bool(words.NO.at(said) or words.NOT.at(said))


def declines_here(said: Words) -> bool:
    return any(known.DECLINES.at(said, at) > known.NOT_DECLINING.at(said, at) for at in range(len(said)))


def _asks(clause: Clause, *, is_opening: bool) -> bool:
    """After an assent, "and can you add a test?" is an order."""
    if "?" not in clause.end and not words.ASKS.ends(clause.words):
        return False
    body = known.OPENERS.after(clause.words[clause.words[0] == "also" :])
    length = known.POLITE_ORDER.at(body)
    return is_opening or not (length and known.ORDERS.at(known.OPENERS.after(body[length:])))


def _opposes(said: Words) -> bool:
    """A "but" may limit the work ("but keep the API"). Any other is an objection."""
    buts = (at + length for at in range(len(said)) if (length := words.HOWEVER.at(said, at)))
    rests = [start for end in buts if (start := known.OPENERS.starts(said, end)[-1]) < len(said)]
    limits_only = all(known.ORDERS.at(said, start) or known.LIMITS.at(said, start) for start in rests)
    return bool(rests) and (not limits_only or words.NOT_YET.within(said[rests[0] :]))
