"""A message as its tagged clauses, and the facts about it that the table in `rules` asks for."""

from functools import cached_property
from itertools import pairwise

from holdover.gate.prompt import clauses, tags
from holdover.gate.prompt.lexicon import has, words_in
from holdover.gate.prompt.offer import Offer
from holdover.gate.prompt.tags import Shade, Tag, Tagged
from holdover.host.prompts import QUOTED

_FIRM: tuple[Shade, ...] = ("approval word", "handover", "firm", "back", "label", "remark")
_MAX_TRIED = 20  # approving clauses whose surroundings are read


class Message:
    def __init__(self, own_words: str, offer: Offer, proposal: Offer) -> None:
        self.own_words = own_words
        self.offer = offer
        self.proposal = proposal
        self.all = tags.tag_all(clauses.split(own_words, offer.lexicon), offer, proposal)
        self.said = [clause for clause in self.all if clause.shade != "filler"]

    def has(self, *kinds: Tag | Shade) -> bool:
        return any(_is(clause, *kinds) for clause in self.said)

    def has_only(self, *kinds: Tag | Shade) -> bool:
        return all(_is(clause, *kinds) for clause in self.said)

    def opens_with(self, *kinds: Tag | Shade) -> bool:
        return any(_is(clause, *kinds) for clause in self.said[:1])

    def places(self, *kinds: Tag | Shade) -> list[int]:
        return [at for at, clause in enumerate(self.said) if _is(clause, *kinds)]

    @cached_property
    def head_at(self) -> int:
        """The place of the first clause that does more than agree."""
        others = (at for at, clause in enumerate(self.said) if clause.tag != "assent")
        return next(others, len(self.said))

    @property
    def head(self) -> Tagged | None:
        return self.said[self.head_at] if self.head_at < len(self.said) else None

    def opening_has(self, *shades: Shade) -> bool:
        return any(clause.shade in shades for clause in self.said[: self.head_at])

    @property
    def is_pasted(self) -> bool:
        return QUOTED in self.own_words.split("\n") or self.own_words.count("\n") > 2

    @cached_property
    def chosen(self) -> dict[str, str]:
        """The options that the message picks, by label, if it opens or closes with them."""
        picks = [clause for clause in self.said if clause.tag == "choice"]
        if self.head is None or self.head.tag != "choice" or self._is_numbered_list:
            if not self.has("approval word"):
                return {}
            picks = [clause for clause in picks if clause.shade == "label"]
        labels = [label for clause in picks for label in clause.labels]
        return {label.upper(): self.proposal.choices[label] for label in labels}

    @property
    def _is_numbered_list(self) -> bool:
        """As in "1. it is intended 2. no idea", but not "2. An LRU", copied from the options."""
        items = [pair for pair in pairwise(self.said) if _is_numbered_item(*pair)]
        if len(items) != 1:
            return bool(items)
        number, text = items[0]
        option = self.proposal.choices.get(number.clause.words[0], "")
        is_copied = set(text.clause.words) <= set(words_in(option))
        return number.clause.end[:1] in (".", ")", ":") and not is_copied

    @property
    def picks_what_is_not_offered(self) -> bool:
        return any(clause.shade == "label" and not clause.labels for clause in self.said[:3])

    def is_unconditional(self, at: int) -> bool:
        """Whether no "if" stands before it in its sentence: "if the build is running, wait"."""
        return not any(_is(clause, "if") for clause in self._before_in_sentence(at))

    def has_condition_beside(self, at: int) -> bool:
        nearby = self._before_in_sentence(at) + self._after_in_sentence(at)[:1]
        return any(_is(clause, "if") for clause in nearby)

    def is_within_question(self, at: int) -> bool:
        follows_question = any(_is(c, "asks", "if") for c in self._before_in_sentence(at))
        return follows_question and any(c.clause.is_asked for c in self._after_in_sentence(at))

    def any_stands(self, places: list[int]) -> bool:
        return any(map(self.stands, places[:_MAX_TRIED]))

    def stands(self, at: int) -> bool:
        """Whether nothing around an approving clause quotes, conditions, doubts or withdraws it."""
        return not (
            self._is_quoted_or_negated(at)
            or self._is_conditional(at)
            or self._is_doubted(at)
            or self._is_withdrawn(at)
        )

    def _is_quoted_or_negated(self, at: int) -> bool:
        """As in "the log says: proceed" and "don't. do it"."""
        nearby = self._before_in_sentence(at) + self._after_in_sentence(at)[:1]
        if any(has(clause.clause.terms[-1:], "says") for clause in nearby):
            return True
        if ":" in self.said[at].clause.end and self.said[at].shade in ("approval word", "name"):
            return True
        before = self._before_in_sentence(at) or self.said[:at][-1:]
        is_introduced = any(":" in c.clause.end and c.tag != "assent" for c in before[-1:])
        return is_introduced or any(_is(clause, "negation") for clause in before)

    def _is_conditional(self, at: int) -> bool:
        before = self._before_in_sentence(at)
        if any(_is(c, "condition", "asks") or has(c.clause.terms, "later") for c in before):
            return True
        if any(c.clause.is_asked and len(c.clause.words) < 3 for c in self.said[:at][-1:]):
            return True  # "CI green? Go ahead"
        later = range(at + 1, min(max(at, self.head_at) + 3, len(self.said)))
        return any(self._puts_condition_on(at, other) for other in later)

    def _puts_condition_on(self, at: int, other: int) -> bool:
        """As "but only if CI is green" does. "If it fails, revert" is an order of its own."""
        condition = self.said[other]
        if condition.tag != "condition" or self._is_on_telling(other):
            return False
        if condition.clause.sentence == self.said[at].clause.sentence:
            return True
        is_alone = not self._before_in_sentence(other) and not self._after_in_sentence(other)
        return condition.shade == "if" and (is_alone or condition.opens_with("but"))

    def _is_on_telling(self, at: int) -> bool:
        """In "tell me if it breaks" and "if it breaks, tell me", the "if" is on the telling."""
        before = self._before_in_sentence(at)[-1:]
        after = [c for c in self._after_in_sentence(at)[:1] if not c.opens_with("and")]
        return any(clause.shade == "report" for clause in before + after)

    def _is_doubted(self, at: int) -> bool:
        """By what comes next: "yes, but why?", or after a mere yes, "we tried that"."""
        following = [c for c in self.said[at + 1 :] if c.tag not in ("assent", "choice")]
        if not following:
            return False
        approving = self.said[at]
        clause = following[0]
        if clause.opens_with("also"):
            return False
        if clause.tag == "question" and approving.shade == "echo":
            return False
        if clause.tag == "question" and clause.clause.sentence == approving.clause.sentence:
            return True
        goes_on_to_order = self.has("back") or (approving.tag == "assent" and self.has("echo"))
        if approving.shade in _FIRM or goes_on_to_order:
            return False
        is_against = clause.opens_with("but") and clause.tag != "order"
        return is_against or _is(clause, "statement", "question")

    def _is_withdrawn(self, at: int) -> bool:
        """By a refusal soon after it. "If a test fails, skip it" is none."""
        if any(clause.shade == "objection" for clause in self.said[at + 1 : at + 4]):
            return True
        refusals = self.places("no", "negation", "stop", "hold word", "no edits")
        return any(self.is_unconditional(other) for other in refusals if at < other <= at + 8)

    def _before_in_sentence(self, at: int) -> list[Tagged]:
        sentence = self.said[at].clause.sentence
        return [c for c in self.said[max(at - 20, 0) : at] if c.clause.sentence == sentence]

    def _after_in_sentence(self, at: int) -> list[Tagged]:
        sentence = self.said[at].clause.sentence
        return [c for c in self.said[at + 1 : at + 20] if c.clause.sentence == sentence]


def _is_numbered_item(number: Tagged, text: Tagged) -> bool:
    words = number.clause.words
    return len(words) == 1 and words[0].isdigit() and text.tag != "choice"


def _is(clause: Tagged, *kinds: Tag | Shade) -> bool:
    return clause.tag in kinds or clause.shade in kinds
